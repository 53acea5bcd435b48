"""Relations as intervals of time, and how per-frame states become intervals."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from models_engine.playground.motion.arrays import Floats, Ints
from models_engine.playground.motion.preparation import Motion

APPROACH, NEUTRAL, AVOID = 1, 0, -1
RELATION_NAMES = {APPROACH: "approach", AVOID: "avoid"}

Attitude = tuple[int, int, int]
"""(agent, target, sign)"""
State = tuple[Attitude, ...]
"""A joint intentional state: every attitude that is not neutral."""


@dataclass(frozen=True, slots=True)
class Relation:
    """`agent` approached or avoided `target`, both indices into the objects, for a while."""

    agent: int
    target: int
    sign: int
    start: float
    end: float
    confidence: float

    @property
    def duration(self) -> float:
        return self.end - self.start

    @property
    def attitude(self) -> Attitude:
        return self.agent, self.target, self.sign


@dataclass(frozen=True)
class ChanceLevel:
    """The seconds that `agent` seems to approach and to avoid `target` by coincidence."""

    agent: int
    target: int
    approach_seconds: float
    avoid_seconds: float


def by_attitude(relations: Iterable[Relation]) -> dict[Attitude, list[Relation]]:
    grouped = defaultdict(list)
    for relation in relations:
        grouped[relation.attitude].append(relation)
    return grouped


def time_held(
    relations: Iterable[Relation], start: float = 0.0, end: float = np.inf
) -> dict[Attitude, float]:
    """The seconds that each attitude was held between two times, longest first."""
    held: dict[Attitude, float] = defaultdict(float)
    for relation in relations:
        if relation.start < end and relation.end > start:
            held[relation.attitude] += min(relation.end, end) - max(relation.start, start)
    return dict(sorted(held.items(), key=lambda item: -item[1]))


def main_pursuer(relations: Iterable[Relation], ball: int | None) -> int | None:
    """Who spent most time approaching others and being avoided by them, less the reverse.

    None unless that surplus is a fair part of its own relations, and well above the next one's.
    """
    surplus: dict[int, float] = defaultdict(float)
    total: dict[int, float] = defaultdict(float)
    for (agent, target, sign), seconds in time_held(relations).items():
        if ball not in (agent, target):
            for index, pursuit in ((agent, sign), (target, -sign)):
                surplus[index] += pursuit * seconds
                total[index] += seconds
    if not surplus:
        return None
    leader, runner_up = sorted(surplus, key=lambda index: -surplus[index])[:2]
    stands_out = surplus[leader] > max(total[leader] / 4, 2 * surplus[runner_up])
    return leader if stands_out else None


class RelationLog:
    """Collects states block by block, in order of time, and joins them into intervals."""

    def __init__(self, motion: Motion) -> None:
        self._motion = motion
        # Spans of (first frame, frame past the last, summed confidence).
        self._spans: dict[Attitude, list[tuple[int, int, float]]] = {}

    def add(
        self, first: int, agents: Ints, targets: Ints, states: Ints, confidence: Floats
    ) -> None:
        """Record `states` [frame, agent, target] and their confidence, from frame `first` on."""
        rows, columns = np.nonzero(states.any(axis=0))
        series = np.pad(states[:, rows, columns].T, ((0, 0), (1, 1)))
        summed = np.pad(confidence[:, rows, columns].T, ((0, 0), (1, 0))).cumsum(1, np.float64)
        pairs, edges = np.nonzero(series[:, 1:] != series[:, :-1])
        signs = series[pairs, edges + 1]
        opens = np.flatnonzero(signs)
        pairs, starts, stops = pairs[opens], edges[opens], edges[opens + 1]
        fields = (
            agents[rows[pairs]],
            targets[columns[pairs]],
            signs[opens],
            first + starts,
            first + stops,
            summed[pairs, stops] - summed[pairs, starts],
        )
        for agent, target, sign, start, stop, total in zip(
            *(field.tolist() for field in fields), strict=True
        ):
            spans = self._spans.setdefault((agent, target, sign), [])
            if spans and spans[-1][1] == start:
                start, _, earlier = spans.pop()
                total += earlier
            spans.append((start, stop, total))

    def relations(self, shortest: int = 1) -> tuple[Relation, ...]:
        """The intervals of at least `shortest` frames, in order of their start."""
        found = []
        for (agent, target, sign), spans in self._spans.items():
            for start, stop, total in spans:
                if stop - start < shortest:
                    continue
                begins, ends = self._motion.interval(start, stop, (agent, target))
                if ends > begins:
                    confidence = round(min(total / (stop - start), 1.0), 3)
                    found.append(Relation(agent, target, sign, begins, ends, confidence))
        return tuple(sorted(found, key=lambda r: (r.start, r.agent, r.target)))
