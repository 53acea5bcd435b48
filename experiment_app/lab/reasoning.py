"""How L1, L2, H1 and H2 reach their verdicts on a maze: value maps, next moves and routes."""

import base64
from collections.abc import Mapping
from typing import Any

import numpy as np

from models_engine.planning import MODELS, Explanation, Parameters, explain
from models_engine.planning.arena import COSTS, board_at
from models_engine.planning.inference import refusals
from models_engine.stimuli import AnyStimulus, Stimulus

_ROUTE_STEPS = 40
_SHADES = 254


def reasoning(
    stimulus: AnyStimulus, parameters: Mapping[str, Mapping[str, float]]
) -> dict[str, Any] | None:
    """For each of the four that is in `parameters`. None if they cannot read the stimulus."""
    if not isinstance(stimulus, Stimulus) or refusals(stimulus):
        return None
    return {
        model: _describe(stimulus, explain(stimulus, model, Parameters(**parameters[model])))
        for model in MODELS
        if model in parameters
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
