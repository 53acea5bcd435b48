"""Starting and stopping django-q2's cluster, which runs the tasks of `jobs/queue.py`."""

import logging
import multiprocessing
import os
import sys
import threading
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

import psutil
from django.db import connection
from django_q.cluster import Sentinel
from django_q.models import Failure, Schedule
from django_q.signals import post_spawn
from django_q.tasks import async_task

from experiment_app.data.jobs import workbook
from experiment_app.hosting.processes import exit_with_parent, run_in_django
from experiment_app.jobs.queue import TIME_LIMIT_SECONDS, requeue_running_jobs
from experiment_app.predictions.galleries import gallery_predictions
from experiment_app.studies.built_in import BUILT_IN
from experiment_app.studies.templates import template

CLEAN_UP_MINUTES = 5
logger = logging.getLogger(__name__)


@contextmanager
def background_worker() -> Iterator[None]:
    """Stopping it loses nothing, because a task stays in the queue until it has ended."""
    _fill_queue()
    stopping = threading.Event()
    keeper = threading.Thread(target=_keep_cluster_running, args=[stopping], daemon=True)
    keeper.start()
    try:
        yield
    finally:
        stopping.set()
        keeper.join()


def _fill_queue() -> None:
    requeue_running_jobs()  # their tasks may be signed with another key, or name older code
    for name in BUILT_IN:  # so that a newcomer's first click is quick
        async_task(solve_built_in, name, timeout=TIME_LIMIT_SECONDS)
    cleaning = {
        "func": f"{__name__}.clean_up",
        "kwargs": f"timeout={TIME_LIMIT_SECONDS}",
        "schedule_type": Schedule.MINUTES,
        "minutes": CLEAN_UP_MINUTES,
    }
    Schedule.objects.update_or_create(pk=1, defaults=cleaning)


def solve_built_in(name: str) -> None:
    gallery_predictions(template(name).stimulus_set)


def clean_up() -> None:
    workbook.delete_expired()
    Failure.objects.all().delete()  # django-q2 records each task that had to be offered again


def _keep_cluster_running(stopping: threading.Event) -> None:
    spawning = multiprocessing.get_context("spawn")
    while not stopping.is_set():
        cluster = spawning.Process(target=run_in_django, args=[f"{__name__}.run_cluster"])
        cluster.start()
        while not stopping.wait(0.5) and cluster.is_alive():
            pass
        if not stopping.is_set():
            logger.error("The background worker ended unexpectedly. Starting another.")
            continue
        with suppress(psutil.NoSuchProcess):
            family = psutil.Process(cluster.pid).children(recursive=True)
            cluster.kill()
            for process in family:
                process.kill()
        cluster.join()


def run_cluster() -> None:
    # A pool does not survive a fork: its threads are lost, and its connections would be shared.
    connection.settings_dict["OPTIONS"].pop("pool", None)
    connection.settings_dict.update(CONN_MAX_AGE=None, CONN_HEALTH_CHECKS=True)
    if sys.platform != "win32":
        # django-q2 forks. Locks made for spawning would be reported as leaks at every stop.
        multiprocessing.set_start_method("fork", force=True)
        os.register_at_fork(after_in_child=partial(exit_with_parent, os.getpid()))
        post_spawn.connect(_lower_priority)
    _Sentinel(multiprocessing.Event(), multiprocessing.Event(), uuid.uuid4())


def _lower_priority(**signal: Any) -> None:
    os.nice(10)  # so that saves never wait for a job


class _Sentinel(Sentinel):  # type: ignore[misc]
    def reincarnate(self, process: multiprocessing.Process) -> None:
        if (process.exitcode or 0) < 0:
            # A process that was killed may hold the lock of a pipe, for which its successor would
            # wait for ever. So the whole cluster ends, and is started afresh.
            sys.exit(1)
        super().reincarnate(process)
