"""The forms for questions and the design, sent as a browser would send them."""

import gc

import pytest
from bs4 import BeautifulSoup
from django.contrib.auth.models import User

from experiment_app.models import Membership, Role
from experiment_app.protocol.loading import changed
from experiment_app.protocol.schema import Protocol
from experiment_app.studies.lifecycle import create_study, edit_protocol
from experiment_app.studies.parts import ids_of
from experiment_app.studies.templates import TEMPLATES, template
from tests.pages import forms_on
from tests.people import Visitor, everything_stored


class Builder:
    def __init__(self, client, study):
        self.client, self.study, self.root = client, study, f"/studies/{study.slug}/"

    @property
    def protocol(self):
        self.study.refresh_from_db()
        return self.study.protocol

    def form(self, page, reply=None):
        """The page's form that edits stored values."""
        forms = forms_on(self.client, self.root + page, reply)
        return [form for form in forms if "seen" in dict(form.fields)][-1]

    def save(self, page, **typed):
        reply = self.form(page).send(**typed)
        assert reply.status_code == 302, reply.context["form"].errors
        return self.protocol

    def arrange(self, part, id, action):
        address = f"{self.root}edit/{part}/arrange/"
        return self.client.post(address, {"id": id, "action": action}, follow=True).text

    def preview(self, page, query="", **typed):
        form = self.form(page)
        form.action = form.action.replace("/edit/", "/preview/") + query
        return form.send(csrfmiddlewaretoken=None, **typed).json()


@pytest.fixture
def start(owner, owner_client):
    def from_template(name, **sections):
        return Builder(owner_client, create_study(name, changed(template(name), **sections), owner))

    return from_template


def test_each_kind_of_question_is_built_as_typed(start):
    site, new = start("blank"), "edit/question/?kind="
    site.save(new + "choice", text="Who won?", options_label=["Red one", "", "赤", "Red one"])
    site.save(new + "scale", text="Who won?", max=5, low_label="No", high_label="Yes", pauses="1 2")
    site.save(new + "number", text="How far?", min=0, unit="m", whole="on", id="in metres")
    site.save(new + "text", text="Why?", required=None)
    protocol = site.save("edit/question/?id=rating", min=-1, max=1, step=0.25, about="a")
    slider, choice, scale, number, text = protocol.questions
    assert (slider.bounds, slider.step, slider.about) == ((-1, 1), 0.25, "a")
    assert (choice.id, list(choice.codes)) == ("who_won", ["red_one", "option_2", "red_one_2"])
    assert (scale.id, scale.labels, scale.pauses) == ("who_won_2", ["No", "Yes"], [1, 2])
    assert (number.id, number.min, number.max, number.unit) == ("in_metres", 0, None, "m")
    assert (text.required, text.private, number.private) == (False, True, False)

    protocol = site.save("edit/question/?id=who_won_2&kind=slider", pauses="placeholder: 3")
    assert (protocol.questions[2].kind, protocol.questions[2].labels) == ("slider", ["No", "Yes"])
    assert protocol.questions[2].pauses == {"placeholder": [3]}
    assert site.save("edit/question/?id=rating&kind=text").questions[0].kind == "text"


@pytest.mark.parametrize("name", [name for name in TEMPLATES if name != "first-or-second-order"])
def test_every_form_gives_back_the_part_that_it_shows(start, name, monkeypatch):
    monkeypatch.setattr("experiment_app.web.editing.EditForm.is_untouched", lambda form: False)
    site = start(name)
    before = site.protocol
    pages = ["design/", "texts/", f"edit/stimulus/?id={before.stimulus_set.stimuli[0].id}"]
    for part in ("question", "questionnaire", "condition", "block", "catch-trial"):
        pages += [f"edit/{part}/?id={id}" for id in ids_of(before.model_dump(), part)]
    for page in pages:
        assert site.save(page).digest == before.digest, page


