import subprocess
import sys
from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.management import call_command
from django.db import connections
from django.urls import reverse
from granian.constants import Interfaces
from granian.log import LogLevels
from granian.server import Server

from experiment_app.management.base import ChaselabCommand
from experiment_app.models import Study
from experiment_app.operations.accounts import setup_key


class Command(ChaselabCommand):
    help = "Migrate, then run the web server and the background worker."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1")
        parser.add_argument("--port", type=int, default=8000)

    def handle(self, *args: Any, **options: Any) -> None:
        call_command("migrate", verbosity=0)
        self.announce(settings.PUBLIC_URL or f"http://{options['host']}:{options['port']}")
        connections.close_all()
        worker = subprocess.Popen([sys.executable, "-m", "experiment_app", "worker"])
        try:
            Server(
                "experiment_app.wsgi:application",
                address=options["host"],
                port=options["port"],
                interface=Interfaces.WSGI,
                workers=2,
                blocking_threads=4,
                backpressure=4096,
                respawn_failed_workers=True,
                workers_kill_timeout=5,
                log_level=LogLevels.error,
            ).serve()
        finally:
            worker.terminate()
            worker.wait()

    def announce(self, site: str) -> None:
        lines = {"Data": str(settings.DATA_DIR), "Dashboard": f"{site}/"}
        if key := setup_key():
            lines["Create the first account"] = f"{site}{reverse('setup')}?key={key}"
        for study in Study.objects.filter(status=Study.Status.OPEN, recruiter="open"):
            lines[f"Take part in {study.slug}"] = site + reverse("participate", args=[study.slug])
        self.stdout.write("Chaselab is starting. Press Ctrl-C to stop it.\n\n")
        for name, value in lines.items():
            self.stdout.write(f"  {name + ':':<30} {value}")
        self.stdout.flush()
