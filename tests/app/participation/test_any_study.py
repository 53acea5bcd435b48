"""Saving, finishing and balance for a study with every kind of question."""

import json
from collections import Counter
from functools import partial

import pytest

from experiment_app.models import PageAnswers, Participant
from experiment_app.participation.slots import unpack
from experiment_app.participation.tables import answers_table
from experiment_app.protocol.plans import plan
from experiment_app.protocol.texts import LABELS, LOOKS
from experiment_app.studies.lifecycle import edit_protocol
from models_engine.questions.naming import LOOK_NAMES
from tests.people import MEASURES, Visitor, at_once, everything_stored, go_quiet, open_protocol

WALKS = {
    "mazes": {"hall": ["....", "...."]},
    "stimuli": [
        {"id": "alone", "maze": "hall", "a": [[0, 0], [0, 1], [0, 1], [0, 2]]},
        {"id": "pair", "maze": "hall", "a": [[0, 0], [0, 1], [0, 2]], "b": [[1, 3]] * 3},
    ],
}
SIDES = [{"id": "left", "label": "Left"}, {"id": "right", "label": "Right"}]
QUESTIONS = [
    {"id": "side", "kind": "choice", "text": "Where?", "options": SIDES, "pauses": [1, 2]},
    {"id": "keen", "kind": "slider", "text": "How keen is {a}?", "about": "each_agent"},
    {"id": "count", "kind": "number", "text": "How many?", "required": False},
    {"id": "why", "kind": "text", "text": "Why?", "max_length": 50},
]
DESIGN = {
    "stimuli": WALKS,
    "questions": QUESTIONS,
    "after": ["demographics"],
    "conditions": [{"id": "plain"}, {"id": "told", "wording": {"why": "Why did {a} go?"}}],
    "counterbalance": {"colours": True, "option_order": True},
    "blocks": [{"id": "main", "order": "fixed"}],
}
ALONE = ["left", "right", "left", 12.5, None, "=1+1, “so”\n"]


@pytest.fixture
def study(owner):
    return open_protocol(owner, **DESIGN)


def put(visitor, path, answers):
    return visitor.send("put", f"run/{path}", {"answers": answers, **MEASURES})


def test_what_is_stored_and_loaded_is_what_was_entered(study):
    visitors = [Visitor(study).completed(seed=seed) for seed in range(8)]
    protocol, expected = study.protocol, set()
    for visitor in visitors:
        person = visitor.row
        planned = plan(protocol, person.cell, person.seed)
        assert person.status == "finished"
        for trial, stored in zip(planned.trials, person.trials.order_by("position"), strict=True):
            entered = dict(zip(trial.asks, visitor.given[f"trials/{stored.position}"], strict=True))
            assert unpack(protocol, stored.stimulus, stored.numbers, stored.texts) == entered
            expected |= {(person.pk, trial.stimulus, *ask, value) for ask, value in entered.items()}
        answers = zip(planned.after[0].questions, visitor.given["pages/demographics"], strict=True)
        expected |= {(person.pk, None, each.id, "", None, value) for each, value in answers}

    def as_entered(row):
        question = protocol.all_questions[row["question"]]
        value = row["text"] if row["value"] is None else row["value"]
        value = question.options[int(value)].id if question.kind == "choice" else value
        return row["participant"], row["stimulus"], row["question"], row["agent"], row["at"], value

    table = answers_table(study.participants.all(), protocol)
    assert Counter(map(as_entered, table.iter_rows(named=True))) == Counter(expected)
    shown = table.filter(question="keen", agent="a")
    assert set(shown.select("participant", "condition", "colour", "option_order").rows()) == {
        (person.pk, group.condition, 1 - group.a_is_red, 1 - group.listed_order)
        for person in study.participants.all()
        for group in [protocol.groups[person.cell]]
    }


def test_each_person_reads_their_own_wording_and_colours(study):
    wordings = set()
    for _ in range(4):
        script = Visitor(study).enrolled().script
        wordings.add(tuple(each["text"] for each in script["questions"][1:4:2]))
    assert wordings == {
        (f"How keen is {name}?", why)
        for name in ("red disc", "green diamond")
        for why in ("Why?", f"Why did {name} go?")
    }
    assert not any(word in json.dumps(script) for word in ("plain", "told", "alone"))