@pytest.mark.parametrize(
    ("page", "typed", "field", "cause"),
    [
        ("question/?id=confidence", {"max": "0"}, "max", "below max"),
        ("question/?id=confidence", {"max": "500"}, "max", "less than or equal to 100"),
        ("question/?id=confidence", {"middle_labels": "x\ny"}, "middle_labels", "evenly"),
        ("question/?id=confidence", {"high_label": "{sure}"}, "high_label", "not be filled in"),
        ("question/?id=confidence", {"pauses": "40"}, "pauses", "not before the end"),
        ("question/?id=confidence", {"pauses": "3,5"}, "pauses", "3, 5 for two"),
        ("question/?id=confidence", {"pauses": "gone: 3"}, "pauses", "no stimulus 'gone'"),
        ("question/?id=confidence", {"pauses": "", "at_end": None}, "pauses", "never asked"),
        ("question/?id=confidence", {"id": "AGE"}, "id", "Another question"),
        ("question/?id=confidence&kind=slider", {"step": "7"}, "step", "must divide"),
        ("question/?id=exit", {"options_score": ["1", "", ""]}, "options", "every option a score"),
        ("question/?id=exit", {"options_score": ["1", "x", ""]}, "options", "Option 2"),
        ("question/?id=exit", {"options_label": ["Only"]}, "options", "at least two"),
        ("question/?id=exit", {"hypothesis": "approach"}, "hypothesis", "options with scores"),
        ("question/?id=exit", {"options_id": list("xyz")}, "__all__", "catch trial.*Design tab"),
        ("question/?id=age", {"min": "200"}, "max", "below max"),
        ("block/?id=wall", {"each_sees": "9"}, "each_sees", "only 3 stimuli"),
        ("block/?id=wall", {"ids": "gone"}, "ids", "no stimulus 'gone'"),
        ("condition/", {"id": "ü"}, "id", "without accents"),
        ("condition/", {"id": "c", "texts.story": "{who}"}, "texts.story", "not be filled in"),
        ("catch-trial/?question=confidence", {"min": "9"}, "min", "could pass"),
        ("stimulus/?id=open-top", {"factors": "hall"}, "factors", "a colon and a level"),
        ("stimulus/?id=open-top", {"id": "catch"}, "id", "Another stimulus"),
    ],
)
def test_a_fault_is_shown_at_its_field_with_all_that_was_typed(start, page, typed, field, cause):
    site = start("goal-ratings")
    before = site.protocol
    reply = site.form(f"edit/{page}").send(**typed)
    [(name, errors)] = reply.context["form"].errors.items()
    assert name == field
    with pytest.raises(ValueError, match=cause):
        raise ValueError(errors[0])
    shown = site.form(f"edit/{page}", reply).fields
    for key, value in typed.items():
        kept = [each.replace("\r", "") for name, each in shown if name == key]
        wanted = value if isinstance(value, list) else [value] * (value is not None)
        assert kept[: len(wanted) or None] == wanted
    assert not BeautifulSoup(reply.text, "html.parser").select("details:not([open]) .errorlist")
    assert site.protocol == before


def test_a_design_is_built_as_typed(start):
    site = start("goal-ratings")
    form = site.form("edit/condition/")
    page = BeautifulSoup(site.client.get(form.action).text, "html.parser")
    route = page.select_one("[type=checkbox][value=top]")["name"]
    form.send(id="brief", questions=["exit"], **{route: ["top"], "wording.exit": "Where to?"})
    site.save("edit/condition/", id="told", **{"texts.story": "# It is late"})
    site.save("edit/questionnaire/", id="rest", text="# Rest", when="before", conditions=["told"])
    site.save("edit/question/?kind=scale&page=rest", text="Tired?")
    site.save("edit/block/?id=wall", order="fixed", each_sees=1)
    site.save("edit/catch-trial/?question=steps_left", stimulus="catch", max=1)
    protocol = site.save("design/", example="practice", practice_2="open-top", flip="on")
    brief, told = protocol.conditions
    assert (brief.stimuli.factors, brief.questions) == ({"route": ["top"]}, ["exit"])
    assert (brief.wording, told.texts) == ({"exit": "Where to?"}, {"story": "# It is late"})
    [rest] = protocol.before
    assert (rest.conditions, [(q.id, q.private) for q in rest.questions]) == (
        ["told"],
        [("tired", True)],
    )
    assert (protocol.blocks[1].order, protocol.blocks[1].each_sees) == ("fixed", 1)
    assert (protocol.catch_trials[1].question, protocol.catch_trials[1].max) == ("steps_left", 1)
    assert (protocol.example, protocol.practice_trials) == ("practice", ["practice", "open-top"])
    assert protocol.counterbalance.flip


def test_references_follow_a_renaming_and_go_with_a_removal(start):
    conditions = [
        {"id": "one", "questions": ["exit"], "wording": {"exit": "Where?"}},
        {"id": "two"},
    ]
    page = {"id": "rest", "text": "Rest", "conditions": ["one"]}
    site = start("goal-ratings", conditions=conditions, before=[page])
    site.save("edit/question/?id=exit", id="door")
    site.save("edit/stimulus/?id=catch&use=apart", id="easy")
    protocol = site.save("edit/condition/?id=one", id="first")
    first = protocol.conditions[0]
    assert (first.questions, first.wording) == (["door"], {"door": "Where?"})
    assert (protocol.catch_trials[0].question, protocol.catch_trials[0].stimulus) == (
        "door",
        "easy",
    )
    assert protocol.before[0].conditions == ["first"]

    # Emptied, these selections would mean "all".
    assert "condition “first” uses only" in site.arrange("question", "door", "remove")
    assert "questionnaire “rest” uses only" in site.arrange("condition", "first", "remove")
    assert site.protocol == protocol
    site.save("edit/condition/?id=first", questions=["door", "confidence"])
    site.arrange("question", "door", "remove")
    site.arrange("question", "steps_left", "up")
    protocol = site.protocol
    assert [each.id for each in protocol.questions] == ["steps_left", "confidence"]
    assert (protocol.catch_trials, protocol.conditions[0].wording) == ([], {})


