import json
from argparse import ArgumentParser
from collections import defaultdict
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from experiment_app.downloads.csv_files import csv_chunks
from experiment_app.management.narrating import Files, NarratingCommand, read_options
from experiment_app.recordings.exports.behaviours import TABLES, behaviour_table, recording_rows
from experiment_app.recordings.file_names import trial_of
from models_engine.errors import InputError
from models_engine.playground import Story, Trajectory
from models_engine.playground.behaviours import (
    ChaseDefinition,
    Measures,
    Observation,
    match_observations,
    measure,
    read_boris,
)
from models_engine.playground.behaviours.boris import check_distinct
from models_engine.playground.behaviours.measures import measure_start
from models_engine.playground.behaviours.report import Entry, summarise
from models_engine.playground.readers import read_joined


class Command(NarratingCommand):
    help = (
        "Print, as CSV, the seconds, bouts, latency and chance level of each recording, pair and "
        "behaviour; or compare groups; or measure agreement with bouts scored in BORIS."
    )
    files_needed = "*"

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        add = parser.add_argument
        add("--table", type=str.lower, choices=TABLES, default="behaviours")
        add("--join", action="store_true", help="join each trial's files, an animal each")
        add(
            "--group",
            nargs="+",
            action="append",
            default=[],
            metavar=("NAME", "FILE"),
            help="a group's name and its recordings; give it once for each group",
        )
        add("--reference", metavar="NAME", help="the group that the others are compared with")
        add("--boris", nargs="+", action="extend", default=[], metavar="FILE", help="its exports")
        add = parser.add_argument_group("your own definition of a chase").add_argument
        add("--distance", type=float, metavar="N", help="the most that the two may be apart")
        add("--speed", type=float, metavar="N", help="the least for each, in units a second")
        add("--shortest", type=float, metavar="S", help="the shortest bout, in seconds")
        add("--chase-unit", metavar="UNIT", help="of distance and speed, if the files' differ")

    def handle(self, *args: Any, **options: Any) -> None:
        chase, grouped = _chase(options), _recordings(options)
        if options["table"] == "agreement" and not options["boris"]:
            raise InputError("Agreement needs scored bouts. Use --boris FILE.")
        recordings = [files for _, files in grouped]
        if options["join"]:
            sizes = sorted({len(files) for files in recordings})
            self._note(f"Recordings: {len(recordings)}, of {' or '.join(map(str, sizes))} files.")
        scored = self._observations(options["boris"], recordings)
        measured = self.analyse(options, recordings, partial(_measure, chase))
        if chase:
            chase.check_units(measures.unit for measures in measured)

        def cut(files: Files, seconds: float) -> Measures:
            trajectory = read_joined(files, read_options(options))
            return measure_start(trajectory, options["method"], chase, seconds)

        entries = [
            Entry(
                " + ".join(files),
                replace(measured[at], cut=partial(cut, files)),
                group,
                scored.get(at),
            )
            for at, (group, files) in enumerate(grouped)
        ]
        listed = [{"recording": n, **entry.about()} for n, entry in enumerate(entries, 1)]
        result = {"recordings": listed, **summarise(entries, options["reference"])}
        if options["table"] == "groups" and not result["groups"]:
            raise InputError(f"{result['groups_problem']} Use --group NAME FILE... for each.")
        self._remark_on(result)
        rows = (
            row
            for about, measures in zip(listed, measured, strict=True)
            for row in recording_rows(about["recording"], about, measures)
        )
        if options["json"]:
            self.stdout.write(json.dumps(result | {"rows": list(rows)}))
            return
        for chunk in csv_chunks(behaviour_table(options["table"], result, rows)):
            self.stdout.write(chunk.decode(), ending="")

    def _observations(self, exports: list[str], recordings: list[Files]) -> dict[int, Observation]:
        """From a recording's position to what was scored on its video."""
        observations = [seen for export in exports for seen in read_boris(export)]
        check_distinct(observations)
        matched = match_observations(observations, [files[0] for files in recordings])
        if len(observations) == len(recordings) == 1:
            matched = {0: 0}
        if observations and not matched:
            raise InputError(
                f"No observation, such as “{observations[0].name}”, has the name of a recording. "
                "Name each tracker file after its observation or its video."
            )
        for at, seen in enumerate(observations):
            if at not in matched:
                self._note(f"The observation “{seen.name}” matches no recording, and is left out.")
        return {file: observations[at] for at, file in matched.items()}

    def _remark_on(self, result: dict[str, Any]) -> None:
        for about in result["recordings"]:
            if not about["pairs"]:
                self._note(f"{about['file']}: It has no pair of animals. Is --join needed?")
        groups = result["groups"] or {"summary": [], "notes": []}
        for remark in [*result["scoring_notes"], *groups["notes"], *groups["summary"]]:
            self._note(remark)

    def _note(self, text: str) -> None:
        self.stderr.write(text, style_func=str)


def _measure(chase: ChaseDefinition | None, trajectory: Trajectory, story: Story) -> Measures:
    """Without `cut`, which would keep every recording's tracks in memory."""
    return replace(measure(trajectory, story, chase), cut=None)


def _chase(options: dict[str, Any]) -> ChaseDefinition | None:
    distance, speed, shortest, unit = (
        options[key] for key in ("distance", "speed", "shortest", "chase_unit")
    )
    if all(value is None for value in (distance, speed, shortest, unit)):
        return None
    if distance is None or speed is None:
        raise InputError("A definition of a chase needs both --distance and --speed.")
    return ChaseDefinition(distance, speed, shortest or 0.0, unit or "")


def _recordings(options: dict[str, Any]) -> list[tuple[str, Files]]:
    """Each recording's group and files. A trial's files share a folder, and all but a number."""
    spelling: dict[str, str] = {}
    recordings: dict[object, Files] = defaultdict(list)
    groups: dict[object, str] = {}
    seen: set[Path] = set()
    for name, *files in [["", *options["files"]], *options["group"]]:
        if name and (not files or Path(name).is_file()):
            raise InputError(
                f"Give --group a name and then its files, not “{name}” first or alone."
            )
        group = spelling.setdefault(name.casefold(), name)
        for file in files:
            path = Path(file).resolve()
            if path in seen:
                raise InputError("It is given twice, and would count twice.", source=file)
            seen.add(path)
            key = (group, path.parent, trial_of(file)) if options["join"] else path
            recordings[key].append(file)
            groups[key] = group
    if not recordings:
        raise InputError("Give at least one recording.")
    if reference := options["reference"]:
        if reference.casefold() not in spelling:
            raise InputError(f"There is no --group “{reference}” to be the reference.")
        options["reference"] = spelling[reference.casefold()]
    return [(groups[key], files) for key, files in recordings.items()]
