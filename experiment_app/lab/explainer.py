"""The child process that solves the lab's drawings: a line of JSON in, a line of JSON out.

`explaining.py` starts it. It needs no Django, and ends when its input does.
"""

import base64
import json
import os
import signal
import sys
from typing import Any

import numpy as np

from models_engine.planning import Explanation, Maze, Parameters, Stimulus, explain
from models_engine.planning.arena import COSTS, board_at
from models_engine.stimuli.grids import as_path

IDLE_SECONDS = 900
"""After this long without a question the process ends, which frees its solved mazes."""
_ROUTE_STEPS = 40
_SHADES = 254


def answer(question: dict[str, Any]) -> dict[str, Any]:
    """Each model's reasoning about a legal clip, as `api/explaining.py` describes it."""
    a, b = (as_path(question[agent]) for agent in "ab")
    stimulus = Stimulus("clip", Maze("maze", tuple(question["rows"])), a, b)
    return {
        model: _describe(stimulus, explain(stimulus, model, Parameters(*parameters)))
        for model, parameters in question["parameters"].items()
    }


def _describe(stimulus: Stimulus, explanation: Explanation) -> dict[str, Any]:
    values, belief = explanation.values, explanation.p_believes_approach
    low, high = (bound(values, axis=(-2, -1), keepdims=True) for bound in (np.nanmin, np.nanmax))
    shades = 1 + _SHADES * (values - low) / np.maximum(high - low, 1e-9)
    return {
        "p_approach": explanation.p_approach.round(4).tolist(),
        "p_believes_approach": None if belief is None else belief.round(4).tolist(),
        "moves": explanation.move_probabilities.round(4).tolist(),
        "shades": base64.b64encode(np.nan_to_num(shades).round().astype("u1").tobytes()).decode(),
        "value_ranges": np.concatenate([low, high], axis=-1)[..., 0, :].round(2).tolist(),
        "routes": _routes(stimulus, explanation),
    }


def _routes(stimulus: Stimulus, explanation: Explanation) -> Any:
    """The likeliest next move, then uphill on the value map: (agent, time, goal, step).

    Squares are numbered in reading order. A route that ends early repeats its last square.
    """
    board = board_at(stimulus.maze, stimulus.a[0])
    rows, columns = board.positions.T
    values = explanation.values[..., rows, columns]
    starts = board.squares((stimulus.a, stimulus.b))[..., None]
    route = [board.moves[starts, explanation.move_probabilities.argmax(-1)]]
    for _ in range(_ROUTE_STEPS):
        here = route[-1]
        onward = board.moves[here]
        gains = np.take_along_axis(values, onward, -1)
        gains -= np.take_along_axis(values, here[..., None], -1)
        slopes = np.where(onward >= 0, gains / COSTS, 0)
        climbing = slopes.max(-1) > 1e-6
        if not climbing.any():
            break
        route.append(np.where(climbing, board.moves[here, slopes.argmax(-1)], here))
    return (rows * stimulus.maze.width + columns)[np.stack(route, axis=-1)].tolist()


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C on the server needs no traceback here
    if sys.platform != "win32":
        os.nice(10)  # participants' saves come first
    # Load the solver now, while the researcher is still drawing.
    explain(Stimulus("clip", Maze("maze", ("...",)), ((0, 0), (0, 1)), ((0, 2), (0, 1))), "L2")
    while True:
        if sys.platform != "win32":
            signal.alarm(IDLE_SECONDS)
        if not (line := sys.stdin.readline()):
            return
        print(json.dumps(answer(json.loads(line)), separators=(",", ":")), flush=True)


if __name__ == "__main__":
    main()
