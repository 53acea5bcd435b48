"""The models' output over a grid of parameters. It needs no answers, so it is solved only once."""

import hashlib
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np

from experiment_app.models import Prediction
from experiment_app.predictions.cache import Predictions, cache_key, cached, predicting_models
from models_engine.comparison import Grid, Piece, grid_pieces
from models_engine.comparison.pieces import PieceResult, with_nulls
from models_engine.comparison.responses import Floats
from models_engine.errors import InputError
from models_engine.observers import Observer, cells_digest, fingerprint
from models_engine.observers.predicting import log_odds_cells
from models_engine.progress import Progress, silent
from models_engine.questions import Cells

CONCURRENT_PIECES = 2
"""Pieces solved at once. One alone leaves a core idle whenever it waits for its last stimulus."""
MAX_TASKS = 200


def model_digests(cells: Cells, outside: Predictions) -> dict[str, str]:
    """For each model of a question, a text that changes whenever its predictions may."""
    digests = {m.name: fingerprint(m) + cells.question.hypothesis for m in predicting_models(cells)}
    for name, values in outside.items():
        digests[name] = hashlib.sha256(repr(values.tolist()).encode()).hexdigest()
    return digests


def grid_tasks(cells: Cells, for_power: bool = False) -> list[list[str]]:
    """For each of a job's tasks, the keys of a few pieces that are not solved yet."""
    keys = [piece.key for piece in _unsolved(grid_pieces(cells, for_power=for_power))]
    tasks = [keys[n : n + CONCURRENT_PIECES] for n in range(0, len(keys), CONCURRENT_PIECES)]
    if len(tasks) > MAX_TASKS:
        advice = (
            "Analyse a part of the set, or call `power` from Python (docs/notebooks.md)."
            if for_power
            else "Run `chaselab analyze STUDY --fit` once; the dashboard reuses what it solves."
        )
        raise InputError(f"These stimuli take too long to solve in a background job. {advice}")
    return tasks


def run_grid_task(
    cells: Cells, keys: list[str], progress: Progress, for_power: bool = False
) -> None:
    pieces = [piece for piece in grid_pieces(cells, for_power=for_power) if piece.key in keys]
    _solve(cells, _unsolved(pieces), progress)


def cached_grid(cells: Cells, progress: Progress = silent, for_power: bool = False) -> Grid:
    """The installed models' grid, after solving whatever is missing from it."""
    pieces = grid_pieces(cells, for_power=for_power)
    keys = {cache_key(piece.key): piece.key for piece in pieces}
    results = {keys[key]: row.value for key, row in Prediction.objects.in_bulk(keys).items()}
    results |= _solve(cells, [piece for piece in pieces if piece.key not in results], progress)
    return replace(Grid.from_pieces(cells, results, for_power=for_power), solver=_cached_log_odds)


def _unsolved(pieces: Sequence[Piece]) -> list[Piece]:
    by_key = {cache_key(piece.key): piece for piece in pieces}
    solved = Prediction.objects.only("key").in_bulk(by_key)
    return [piece for key, piece in by_key.items() if key not in solved]


def _solve(cells: Cells, pieces: Sequence[Piece], progress: Progress) -> dict[str, PieceResult]:
    """Each piece is stored as it is solved, so that interrupted work is not lost.

    A model's failure is not stored, since its cause may pass.
    """
    pool, results = ThreadPoolExecutor(CONCURRENT_PIECES), {}
    try:
        solving = [pool.submit(piece.solve, cells) for piece in pieces]
        for done, (piece, future) in enumerate(zip(pieces, solving, strict=True), start=1):
            results[piece.key] = future.result()
            if not any(isinstance(each, str) for each in results[piece.key]):
                cached(cache_key(piece.key), future.result)
            progress(done, len(pieces))
    finally:
        pool.shutdown(cancel_futures=True)
    return results


def _cached_log_odds(model: Observer, cells: Cells, parameters: Mapping[str, float]) -> Floats:
    """A refit with a few more people mostly comes back to the same settings."""
    key = cache_key("log odds", fingerprint(model), cells_digest(cells), parameters)
    stored = cached(key, lambda: with_nulls(log_odds_cells(model, cells, parameters)))
    return np.array(stored, dtype=np.float64)
