"""Turn a copy of cicl-stanford/counterfactual_agents into a study, ratings and predictions.

The repository is that of Wu, Sridhar and Gerstenberg (2023). See README.md beside this script.
"""

import argparse
import csv
import json
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from models_engine.errors import InputError
from models_engine.stimuli import Episode, StimulusSet
from models_engine.stimuli.boxes_rules import Frame, Turns, Wall, World, shifted
from models_engine.stimuli.grids import Position

Trial = dict[str, Any]
Row = tuple[str, ...]

TURNS: dict[int, Turns] = {1: "together", 2: "alternating"}
"""By experiment."""
STEPS_ALLOWED = 10
QUESTION = "intention"
TAKE_HOLD, LET_GO = 2, 3
"""In experiment 2, the length of an action that is not a move."""

COMPASS = {"N": (-1, 0), "E": (0, 1), "S": (1, 0), "W": (0, -1), ".": (0, 0)}
PICTURED_PATHS = {
    3: "ESSESSEENN",
    4: "EES..E.EES",
    5: "ESEEEW.WWS",
    8: "EE..EEESSS",
    9: "ESEEESE",
    10: "ESSE.EEE",
    16: "EEEESSSWS",
    21: "ESESESSEE",
    23: "ESSNEEEESS",
}
"""Red's path as raters saw it, in the trials of experiment 2 whose JSON gives another."""

PROTOCOL = {
    "format": 2,
    "title": "Wu et al. (2023)",
    "description": "The intention ratings of Wu, Sridhar and Gerstenberg (2023), from "
    "cicl-stanford/counterfactual_agents (MIT licence, © 2023 Causality in Cognition Lab). "
    "The wording and the drawing are Chaselab's.",
    "questions": [
        {
            "id": QUESTION,
            "kind": "slider",
            "text": "What was the {b} trying to do?",
            "about": "b",
            "hypothesis": "help",
            "min": 0,
            "max": 100,
            "labels": ["Definitely hinder", "Definitely help"],
        }
    ],
    "texts": {
        "story": "# Instructions\n\nThe {a} has ten steps to reach the target. The {b} wants "
        "either to help it or to hinder it, and can push and pull boxes. Walls and boxes block "
        "both. After each clip, say what the {b} was trying to do.",
    },
}


@contextmanager
def reading(path: Path) -> Iterator[str]:
    """The text of one of their files. Whatever goes wrong in using it is reported with its name."""
    try:
        yield path.read_text(encoding="utf-8-sig")
    except OSError as error:
        problem = f"{error.strerror}. Give the folder that holds their `model` and `data` folders."
        raise InputError(problem, source=str(path)) from None
    except InputError:
        raise
    except (ValueError, LookupError, TypeError) as error:
        problem = f"It is not laid out as in their repository ({type(error).__name__}: {error})."
        raise InputError(problem, source=str(path)) from None


def stimulus_id(experiment: int, trial: int | str) -> str:
    return f"e{experiment}-{int(trial):02d}"


def row_and_column(xy: Sequence[int]) -> Position:
    x, y = xy
    return y, x


