"""Child processes that are restarted when they die, and that never outlive their parent."""

import logging
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import django

logger = logging.getLogger(__name__)


def exit_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent

    def watch() -> None:
        parent.join()
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def keep_main_thread_alert() -> None:
    """Python handles signals only on its main thread, which granian puts to sleep.

    On Ctrl-C two signals come at once, and the kernel may give both to another thread.
    """
    main = threading.get_ident()
    signal.signal(signal.SIGURG, lambda *ignored: None)

    def nudge() -> None:
        while True:
            time.sleep(0.3)
            signal.pthread_kill(main, signal.SIGURG)

    threading.Thread(target=nudge, daemon=True).start()


def load_site() -> Any:
    """What each web process runs first."""
    exit_with_parent()
    from experiment_app.wsgi import application

    if sys.platform != "win32":
        keep_main_thread_alert()
    return application


def run_worker() -> None:
    exit_with_parent()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent
    if sys.platform != "win32":
        os.nice(10)  # participants' saves come first
    django.setup()
    from experiment_app.jobs.worker import work

    work()


@contextmanager
def background_worker() -> Iterator[None]:
    """Keep one job worker alive. Stopping it loses nothing: its task is handed out again."""
    stopping = threading.Event()

    def supervise() -> None:
        while not stopping.is_set():
            process = multiprocessing.get_context("spawn").Process(target=run_worker)
            process.start()
            while not stopping.wait(0.2) and process.is_alive():
                pass
            process.kill()
            process.join()
            if not stopping.wait(1):
                logger.error("The job worker ended (code %s). Starting another.", process.exitcode)

    supervisor = threading.Thread(target=supervise)
    supervisor.start()
    try:
        yield
    finally:
        stopping.set()
        supervisor.join()
