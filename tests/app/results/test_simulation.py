from collections import Counter

import pytest
from django.core.management import CommandError, call_command

from experiment_app.models import Check, Study, Trial
from experiment_app.participation.slots import unpack
from experiment_app.participation.tables import answers_table
from experiment_app.protocol.plans import plan
from experiment_app.results.forms import SimulateForm
from experiment_app.results.simulation import simulate
from models_engine.planning import builtin_stimuli
from tests.app.results.any_study import EVERYTHING
from tests.people import MEASURES, Visitor, at_once, go_quiet, open_protocol, open_study
from tests.results import analyze, command, many_mazes


@pytest.mark.parametrize("dropout", [0, 0.3])
def test_forty_finishers_are_ten_a_cell_in_forty_orders(owner, dropout):
    study = open_study(owner, builtin_stimuli("social-goals"))
    call_command("simulate", study.slug, participants=40, dropout=dropout, seed=1)
    finishers = study.participants.filter(source="simulated", status="finished")
    assert Counter(person.cell for person in finishers) == dict.fromkeys(range(4), 10)
    orders = {
        tuple(person.trials.order_by("position").values_list("stimulus", "flipped"))
        for person in finishers
    }
    assert len(orders) == 40
    every = [(index, flipped) for index in range(28) for flipped in (False, True)]
    assert all(sorted(order) == every for order in orders)
    assert (study.participants.count() > 40) == bool(dropout)


def test_a_seed_fixes_the_answers_but_a_second_run_adds_new_people(owner):
    def answers(study):
        trials = Trial.objects.filter(participant__study=study).order_by("participant", "position")
        return list(trials.values_list("stimulus", "flipped", "numbers"))

    one, other = open_study(owner), open_study(owner)
    for study in (one, other, other):
        simulate(study, 6, seed=5)
    assert answers(other)[:24] == answers(one) != answers(other)[24:]


def test_simulated_people_pass_attention_checks(owner):
    study = open_study(owner, attention_checks=2)
    simulate(study, 4)
    assert not study.participants.filter(excluded=True).exists()


def test_the_dashboard_button_leads_to_simulated_results(study, owner_client, run_jobs):
    asked = {"participants": 5, "model": "H2"}
    page = owner_client.post(f"/studies/{study.slug}/simulate/", asked, follow=True)
    run_jobs()
    assert page.context["then"].endswith("/results/?source=simulated")
    assert Counter(study.participants.values_list("origin", flat=True)) == {"simulated from H2": 5}


@pytest.mark.parametrize(
    ("slug", "options", "message"),
    [
        ("nothing", {}, "no study named “nothing”"),
        ("small", {"participants": 0}, "from 1 to"),
        ("small", {"dropout": 1}, "dropout share"),
        ("small", {"model": "L3"}, "No model named “L3” predicts small. Choose L2, L1, H1, H2 or"),
    ],
)
def test_bad_arguments_get_a_message(study, slug, options, message):
    with pytest.raises(CommandError, match=message):
        call_command("simulate", slug, **{"participants": 4, **options})


def test_a_mix_of_models_is_named_and_the_button_replaces_it(study, owner_client, run_jobs):
    simulate(study, 2, "L2")
    simulate(study, 3, "H2")
    page = owner_client.get(f"/studies/{study.slug}/?source=simulated")
    assert "pooled: 3 simulated from H2, 2 simulated from L2" in page.text
    form = {"participants": 4, "model": "L1", "replace": "on"}
    owner_client.post(f"/studies/{study.slug}/simulate/", form)
    run_jobs()
    assert Counter(study.participants.values_list("origin", flat=True)) == {"simulated from L1": 4}


def test_any_study_is_simulated_to_the_end(owner):
    study = open_protocol(owner, **EVERYTHING)
    notes = command("simulate", study.slug, "--participants=12", "--dropout=0.3", "--seed=2")[1]
    assert "The answers to sure are random" in notes
    assert "chasing" not in notes
    finishers = study.participants.filter(status="finished")
    assert Counter(finishers.values_list("condition", flat=True)) == {"plain": 6, "warned": 6}
    assert not finishers.filter(excluded=True).exists()
    assert set(Check.objects.values_list("passed", flat=True)) == {True}
    assert Check.objects.filter(participant__in=finishers).count() == 2 * 12

    table = answers_table(finishers, study.protocol)
    assert set(table["question"]) == set(study.protocol.all_questions)
    assert set(table["at"]) == {1, None}
    assert all(text.startswith("Simulated") for text in table["text"].drop_nulls())
    left = answers_table(study.participants.exclude(status="finished"), study.protocol)
    assert {"age", "comments"} & set(left["question"]) == {"age"}


