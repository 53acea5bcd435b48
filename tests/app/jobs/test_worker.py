"""The job queue, and committing answers in groups."""

import pytest
from django.db import IntegrityError
from django.utils import timezone
from django_q.models import OrmQ
from django_q.signing import SignedPackage

from experiment_app.jobs.queue import (
    PRESUMED_DEAD_AFTER,
    QUEUED_PIECES_PER_TEAM,
    StillRunning,
    cancel_job,
    requeue_running_jobs,
    run_piece,
    start_job,
)
from experiment_app.models import Job, LogEntry, Team
from experiment_app.predictions.jobs import predict
from experiment_app.results.jobs import simulate
from experiment_app.storage.group_commit import commit
from tests.people import at_once, open_study

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def job(study, owner):
    return simulate.start(study, owner, 1, "L2")


def status(job):
    return Job.objects.get(pk=job.pk).status


def run_one_task():
    queued = OrmQ.objects.earliest("pk")
    run_piece(*SignedPackage.loads(queued.payload)["args"])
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
    short = simulate.start(open_study(owner) if team == "another" else study, owner, 1, "H1")
    assert owner_client.get(f"/api/jobs/{short.pk}").json()["waiting"]
    for _ in range(QUEUED_PIECES_PER_TEAM + 1):
        run_one_task()
    assert (status(short), status(long)) == ("done", "running")
    assert not owner_client.get(f"/api/jobs/{long.pk}").json()["waiting"]


@pytest.mark.parametrize("end", [cancel_job, Job.delete])
def test_work_behind_a_cancelled_or_deleted_job_still_runs(study, owner, run_jobs, end):
    first = long_job(study, owner)
    second = predict.start(study.protocol.stimulus_set, owner, study.team_id)
    end(first)
    run_jobs()
    assert status(second) == "done"


def test_each_write_in_a_group_has_its_own_outcome():
    team = Team.objects.create()

    def attempt(number):
        team_id = team.pk if number % 4 else team.pk + 1  # which fails only at the commit
        try:
            entry = commit(lambda: LogEntry.objects.create(team_id=team_id, action=number))
        except IntegrityError:
            return None
        return LogEntry.objects.get(pk=entry.pk).action

    outcomes = at_once([lambda number=number: attempt(number) for number in range(16)])
    assert outcomes == [str(number) if number % 4 else None for number in range(16)]
    assert LogEntry.objects.count() == 12
