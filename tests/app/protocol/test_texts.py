"""What participants read, and what the methods say about it."""

import re

import pytest

from experiment_app.participation.script import script
from experiment_app.protocol.loading import changed
from experiment_app.protocol.markdown import to_html
from experiment_app.protocol.texts import DEFAULT_TEXTS
from experiment_app.studies.lifecycle import edit_protocol
from models_engine.planning import builtin_stimuli
from tests.people import default_protocol

PAPER_PROTOCOL = default_protocol(builtin_stimuli("social-goals"))
LIST = "<p>You may:</p><ul><li>stop</li><li>ask us</li></ul><p>Thanks.</p>"


@pytest.mark.parametrize(
    ("pasted", "html"),
    [
        ("\tOne.\n\n\tTwo.", "<p>One.</p><p>Two.</p>"),
        ("One.\r\n\tTwo.\r\n\tThree.", "<p>One.</p><p>Two.</p><p>Three.</p>"),
        ("    One.\n\n    Two.", "<p>One.</p><p>Two.</p>"),
        ("The lab\nRoom 2", "<p>The lab<br>Room 2</p>"),
        *(
            (f"You may:\n{bullet}stop\n{bullet}ask us\nThanks.", LIST)
            for bullet in ("• ", "•\t", "•", "\t•\t", "      ● ", "\uf0b7\t", "·\xa0\xa0 ", "– ")
        ),
        ("You may:\n• stop\n• ask\nus\n\nThanks.", LIST),
        ("You may:\n\n- stop\n- ask us\n\n\tThanks.", LIST),
        ("•\tA\no\tb\n•\tC", "<ul><li>A<ul><li>b</li></ul></li><li>C</li></ul>"),
        ("- A\n\t- b", "<ul><li>A<ul><li>b</li></ul></li></ul>"),
        ("\t1.\tA\n\t2.\tB", "<ol><li>A</li><li>B</li></ol>"),
        ("o que acontece • e mais", "<p>o que acontece • e mais</p>"),
    ],
)
def test_a_pasted_text_keeps_its_paragraphs_and_bullets(pasted, html):
    assert to_html(pasted).replace("\n", "") == html


@pytest.mark.parametrize(
    "text", ["Pay is $5*2 or $3*4.", "Teilnehmer*innen und Schüler*innen", "2**3 or 3**2"]
)
def test_an_asterisk_inside_a_word_or_sum_stays(text):
    assert to_html(text) == f"<p>{text}</p>\n"
    assert to_html(f"**Pay**: *{text}*") == f"<p><strong>Pay</strong>: <em>{text}</em></p>\n"


def test_emphasis_works_in_scripts_without_spaces():
    assert to_html("这是*重要*的") == "<p>这是<em>重要</em>的</p>\n"


def test_only_the_cover_story_and_its_check_mention_walls_or_gaps_before_the_debrief():
    texts = PAPER_PROTOCOL.texts
    naming = {name for name, text in texts.items() if re.search("gap|wall|exit", text)}
    assert naming == {"story", "questions", "debrief"}
    assert not re.search("approach|avoid", texts["example"])


def test_placeholders_are_filled_in_comprehension_questions(study):
    protocol = changed(
        study.protocol, texts={"questions": "Is it {trials}?\n* {minutes} min\n- No"}
    )
    assert script(protocol, 0, 0)["comprehension"] == [
        {"text": "Is it 4?", "options": ("4 min", "No"), "correct": 0}
    ]


def test_a_faulty_text_is_refused_at_its_field(study, owner_client):
    faulty = {"attention": "Choose Avoiding.", "ready": "{clips} follow", "questions": "Why?"}
    page = owner_client.post(f"/studies/{study.slug}/texts/", DEFAULT_TEXTS | faulty)
    errors = page.context["form"].errors
    assert errors.keys() == faulty.keys()
    assert "must contain {answer}" in errors["attention"][0]
    assert study.versions.count() == 1


def test_space_around_a_stored_text_is_no_edit(study, owner, owner_client):
    edit_protocol(study, owner, texts={"ready": "Go.\n"})
    owner_client.post(f"/studies/{study.slug}/texts/", study.protocol.texts)
    assert study.versions.count() == 2


def test_the_minutes_count_only_the_questionnaires_of_ones_own_condition():
    essays = [{"id": f"essay{n}", "kind": "text", "text": "Why?"} for n in range(10)]
    protocol = changed(
        PAPER_PROTOCOL,
        conditions=[{"id": "short"}, {"id": "long"}],
        after=[{"id": "essays", "questions": essays, "conditions": ["long"]}],
    )
    told = {group.condition: int(protocol.fill("{minutes}", group)) for group in protocol.groups}
    assert told == {"short": PAPER_PROTOCOL.minutes, "long": PAPER_PROTOCOL.minutes + 5}
    assert protocol.minutes == told["long"]
