"""A plain NumPy solver of the box world's observers, to time the compiled one against.

It lists the same arrangements, then backs up whole arrays: every arrangement, action and square of
a, for both goals at once. Actions are a flat list, so nothing is spent on padding.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from models_engine.boxes.arrangements import arrangement, box_table, exits, explore, number
from models_engine.boxes.solver import choices
from models_engine.stimuli import Episode
from models_engine.stimuli.boxes_rules import World

Array = NDArray[Any]
SIGNS = np.array([1.0, -1.0])[:, None, None]


def moves(world: World) -> tuple[Array, Array]:
    """(5, squares): where a wait and each move lead, and whether no wall is in the way."""
    ways = np.vstack([np.arange(world.rows * world.columns), np.transpose(exits(world))])
    return np.where(ways < 0, ways[0], ways), ways >= 0


def distances(world: World, boxes: Array) -> Array:
    ways, _ = moves(world)
    blocked = np.vstack([np.zeros_like(boxes[:1]), boxes])
    far = np.full(blocked.shape, np.inf)
    far[:, number(world, world.target)] = 0
    while ((onward := np.where(blocked, np.inf, far)[:, ways].min(axis=1) + 1) < far).any():
        far = np.minimum(far, onward)
    return np.asarray(np.minimum(far[1:], far[0].clip(max=len(far[0])) + world.steps_allowed))


def softmax(values: Array, axis: int) -> Array:
    weights = np.exp(values - values.max(axis=axis, keepdims=True))
    return np.asarray(weights / weights.sum(axis=axis, keepdims=True))


def cue(episode: Episode, parameters: Mapping[str, float]) -> float:
    """The log odds of helping at the end."""
    world, frames = episode.world, episode.frames
    far = distances(world, box_table(world, [arrangement(world, frame)[0] for frame in frames]))
    a, before = [number(world, frame.a) for frame in frames[1:]], np.arange(episode.steps)
    return float(parameters["weight"] * (far[before, a] - far[before + 1, a]).sum())


class Planner:
    """Values are (goals, arrangements, squares); action values are (goals, actions, squares)."""

    def __init__(self, episode: Episode, parameters: Mapping[str, float]) -> None:
        self.episode, self.world, self.parameters = episode, episode.world, parameters
        graph = explore(self.world, arrangement(self.world, episode.frames[0]))
        assert graph is not None
        # An arrangement that is first reached at the deadline has no actions yet; let it wait.
        last = np.arange(len(graph.first_action) - 1, len(graph.layout))
        self.successor = np.r_[graph.successor, last]
        self.first = np.r_[graph.first_action[:-1], len(graph.successor) + np.arange(len(last))]
        self.owner = np.repeat(
            np.arange(len(self.first)), np.diff([*self.first, len(self.successor)])
        )
        self.carries = np.flatnonzero(graph.landing >= 0)
        self.landing = graph.landing[self.carries]
        self.cost = 1.0 * (self.successor != self.owner)[:, None]
        self.ways, no_wall = moves(self.world)
        is_open = no_wall & ~graph.boxes[:, self.ways]
        is_open[:, 0] = True
        far, closed = distances(self.world, graph.boxes), np.where(is_open, 0, -np.inf)
        self.far, self.closed = far[graph.layout], closed[graph.layout]
        self.naive = softmax(closed - parameters["seeker_beta"] * far[:, self.ways], 1)[
            graph.layout
        ]

    def b_turn(self, later: Array) -> tuple[Array, Array, Array]:
        """b's action values, its policy, and its values before it acts."""
        options = later[:, self.successor] - self.cost
        scaled = self.parameters["beta"] * options
        scaled[:, self.carries, self.landing] = -np.inf
        weights = np.exp(scaled - np.maximum.reduceat(scaled, self.first, axis=1)[:, self.owner])
        policy = weights / np.add.reduceat(weights, self.first, axis=1)[:, self.owner]
        return scaled, policy, np.add.reduceat(policy * options, self.first, axis=1)

    def onward(self, midway: Array, arrival: Array | float) -> Array:
        """(goals, arrangements, moves, squares): the value of each of a's moves."""
        midway[..., number(self.world, self.world.target)] = arrival
        return midway.take(self.ways, axis=2)

    def solve(self, depth: int) -> dict[int, Array]:
        """β times b's action values, by step."""
        steps, found = self.world.steps_allowed, {}
        first, second, seeker = -SIGNS * self.far, -SIGNS * self.far, -(SIGNS**2) * self.far
        for step in range(steps, 0, -1):
            arrival = 2 * steps - step
            found[step], b_policy, midway = self.b_turn(first)
            first = (self.naive * self.onward(midway, SIGNS[..., 0] * arrival)).sum(axis=2)
            if depth == 2:
                midway = np.add.reduceat(b_policy * seeker[:, self.successor], self.first, axis=1)
                options = self.onward(midway, arrival)
                a_policy = softmax(self.parameters["seeker_beta"] * options + self.closed, 2)
                seeker = (a_policy * options).sum(axis=2)
                found[step], _, midway = self.b_turn(second)
                second = (a_policy * self.onward(midway, SIGNS[..., 0] * arrival)).sum(axis=2)
        return found

    def log_odds(self, depth: int) -> float:
        """Of helping, at the end."""
        solved, idle, total = self.solve(depth), self.parameters["idle"], 0.0
        for step, choice in enumerate(choices(self.world, self.episode.frames), start=1):
            scaled = solved[step][:, self.owner == choice.arrangement, choice.a]
            planned = softmax(scaled, 1)[:, choice.action]
            if_helping, if_hindering = (1 - idle) * planned + idle * (choice.action == 0)
            total += np.log(if_helping / if_hindering)
        return total
