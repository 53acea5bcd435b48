"""What `serve` and `worker` do before they start other processes."""

import os

from django.conf import settings
from django.core.management import call_command
from django.db import DatabaseError, connection

from experiment_app.hosting.database import describe_database
from models_engine.errors import InputError


def prepare_to_run() -> None:
    try:
        call_command("migrate", verbosity=0, skip_checks=True)
    except DatabaseError as error:
        where = describe_database(connection.settings_dict)
        raise InputError(f"Cannot set up {where}: {str(error).splitlines()[0]}.") from None
    # Children then need no database to start, so they can be replaced during an outage.
    os.environ["CHASELAB_SECRET_KEY"] = settings.SECRET_KEY
