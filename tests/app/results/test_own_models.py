"""Plug-ins and files of predictions, from a study's simulated answers to its fit."""

import json
import subprocess
import sys

import numpy as np
import pytest

from experiment_app.models import Job
from experiment_app.results.jobs import plan
from experiment_app.results.reports import Filters
from experiment_app.results.stored_fits import latest_fit
from models_engine.errors import InputError
from tests.docs.pages import blocks
from tests.people import open_protocol, open_study
from tests.plug_ins import CUE, add_package, restarted_with
from tests.results import analyze, command, crossed_set

SIMULATED = Filters("simulated")
SETTINGS = {"sizes": [8], "runs": 2, "seed": 0, "noise": 0.8, "lapse": 0.06}


def simulate(study, model):
    command("simulate", study.slug, "--participants=16", f"--model={model}", "--seed=1")


def fitted(study, *options):
    return analyze(study, "--source=simulated", "--fit", *options)


def import_file(study, folder, values, question="rating"):
    rows = [f"{s.id},{question},{v}" for s, v in zip(crossed_set(), values, strict=True)]
    (folder / "model.csv").write_text("\n".join(["stimulus,question,prediction", *rows]))
    command("import_predictions", study.slug, folder / "model.csv", "--name=From a file")


@pytest.fixture
def sliders(owner):
    """Two questions that no built-in model predicts."""
    questions = [
        {"id": "rating", "kind": "slider", "text": "How friendly?"},
        {"id": "near", "kind": "scale", "text": "How near?", "about": "a", "hypothesis": "near"},
    ]
    return open_protocol(owner, stimuli=crossed_set().to_dict(), questions=questions)


def test_the_documented_package_installs_and_wins_on_its_own_data(owner, tmp_path):
    source, site = tmp_path / "closing-cue", tmp_path / "site"
    source.mkdir()
    (source / "closing_cue.py").write_text(CUE)
    (source / "pyproject.toml").write_text(blocks("docs/own-models.md", "toml")[0])
    offline = ["--no-index", "--no-deps", "--no-build-isolation", "--quiet"]
    pip = [sys.executable, "-m", "pip", "install", *offline, f"--target={site}", source]
    subprocess.run(pip, check=True)
    with restarted_with(site):
        study = open_study(owner, crossed_set())
        simulate(study, "closing")
        result = fitted(study)
    assert (result["supported"], result["fit"]["best_model"]) == (["closing"], "closing")
    assert result["fit"]["models"] == ["L1", "L2", "H1", "H2", "closing"]
    assert result["fit"]["closing"]["intervals"].keys() == {"weight", "memory"}


def test_an_edited_model_gets_nothing_stale(sliders, owner, owner_client, tmp_path, run_jobs):
    cue = CUE.replace('("approach", "avoid")', '("near", "far")')
    add_package(tmp_path, "cue", cue)
    with restarted_with(tmp_path):
        simulate(sliders, "closing")
        before = fitted(sliders)
        plan.start(sliders, owner, **SETTINGS)
        run_jobs()
        assert plan.power_analyses(sliders).get().result["study"][0]["correct_model"] == 1
        assert "no longer holds" not in owner_client.get(f"/studies/{sliders.slug}/plan/").text
    add_package(tmp_path, "cue", cue.replace("-np.diff", "np.diff"))
    with restarted_with(tmp_path):
        stale = latest_fit(SIMULATED.select(sliders))
        assert not plan.power_analyses(sliders).exists()
        assert "no longer holds" in owner_client.get(f"/studies/{sliders.slug}/plan/").text
        after = fitted(sliders)
    assert (before["question"], before["fit"]["best_model"]) == ("near", "closing")
    assert stale["outdated"] == ["It was made before closing changed or went away."]
    assert (stale["best_model"], stale["models"], "closing" in stale) == (None, [], False)
    assert after["models"]["closing"]["r"] == pytest.approx(-before["models"]["closing"]["r"])
    assert (after["fit"]["best_model"], after["fit"]["outdated"]) == (None, [])
    assert after["fit"]["closing"]["predictions"][0][0] < 0.5


