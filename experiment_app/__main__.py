"""The `chaselab` command."""

import atexit
import gc
import io
import os
import sqlite3
import sys
from importlib import import_module

from django.core.management import execute_from_command_line

from models_engine import __version__

# These read files and print. They skip Django's set-up, so they start fast and store nothing.
FILE_COMMANDS = {"predict", "design", "narrate", "tabulate", "compare"}

HELP = """\
usage: chaselab COMMAND [options]        (chaselab COMMAND --help says more)

Run studies
  serve               start the site and its background worker
  create_study        make a draft study from a protocol file
  simulate            add simulated participants to a study
  import_judgments    store answers that were collected elsewhere
  import_predictions  add a model to a study, from a file of its predictions
  analyze             compare people with the models
  save_figure         save a figure of the results at print size
  export              print a table, or write a shareable archive

Work with files
  predict             the models' predictions for a stimulus set
  design              find stimuli that tell two models apart, or are graded for one
  narrate             tell the story of trajectory recordings
  tabulate            seconds, bouts and chance levels by pair; compare groups
  compare             measure how alike recordings are

Look after an installation
  migrate             create or upgrade the database
  backup, restore     everything stored, in one file
  worker              run a background worker alone
  changepassword      set a researcher's password"""


def main() -> None:
    collect_garbage_seldom()
    multiply_on_one_thread()
    print_in_utf8()
    try:
        run_command()
    except KeyboardInterrupt:
        sys.exit(130)


def collect_garbage_seldom() -> None:
    """A command is mostly imports, which the collector would scan again and again, and at exit."""
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)


def multiply_on_one_thread() -> None:
    """Our matrices are small, and OpenBLAS's threads would spin on the cores that others need.

    NumPy reads this as it is imported.
    """
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def print_in_utf8() -> None:
    """Give redirected output the same bytes on every system.

    Windows would use a legacy encoding that has no α or β, and would double a CSV's line ends.
    """
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="")


def run_command() -> None:
    command = sys.argv[1] if len(sys.argv) > 1 else "--help"
    if command in ("-h", "--help"):
        print(HELP)
    elif command == "--version":
        print(__version__)
    elif command in FILE_COMMANDS:
        module = import_module(f"experiment_app.management.commands.{command}")
        module.Command().run_from_argv(sys.argv)
    else:
        run_on_database()


def run_on_database() -> None:
    """Run one of our commands or Django's. An unusable database ends it with one message."""
    from django.db import DatabaseError, connection

    from experiment_app.storage.data_folder import require_writable
    from experiment_app.storage.database import describe_database

    os.environ["DJANGO_SETTINGS_MODULE"] = "experiment_app.settings"
    try:
        execute_from_command_line(sys.argv)
    except (DatabaseError, sqlite3.DatabaseError) as error:
        require_writable(connection.settings_dict)
        cause = str(error).partition("\n")[0]
        sys.exit(f"Cannot use {describe_database(connection.settings_dict)}: {cause}.")


if __name__ == "__main__":
    main()
