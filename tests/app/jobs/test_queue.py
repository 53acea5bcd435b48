"""The job queue."""

import threading
import time
from datetime import timedelta

import pytest
from django.utils import timezone
from django_q.models import OrmQ

from experiment_app.jobs import queue, turns
from experiment_app.jobs.queue import (
    StillRunning,
    cancel_job,
    requeue_running_jobs,
    run_next_piece,
    start_job,
)
from experiment_app.jobs.turns import PRESUMED_DEAD_AFTER, claim_next_piece
from experiment_app.models import Job
from experiment_app.predictions.jobs import predict
from experiment_app.results.jobs import simulate
from tests.people import at_once, open_study

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def job(study, owner):
    return simulate.start(study, owner, 1, "L2")


def status(job):
    return Job.objects.get(pk=job.pk).status


def run_one_task():
    queued = OrmQ.objects.earliest("pk")
    run_next_piece()
    queued.delete()


def long_job(study, owner):
    stimuli = {"stimuli": study.protocol.stimuli}
    return start_job("predict", owner, stimuli, [0] * 40, study.team_id)


def test_a_piece_is_taken_over_only_from_a_worker_that_has_gone_silent(job):
    job.pieces.update(reported_at=timezone.now())
    with pytest.raises(StillRunning):
        run_one_task()
    job.pieces.update(reported_at=timezone.now() - PRESUMED_DEAD_AFTER)
    run_one_task()
    assert status(job) == "done"


def test_requeueing_replaces_tasks_that_can_no_longer_be_read(job, run_jobs):
    OrmQ.objects.update(payload="signed with another key")
    requeue_running_jobs()
    run_jobs()
    assert status(job) == "done"


def test_the_final_step_is_held_back_until_the_pieces_are_done(owner):
    job = start_job("predict", owner, {}, pieces="abc")
    for done, tasks in enumerate([3, 2, 1, 1]):
        job.pieces.filter(number__lt=done).update(done=True)
        requeue_running_jobs()
        assert OrmQ.objects.count() == tasks


@pytest.mark.parametrize("team", ["another", "the same"])
def test_a_short_job_does_not_wait_for_a_long_one(study, owner, owner_client, team):
    long = long_job(study, owner)
    claim_next_piece()  # a worker is busy with it
    short = simulate.start(open_study(owner) if team == "another" else study, owner, 1, "H1")
    assert owner_client.get(f"/api/jobs/{short.pk}").json()["waiting"]
    run_one_task()
    assert (status(short), status(long)) == ("done", "running")
    assert not owner_client.get(f"/api/jobs/{long.pk}").json()["waiting"]


@pytest.mark.parametrize("end", [cancel_job, Job.delete])
def test_work_behind_a_cancelled_or_deleted_job_still_runs(study, owner, run_jobs, end):
    first = long_job(study, owner)
    second = predict.start([*study.protocol.cells.values()], owner, study.team_id)
    end(first)
    run_jobs()
    assert status(second) == "done"


def test_teams_take_turns_however_many_jobs_each_has(study, owner):
    teams = [study.team_id, open_study(owner).team_id, None]
    for team, jobs in zip(teams, [5, 1, 2], strict=True):
        for _ in range(jobs):
            start_job("predict", owner, {}, range(3), team)
    assert [claim_next_piece().job.team_id for _ in range(9)] == teams * 3


def test_one_team_can_use_every_worker_and_no_two_get_one_piece(study, owner):
    long_job(study, owner)
    claimed = at_once([claim_next_piece] * 6)
    assert sorted(piece.number for piece in claimed) == list(range(6))


def test_last_pieces_that_end_together_queue_the_final_step(owner, run_jobs, monkeypatch):
    together = threading.Barrier(4)
    monkeypatch.setattr(predict, "work", lambda *_: together.wait(20))
    monkeypatch.setattr(predict, "finish", lambda job, outputs, progress: sorted(outputs))
    job = start_job("predict", owner, {}, range(4))
    OrmQ.objects.all().delete()
    at_once([run_next_piece] * 4)
    run_jobs()
    assert Job.objects.get(pk=job.pk).result == [0, 1, 2, 3]


def test_a_piece_that_reports_no_progress_keeps_its_worker(job, monkeypatch):
    def silent_work(*_):
        time.sleep(1.5)
        return claim_next_piece() is None

    monkeypatch.setattr(queue, "HEARTBEAT_SECONDS", 0.05)
    monkeypatch.setattr(turns, "PRESUMED_DEAD_AFTER", timedelta(seconds=1))
    monkeypatch.setattr(simulate, "finish", silent_work)
    run_one_task()
    assert Job.objects.get(pk=job.pk).result is True


@pytest.mark.parametrize("then", [lambda progress: progress(1, 2), lambda progress: 1 / 0])
def test_a_stalled_worker_leaves_the_job_to_the_one_that_took_over(job, monkeypatch, then):
    def stalled_work(job, outputs, progress):
        job.pieces.update(reported_at=timezone.now() - PRESUMED_DEAD_AFTER)
        assert claim_next_piece()
        then(progress)

    monkeypatch.setattr(simulate, "finish", stalled_work)
    run_one_task()
    assert (status(job), job.pieces.get().attempts) == ("running", 2)
