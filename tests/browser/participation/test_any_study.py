"""Whole studies of every kind, from the link to the export."""

from collections import Counter
from pathlib import Path

import pytest
from django.core.management import call_command

from experiment_app.models import Participant, Study
from experiment_app.studies.lifecycle import edit_protocol, set_status
from tests.browser.any_study import Taker, exported
from tests.browser.participant import FAST, NO_RULES
from tests.media_files import SLIDER, image, study_from, video
from tests.people import open_protocol

EXAMPLES = sorted((Path(__file__).parents[3] / "examples").glob("*/protocol.json"))
FAST_FORWARD = """
    const requestFrame = requestAnimationFrame;
    window.requestAnimationFrame = (callback) => requestFrame((time) => callback(100 * time));
"""
COUNTRIES = [{"id": f"c{n}", "label": f"Country {n}"} for n in range(40)]
YES_OR_NO = [{"id": "yes", "label": "Yes"}, {"id": "no", "label": "No"}]


def assert_export_holds(study, *takers):
    entered = [answer for taker in takers for answer in taker.entered]
    assert Counter(exported(study)) == Counter(entered)
    assert {person.status for person in study.participants.all()} == {"finished"}


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda path: path.parent.name)
def test_an_example_is_completed_in_each_condition(new_page, owner, example):
    call_command("create_study", example, "--owner=owner")
    study = Study.objects.get()
    blocks = [block.model_dump() | {"each_sees": 2} for block in study.protocol.blocks]
    edit_protocol(study, owner, blocks=blocks, exclusion=NO_RULES)
    set_status(study, Study.Status.OPEN, owner)
    takers = [Taker(new_page(), study, seed) for seed in range(len(study.protocol.condition_ids))]
    for taker in takers:
        taker.page.add_init_script(FAST_FORWARD)
        assert taker.complete() == Participant.objects.latest("pk").completion_code
    assert_export_holds(study, *takers)
    assert {each.condition for each in Participant.objects.all()} == {*study.protocol.condition_ids}
    assert {answer[1] for each in takers for answer in each.entered} == {
        *study.protocol.all_questions
    }


def test_a_study_of_videos_and_images_is_completed(page, owner, tmp_path, check_page):
    named = {"agents": {"a": "The child", "b": "The dog"}}
    entries = [
        {"id": "mp4", "kind": "video", "file": "one.mp4", **named},
        {"id": "webm", "kind": "video", "file": "two.webm", **named},
        {"id": "still", "kind": "image", "file": "three.png"},
    ]
    files = {
        "one.mp4": video(0.4, sound="aac"),
        "two.webm": video(0.4, "libvpx-vp9", "webm"),
        "three.png": image(),
    }
    moved = {"id": "moved", "kind": "choice", "text": "Did it move?", "options": YES_OR_NO}
    questions = [SLIDER, moved | {"about": "each_agent", "pauses": [0.25], "at_end": False}]
    design = {"example": "mp4", "practice_trials": ["still"], "exclusion": NO_RULES}
    study = study_from(
        tmp_path, entries, files, "--owner=owner", questions=questions, procedure=FAST, **design
    )
    set_status(study, Study.Status.OPEN, owner)
    taker = Taker(page, study, look=lambda: check_page(page))
    taker.complete()
    assert len(taker.entered) == 7
    assert_export_holds(study, taker)
    plays = Participant.objects.get().trials.order_by("stimulus").values_list("shown_ms", "frames")
    assert [(ms > 250, frames > 2) for ms, frames in plays] == [(True, True)] * 2 + [(False, False)]


def test_every_kind_of_question_on_a_phone_from_right_to_left(new_page, owner, check_page):
    every_kind = [
        {"id": "few", "kind": "choice", "options": YES_OR_NO},
        {"id": "many", "kind": "choice", "options": COUNTRIES},
        {"id": "line", "kind": "slider", "min": -1, "max": 1, "step": 0.1},
        {"id": "points", "kind": "scale", "min": 0, "max": 10, "labels": ["לא", "אולי", "כן"]},
        {"id": "words", "kind": "scale", "max": 5, "labels": [f"מילה {n}" for n in "אבגדה"]},
        {"id": "amount", "kind": "number", "unit": "שנים", "required": False},
        {"id": "prose", "kind": "text"},
    ]
    asked = [each | {"text": "מה קרה?"} for each in every_kind]
    tracks = {
        agent: [[n, 1], None, [n, 5], [n, 6]] for n, agent in enumerate("abcdef", 1)
    }  # fmt: skip
    stimulus = {"id": "crowd", "kind": "tracks", "fps": 60, "size": [8, 8], "tracks": tracks}
    in_page = [each | {"id": f"page-{each['id']}"} for each in asked]
    study = open_protocol(
        owner,
        stimuli={"stimuli": [stimulus]},
        questions=[asked[0] | {"about": "each_agent"}, asked[2] | {"about": "f"}, *asked[3:]],
        before=[{"id": "welcome", "text": "# שלום"}, {"id": "all", "questions": in_page}],
        after=[{"id": "farewell", "text": "# להתראות"}],
        procedure=FAST | {"language": "he"},
        exclusion=NO_RULES,
    )
    page = new_page(viewport={"width": 360, "height": 640}, has_touch=True, is_mobile=True)

    def look():
        check_page(page)
        assert page.evaluate("stage.scrollWidth <= stage.clientWidth")

    taker = Taker(page, study, look=look)
    taker.complete()
    assert len(taker.entered) == 18
    assert_export_holds(study, taker)
