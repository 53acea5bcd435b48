"""Fits and power analyses: as jobs, from the command, and after the data change."""

from functools import cache

import pytest

from experiment_app.models import Job, JobPiece, Prediction
from experiment_app.participation.erasure import erase
from experiment_app.participation.exclusion import decide
from experiment_app.predictions.cache import cache_key
from experiment_app.predictions.study_models import solve_protocol
from experiment_app.results.jobs import plan
from experiment_app.results.loading import load_sample_and_judgments
from experiment_app.results.reports import Filters, analysis
from experiment_app.results.simulation import simulate
from experiment_app.studies.lifecycle import edit_protocol
from models_engine.comparison import ResponseModel, fit_stimuli, grid_pieces, power
from models_engine.planning import MODELS, builtin_stimuli, parse_stimuli
from models_engine.planning.parameters import PLANNING_MODELS
from models_engine.planning.space import SOLVES_FOR_OPTIMUM
from tests.people import SMALL_SET, everything_stored, open_study
from tests.results import analyze, crossed_set

SIMULATED = Filters("simulated")
PLAN = {"sizes": "8; 6, 8", "runs": 2, "noise": 0.5, "lapse": 0.1, "seed": 3}


@pytest.fixture
def study(owner):
    study = open_study(owner, crossed_set())
    simulate(study, 10)
    return study


@cache
def solved_grid():
    stimuli = crossed_set()
    return {cache_key(piece.key): piece.solve(stimuli) for piece in grid_pieces(stimuli)}


@pytest.fixture
def solved(db):
    """Spares a test the solving of the study's grid."""
    Prediction.objects.bulk_create(Prediction(key=k, value=v) for k, v in solved_grid().items())


@pytest.fixture
def start_fit(study, owner_client):
    def start():
        response = owner_client.post(f"/studies/{study.slug}/results/fit/?source=simulated")
        assert response.url == f"/studies/{study.slug}/results/?source=simulated#fit"
        return Job.objects.latest("created_at")

    return start


def stored_fit(study):
    return analysis(SIMULATED.select(study), with_fit=True)["fit"]


def results_page(client, study):
    return client.get(f"/studies/{study.slug}/results/?source=simulated").content.decode()


@pytest.mark.usefixtures("solved")
def test_the_job_and_the_command_give_the_engines_fit(study, start_fit, run_jobs, owner_client):
    assert stored_fit(study) is None
    job = start_fit()
    assert start_fit() == job
    run_jobs()
    from_job = stored_fit(study)
    html = results_page(owner_client, study)
    people = owner_client.get(f"/studies/{study.slug}/results/fit/?source=simulated")
    Job.objects.all().delete()
    from_command = analyze(study, "--source=simulated", "--fit")["fit"]

    _, judgments = load_sample_and_judgments(SIMULATED.select(study), study.protocol.cells["goal"])
    expected = fit_stimuli(study.protocol.stimulus_set, judgments).to_dict()
    for fit in (from_job, from_command):
        assert [fit[key] for key in (*MODELS, "best_model")] == [
            expected[key] for key in (*MODELS, "best_model")
        ]
        assert (fit["participants"], fit["seed"], fit["outdated"]) == (10, 0, [])
    assert f"<td>{expected['L2']['gamma']:g} [" in html
    first = expected["by_participant"][0]["best_model"]
    assert f"sim0000001</th><td>{first}<" in people.content.decode()


def test_a_refit_solves_no_grid_again(study, start_fit, run_jobs):
    assert start_fit().pieces.count() > 10
    run_jobs()
    stored = Prediction.objects.count()
    start_fit()
    run_jobs()
    assert Prediction.objects.count() == stored
    simulate(study, 2)
    assert start_fit().pieces.count() == 1
    run_jobs()
    assert Prediction.objects.count() <= stored + SOLVES_FOR_OPTIMUM * len(PLANNING_MODELS)
    assert stored_fit(study)["participants"] == 12


@pytest.mark.usefixtures("solved")
def test_a_fit_says_what_has_changed_since(study, owner, owner_client):
    analyze(study, "--source=simulated", "--fit")
    assert "out of date" not in results_page(owner_client, study)
    person = study.participants.first()
    decide(person, True, "asleep", owner)
    assert stored_fit(study)["outdated"] == [
        "It includes 1 participant now excluded or filtered out."
    ]
    decide(person, False, "awake", owner)
    assert stored_fit(study)["outdated"] == []

    simulate(study, 2)
    assert "It lacks 2 participants" in results_page(owner_client, study)
    assert analyze(study, "--source=simulated", "--fit")["fit"]["participants"] == 12
    Job.objects.update(engine_version="0.0.1")
    assert "engine 0.0.1" in stored_fit(study)["outdated"][0]
    assert analysis(Filters("pilot").select(study), with_fit=True)["fit"] is None


@pytest.mark.usefixtures("solved")
def test_erasure_removes_a_person_from_every_stored_result(study, owner, start_fit, run_jobs):
    start_fit()
    run_jobs()
    simulate(study, 1)
    analyze(study, "--source=simulated", "--fit")
    start_fit()
    person = study.participants.first()
    assert str(everything_stored()["experiment_app_job"]).count(person.label) >= 2

    erase(person, owner)
    assert stored_fit(study) is None
    run_jobs()  # the waiting fit had read no answers, so it goes on without them
    assert person.label not in str(everything_stored())
    result = analyze(study, "--source=simulated", "--fit")
    assert result["participants"] == result["fit"]["participants"] == 10


