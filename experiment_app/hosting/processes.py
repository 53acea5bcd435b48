"""What child processes run first, so that they never outlive their parent."""

import multiprocessing
import os
import signal
import sys
import threading
import time
from typing import Any

import django
import psutil
from django.utils.module_loading import import_string


def exit_with_parent(parent_pid: int) -> None:
    """The pid comes from the parent, which may have died before this process could ask for it."""

    def watch() -> None:
        # Windows does not give an orphan a new parent.
        while os.getppid() == parent_pid and psutil.pid_exists(parent_pid):
            time.sleep(0.2)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _spawner_pid() -> int:
    parent = multiprocessing.parent_process()
    return parent.pid if parent and parent.pid else os.getppid()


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
    exit_with_parent(_spawner_pid())
    from experiment_app.wsgi import application

    if sys.platform != "win32":
        keep_main_thread_alert()
    return application


def run_in_django(function: str) -> None:
    """What a child runs first, if the module of that dotted name needs the models."""
    exit_with_parent(_spawner_pid())
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent
    django.setup()
    import_string(function)()
