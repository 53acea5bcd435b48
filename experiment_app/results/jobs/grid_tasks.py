"""Solving a grid as a job's tasks, for the jobs that need one."""

from experiment_app.results.grids import SIDE_BY_SIDE, solve_pieces, unsolved_pieces
from models_engine.errors import InputError
from models_engine.planning import StimulusSet
from models_engine.progress import Progress

MAX_TASKS = 200


def grid_tasks(stimuli: StimulusSet, gamma_only: bool = False) -> list[list[str]]:
    """For each task, the keys of a few pieces that are not solved yet."""
    keys = [piece.key for piece in unsolved_pieces(stimuli, gamma_only)]
    tasks = [keys[n : n + SIDE_BY_SIDE] for n in range(0, len(keys), SIDE_BY_SIDE)]
    if len(tasks) > MAX_TASKS:
        way_out = (
            "Plan a part of the set, or call `power` from Python (docs/statistics.md)."
            if gamma_only
            else "Run `chaselab analyze STUDY --fit` once; the dashboard reuses what it solves."
        )
        raise InputError(f"These stimuli have too many mazes for a background job. {way_out}")
    return tasks


def run_grid_task(
    stimuli: StimulusSet, keys: list[str], progress: Progress, gamma_only: bool = False
) -> None:
    pieces = [piece for piece in unsolved_pieces(stimuli, gamma_only) if piece.key in keys]
    solve_pieces(stimuli, pieces, progress)
