"""Release 0.1.0 was stopped with jobs of every kind under way: see `0.1.0-busy/fill.py`."""

import csv
import io
import json
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

from benchmarks.servers import wait_until
from models_engine.planning import MODELS, design, parse_stimuli, predict, read_stimuli
from tests.releases.kept import opened

BUSY = Path(__file__).parent / "0.1.0-busy"
RUNNING = "SELECT DISTINCT kind FROM experiment_app_job WHERE status = 'running'"
PIECES = "SELECT id FROM experiment_app_jobpiece"
QUEUED = "SELECT id FROM django_q_ormq"
CACHED = "SELECT key FROM experiment_app_prediction"
JOBS = {
    **{"fit": 3, "plan": 1, "predict": 1, "design": 1},
    **{"simulate": 4, "importing": 4, "narrate": 5, "compare": 1},
}


@pytest.fixture(scope="module", params=["database", "backup"])
def found(request):
    """The report on the installation, once a worker has upgraded it and ended its jobs."""
    with opened(BUSY, request.param) as site:
        assert {kind for (kind,) in site.query(RUNNING)} == JOBS.keys()
        released_predictions = set(site.query(CACHED))
        worker = site.start("worker").wait_for("is running")
        wait_until(lambda: not site.query(f"{QUEUED} UNION {PIECES}"), "the work to end", 600)
        worker.kill()
        assert "Traceback" not in worker.log.read_text()
        assert released_predictions
        assert released_predictions.isdisjoint(site.query(CACHED))
        return json.loads(site.python("from tests.releases.busy_report import report; report()"))


def test_it_carries_on(found):
    """One test, so that parallel runs open each copy only once."""
    assert Counter((job["kind"], job["status"]) for job in found["jobs"]) == {
        (kind, "done"): count for kind, count in JOBS.items()
    }
    assert set(found["first results"].values()) == {200}  # solved before anyone asked
    assert {page: status for page, status in found["pages"].items() if status != 200} == {
        f"/recordings/collections/telling/{page}/": 202 for page in ("compare", "table")
    }  # which start a job when they are first opened
    check_participants(found)
    check_fits_and_plan(found)
    check_lab(found)
    check_recordings(found)


def result_of(found, kind):
    [result] = [job["result"] for job in found["jobs"] if job["kind"] == kind]
    return result


def check_participants(found):
    rows = {
        study: list(csv.DictReader(io.StringIO(text))) for study, text in found["judgments"].items()
    }
    counts = {study: Counter(row["participant"] for row in rows[study]) for study in rows}
    assert sorted(counts["live"].values()) == [2] + [8] * 7
    assert counts["growing"] == counts["fitted"] == {f"sim{n:07}": 8 for n in range(1, 11)}
    assert counts["imported"] == {f"p{n}": 4 for n in range(11)}
    assert {(row["stimulus"], row["agent"], row["response"]) for row in rows["imported"]} == {
        ("meet", "a", "approaching"),
        ("meet", "b", "approaching"),
        ("chase", "a", "cant_tell"),
        ("chase", "b", "avoiding"),
    }
    assert found["resumed"] == ["finished", 4, 8]
    excluded = {row["participant"] for row in rows["live"] if row["excluded"].lower() == "true"}
    assert excluded == {found["excluded"]}
    assert found["excluded"] in found["log"]
    assert found["excluded"] not in found["log after erasure"]


def check_fits_and_plan(found):
    live, fitted = found["fits"]["live"], found["fits"]["fitted"]
    assert (live["judgments"], live["outdated"], len(live["by_participant"])) == (48, [], 6)
    assert found["excluded"] not in {person["participant"] for person in live["by_participant"]}
    # The release would have fitted only the two people who came after the change of labels.
    assert (fitted["judgments"], fitted["outdated"], fitted["versions"]) == (80, [], [1, 2])
    assert fitted.keys() >= set(MODELS)
    plan = result_of(found, "plan")
    for stimuli in ("study", "original"):
        assert [size["participants"] for size in plan[stimuli]] == [6, 8]
        assert all("wins" in size for size in plan[stimuli])  # which the release did not work out


def check_lab(found):
    stimuli = parse_stimuli(found["drawn"])
    for model in MODELS:
        expected = predict(stimuli, model).ravel()
        assert found["drawn predictions"][model] == pytest.approx(expected, abs=1e-6)
    searched = design("H1", "H2", 1, np.random.default_rng(1))
    assert read_stimuli(result_of(found, "design")).digest == searched.digest


def check_recordings(found):
    question = found["recordings"].pop("simulated-frames.csv")
    assert (question["state"], question["needs"]) == ("question", "fps")
    assert len(found["recordings"]) == 4
    for name, recording in found["recordings"].items():
        assert recording["state"] == "done"
        assert recording["outdated"] == (name in ("simulated-1.csv", "simulated-2.csv"))
        assert recording["story"]["objects"] == ["A", "B", "C"]
        assert recording["story"]["role"] == "pursuer", name
    assert found["comparison"]["files"] == ["simulated-1.csv", "simulated-2.csv"]
    assert found["comparison"]["similarity"][0][1] > 0.5  # both are games of Tag