def test_ready_made_questionnaires_take_a_click_and_the_last_question_stays(start):
    site = start("blank", questions=[{"id": "age", "kind": "number", "text": "How old is it?"}])
    for name in ("feedback", "demographics", "demographics"):
        site.client.post(site.root + "questions/", {"ready_made": name})
    demographics, feedback = site.protocol.after
    assert (demographics.questions[0].id, feedback.id) == ("age_2", "feedback")
    assert all(question.private for question in demographics.questions)
    assert "needs a trial question" in site.arrange("question", "age", "remove")


def test_two_people_edit_one_question(start):
    site, page = start("goal-ratings"), "edit/question/?id=exit"
    mine = site.form(page)
    site.save(page, options_label=["Up", "Middle", "Bottom"])
    mine.send(text="Mine")
    question = site.protocol.questions[0]
    assert (question.text, question.options[0].label) == ("Mine", "Up")
    reply = mine.send(options_label=["High", "Middle", "Bottom"])
    assert "changed to “Up, Middle, Bottom”" in reply.text

    site.arrange("question", "exit", "remove")
    reply = mine.send(text="Still mine")
    assert "renamed or removed" in reply.text
    site.form(page, reply).send()
    assert (site.protocol.questions[-1].text, site.protocol.questions[-1].id) == (
        "Still mine",
        "exit",
    )


def test_a_colleagues_ticks_survive_a_stale_page(start):
    site = start("goal-ratings")
    mine = site.form("edit/block/?id=wall")
    site.save("edit/block/?id=wall", questions=["exit", "steps_left"])
    mine.send(order="fixed")
    block = site.protocol.blocks[1]
    assert (block.order, block.questions) == ("fixed", ["exit", "steps_left"])


def test_a_change_that_ends_pooling_says_so_and_a_rewording_does_not(study, owner_client):
    site = Builder(owner_client, study)
    for typed, warned in [({"text": "Well?"}, False), ({"about": "a"}, True)]:
        Visitor(study).enrolled()
        reply = site.form("edit/question/?id=goal").send(follow=True, **typed)
        assert ("analysed apart" in reply.text) == warned


def test_a_translator_finds_every_wording_on_the_texts_page(start):
    site = start("framing", blocks=[{"id": "main", "text": "Begin"}])
    form = site.form("texts/")
    names = [name for name, value in form.fields if "." in name and value]
    protocol = site.save("texts/", **dict.fromkeys(names, "Ü"))
    questions = protocol.all_questions.values()
    wordings = [each.text for each in (*questions, *protocol.before, *protocol.blocks)]
    wordings += [label for each in questions for label in getattr(each, "labels", [])]
    wordings += [option.label for each in questions for option in getattr(each, "options", [])]
    for condition in protocol.conditions:
        wordings += [*condition.texts.values(), *condition.wording.values()]
    assert {*wordings, protocol.all_questions["age"].unit} == {"Ü"}
    assert protocol.pooling_key == changed(template("framing")).pooling_key
    reply = site.form("texts/").send(**{"question.why": "{warum}"})
    assert list(reply.context["form"].errors) == ["question.why"]


def test_the_preview_shows_a_draft_in_each_condition_and_stores_nothing(start, owner):
    site = start("framing")
    viewer = User.objects.create_user("viewer")
    Membership.objects.create(team=site.study.team, user=viewer, role=Role.VIEWER)
    site.client.force_login(viewer, backend="django.contrib.auth.backends.ModelBackend")
    edit_protocol(site.study, owner, after=[])
    before = everything_stored()

    def asked(preview):
        [screen] = [each for each in preview["screens"] if "trial" in each]
        return [preview["script"]["questions"][ask["question"]] for ask in screen["trial"]["asks"]]

    preview = site.preview("edit/question/?id=why", "&condition=machines", text="Because?")
    seeking, why = asked(preview)
    assert ("was set to reach" in seeking["text"], why["text"]) == (True, "Because?")
    assert asked(site.preview("edit/question/?kind=choice"))[-1]["text"] == "Your question"
    own = site.preview("edit/condition/", **{"wording.why": "How so?"})
    assert asked(own)[1]["text"] == "How so?"
    assert site.preview("edit/question/?id=seeking", step=7)["problem"].startswith("Step: ")
    assert everything_stored() == before


def test_previewed_drafts_do_not_stay_in_memory(start):
    start("blank").preview("edit/question/?id=rating", text="Only a draft")
    gc.collect()
    protocols = [each for each in gc.get_objects() if type(each) is Protocol]
    assert "Only a draft" not in [each.questions[0].text for each in protocols]
