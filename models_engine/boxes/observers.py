"""The observers of the box world: two inverse planners and a cue.

They import the solver only when they first need it, since loading Numba takes a moment.
"""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from typing import cast

import numpy as np

from models_engine.boxes.arrangements import MAX_STATES, arrangement, explore, most_arrangements
from models_engine.errors import InputError
from models_engine.observers.base import Floats, Observer, Parameter, Posterior, packed
from models_engine.stimuli import AnyStimulus, Episode

GOALS = ("help", "hinder")
MEANINGS = {
    "beta": ("how strictly b chooses its best action", "β"),
    "seeker_beta": ("how strictly b expects a to choose its best move", "βₐ"),
    "idle": ("the chance that b sits out a step, whatever it wants", "ε"),
}
STATES_PER_GROUP = 1_000_000
"""Arrangements times squares: about 60 episodes of 5 × 6."""

FITTED = "Its defaults are rounded from a fit to the ratings of Wu et al. (2023)."


class BoxObserver(Observer):
    """Starts with even odds that b is helping, and updates them after each frame."""

    kinds = (Episode.kind,)
    hypotheses = GOALS

    @abstractmethod
    def evidence(self, episode: Episode, parameters: Mapping[str, float]) -> Floats:
        """What each frame after the start adds to the log odds of helping."""

    def judges(self, stimulus: AnyStimulus) -> Sequence[str]:
        return ("b",)

    def posterior(self, stimulus: AnyStimulus, parameters: Mapping[str, float]) -> Posterior:
        if refusals := self.refusals(stimulus):
            raise InputError(*(f"Stimulus {stimulus.id!r}: {why}" for why in refusals))
        evidence = self.evidence(cast(Episode, stimulus), parameters)
        log_odds = np.concatenate([[0], evidence.cumsum()])
        return {"b": np.exp(-np.logaddexp(0, log_odds[:, None] * [-1, 1]))}


class InversePlanner(BoxObserver):
    """Weighs each of b's actions by how likely a helper and a hinderer would be to take it."""

    family = "planner"
    source = "after Wu, Sridhar and Gerstenberg (2023)"

    def __init__(self, depth: int, expectation: str, **ranges: tuple[float, float, float]) -> None:
        """`ranges` gives each parameter's lowest value, default and highest value."""
        self.depth, self.name = depth, f"depth-{depth}"
        self.description = (
            "Takes the box mover (b) for one who plans ahead to help or to hinder, and expects "
            f"the seeker (a) to {expectation}. {FITTED}"
        )
        self.parameters = {
            name: Parameter(default, low, high, *MEANINGS[name], "log-uniform")
            for name, (low, default, high) in ranges.items()
        }

    def refusals(self, stimulus: AnyStimulus) -> list[str]:
        if not isinstance(stimulus, Episode) or _states(stimulus) <= MAX_STATES:
            return super().refusals(stimulus)
        world = stimulus.world
        return [
            f"in {world.steps_allowed} steps, b can reach more than {most_arrangements(world):,} "
            f"arrangements of itself and the boxes, the limit for exact planning on {world.rows} × "
            f"{world.columns} squares; use fewer boxes, steps or squares."
        ]

    def groups(self, stimuli: Sequence[AnyStimulus]) -> list[tuple[int, ...]]:
        sizes = map(_states, cast(Sequence[Episode], stimuli))
        return packed((([index], size) for index, size in enumerate(sizes)), STATES_PER_GROUP)

    def evidence(self, episode: Episode, parameters: Mapping[str, float]) -> Floats:
        from models_engine.boxes.solver import Planner, choices, log_likelihoods

        world, frames, idle = episode.world, episode.frames, parameters["idle"]
        settings = (float(parameters[name]) for name in ("beta", "seeker_beta"))
        planned = log_likelihoods(world, frames, Planner(self.depth, *settings))
        made = choices(world, frames)
        idling = np.array([-np.inf if choice.action else np.log(idle) for choice in made])
        if_helping, if_hindering = np.logaddexp(np.log1p(-idle) + planned.T, idling)
        evidence = np.zeros(episode.steps)
        evidence[[choice.frame - 1 for choice in made]] = if_helping - if_hindering
        return evidence


class BoxCue(BoxObserver):
    name = "box-cue"
    family = "heuristic"
    description = (
        "Assumes no planning: adds up how much each move of a box shortened the seeker’s way to "
        f"the target. {FITTED}"
    )
    parameters = {
        "weight": Parameter(
            1.0, 0.05, 5.0, "the log odds of helping for each step saved", "w", "log-uniform"
        )
    }

    def evidence(self, episode: Episode, parameters: Mapping[str, float]) -> Floats:
        from models_engine.boxes.solver import steps_saved

        return steps_saved(episode.world, episode.frames) * np.float64(parameters["weight"])


def _states(episode: Episode) -> int:
    world = episode.world
    graph = explore(world, arrangement(world, episode.frames[0]))
    return len(graph.layout) * world.rows * world.columns if graph else MAX_STATES + 1


OBSERVERS = (
    InversePlanner(
        1,
        "head for the target as if the boxes will stay put",
        beta=(0.1, 0.4, 2.0),
        seeker_beta=(0.3, 1.35, 4.0),
        idle=(0.02, 0.42, 0.8),
    ),
    InversePlanner(
        2,
        "foresee its moves",
        beta=(0.1, 0.26, 2.0),
        seeker_beta=(0.1, 6.0, 16.0),
        idle=(0.02, 0.24, 0.8),
    ),
    BoxCue(),
)
