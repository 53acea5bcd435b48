import os
import sys
from typing import Any

from django.core.management import call_command

from experiment_app.management.base import ChaselabCommand


class Command(ChaselabCommand):
    help = "Run a background worker. `serve` starts one; run more on other hosts to share the work."

    def handle(self, *args: Any, **options: Any) -> None:
        if sys.platform != "win32":
            os.nice(10)  # participants' saves come first
        call_command("qcluster")
