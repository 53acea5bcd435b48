"""The observers of the box world: two inverse planners and a cue.

They import the solver only when they first need it, since loading Numba takes a moment.
"""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from typing import cast

import numpy as np

from models_engine.boxes.arrangements import MAX_STATES, arrangement, explore, most_arrangements
from models_engine.errors import InputError
from models_engine.observers.base import Floats, Observer, Parameter, Posterior
from models_engine.stimuli import AnyStimulus, Episode

GOALS = ("help", "hinder")
MEANINGS = {
    "beta": ("how strictly b chooses its best action", "β"),
    "seeker_beta": ("how strictly b expects a to choose its best move", "βₐ"),
    "bonus": ("what reaching the target is worth to a, in steps", "R"),
    "effort": ("what any action but waiting costs b, in steps of a", "c"),
    "lapse": ("the chance that b acts at random", "ε"),
}
STATES_PER_GROUP = 1_000_000
"""Arrangements times squares: about 60 episodes of 5 × 6."""


class BoxObserver(Observer):
    """Starts with even odds that b is helping, and updates them after each frame."""

    kinds = (Episode.kind,)
    hypotheses = GOALS

    @abstractmethod
    def evidence(self, episode: Episode, parameters: Mapping[str, float]) -> Floats:
        """What each frame after the start adds to the log odds of helping."""

    def refusals(self, stimulus: AnyStimulus) -> list[str]:
        return [] if isinstance(stimulus, Episode) else ["it is not an episode of the box world."]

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

    def __init__(self, depth: int, expectation: str, **ranges: tuple[float, float, float]) -> None:
        """`ranges` gives each parameter's lowest value, default and highest value."""
        self.depth, self.name = depth, f"depth-{depth}"
        self.description = (
            f"Takes b for one who plans ahead to help or to hinder, and expects a to {expectation}."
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
        groups: list[tuple[int, ...]] = []
        room = 0
        for index, size in enumerate(map(_states, cast(Sequence[Episode], stimuli))):
            if size > room:
                groups.append(())
                room = STATES_PER_GROUP
            groups[-1] += (index,)
            room -= size
        return groups

    def evidence(self, episode: Episode, parameters: Mapping[str, float]) -> Floats:
        from models_engine.boxes.solver import Preferences, choices

        beta, lapse = float(parameters["beta"]), parameters["lapse"]
        planned_with = (float(parameters[name]) for name in ("bonus", "effort", "seeker_beta"))
        preferences = Preferences(self.depth, *planned_with, beta=beta if self.depth > 1 else 0.0)
        solved = choices(episode.world, episode.frames, preferences)

        weights = np.exp(beta * (solved.values - solved.values.max(axis=2, keepdims=True)))
        legal = np.isfinite(solved.values)
        policy = (1 - lapse) * _normalised(weights) + lapse * _normalised(legal * 1.0)
        if_helping, if_hindering = np.log((policy * solved.observed[:, None]).sum(axis=2)).T
        return np.asarray(if_helping - if_hindering)


class BoxCue(BoxObserver):
    name = "box-cue"
    family = "heuristic"
    description = (
        "Adds up how much each move of a box shortened a's way to the target, from where a stood."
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


def _normalised(weights: Floats) -> Floats:
    return np.asarray(weights / weights.sum(axis=-1, keepdims=True))


# The defaults are rounded from least-squares fits to the ratings of Wu et al. (2023).
OBSERVERS = (
    InversePlanner(
        1,
        "head for the target as if the boxes will stay put",
        beta=(0.05, 0.25, 1.5),
        seeker_beta=(0.3, 0.95, 3.0),
        bonus=(5.0, 40.0, 150.0),
        effort=(0.2, 1.25, 5.0),
        lapse=(0.005, 0.02, 0.3),
    ),
    InversePlanner(
        2,
        "foresee what b will do",
        beta=(0.1, 0.8, 3.0),
        seeker_beta=(0.01, 0.03, 3.0),
        bonus=(5.0, 50.0, 150.0),
        effort=(0.2, 1.0, 5.0),
        lapse=(0.005, 0.1, 0.3),
    ),
    BoxCue(),
)