@pytest.mark.parametrize(
    ("slot", "value", "cause"),
    [
        (0, "up", "takes one of left, right"),
        (0, None, "needs an answer"),
        (0, ["left"], "takes one of"),
        (3, 100.5, "a number from 0 up to 100"),
        (3, "50", "takes a number"),
        (3, True, "takes a number"),
        (4, 1e300, "takes a number"),
        (5, "x" * 51, "up to 50 characters"),
        (5, 7, "a text"),
        (6, "extra", "takes 6 answers, not 7"),
    ],
)
def test_a_bad_answer_is_named_and_changes_nothing(study, slot, value, cause):
    visitor = Visitor(study).enrolled()
    before = everything_stored()
    response = put(visitor, "trials/1", [*ALONE[:slot], value, *ALONE[slot + 1 :]])
    assert (response.status_code, cause in response.text) == (400, True)
    assert everything_stored() == before


def test_a_run_ends_only_with_its_questionnaires_and_their_first_answers_stand(study):
    visitor = Visitor(study).enrolled()
    put(visitor, "trials/1", ALONE)
    put(visitor, "trials/2", ["left", "left", 0, 100, -3, "b"])
    assert visitor.run["ending"] is None
    assert put(visitor, "pages/other", []).status_code == 400
    assert put(visitor, "pages/demographics", [30.5, None, ""]).status_code == 400
    assert put(visitor, "pages/demographics", [30, None, ""]).json() == {"stored": True}
    assert put(visitor, "pages/demographics", [99, "man", ""]).json() == {"stored": False}
    assert PageAnswers.objects.get().answers == {"age": 30}
    assert visitor.run["ending"]["page"] == "debrief"
    assert "pages/demographics" in visitor.run["stored"]
    visitor.send("delete", "run")
    assert not PageAnswers.objects.exists()


@pytest.mark.django_db(transaction=True)
def test_the_last_trial_and_questionnaire_at_once_finish_the_run(study):
    visitor, tab = Visitor(study).enrolled(), Visitor(study)
    tab.token = visitor.token
    put(visitor, "trials/2", ["left", "left", 0, 100, -3, "b"])
    last = [(visitor, "trials/1", ALONE), (tab, "pages/demographics", [None] * 3)]
    at_once([partial(put, *each) for each in last])
    assert visitor.row.status == "finished"


def test_conditions_stay_even_when_one_loses_more_people(study):
    for arrival in range(24):
        visitor = Visitor(study).enrolled()
        if visitor.row.condition == "told" and arrival % 3:
            go_quiet(visitor)
        else:
            visitor.completed()
    finishers = Participant.objects.filter(status="finished")
    counts = Counter(finishers.values_list("condition", flat=True))
    assert Participant.objects.count() - finishers.count() >= 6
    assert abs(counts["plain"] - counts["told"]) <= 1


@pytest.mark.parametrize(
    ("answer", "reasons"), [(90, []), (20, ["failed 1 of 1 attention checks"])]
)
def test_a_catch_trial_counts_as_an_attention_check(owner, answer, reasons):
    catch = {"stimulus": "alone", "question": "keen", "min": 75}
    study = open_protocol(owner, stimuli=WALKS, questions=QUESTIONS[1:2], catch_trials=[catch])
    visitor = Visitor(study).enrolled()
    assert "75" not in json.dumps(visitor.script["attention"])
    put(visitor, "attention/1", [answer])
    assert visitor.completed().row.broken_rules == reasons


def test_answers_are_pooled_across_wording_but_not_across_scales(study, owner):
    first = Visitor(study).completed().row.version.stimuli_digest
    edit_protocol(study, owner, questions=[each | {"text": "Reworded"} for each in QUESTIONS])
    assert study.stimuli_digest == first
    edit_protocol(study, owner, questions=[QUESTIONS[0], QUESTIONS[1] | {"max": 7}, *QUESTIONS[2:]])
    assert study.stimuli_digest != first


def test_the_participants_page_shows_every_answer_as_text(study, owner_client):
    visitor = Visitor(study).enrolled()
    put(visitor, "trials/1", [*ALONE[:5], "<b>bold</b>"])
    put(visitor, "pages/demographics", [41, "woman", "Welsh"])
    page = owner_client.get(f"/studies/{study.slug}/participants/{visitor.row.pk}/").text
    for shown in ("Left (at 1), Right (at 2), Left", "12.5", "&lt;b&gt;bold", "Woman", "Welsh"):
        assert shown in page


def test_figures_and_participants_have_the_same_default_names_for_the_agents():
    assert tuple(LABELS[look] for look in LOOKS) == LOOK_NAMES
