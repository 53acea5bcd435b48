"""The worker's hold on its tasks, and committing answers in groups."""

from datetime import timedelta

import pytest
from django.db import IntegrityError
from django.utils import timezone
from django_q.models import OrmQ

from experiment_app.jobs import simulate
from experiment_app.jobs.queue import requeue_running_jobs, start_job
from experiment_app.jobs.worker import LEASE_SECONDS, LeasedQueue, run_next
from experiment_app.models import Job, LogEntry, Team
from experiment_app.operations.group_commit import commit
from tests.people import at_once

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def job(study, owner):
    return simulate.start(study, owner, 0, "L2")


def status(job):
    return Job.objects.get(pk=job.pk).status


def test_a_dead_workers_task_is_handed_out_again_soon(job):
    assert len(LeasedQueue().dequeue()) == 1  # by a worker that then dies
    assert not run_next(LeasedQueue())
    assert OrmQ.objects.get().lock <= timezone.now() + timedelta(seconds=LEASE_SECONDS)
    OrmQ.objects.update(lock=timezone.now())
    assert run_next(LeasedQueue())
    assert status(job) == "done"
    assert not OrmQ.objects.exists()


def test_a_job_survives_a_change_of_signing_key(job):
    OrmQ.objects.update(payload=OrmQ.objects.get().payload + "x")
    while run_next(LeasedQueue()):
        pass
    assert status(job) == "done"


def test_requeueing_holds_back_the_final_step_until_the_pieces_are_done(owner):
    job = start_job("predict", owner, {}, pieces="abc")
    for done, tasks in enumerate([3, 2, 1, 1]):
        job.pieces.filter(number__lt=done).update(done=True)
        requeue_running_jobs()
        assert OrmQ.objects.count() == tasks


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
