import os
from argparse import ArgumentParser
from contextlib import nullcontext
from ipaddress import ip_address
from typing import Any

from django.conf import settings
from django.db import connection
from django.urls import reverse

from experiment_app.accounts.administrators import setup_key
from experiment_app.hosting import web
from experiment_app.hosting.startup import prepare_to_run
from experiment_app.hosting.worker import background_worker
from experiment_app.management.base import ChaselabCommand
from experiment_app.models import Study
from experiment_app.storage.database import describe_database


class Command(ChaselabCommand):
    help = "Migrate, then run the web server and the background worker."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--host", default="127.0.0.1", help="0.0.0.0 lets other computers on the network in"
        )
        parser.add_argument("--port", type=int, default=8000, help="default: 8000")
        parser.add_argument("--processes", type=int, default=2, help="web processes (default: 2)")
        parser.add_argument(
            "--no-worker", action="store_true", help="leave background jobs to `chaselab worker`"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        address, port = web.claim(options["host"], options["port"])
        if not settings.PUBLIC_URL:
            # On a network, people may use any of the machine's names and numbers.
            local = ip_address(address).is_loopback
            os.environ.setdefault("CHASELAB_HOSTS", address if local else "*")
        prepare_to_run()
        welcome = self.welcome(settings.PUBLIC_URL or web.site_address(address, port))
        web.claim(address, port)  # again, since migrating takes a while
        with nullcontext() if options["no_worker"] else background_worker():
            connection.close()
            web.serve(address, port, options["processes"], lambda: print(welcome, flush=True))
        self.stdout.write("Chaselab has stopped.")

    def welcome(self, site: str) -> str:
        lines = {"Data": describe_database(connection.settings_dict), "Dashboard": f"{site}/"}
        if key := setup_key():
            lines["Create the first account"] = f"{site}{reverse('setup')}?key={key}"
        for study in Study.objects.filter(status=Study.Status.OPEN, recruiter="open"):
            lines[f"Take part in {study.slug}"] = site + reverse("participate", args=[study.link])
        table = "".join(f"  {name + ':':<30} {value}\n" for name, value in lines.items())
        return f"Chaselab is running. Press Ctrl-C to stop it.\n\n{table}"