def read_grid(text: str, turns: Turns) -> tuple[World, tuple[Position, ...]]:
    """The world and its boxes.

    Every other character is a square: x for a box and g for the target, and _, X or G if there is
    a wall below it. Between two squares, | is a wall.
    """
    lines = text.splitlines()
    marks = {(row, n): mark for row, line in enumerate(lines) for n, mark in enumerate(line)}
    squares = {(row, n // 2): mark for (row, n), mark in marks.items() if n % 2 == 0}
    walls: set[Wall] = {
        ((row, n // 2), (row, n // 2 + 1)) for (row, n), mark in marks.items() if mark == "|"
    }
    walls |= {
        ((row, column), (row + 1, column))
        for (row, column), mark in squares.items()
        if mark in "_XG" and row + 1 < len(lines)
    }
    [target] = [square for square, mark in squares.items() if mark in "gG"]
    columns = 1 + max(column for _, column in squares)
    world = World(len(lines), columns, frozenset(walls), target, STEPS_ALLOWED, turns)
    return world, tuple(square for square, mark in squares.items() if mark in "xX")


def after_blue(frame: Frame, action: Position) -> Frame:
    length = abs(sum(action))
    if length == TAKE_HOLD:
        return frame._replace(held=shifted(frame.b, (action[0] // length, action[1] // length)))
    if length == LET_GO:
        return frame._replace(held=None)
    held = frame.held and shifted(frame.held, action)
    boxes = tuple(held if held and box == frame.held else box for box in frame.boxes)
    return Frame(frame.a, shifted(frame.b, action), boxes, held)


def play(world: World, start: Frame, red: list[Position], trial: Trial) -> tuple[Frame, ...]:
    """Their red is a and their blue is b. An agent whose path has run out waits."""
    waits = [COMPASS["."]] * STEPS_ALLOWED
    blue = [row_and_column(action) for action in trial["blue_path"]]
    frames = [start]
    steps = zip(range(1, STEPS_ALLOWED + 1), red + waits, blue + waits, strict=False)
    for step, move, action in steps:
        frame = frames[-1]._replace(a=shifted(frames[-1].a, move))
        if world.turns == "alternating":
            frames.append(frame)
            if frame.a == world.target:
                break
            if action == COMPASS["."]:  # A turn spent waiting is read as letting go.
                frame = frame._replace(held=None)
        frame = after_blue(frame, action)
        # Experiment 1 lists, by step, the boxes that blue then takes hold of or lets go.
        for box in map(row_and_column, trial.get("box_changes", {}).get(str(step), [])):
            frame = frame._replace(held=None if box == frame.held else box)
        frames.append(frame)
        if frame.a == world.target:
            break
    return tuple(frames)


def read_episodes(repository: Path, experiment: int) -> Iterator[Episode]:
    name = f"experiment{experiment}"
    path = repository / "model" / "experiments" / name / f"{name}.json"
    with reading(path) as text:
        for trial in json.loads(text):
            number = trial["num"]
            with reading(repository / "model" / "grids" / name / f"{number}.txt") as grid:
                world, boxes = read_grid(grid, TURNS[experiment])
            red = [row_and_column(move) for move in trial["red_path"]]
            if experiment == 2 and number in PICTURED_PATHS:
                red = [COMPASS[move] for move in PICTURED_PATHS[number]]
            a, b = row_and_column(trial["red_start"]), row_and_column(trial["blue_start"])
            frames = play(world, Frame(a, b, boxes), red, trial)
            outcome = "success" if frames[-1].a == world.target else "fail"
            factors = {"experiment": str(experiment), "outcome": outcome}
            if experiment == 2:
                factors["pair"] = str((number + 1) // 2)
            episode = Episode(stimulus_id(experiment, number), world, frames, factors)
            if faults := episode.problems():
                raise InputError(*(f"Trial {number}: {one}" for one in faults), source=str(path))
            yield episode


def read_ratings(repository: Path, experiment: int) -> Iterator[Row]:
    """Raters are numbered afresh. Rows that name no trial are left out."""
    raters: dict[str, int] = {}
    path = repository / "data" / f"experiment{experiment}" / "intention" / "trials.csv"
    with reading(path) as text:
        for row in csv.DictReader(text.splitlines()):
            if row["trial"]:
                rater = f"r{experiment}{raters.setdefault(row['workerid'], len(raters) + 1):03d}"
                yield rater, stimulus_id(experiment, row["trial"]), QUESTION, row["int"]


def read_predictions(repository: Path, experiment: int) -> Iterator[Row]:
    path = repository / "model" / "experiments" / f"experiment{experiment}" / "models.csv"
    with reading(path) as text:
        for row in csv.DictReader(text.splitlines()):
            yield stimulus_id(experiment, row["trial"]), QUESTION, row["numerical_intention"]


def convert(repository: Path, folder: Path) -> str:
    """Read everything, then write the three files. Returns a summary."""
    episodes = tuple(each for number in TURNS for each in read_episodes(repository, number))
    ratings = [row for number in TURNS for row in read_ratings(repository, number)]
    predictions = [row for number in TURNS for row in read_predictions(repository, number)]
    protocol = PROTOCOL | {"stimuli": StimulusSet(episodes).to_dict()}
    tables = {
        "ratings.csv": [("participant", "stimulus", "question", "value"), *ratings],
        "published-model.csv": [("stimulus", "question", "prediction"), *predictions],
    }
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "protocol.json").write_text(json.dumps(protocol) + "\n", encoding="utf-8")
    for name, rows in tables.items():
        with (folder / name).open("w", encoding="utf-8", newline="") as file:
            csv.writer(file, lineterminator="\n").writerows(rows)
    return (
        f"Wrote {len(episodes)} episodes, {len(ratings):,} ratings and {len(predictions)} "
        f"predictions to {folder}."
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", type=Path, help="a copy of their repository")
    parser.add_argument("folder", type=Path, help="for protocol.json and the two CSV files")
    options = parser.parse_args()
    try:
        print(convert(options.repository, options.folder))
    except (InputError, OSError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
