"""Starting and stopping the cluster that runs the tasks of `jobs/queue.py`."""

import logging
import multiprocessing
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import psutil
from django_q.models import Schedule
from django_q.tasks import async_task

from experiment_app.hosting.processes import run_in_django
from experiment_app.jobs.queue import TIME_LIMIT_SECONDS, requeue_running_jobs

# Named as text, so that only the process that runs them imports them.
CLUSTER = "experiment_app.hosting.cluster.run_cluster"
UPKEEP = "experiment_app.hosting.upkeep"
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
    async_task(f"{UPKEEP}.renew_predictions", timeout=TIME_LIMIT_SECONDS)
    cleaning = {
        "func": f"{UPKEEP}.clean_up",
        "kwargs": f"timeout={TIME_LIMIT_SECONDS}",
        "schedule_type": Schedule.MINUTES,
        "minutes": CLEAN_UP_MINUTES,
    }
    Schedule.objects.update_or_create(pk=1, defaults=cleaning)


def _keep_cluster_running(stopping: threading.Event) -> None:
    spawning = multiprocessing.get_context("spawn")
    while not stopping.is_set():
        cluster = spawning.Process(target=run_in_django, args=[CLUSTER])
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
