"""Exact planning for b, by backward induction from the deadline. See docs/box-world.md."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from models_engine.boxes import kernels
from models_engine.boxes.arrangements import (
    NOWHERE,
    Actions,
    Graph,
    Ints,
    arrangement,
    box_table,
    exits,
    explore,
    number,
)
from models_engine.observers.base import Floats
from models_engine.stimuli.boxes_rules import DIRECTIONS, Frame, World

SIGNS = (1, -1)
"""A helper's reward is a's, and a hinderer's is its negative."""


@dataclass(frozen=True)
class Planner:
    """All that b's policy depends on."""

    depth: int
    beta: float
    seeker_beta: float


class Choice(NamedTuple):
    """One of b's actions in an episode, and the state in which it was taken."""

    frame: int
    arrangement: int
    a: int
    action: int
    """Its place among the arrangement's actions. 0 is a wait."""


def distances(world: World, boxes: NDArray[np.bool_]) -> Ints:
    """(layouts, squares): a's steps to the target, if the boxes stay where they are.

    Boxes add at most `steps_allowed`, so that being shut out is bad but finite, and a shut-out a
    still walks up to the box. Where walls alone shut it out, all squares are equally far.
    """
    ways, target = np.array(exits(world), np.int32), number(world, world.target)
    clear = np.full((1, len(ways)), len(ways), np.int32)
    kernels.walk_outward(clear, np.zeros(clear.shape, np.bool_), ways, target)
    result = np.repeat(clear + world.steps_allowed, len(boxes), axis=0)
    kernels.walk_outward(result, boxes, ways, target)
    return result


@lru_cache(maxsize=4096)
def steps_saved(world: World, frames: tuple[Frame, ...]) -> Ints:
    """For each frame after the start, how much a moved box shortened a's way from where it is."""
    far = distances(world, box_table(world, (arrangement(world, frame)[0] for frame in frames)))
    a, before = [number(world, frame.a) for frame in frames[1:]], np.arange(len(frames) - 1)
    return far[before, a] - far[before + 1, a]


@lru_cache(maxsize=4096)
def choices(world: World, frames: tuple[Frame, ...]) -> tuple[Choice, ...]:
    """b's choice in each step, until a arrives. After that, what b does says nothing."""
    graph, actions_of = _graph(world, frames), Actions(world).of
    here, found = 0, []
    for frame in range(world.frames_per_step, len(frames), world.frames_per_step):
        before, after = frames[frame - 1], frames[frame]
        if after.a == world.target:
            break
        results = [result for result, _ in actions_of(arrangement(world, before))]
        action = results.index(arrangement(world, after))
        # If a steps into the square that a box is leaving, b must have acted first.
        a = before.a if after.a in before.boxes else after.a
        found.append(Choice(frame, here, number(world, a), action))
        here = int(graph.successor[graph.first_action[here] + action])
    return tuple(found)


@lru_cache(maxsize=16_384)
def log_likelihoods(world: World, frames: tuple[Frame, ...], planner: Planner) -> Floats:
    """(choices, goals): the log probability of each of `choices` under b's policy."""
    graph, made = _graph(world, frames), choices(world, frames)
    far = distances(world, graph.boxes)
    naive = _naive_policy(world, graph.boxes, far, planner.seeker_beta)
    values = np.empty((len(made), len(SIGNS), np.diff(graph.first_action).max()))
    for goal, sign in enumerate(SIGNS):
        for step, found in _induct(world, graph, far, naive, sign, planner, made):
            values[step, goal] = planner.beta * found
    taken = values[np.arange(len(made)), :, [choice.action for choice in made]]
    return np.asarray(taken - np.logaddexp.reduce(values, axis=2))


def _graph(world: World, frames: Sequence[Frame]) -> Graph:
    graph = explore(world, arrangement(world, frames[0]))
    assert graph is not None, "The observers refuse a world that is past the limit."
    return graph


def _naive_policy(world: World, boxes: NDArray[np.bool_], far: Ints, beta: float) -> Floats:
    """(layouts, moves, squares): a softmax over how much nearer each open move brings a."""
    ways = np.vstack([np.arange(far.shape[1]), np.transpose(exits(world))])
    is_open = (ways != NOWHERE) & ~boxes[:, ways]
    is_open[:, 0] = True
    nearer = np.clip(far[:, None] - far[:, ways], -1, 1)
    weights = np.exp(beta * np.arange(-1, 2))[nearer + 1] * is_open
    return np.ascontiguousarray(weights / weights.sum(axis=1, keepdims=True))


def _induct(
    world: World,
    graph: Graph,
    far: Ints,
    naive: Floats,
    sign: int,
    planner: Planner,
    made: Sequence[Choice],
) -> Iterator[tuple[int, Floats]]:
    """For each choice that was made, last first: its step, and the values of b's actions.

    The target is worth `steps_allowed` to a. Rather than pay for each step, a is also paid for
    those that it has left on arrival. That adds the same to all of a step's values, and so changes
    no choice.
    """
    pad, squares = world.columns, far.shape[1]
    offsets = tuple(np.uint64(pad + number(world, way)) for way in ((0, 0), *DIRECTIONS))
    signs = np.array([sign] if planner.depth == 1 else [sign, 1, sign], np.float64)
    arrays = (graph.first_action, graph.successor, graph.landing, graph.layout)
    betas = planner.beta, planner.seeker_beta
    most_actions = np.diff(graph.first_action).max()

    later = np.zeros((len(signs), len(graph.layout), squares + 2 * pad))
    np.multiply(-signs[:, None, None], far[graph.layout], out=later[..., pad:-pad])
    for steps_left, step in enumerate(reversed(range(world.steps_allowed))):
        now = np.zeros((len(signs), graph.reachable[step], later.shape[2]))
        arrival = number(world, world.target), signs * (world.steps_allowed + steps_left)
        state = (made[step].arrangement, made[step].a) if step < len(made) else (NOWHERE, NOWHERE)
        found = np.full(most_actions, kernels.ILLEGAL)
        kernels.back_up(later, now, arrays, naive, offsets, arrival, betas, state, found)
        if step < len(made):
            yield step, found
        later = now
