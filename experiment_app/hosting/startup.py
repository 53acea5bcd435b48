"""What the commands that look after an installation share."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.core.management import call_command
from django.db import DatabaseError, connection

from experiment_app.hosting.database import describe_database
from experiment_app.operations.write_ahead_log import empty_write_ahead_log
from models_engine.errors import InputError


@contextmanager
def explaining_database_errors() -> Iterator[None]:
    try:
        yield
    except DatabaseError as error:
        where = describe_database(connection.settings_dict)
        raise InputError(f"Cannot use {where}: {str(error).splitlines()[0]}.") from None


def prepare_to_run() -> None:
    with explaining_database_errors():
        call_command("migrate", verbosity=0, skip_checks=True)
    empty_write_ahead_log()  # in case the last server stopped while an erasure waited for a reader
    # Children then need no database to start, so they can be replaced during an outage.
    os.environ["CHASELAB_SECRET_KEY"] = settings.SECRET_KEY
