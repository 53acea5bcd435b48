"""What `narrate`, `compare` and `tabulate` share: options, and analysing many files at once."""

import multiprocessing
import os
import sys
from argparse import ArgumentParser
from collections.abc import Callable
from dataclasses import fields, replace
from functools import partial
from typing import Any, TypeVar

from experiment_app.management.base import ChaselabCommand, progress_bar
from models_engine.errors import InputError, naming
from models_engine.playground import METHODS, Story, Trajectory, narrate
from models_engine.playground.inference.chains import load_kernels
from models_engine.playground.readers import (
    FORMATS,
    SUFFIXES,
    TIME_UNITS,
    UP_AXES,
    ReadOptions,
    try_joining,
)
from models_engine.progress import Progress, silent

MOST_PROCESSES = 4  # each holds a whole recording in memory
VALUES = {
    "fps": "N",
    "format": "mot or --format eth",
    "time_unit": "|".join(TIME_UNITS),
    "up_axis": "|".join(UP_AXES),
}

Files = list[str]
"""The files of one recording."""
Result = TypeVar("Result")
Keep = Callable[[Trajectory, Story], Result]
"""Runs in another process, so it must be a module's function or a `partial` of one."""


class NarratingCommand(ChaselabCommand):
    files_needed = "+"

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("files", nargs=self.files_needed, metavar="FILE", help=f"tracks: {' '.join(SUFFIXES)}")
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

    def analyse(
        self, options: dict[str, Any], recordings: list[Files], keep: Keep[Result]
    ) -> list[Result]:
        """What `keep` makes of each recording. Notes and warnings go to standard error."""
        analyse = partial(_analyse_one, read_options(options), options["method"], keep)
        with progress_bar("Analysing") as progress:
            alone = len(recordings) == 1
            results = (
                [analyse(recordings[0], progress)]
                if alone
                else _in_parallel(analyse, recordings, options["method"], progress)
            )
        for files, (_, remarks) in zip(recordings, results, strict=True):
            for remark in remarks:
                self.stderr.write(f"{' + '.join(files)}: {remark}", style_func=str)
        return [result for result, _ in results]


def read_options(options: dict[str, Any]) -> ReadOptions:
    return ReadOptions(**{field.name: options[field.name] for field in fields(ReadOptions)})


def _analyse_one(
    options: ReadOptions, method: str, keep: Keep[Result], files: Files, progress: Progress = silent
) -> tuple[Result, list[str]]:
    reading = try_joining(files, options)
    if reading.error:
        problems = list(reading.error.problems)
        if needs := reading.needs:
            problems[-1] += f" Use --{needs.replace('_', '-')} {VALUES.get(needs, 'NAME')}."
        raise InputError(*problems, source=reading.error.source)
    assert reading.trajectory
    with naming(" + ".join(files)):
        story = narrate(reading.trajectory, method, progress)
        result = keep(reading.trajectory, story)
    return result, [*reading.trajectory.notes, *replace(story, relations=()).to_dict()["warnings"]]


def _in_parallel(
    analyse: Callable[[Files], Result], recordings: list[Files], method: str, progress: Progress
) -> list[Result]:
    from concurrent.futures import ProcessPoolExecutor

    # Forking saves each process its imports, but hangs polars once that has started its threads.
    may_fork = sys.platform == "linux" and "polars" not in sys.modules
    if may_fork and method == "default":
        load_kernels()
    context = multiprocessing.get_context("fork" if may_fork else "spawn")
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    results = []
    with ProcessPoolExecutor(min(len(recordings), cores, MOST_PROCESSES), context) as pool:
        for one in pool.map(analyse, recordings):
            results.append(one)
            progress(len(results), len(recordings))
    return results
