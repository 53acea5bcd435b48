import signal
import time
from contextlib import suppress
from typing import Any

from experiment_app.hosting.startup import prepare_to_run
from experiment_app.hosting.worker import background_worker
from experiment_app.management.base import ChaselabCommand


class Command(ChaselabCommand):
    help = "Run a background worker. `serve` starts one; run more on other hosts to share the work."

    def handle(self, *args: Any, **options: Any) -> None:
        prepare_to_run()
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        with suppress(KeyboardInterrupt), background_worker():
            self.stdout.write("The worker is running. Press Ctrl-C to stop it.")
            self.stdout.flush()
            while True:
                time.sleep(1)
