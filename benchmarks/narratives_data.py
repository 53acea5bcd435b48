"""The recordings that the narrative benchmark scores, read from a folder that the user names."""

import json
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from models_engine.playground import CONTROLS, GAMES, Trajectory, simulate_game
from models_engine.playground.readers import ReadOptions, read_trajectory

WITHOUT_BALL = {
    "deeplabcut-two-mice.csv": ReadOptions(fps=30),
    "idtrackerai-eight-animals.csv": ReadOptions(),
    "long-trackdf.csv": ReadOptions(fps=30, id_column="track"),
    "sleap-two-flies.csv": ReadOptions(fps=30),
    "trackmate-spots.csv": ReadOptions(fps=30),
    "ucy-zara03.txt": ReadOptions(fps=25, format="eth"),
}


@dataclass(frozen=True)
class Recording:
    """`aside` marks the part of each data set that no parameter search saw."""

    trajectory: Trajectory
    truth: dict[str, Any]
    aside: bool = False


def charades(folder: Path) -> list[Recording]:
    """Two-triangle clips, the big triangle first, each with its `verb`."""
    return [
        Recording(_pair(("big", "little"), clip["ms"] / 1000, clip), {"verb": file.stem})
        for file in sorted((folder / "charades").glob("*.csv"))
        for clip in pl.read_csv(file).partition_by("clip")
    ]


def psyanim(folder: Path) -> list[Recording]:
    """Two-dot clips, each with its row of `clips.csv`."""
    clips, tracks = (
        pl.read_csv(folder / "psyanim" / name, schema_overrides={"stim": pl.String})
        for name in ("clips.csv", "tracks.csv")
    )
    truths = {row["stim"]: row for row in clips.to_dicts()}
    return [
        Recording(_pair(("black", "grey"), clip["t"], clip), truths[clip["stim"][0]], k % 3 == 0)
        for k, clip in enumerate(tracks.partition_by("stim"))
    ]


def herding(folder: Path) -> list[Recording]:
    """Two people herding four cows. The truth has times `t` and each one's target, or 0."""
    return [
        Recording(
            read_trajectory(file),
            pl.read_csv(file.with_suffix(".labels.csv")).to_dict(as_series=False),
        )
        for file in sorted((folder / "herding").glob("*[0-9].csv"))
    ]


def without_ball(folder: Path) -> list[Trajectory]:
    """Herding, pedestrians, animals and cells."""
    files = folder / "tracker-files"
    tracked = [read_trajectory(files / name, how) for name, how in WITHOUT_BALL.items()]
    return [recording.trajectory for recording in herding(folder)] + tracked


def given_games(folder: Path) -> list[Recording]:
    """Games from a simulator other than ours, with their truth."""
    return [
        Recording(
            read_trajectory(file, ReadOptions(unit="m")),
            json.loads(file.with_suffix(".truth.json").read_bytes()),
            aside=file.stem.endswith(("5", "6")),
        )
        for file in sorted((folder / "simulated").glob("*.csv"))
    ]


def own_games(seed: int) -> list[Recording]:
    """Six of each game and two of each control, at 5, 10 and 25 samples a second in turn."""
    rng = np.random.default_rng(seed)
    games = [*GAMES * 6, *CONTROLS[:2] * 2]
    return [
        Recording(*simulate_game(game, rng, rate=(5, 10, 25)[k % 3]))
        for k, game in enumerate(games)
    ]


def own_flocks(seed: int) -> list[Trajectory]:
    """A dog, the first object, driving 3 to 24 sheep, at 1 to 25 Hz and up to 30 cm of noise."""
    rng = np.random.default_rng(seed)
    return [
        simulate_game("drive", rng, duration=40, players=players, rate=rate, noise=noise)[0]
        for players, rate, noise in product((4, 8, 15, 25), (1, 5, 25), (0.03, 0.3))
    ]


def _pair(names: tuple[str, str], seconds: pl.Series, clip: pl.DataFrame) -> Trajectory:
    """Of rows with the same time, the last counts."""
    times = seconds.to_numpy()
    last = np.append(np.diff(times) > 0, True)
    points = clip.select(f"{name}_{axis}" for name in names for axis in "xy").to_numpy()
    return Trajectory(names, times[last], points[last].reshape(-1, 2, 2))
