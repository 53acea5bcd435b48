"""django-q2's cluster: a supervisor, and the processes that it forks to run the tasks.

A process that is forked after Polars has started its threads hangs in its first query. So the
supervisor is spawned afresh, imports no feature, and refuses to fork if Polars is loaded. Workers
import what a task needs when they run it. Web processes are spawned too, and never fork.
"""

import multiprocessing
import os
import sys
import uuid
from functools import partial
from typing import Any

from django.db import connection
from django_q.cluster import Sentinel
from django_q.signals import post_spawn

from experiment_app.hosting.processes import exit_with_parent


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
    def spawn_process(self, *arguments: Any) -> Any:
        if "polars" in sys.modules:
            raise RuntimeError("Polars was imported before a worker was forked, which can hang it.")
        return super().spawn_process(*arguments)

    def reincarnate(self, process: multiprocessing.Process) -> None:
        if (process.exitcode or 0) < 0:
            # A process that was killed may hold the lock of a pipe, for which its successor would
            # wait for ever. So the whole cluster ends, and is started afresh.
            sys.exit(1)
        super().reincarnate(process)