def as_stored(person):
    """All but the times, the ids, and what only a browser measures."""
    own = ("cell", "condition", "status", "answered", "late", "excluded", "broken_rules", "state")
    shown = ("position", "stimulus", "flipped", "a_is_red", "listed_order", "numbers", "texts")
    return (
        [getattr(person, name) for name in own],
        (person.finished_at is None, person.trials.filter(saved_at=None).count()),
        list(person.trials.order_by("position").values_list(*shown)),
        list(person.pages.order_by("page").values_list("page", "answers")),
        list(person.checks.order_by("number").values_list("kind", "number", "answers", "passed")),
    )


def test_simulated_people_are_stored_and_judged_as_live_ones_who_answer_alike(owner):
    rules = {"automation": False, "max_same_answer_percent": 40}
    study = open_protocol(owner, **EVERYTHING | {"exclusion": rules})
    simulate(study, 6, dropout=0.3, seed=2)
    people = list(study.participants.all())
    assert {(each.status, each.excluded) for each in people} == {
        ("finished", True),
        ("finished", False),
        ("active", False),
    }
    for person in people:
        twin = Visitor(study).enrolled()
        place = {"cell": person.cell, "seed": person.seed, "condition": person.condition}
        study.participants.filter(token=twin.token).update(**place)
        planned = plan(study.protocol, person.cell, person.seed)
        sent = {f"attention/{check.number}": check.answers for check in person.checks.all()}
        for page in planned.questionnaires:
            for given in person.pages.filter(page=page.id):
                sent[f"pages/{page.id}"] = [given.answers.get(each.id) for each in page.questions]
        for trial in person.trials.all():
            given = unpack(study.protocol, trial.stimulus, trial.numbers, trial.texts)
            asks = planned.trials[trial.position - 1].asks
            sent[f"trials/{trial.position}"] = [given.get(ask) for ask in asks]
        for path, answers in sent.items():
            assert twin.send("put", f"run/{path}", {"answers": answers, **MEASURES}).json()[
                "stored"
            ]
        if person.status == "active":
            go_quiet(twin)
        assert as_stored(twin.row) == as_stored(person)


def test_simulations_at_once_add_different_people_and_keep_the_groups_even(transactional_db, study):
    at_once([lambda: simulate(Study.objects.get(pk=study.pk), 400, "none", seed=1)] * 2)
    people = study.participants.all()
    assert sorted(person.label for person in people) == [f"sim{n:07}" for n in range(1, 801)]
    assert Counter(person.cell for person in people) == dict.fromkeys(range(4), 200)
    assert len({person.seed for person in people}) == 800


def test_a_single_trial_can_be_dropped_out_of(owner):
    question = {"id": "sure", "kind": "scale", "text": "How sure?"}
    study = open_protocol(owner, questions=[question], blocks=[{"id": "main", "each_sees": 1}])
    assert simulate(study, 5, dropout=0.6, seed=1) > 5
    assert study.participants.filter(status="finished").count() == 5
    assert set(study.participants.values_list("origin")) == {("simulated from random guessing",)}


def test_a_model_from_a_file_gives_answers_and_wins_on_them(owner, tmp_path):
    study = open_protocol(owner, **EVERYTHING)
    ids = [stimulus.id for stimulus in study.protocol.stimulus_set]
    rows = [f"{id},sure,{value}" for id, value in zip(ids, [1, 7, 2, 6, 7, 1], strict=True)]
    (tmp_path / "mine.csv").write_text("\n".join(["stimulus,question,prediction", *rows]))
    command("import_predictions", study.slug, str(tmp_path / "mine.csv"), "--name=Mine")
    command("simulate", study.slug, "--participants=12", "--model=mine", "--seed=1")
    result = analyze(study, "--source=simulated", "--question=sure")
    assert (result["question"], result["supported"]) == ("sure", ["Mine"])
    assert result["parameters"] == {"Mine": {}}
    assert result["models"]["Mine"]["r"] > 0.95
    assert analyze(study, "--source=simulated", "--question=chasing")["supported"] == []


def test_the_form_suggests_enough_people_and_replaces_only_what_is_there(study, owner):
    question = {"id": "alive", "kind": "slider", "text": "Alive?"}
    blocks = [{"id": "main", "each_sees": 4}]
    sparse = open_protocol(owner, stimuli=many_mazes(28), questions=[question], blocks=blocks)
    assert [SimulateForm(each)["participants"].initial for each in (study, sparse)] == [20, 70]
    assert "replace" not in SimulateForm(study).fields
    simulate(study, 1)
    assert SimulateForm(study)["replace"].initial