AWKWARD = """
from dataclasses import dataclass, field

@dataclass
class Awkward(ClosingCue):
    hypotheses = ("near", "far")
    calls: list = field(default_factory=list)

    def groups(self, stimuli):
        return [(99,)]

    def posterior(self, stimulus, parameters):
        self.calls.append(stimulus.id)
        return super().posterior(stimulus, parameters)
"""


def test_a_model_may_be_unhashable_keep_state_and_group_badly(sliders, tmp_path):
    add_package(tmp_path, "cue", CUE + AWKWARD, "Awkward")
    (tmp_path / "set.json").write_text(json.dumps(crossed_set().to_dict()))
    with restarted_with(tmp_path):
        simulate(sliders, "closing")
        fit = fitted(sliders)["fit"]
        header = command("predict", tmp_path / "set.json")[0].splitlines()[0]
    assert (fit["best_model"], fit["outdated"]) == ("closing", [])
    assert header.endswith("gamma,p_approach,p_near")


def test_a_question_that_no_model_can_predict_has_nothing_to_fit(owner):
    study = open_protocol(owner, questions=[{"id": "why", "kind": "text", "text": "Why?"}])
    simulate(study, "none")
    assert "nothing to fit" in fitted(study)["fit"]["verdict"]


def test_a_file_wins_on_its_own_data_until_it_is_replaced(sliders, owner_client, tmp_path):
    import_file(sliders, tmp_path, [5, 90, 30, 70, 95, 10])
    simulate(sliders, "From a file")
    result = fitted(sliders)
    assert (result["supported"], result["fit"]["best_model"]) == (["From a file"], "From a file")
    import_file(sliders, tmp_path, [95, 10, 70, 30, 5, 90])
    page = owner_client.get(f"/studies/{sliders.slug}/results/?source=simulated").text
    assert "before From a file changed" in page
    assert "better than ignoring the stimuli" not in page
    refit = fitted(sliders)["fit"]
    assert (refit["best_model"], refit["outdated"]) == (None, [])
    assert np.ravel(refit["From a file"]["predictions"])[:2] == pytest.approx([0.95, 0.1])


def test_each_question_has_its_own_fit_and_a_failing_model_spoils_none(sliders, owner, tmp_path):
    import_file(sliders, tmp_path, [1, 7, 2, 6, 7, 1], "near")
    simulate(sliders, "From a file")
    broken = CUE.replace('("approach", "avoid")', '("near", "far")').replace(
        "1 - p]", "p * np.nan]"
    )
    add_package(tmp_path, "cue", broken)
    with restarted_with(tmp_path):
        near, rating = (fitted(sliders, f"--question={id}")["fit"] for id in ("near", "rating"))
        with pytest.raises(InputError, match="No model predicts rating"):
            plan.start(sliders, owner, **SETTINGS, question="rating")
    assert (near["best_model"], near["outdated"]) == ("From a file", [])
    assert "holds NaN" in near["left_out"]["closing"]
    assert (rating["question"], rating["models"]) == ("rating", [])
    assert Job.objects.filter(kind="fit").count() == 2


def test_a_power_analysis_simulates_each_persons_subset(owner, tmp_path, run_jobs):
    study = open_protocol(
        owner,
        stimuli=crossed_set().to_dict(),
        questions=[{"id": "rating", "kind": "slider", "text": "How friendly?"}],
        blocks=[{"id": "main", "each_sees": 2}],
        counterbalance={"flip": False},
    )
    import_file(study, tmp_path, [5, 90, 30, 70, 95, 10])
    job = plan.start(study, owner, **SETTINGS | {"sizes": [6, 36]})
    run_jobs()
    job.refresh_from_db()
    assert np.sum(job.inputs["showings"], axis=1).tolist() == [2, 2, 2]
    assert [size["correct_model"] for size in job.result["study"]] == [0, 1]
    assert job.result["original"] == []
