"""What `serve` and `worker` do before they start."""

import os

from django.conf import settings
from django.core.management import call_command

from experiment_app.storage.write_ahead_log import empty_write_ahead_log


def prepare_to_run() -> None:
    call_command("migrate", verbosity=0, skip_checks=True)
    empty_write_ahead_log()  # in case the last server stopped while an erasure waited for a reader
    # Children then need no database to start, so they can be replaced during an outage.
    os.environ["CHASELAB_SECRET_KEY"] = settings.SECRET_KEY
