"""The background worker: one process that takes tasks from django-q2's queue, one at a time.

It stands in for django-q2's cluster, which reserves tasks that it has not started and hands a
killed worker's task out again only after the longest time that a task may take. Here a task is
held for a few seconds at a time, for as long as its worker lives.
"""

import logging
import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta

from django.db import Error, InterfaceError, OperationalError, connection
from django.utils import timezone
from django_q.brokers.orm import ORM
from django_q.models import OrmQ
from django_q.signing import BadSignature, SignedPackage

from experiment_app.jobs.queue import requeue_running_jobs
from experiment_app.operations.predictions import paper_predictions
from experiment_app.operations.studies import BUILT_IN
from models_engine.planning import builtin_stimuli

LEASE_SECONDS = 10
TIME_LIMIT_SECONDS = 600
logger = logging.getLogger(__name__)


class LeasedQueue(ORM):  # type: ignore[misc]
    def timeout(self, task: object = None) -> datetime:
        return timezone.now() + timedelta(seconds=LEASE_SECONDS)


def work() -> None:
    queue = LeasedQueue()
    cold = list(BUILT_IN)
    while True:
        try:
            if not run_next(queue) and cold:  # so that a newcomer's first click is quick
                paper_predictions(builtin_stimuli(cold.pop(0)))
        except (OperationalError, InterfaceError):
            logger.exception("The job worker is waiting.")
            connection.close()
            time.sleep(1)


def run_next(queue: LeasedQueue) -> bool:
    """Run a task if one is waiting, and say whether one was."""
    taken = queue.dequeue()
    for task_id, payload in taken or []:
        try:
            task = SignedPackage.loads(payload)
        except BadSignature:
            logger.warning("A task was signed with another key. Queueing the jobs afresh.")
            requeue_running_jobs()
            continue
        with _holding(queue, task_id):
            task["func"](*task["args"])
        queue.acknowledge(task_id)
    return taken is not None


@contextmanager
def _holding(queue: LeasedQueue, task_id: int) -> Iterator[None]:
    done = threading.Event()
    deadline = time.monotonic() + TIME_LIMIT_SECONDS

    def renew() -> None:
        while not done.wait(LEASE_SECONDS / 4):
            if time.monotonic() > deadline:
                logger.error("A task ran for more than %s s.", TIME_LIMIT_SECONDS)
                os._exit(1)  # nothing gentler interrupts compiled code
            with suppress(Error):
                OrmQ.objects.filter(pk=task_id).update(lock=queue.timeout())
            connection.close()

    threading.Thread(target=renew, daemon=True).start()
    try:
        yield
    finally:
        done.set()
