"""Starting and stopping django-q2's cluster, which runs the tasks of `jobs/queue.py`."""

import multiprocessing
import os
import sys
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import psutil
from django_q.cluster import Sentinel
from django_q.queues import Queue
from django_q.signals import post_spawn
from django_q.tasks import async_task

from experiment_app.hosting.processes import exit_with_parent, run_in_django
from experiment_app.jobs.queue import TIME_LIMIT_SECONDS, requeue_running_jobs
from experiment_app.predictions.cache import paper_predictions
from experiment_app.studies.built_in import BUILT_IN
from models_engine.planning import builtin_stimuli


@contextmanager
def background_worker() -> Iterator[multiprocessing.process.BaseProcess]:
    """Stopping it loses nothing, because a task stays in the queue until it has ended."""
    requeue_running_jobs()  # their tasks may be signed with another key, or name older code
    for name in BUILT_IN:  # so that a newcomer's first click is quick
        async_task(solve_built_in, name, timeout=TIME_LIMIT_SECONDS)
    spawning = multiprocessing.get_context("spawn")
    cluster = spawning.Process(target=run_in_django, args=[f"{__name__}.run_cluster"])
    cluster.start()
    try:
        yield cluster
    finally:
        with suppress(psutil.NoSuchProcess):
            children = psutil.Process(cluster.pid).children(recursive=True)
            cluster.kill()
            for child in children:
                child.kill()
        cluster.join()


def solve_built_in(name: str) -> None:
    paper_predictions(builtin_stimuli(name))


def run_cluster() -> None:
    if sys.platform != "win32":
        # django-q2 forks. Locks made for spawning would be reported as leaks at every stop.
        multiprocessing.set_start_method("fork", force=True)
        os.register_at_fork(after_in_child=exit_with_parent)
        post_spawn.connect(_give_way_to_saves)
    _Sentinel(multiprocessing.Event(), multiprocessing.Event(), uuid.uuid4())


def _give_way_to_saves(**signal: Any) -> None:
    os.nice(10)


class _Sentinel(Sentinel):  # type: ignore[misc]
    def reincarnate(self, process: multiprocessing.Process) -> None:
        """A worker that is killed while idle keeps the lock of the pipe that feeds it, and its
        successor would wait for ever. So replace that pipe, and the pusher that fills it."""
        if process in self.pool and process.exitcode:
            self.task_queue = Queue(maxsize=1)
            self.pusher.kill()
        super().reincarnate(process)
