"""What the commands share: one clear message for bad input, and progress on standard error."""

import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, NoReturn

from django.core.management.base import BaseCommand, CommandError
from tqdm import tqdm

from models_engine.errors import InputError
from models_engine.progress import Progress

if TYPE_CHECKING:
    from experiment_app.models import Study


class ChaselabCommand(BaseCommand):
    requires_system_checks: list[str] = []
    suppressed_base_arguments = {
        "--force-color",
        "--no-color",
        "--pythonpath",
        "--settings",
        "--traceback",
        "--verbosity",
        "--version",
    }

    def execute(self, *args: Any, **options: Any) -> str | None:
        try:
            return super().execute(*args, **options)
        except InputError as error:
            raise CommandError(error) from None
        except BrokenPipeError:  # the reader, such as `head`, has had enough
            sys.stdout = sys.stderr
            return None
        except OSError as error:
            raise CommandError(f"{error.filename or 'Error'}: {error.strerror or error}.") from None


def counter(description: str, unit: str = "it") -> "tqdm[NoReturn]":
    """A bar that appears once the work has taken two seconds. A log gets occasional lines."""
    in_terminal = sys.stderr.isatty()
    return tqdm(
        desc=description,
        unit=unit,
        unit_scale=unit == "B",
        delay=2,
        leave=False,
        mininterval=0.5 if in_terminal else 5,
        file=sys.stderr if in_terminal else _Lines(),
    )


class _Lines(io.StringIO):
    def write(self, text: str) -> int:
        return sys.stderr.write(f"{text.strip()}\n" if text.strip() else "")


@contextmanager
def progress_bar(description: str) -> Iterator[Progress]:
    with counter(description) as bar:

        def report(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        yield report


def require_database() -> None:
    # Imported here because the commands that only read files run without Django's set-up.
    from django.conf import settings
    from django.db import connection
    from django.db.migrations.executor import MigrationExecutor

    from experiment_app.models import Study

    if Study._meta.db_table not in connection.introspection.table_names():
        raise InputError(
            f"There are no studies in {settings.DATA_DIR}. Set CHASELAB_DATA to the folder that "
            "holds them, or run `chaselab migrate` to start one here."
        )
    migrations = MigrationExecutor(connection)
    if migrations.migration_plan(migrations.loader.graph.leaf_nodes()):
        raise InputError("The database is from an earlier version. Run `chaselab migrate` first.")


def find_study(slug: str) -> "Study":
    from experiment_app.models import Study

    require_database()
    if study := Study.objects.filter(slug=slug).first():
        return study
    known = ", ".join(Study.objects.order_by("slug").values_list("slug", flat=True))
    raise InputError(f"There is no study named “{slug}”. The studies are: {known}.")
