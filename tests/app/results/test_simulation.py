from collections import Counter

import pytest
from django.core.management import CommandError, call_command

from experiment_app.models import Check, Trial
from experiment_app.participation.tables import answers_table
from experiment_app.results.simulation import simulate
from models_engine.planning import builtin_stimuli
from tests.app.results.any_study import EVERYTHING
from tests.people import open_protocol, open_study
from tests.results import analyze, command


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
