"""L1, L2, H1 and H2 as observers."""

import copy
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import cast

import numpy as np

from models_engine.observers import Observer, Parameter, Posterior
from models_engine.observers.base import packed
from models_engine.observers.space import ParameterSpace
from models_engine.planning.inference import log_odds_by_step, refusals
from models_engine.planning.parameters import (
    DESCRIPTIONS,
    GOALS,
    MODELS,
    PAPER_PARAMETERS,
    PLANNING_MODELS,
    Parameters,
    parameters_for,
)
from models_engine.planning.space import PlannerSpace
from models_engine.progress import Progress, silent
from models_engine.stimuli import AnyStimulus, Stimulus

JOINT_POSITIONS_PER_GROUP = 1_500_000
"""About five mazes of 23 × 23."""
SEARCH_STRICTNESS = 1 / 30
"""This saves a quarter of the sweeps. It seldom moves a posterior by as much as 0.001."""

_REWARD = "the reward for each square of distance"
_DETERMINISM = "how strictly an agent chooses its best move"
_DISCOUNT = "the discount: how far ahead an agent plans"
_WEIGHTS = (0.25, 0.5, 1.0, 2.0, 4.0)
_GAMMAS = tuple((np.r_[100:700:50, 700:840:20, 840:971:5] / 1000).tolist())


class MazeObserver(Observer):
    """Infers whether each of two agents in a maze is approaching or avoiding the other."""

    source = "Baker, Goodman and Tenenbaum (2008)"
    kinds = (Stimulus.kind,)
    hypotheses = GOALS
    strictness = 1.0
    """How much more exactly than usual to solve."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.description = "Takes each agent for one who {}, and {}.".format(*DESCRIPTIONS[name])
        paper = PAPER_PARAMETERS[name]
        if name in PLANNING_MODELS:
            self.family = "planner"
            self.parameters = {
                "alpha": _weight(paper.alpha, _REWARD, "α", (0.25, 0.35, 0.5, 0.71, 1.0)),
                "beta": _weight(paper.beta, _DETERMINISM, "β", (0.5, 0.71, 1.0, 1.41, 2.0)),
                "gamma": Parameter(paper.gamma or 0, 0.1, 0.97, _DISCOUNT, "γ", values=_GAMMAS),
            }
        else:
            self.family = "heuristic"
            self.parameters = {
                "alpha": _weight(paper.alpha, _REWARD, "α", _WEIGHTS),
                "beta": _weight(paper.beta, _DETERMINISM, "β", _WEIGHTS),
            }

    def refusals(self, stimulus: AnyStimulus) -> list[str]:
        return refusals(stimulus)

    def judges(self, stimulus: AnyStimulus) -> Sequence[str]:
        return stimulus.agents

    def space(self, for_power: bool = False) -> ParameterSpace:
        kind = PlannerSpace if self.name in PLANNING_MODELS else ParameterSpace
        return kind(self.parameters, held=("alpha", "beta") if for_power else ())

    def for_search(self) -> Observer:
        if self.name not in PLANNING_MODELS:
            return self
        quicker = copy.copy(self)
        quicker.strictness = SEARCH_STRICTNESS
        return quicker

    def check(self, parameters: Mapping[str, float]) -> None:
        """It can be run far beyond the bounds, which only limit a fit."""
        parameters_for(self.name, Parameters(**parameters))

    def posterior(self, stimulus: AnyStimulus, parameters: Mapping[str, float]) -> Posterior:
        [logs] = self.log_posteriors([stimulus], parameters)
        return {agent: np.exp(table) for agent, table in logs.items()}

    def log_posteriors(
        self,
        stimuli: Sequence[AnyStimulus],
        parameters: Mapping[str, float],
        progress: Progress = silent,
    ) -> list[Posterior]:
        mazes = cast(Sequence[Stimulus], stimuli)
        settings = Parameters(**parameters)
        odds = log_odds_by_step(mazes, self.name, settings, self.strictness, progress)
        return [
            dict(zip(stimulus.agents, -np.logaddexp(0, each[..., None] * [-1, 1]), strict=True))
            for stimulus, each in zip(mazes, odds, strict=True)
        ]

    def groups(self, stimuli: Sequence[AnyStimulus]) -> list[tuple[int, ...]]:
        """The work is in solving a maze, whatever the number of paths through it."""
        by_maze = defaultdict(list)
        for index, stimulus in enumerate(cast(Sequence[Stimulus], stimuli)):
            by_maze[stimulus.maze.rows].append(index)
        parts = ((own, (len(rows) * len(rows[0])) ** 2) for rows, own in by_maze.items())
        return packed(parts, JOINT_POSITIONS_PER_GROUP)


def _weight(default: float, meaning: str, symbol: str, values: tuple[float, ...]) -> Parameter:
    return Parameter(default, values[0], values[-1], meaning, symbol, "log-uniform", values)


OBSERVERS = tuple(map(MazeObserver, MODELS))