@pytest.mark.usefixtures("solved")
def test_a_fit_by_the_earlier_method_keeps_its_estimates_and_loses_its_verdict(study, owner_client):
    before = analyze(study, "--source=simulated", "--fit")["fit"]
    job = Job.objects.get()
    for key in ("method", "falls_short", "disagreement"):
        del job.result[key]
    job.save()
    fit, html = stored_fit(study), results_page(owner_client, study)
    people = owner_client.get(f"/studies/{study.slug}/results/fit/?source=simulated").text
    assert before["best_model"]
    assert fit["best_model"] is None
    assert {person["best_model"] for person in fit["by_participant"]} == {None}
    assert fit["L2"]["gamma"] == before["L2"]["gamma"]
    for page in (html, people):
        assert "verdict is withdrawn" in page
        assert before["verdict"] not in page
    assert "Fit again" in html
    assert analyze(study, "--source=simulated", "--fit")["fit"]["verdict"] == before["verdict"]


def test_a_plan_by_the_earlier_method_is_withdrawn_and_ready_to_run_again(study, owner_client):
    address = f"/studies/{study.slug}/plan/"
    owner_client.post(address, PLAN)
    job = Job.objects.get()
    size = {"participants": 5, "told_apart": {"L2-H2": 0.5, "L1-L2": 0.0}, "correct_model": 0.25}
    job.inputs["sizes"], job.result = [5, 20], {"study": [size], "original": []}
    job.status = Job.Status.DONE
    job.save()
    html = owner_client.get(address).text
    assert "is withdrawn" in html
    assert "50%" not in html
    assert 'value="6, 20"' in html


@pytest.mark.usefixtures("solved")
def test_a_new_label_keeps_the_fit(study, owner):
    analyze(study, "--source=simulated", "--fit")
    stimuli = study.protocol.stimulus_set.to_dict()
    for stimulus in stimuli["stimuli"]:
        stimulus["factors"]["block"] = "one"
    edit_protocol(study, owner, stimuli=stimuli)
    assert stored_fit(study)["outdated"] == []


def test_a_cancelled_fit_leaves_no_result(study, start_fit, run_jobs, owner_client):
    owner_client.delete(f"/api/jobs/{start_fit().pk}")
    run_jobs()
    assert stored_fit(study) is None
    assert not JobPiece.objects.exists()
    assert "data-job" not in results_page(owner_client, study)


def test_a_fit_fails_plainly_if_the_stimuli_change_under_it(study, owner, start_fit, run_jobs):
    job = start_fit()
    edit_protocol(study, owner, stimuli=SMALL_SET)
    simulate(study, 2)
    run_jobs()
    job.refresh_from_db()
    assert "stimuli changed" in job.error


def test_there_is_no_fit_without_answers(study, owner_client):
    response = owner_client.post(f"/studies/{study.slug}/results/fit/", follow=True)
    assert "There are no answers to fit." in response.content.decode()
    assert not Job.objects.exists()


@pytest.mark.usefixtures("solved")
def test_a_plan_gives_the_engines_figures_beside_the_originals(
    study, owner, owner_client, run_jobs, monkeypatch
):
    monkeypatch.setattr(plan, "builtin_stimuli", lambda name: parse_stimuli(SMALL_SET))  # for speed
    address = f"/studies/{study.slug}/plan/"
    assert owner_client.post(address, PLAN).status_code == 302
    run_jobs()
    result, response = Job.objects.get().result, ResponseModel(noise=0.5, lapse=0.1)
    expected = power(study.protocol.stimulus_set, [6, 8], 2, 3, response).to_dict()["sizes"]
    assert result["study"] == expected
    original = power(parse_stimuli(SMALL_SET), [6, 8], 2, 3, response).to_dict()["sizes"]
    assert result["original"] == original != expected
    html = owner_client.get(address).content.decode()
    assert f"Tells L2 from H2</th><td>{expected[0]['told_apart']['L2-H2']:.0%}" in html
    assert 'id="l1-against-l2"' in html
    assert (
        f"People follow H2, and it beats L2</th><td>{expected[0]['wins']['H2']['L2']:.0%}" in html
    )
    assert "Simulated data." in html
    assert "10 simulated from L2" not in html  # those are the study's own, and not shown here

    edit_protocol(study, owner, stimuli=builtin_stimuli("social-goals").to_dict())
    assert "<figure" not in owner_client.get(address).content.decode()
    owner_client.post(address, PLAN)
    tasks = JobPiece.objects.values_list("inputs", flat=True)
    assert {task["set"] for task in tasks if task} == {"study"}  # It is the original.


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"sizes": "20, many"}, "“many” is not a whole number"),
        ({"sizes": "1001"}, "from 6 to 1000"),
        ({"sizes": "5, 20"}, "A study of 5 gets no verdict"),
        ({"sizes": ","}, "Give 1 to 10 sizes"),
        ({"noise": "nan"}, "Enter a number"),
        ({"runs": 10**6}, "less than or equal to 500"),
    ],
)
def test_bad_plans_are_refused(study, owner_client, change, message):
    response = owner_client.post(f"/studies/{study.slug}/plan/", PLAN | change)
    assert message in response.content.decode()
    assert not Job.objects.exists()


@pytest.mark.usefixtures("solved")
@pytest.mark.parametrize(("people", "model"), [(1, "L2"), (2, "L2"), (12, "none")])
def test_too_few_people_and_guessers_get_no_estimates(owner, owner_client, people, model):
    study = open_study(owner, crossed_set())
    solve_protocol(study.protocol)
    simulate(study, people, model)
    html = results_page(owner_client, study)
    assert "A fit would name no model" in html
    assert ("r [95% interval]" in html) == ("Intervals come from" in html) == (people > 2)
    assert ("r\\u003C/b\\u003E, 95% interval" in html) == (people > 2)
    analyze(study, "--source=simulated", "--fit")
    html = results_page(owner_client, study)
    assert "the fit names no model" in html
    assert "Fitted parameters" not in html
