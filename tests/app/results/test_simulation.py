from collections import Counter

import pytest
from django.core.management import CommandError, call_command

from experiment_app.models import Trial
from experiment_app.results.simulation import simulate
from models_engine.planning import builtin_stimuli
from tests.people import open_study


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
        return list(trials.values_list("stimulus", "flipped", "a", "b"))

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
