"""What `narrate` and `compare` share: their options, and analysing many files at once."""

import multiprocessing
import os
import sys
from argparse import ArgumentParser
from dataclasses import fields, replace
from functools import partial
from typing import Any

from experiment_app.management.base import ChaselabCommand, progress_bar
from models_engine.errors import InputError
from models_engine.playground import METHODS, Story, narrate
from models_engine.playground.readers import FORMATS, TIME_UNITS, UP_AXES, ReadOptions, try_reading
from models_engine.progress import Progress, silent

MOST_PROCESSES = 4  # each holds a whole recording in memory
VALUES = {"fps": "N", "format": "mot or --format eth", "time_unit": "|".join(TIME_UNITS)}


class NarratingCommand(ChaselabCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("files", nargs="+", metavar="FILE", help="a recording as CSV, TSV, TXT or XLSX")
        add("--method", type=str.lower, choices=METHODS, default="default")
        add("--json", action="store_true", help="print JSON instead of text")
        add = parser.add_argument_group("how to read the files, where they do not say").add_argument
        add("--fps", type=float, help="frames a second, for files that count frames")
        add("--format", type=str.lower, choices=FORMATS, help="mot and eth must be named")
        add("--time-unit", type=str.lower, choices=TIME_UNITS)
        add("--unit", help="the unit of positions, such as m, cm or px")
        add("--clip", metavar="NAME", help="which recording, in a file that holds several")
        add("--up-axis", type=str.lower, choices=UP_AXES, help="in a file with three dimensions")
        for column in ("time", "id", "x", "y"):
            add(f"--{column}-column", metavar="NAME")

    def stories(self, options: dict[str, Any], relations: bool = True) -> list[Story]:
        """A story for each file. Notes and warnings go to standard error."""
        files = options["files"]
        reading = ReadOptions(**{field.name: options[field.name] for field in fields(ReadOptions)})
        tell = partial(_tell, reading, options["method"], relations)
        with progress_bar("Analysing") as progress:
            told = [tell(files[0], progress)] if len(files) == 1 else _each(tell, files, progress)
        for file, (_, remarks) in zip(files, told, strict=True):
            for remark in remarks:
                self.stderr.write(f"{file}: {remark}", style_func=str)
        return [story for story, _ in told]


Told = tuple[Story, list[str]]


def _tell(
    options: ReadOptions, method: str, relations: bool, file: str, progress: Progress = silent
) -> Told:
    reading = try_reading(file, options)
    if reading.error:
        problems = list(reading.error.problems)
        if needs := reading.needs:
            problems[-1] += f" Use --{needs.replace('_', '-')} {VALUES.get(needs, 'NAME')}."
        raise InputError(*problems, source=file)
    assert reading.trajectory
    try:
        story = narrate(reading.trajectory, method, progress)
    except InputError as error:
        raise InputError(*error.problems, source=file) from None
    story = story if relations else replace(story, relations=())
    return story, [*reading.trajectory.notes, *replace(story, relations=()).to_dict()["warnings"]]


def _each(tell: partial[Told], files: list[str], progress: Progress) -> list[Told]:
    from concurrent.futures import ProcessPoolExecutor

    # Forking saves each process its imports, but hangs polars once that has started its threads.
    may_fork = sys.platform == "linux" and "polars" not in sys.modules
    context = multiprocessing.get_context("fork" if may_fork else "spawn")
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    told = []
    with ProcessPoolExecutor(min(len(files), cores, MOST_PROCESSES), context) as pool:
        for one in pool.map(tell, files):
            told.append(one)
            progress(len(told), len(files))
    return told
