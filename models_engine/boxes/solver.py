"""Exact planning for b, by backward induction from the deadline. See docs/box-world.md."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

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
class Preferences:
    """The parameters that b's action values depend on. At depth 1, `beta` is not among them."""

    depth: int
    bonus: float
    effort: float
    seeker_beta: float
    beta: float = 0.0


@dataclass(frozen=True)
class Choices:
    """What b chose among, to make each frame after the start. With no choice, it has one action."""

    values: Floats
    """(frames, goals, actions): each action's value, or -inf for none."""
    observed: NDArray[np.bool_]
    """(frames, actions): those that would have looked like what happened."""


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


@lru_cache(maxsize=8192)
def choices(world: World, frames: tuple[Frame, ...], preferences: Preferences) -> Choices:
    """Solve a legal episode within the planners' limit, for both goals."""
    graph = explore(world, arrangement(world, frames[0]))
    assert graph is not None
    watched, observed = _follow(world, graph, frames)
    far = distances(world, graph.boxes)
    naive = _naive_policy(world, graph.boxes, far, preferences.seeker_beta)
    values = np.full((len(watched), len(SIGNS), observed.shape[1]), -np.inf)
    for goal, sign in enumerate(SIGNS):
        for frame, found in _induct(world, graph, far, naive, sign, preferences, watched):
            values[frame - 1, goal] = found
    values[values <= kernels.ILLEGAL] = -np.inf
    for frame, before in enumerate(frames[:-1]):
        if before.a == world.target:  # It is over, so whatever b does now says nothing.
            values[frame], observed[frame] = 0, True
    return Choices(values, observed)


def _follow(
    world: World, graph: Graph, frames: Sequence[Frame]
) -> tuple[list[tuple[int, int]], NDArray[np.bool_]]:
    """The state before each frame, as (arrangement, square of a), and `Choices.observed`."""
    actions_of, here, states = Actions(world).of, 0, []
    observed = np.zeros((len(frames) - 1, np.diff(graph.first_action).max()), np.bool_)
    for row, before, after in zip(observed, frames, frames[1:], strict=False):
        states.append((here, number(world, before.a)))
        start, end, a = (
            arrangement(world, before),
            arrangement(world, after),
            number(world, after.a),
        )
        actions = actions_of(start)
        row[: len(actions)] = [(start if box == a else result) == end for result, box in actions]
        if end != start:
            here = int(graph.successor[graph.first_action[here] + row.argmax()])
    return states, observed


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
    preferences: Preferences,
    watched: Sequence[tuple[int, int]],
) -> Iterator[tuple[int, Floats]]:
    """For each frame of the episode, last first: its number, and the values of b's actions.

    Rather than pay for each step, a is paid for those that it has left on arrival. That adds the
    same to all the values of a frame, and so changes no choice.
    """
    pad, squares = world.columns, far.shape[1]
    offsets = tuple(np.uint64(pad + number(world, way)) for way in ((0, 0), *DIRECTIONS))
    target = pad + number(world, world.target)
    signs = np.array([sign] if preferences.depth == 1 else [sign, 1, sign], np.float64)
    arrays = (graph.first_action, graph.successor, graph.landing, graph.layout)
    parameters = (preferences.effort, preferences.beta, preferences.seeker_beta)
    standing = np.zeros(naive.shape)
    standing[:, 0] = 1
    most_actions = np.diff(graph.first_action).max()

    later = np.zeros((len(signs), len(graph.layout), squares + 2 * pad))
    np.multiply(-signs[:, None, None], far[graph.layout], out=later[..., pad:-pad])
    for frame in range(world.steps_allowed * world.frames_per_step, 0, -1):
        later[..., target] = signs[:, None] * (preferences.bonus + world.steps_left(frame))
        reachable = graph.reachable[(frame - 1) // world.frames_per_step]
        now = np.zeros((len(signs), reachable, later.shape[2]))
        movers = "a" in world.movers(frame), "b" in world.movers(frame)
        policy = naive if movers[0] else standing
        state = watched[frame - 1] if frame <= len(watched) else (NOWHERE, NOWHERE)
        found = np.full(most_actions, -np.inf)
        kernels.back_up(later, now, arrays, policy, offsets, movers, parameters, state, found)
        if frame <= len(watched):
            yield frame, found
        later = now
