"""Bayesian inference of goals from paths (Eq. 1 and 2), with uniform priors."""

import os
from collections import defaultdict
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from models_engine.display import Pictured
from models_engine.errors import InputError
from models_engine.frames import typed_frame
from models_engine.observers.parameters import Floats
from models_engine.observers.predicting import complete, logistic
from models_engine.observers.registry import observer
from models_engine.planning.agents import Agent, solve_agent, strictness_for
from models_engine.planning.arena import Board, Squares, board_at
from models_engine.planning.parameters import Parameters, parameters_for
from models_engine.progress import Progress
from models_engine.stimuli import AnyStimulus, Stimulus

if TYPE_CHECKING:
    import pandas as pd

_PATHS_AT_ONCE = 100
_SQUARES_AT_ONCE = 1600
"""Mazes are solved side by side only while their free squares total this, to bound memory."""


@dataclass(frozen=True, eq=False)
class Explanation(Pictured):
    """What one model makes of one clip, at each time from 0 (the start) to the last step.

    Axes: agent follows AGENTS, goal follows GOALS and move follows MOVES.

    - `p_approach` (agent, time): the posterior given the steps so far.
    - `p_believes_approach` (agent, time): the posterior that the agent believes the other is
      approaching. None except for L2.
    - `move_probabilities` (agent, time, goal, move): the next move; 0 where illegal.
    - `values` (agent, time, goal, row, column): what each square would be worth to the agent, with
      the other where it then is; NaN where it cannot go. For H1 and H2 this is the reward.

    For L2, the last two average over its beliefs, weighted by their posterior under that goal.
    """

    drawn_by = "explanations"

    p_approach: Floats
    p_believes_approach: Floats | None
    move_probabilities: Floats
    values: Floats
    model: str
    stimulus: Stimulus = field(repr=False)

    def to_frame(self) -> "pd.DataFrame":
        """The two posteriors, in a row for each agent and step."""
        believes = self.p_believes_approach
        rows = [
            (
                self.stimulus.agents[agent],
                step,
                p,
                None if believes is None else believes[agent, step],
            )
            for (agent, step), p in np.ndenumerate(self.p_approach)
        ]
        columns = {"agent": str, "step": int, "p_approach": float, "p_believes_approach": float}
        return typed_frame(rows, columns, stimulus=self.stimulus.id, model=self.model)


def log_odds_by_step(
    stimuli: Sequence[Stimulus],
    model: str,
    settings: Parameters,
    strictness: float,
    progress: Progress,
) -> list[Floats]:
    """For each stimulus, the log odds of approaching given the steps so far: (agent, time)."""
    groups: dict[tuple[Board, float], list[int]] = defaultdict(list)
    for index, stimulus in enumerate(stimuli):
        groups[board_at(stimulus.maze, stimulus.a[0]), strictness_for(stimulus.steps)].append(index)
    result = [np.empty(0)] * len(stimuli)

    def infer(group: tuple[Board, float]) -> int:
        board, for_length = group
        agent = solve_agent(board, model, settings, strictness * for_length)
        by_length = defaultdict(list)
        for index in groups[group]:
            by_length[stimuli[index].steps].append(index)
        for indices in by_length.values():
            for first in range(0, len(indices), _PATHS_AT_ONCE):
                batch = indices[first : first + _PATHS_AT_ONCE]
                paths = board.squares([(stimuli[i].a, stimuli[i].b) for i in batch])
                for index, odds in zip(batch, goal_log_odds(_so_far(agent, paths)), strict=True):
                    result[index] = odds
        return len(groups[group])

    largest = max((board.arena.size for board, _ in groups), default=1)
    pairs_of_cores = (os.cpu_count() or 1) // 2  # Each maze is solved on two threads.
    pool = ThreadPoolExecutor(max(1, min(pairs_of_cores, _SQUARES_AT_ONCE // largest)))
    try:
        progress(done := 0, len(stimuli))
        for count in pool.map(infer, groups):
            progress(done := done + count, len(stimuli))
    finally:
        pool.shutdown(cancel_futures=True)
    return result


def explain(
    stimulus: Stimulus, model: str, parameters: Parameters | Mapping[str, float] | None = None
) -> Explanation:
    """One model's reasoning about one clip, step by step."""
    if isinstance(parameters, Mapping):
        parameters_for(model)  # It refuses a model that is not one of the four.
        parameters = Parameters(**complete(observer(model), parameters))
    settings = parameters_for(model, parameters)
    if problems := refusals(stimulus):
        raise InputError(*(f"Stimulus {stimulus.id!r}: {why}" for why in problems))
    board = board_at(stimulus.maze, stimulus.a[0])
    agent = solve_agent(board, model, settings, strictness_for(stimulus.steps))
    paths = board.squares((stimulus.a, stimulus.b))

    so_far = _so_far(agent, paths)
    beliefs = np.exp(so_far - np.logaddexp.reduce(so_far, axis=1, keepdims=True))
    moves = np.exp(agent.log_policy(paths, paths[::-1]))
    values = np.array([[table.T[paths[::-1]] for table in tables] for tables in agent.values])
    moves, values = (np.einsum("gbat,gbatx->atgx", beliefs, each) for each in (moves, values))
    return Explanation(
        p_approach=logistic(goal_log_odds(so_far)),
        p_believes_approach=(
            logistic(goal_log_odds(so_far.swapaxes(0, 1))) if agent.other else None
        ),
        move_probabilities=moves,
        values=np.where(board.numbers >= 0, values[..., board.numbers], np.nan),
        model=model,
        stimulus=stimulus,
    )


def step_log_likelihoods(agent: Agent, paths: Squares) -> Floats:
    """Log P(each step) of pairs of paths (..., 2, steps + 1): (goal, belief, ..., 2, steps)."""
    policy = agent.log_policy(paths[..., :-1], paths[..., ::-1, :-1])
    taken = agent.board.directions(paths)[None, None, ..., None]
    return np.take_along_axis(policy, taken, -1)[..., 0]


def _so_far(agent: Agent, paths: Squares) -> Floats:
    """The log likelihood of each path up to each time, which is 0 at the start."""
    steps = step_log_likelihoods(agent, paths)
    return np.concatenate([np.zeros_like(steps[..., :1]), steps.cumsum(-1)], axis=-1)


def goal_log_odds(log_likelihoods: Floats) -> Floats:
    """Average whole-path likelihoods (goal, belief, ...) over beliefs, and compare the goals."""
    approach, avoid = np.logaddexp.reduce(log_likelihoods, axis=1)
    odds: Floats = approach - avoid
    return odds


def refusals(stimulus: AnyStimulus) -> list[str]:
    """Why the four models cannot read a stimulus, as clauses. Empty if they can."""
    if not isinstance(stimulus, Stimulus):
        return [f"it is of the kind {stimulus.kind}, and this model reads mazes."]
    if not stimulus.b:
        return ["it has one agent, and this model needs two."]
    return stimulus.path_problems(may_wait=False)
