"""Changes of joint state, made independent of who is who, and Dice's coefficient: Eq. 5."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise, permutations
from zlib import crc32

import numpy as np

from models_engine.playground.inference.relations import Attitude, Relation, State
from models_engine.playground.motion.arrays import Floats
from models_engine.playground.motion.preparation import Motion
from models_engine.playground.paper.states import MOST_EXACT


@dataclass(frozen=True)
class Transition:
    """One state gave way to another, with the objects at `places`, in centimetres.

    Objects are renumbered so that the same change among other players looks the same.
    """

    before: State
    after: State
    places: tuple[tuple[float, ...], ...]


def dice(first: frozenset[int], second: frozenset[int]) -> float:
    """Eq. 5, over two sets of unique bigrams. Two narratives with none are not alike."""
    return 2 * len(first & second) / max(len(first) + len(second), 1)


def bigrams(relations: Sequence[Relation], count: int) -> tuple[int, ...]:
    """A checksum for each distinct succession of two label-free states among `count` objects."""
    words = [_word(state, count) for _, state in joint_states(relations)]
    successions = pairwise(words)
    return tuple(sorted({crc32(f"{a} {b}".encode()) for a, b in successions if a != b}))


def transitions(
    motion: Motion, relations: Sequence[Relation], centimetres: float
) -> tuple[Transition, ...]:
    """Every change of state at which all are present. `centimetres` is the length of a spacing."""
    count = motion.present.shape[1]
    if count > MOST_EXACT:
        return ()
    found, states = [], list(joint_states(relations))
    for (_, before), (time, after) in pairwise(states):
        places: Floats = motion.positions[motion.frame_at(time)].astype(np.float64) * centimetres
        if np.isfinite(places).all():
            *renamed, names = min(
                (_renamed(before, names), _renamed(after, names), names)
                for names in permutations(range(count))
            )
            ordered = places[np.argsort(names)].round(1).tolist()
            found.append(Transition(renamed[0], renamed[1], tuple(map(tuple, ordered))))
    return tuple(found)


def joint_states(relations: Sequence[Relation]) -> Iterator[tuple[float, State]]:
    """The time at which each joint state began, and the state."""
    edges: dict[float, list[Attitude]] = defaultdict(list)
    for relation in relations:
        edges[relation.start].append(relation.attitude)
        edges[relation.end].append(relation.attitude)
    held: set[Attitude] = set()
    for time in sorted(edges)[:-1]:
        held.symmetric_difference_update(edges[time])
        yield time, tuple(held)


def _word(state: State, count: int) -> int:
    """The same number for states that differ only in who is who.

    Past four objects, trying every renaming is too slow, and states count as the same if their
    objects approach, avoid, are approached by and are avoided by the same numbers of others.
    """
    if count <= MOST_EXACT:
        return crc32(
            repr(min(_renamed(state, names) for names in permutations(range(count)))).encode()
        )
    agents, targets, signs = np.array(state, np.intp).reshape(-1, 3).T
    scale = np.where(signs > 0, 1, 2**10)
    degrees = np.bincount(np.append(agents, targets), np.append(scale, scale * 2**20))
    return crc32(np.sort(degrees[degrees > 0]).astype("<i8").tobytes())


def _renamed(state: State, names: tuple[int, ...]) -> State:
    return tuple(sorted((names[agent], names[target], sign) for agent, target, sign in state))
