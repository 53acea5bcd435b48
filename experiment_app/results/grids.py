"""The models' output over a grid of parameters. It needs no answers, so it is solved only once."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, replace

import numpy as np

from experiment_app.models import Prediction
from experiment_app.predictions.cache import cache_key, cached
from models_engine.comparison import Grid, Piece, grid_pieces
from models_engine.comparison.responses import Floats
from models_engine.errors import InputError
from models_engine.planning import Parameters, StimulusSet, predict
from models_engine.progress import Progress, silent

CONCURRENT_PIECES = 2
"""Pieces solved at once. One alone leaves a core idle whenever it waits for its last maze."""
MAX_TASKS = 200


def unsolved_pieces(stimuli: StimulusSet, gamma_only: bool = False) -> list[Piece]:
    pieces = {cache_key(piece.key): piece for piece in grid_pieces(stimuli, gamma_only)}
    solved = Prediction.objects.only("key").in_bulk(pieces)
    return [piece for key, piece in pieces.items() if key not in solved]


def solve_pieces(stimuli: StimulusSet, pieces: Sequence[Piece], progress: Progress) -> None:
    """Store each piece as it is solved, so that interrupted work is not lost."""
    pool = ThreadPoolExecutor(CONCURRENT_PIECES)
    try:
        solving = [pool.submit(piece.solve, stimuli) for piece in pieces]
        for done, (piece, future) in enumerate(zip(pieces, solving, strict=True), start=1):
            cached(cache_key(piece.key), future.result)
            progress(done, len(pieces))
    finally:
        pool.shutdown(cancel_futures=True)


def grid_tasks(stimuli: StimulusSet, gamma_only: bool = False) -> list[list[str]]:
    """For each of a job's tasks, the keys of a few pieces that are not solved yet."""
    keys = [piece.key for piece in unsolved_pieces(stimuli, gamma_only)]
    tasks = [keys[n : n + CONCURRENT_PIECES] for n in range(0, len(keys), CONCURRENT_PIECES)]
    if len(tasks) > MAX_TASKS:
        advice = (
            "Analyse a part of the set, or call `power` from Python (docs/statistics.md)."
            if gamma_only
            else "Run `chaselab analyze STUDY --fit` once; the dashboard reuses what it solves."
        )
        raise InputError(f"These stimuli have too many mazes for a background job. {advice}")
    return tasks


def run_grid_task(
    stimuli: StimulusSet, keys: list[str], progress: Progress, gamma_only: bool = False
) -> None:
    pieces = [piece for piece in unsolved_pieces(stimuli, gamma_only) if piece.key in keys]
    solve_pieces(stimuli, pieces, progress)


def cached_grid(
    stimuli: StimulusSet, progress: Progress = silent, gamma_only: bool = False
) -> Grid:
    """The whole grid, after solving whatever is missing from it."""
    solve_pieces(stimuli, unsolved_pieces(stimuli, gamma_only), progress)
    keys = {cache_key(piece.key): piece.key for piece in grid_pieces(stimuli, gamma_only)}
    stored = Prediction.objects.in_bulk(keys)
    results = {keys[key]: prediction.value for key, prediction in stored.items()}
    return replace(Grid.from_pieces(stimuli, results, gamma_only), solver=_cached_predict)


def _cached_predict(stimuli: StimulusSet, model: str, parameters: Parameters) -> Floats:
    """A refit with a few more people mostly comes back to the same settings."""
    key = cache_key("posterior", stimuli.digest, model, asdict(parameters))
    return np.array(cached(key, lambda: predict(stimuli, model, parameters).tolist()))
