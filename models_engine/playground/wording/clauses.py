"""The main things that went on between two times, in one English clause or two."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from models_engine.playground.inference.pursuits import Bout, PursuitTest
from models_engine.playground.inference.relations import (
    APPROACH,
    AVOID,
    Attitude,
    Relation,
    by_attitude,
    time_held,
)
from models_engine.playground.inference.screening import outside, within
from models_engine.playground.wording.phrases import name, names, span, times

CHASE, FOLLOW = 2, 3
"""An action is a `Relation` whose sign may also be one of these."""
_VERBS = {APPROACH: "approached", AVOID: "moved away from", CHASE: "chased", FOLLOW: "followed"}
LESSER_SHARE = 0.3
"""An action that took under this share of the time of the main one is left out of a sentence."""

Clause = tuple[str, str]
"""A subject, and what it did."""


def actions(relations: Iterable[Relation], pursuits: Iterable[PursuitTest]) -> list[Relation]:
    """Each bout that was found, and the relations that are not just a side of one."""
    bouts = {(test.agent, test.target): test.bouts for test in pursuits if test.found}
    found = [
        Relation(*pair, CHASE if bout.kind == "chase" else FOLLOW, bout.start, bout.end, 1.0)
        for pair, own in bouts.items()
        for bout in own
    ]
    for (agent, target, sign), own in by_attitude(relations).items():
        found += outside(
            own, bouts.get((agent, target) if sign == APPROACH else (target, agent), ())
        )
    return sorted(found, key=lambda action: action.start)


def actions_by_paper(relations: Iterable[Relation]) -> list[Relation]:
    """The paper tests nothing against chance: to approach one who avoids you is to chase."""
    grouped, found = by_attitude(relations), []
    for (agent, target, sign), own in grouped.items():
        answers = [Bout(r.start, r.end, "chase") for r in grouped.get((target, agent, -sign), ())]
        found += outside(own, answers)
        if sign == APPROACH:
            found += [replace(part, sign=CHASE) for part in within(own, answers)]
    return sorted(found, key=lambda action: action.start)


class Passage:
    """The actions between two times. Each is put into words at most once.

    One that the two times cut down to under `sliver` seconds belongs to the passage next door.
    """

    def __init__(
        self, actions: Sequence[Relation], start: float, end: float, sliver: float = 0.0
    ) -> None:
        inside = [
            action
            for action in actions
            if min(action.end, end) - max(action.start, start) > min(sliver, action.duration / 2)
        ]
        self._seconds = time_held(inside, start, end)
        self._spans: dict[Attitude, list[tuple[float, float]]] = defaultdict(list)
        for action in inside:
            self._spans[action.attitude].append((max(action.start, start), min(action.end, end)))
        least = LESSER_SHARE * next(iter(self._seconds.values()), 0.0)
        self._remaining = [key for key in self._seconds if key[2] >= CHASE]
        self._remaining += [k for k, s in self._seconds.items() if k[2] < CHASE and s >= least]

    def text(self, idle: Sequence[int] = ()) -> str:
        """Up to two clauses, pursuits first, or "". `idle` objects may be said to stand by."""
        if not self._remaining:
            return ""
        first = self._remaining[0]
        involved = {agent for agent, _, _ in self._remaining}
        clause = self._clause(first)
        if self._remaining:
            return self._both(first, clause, self._remaining[0])
        text = " ".join(clause)
        if bystanders := [k for k in idle if k not in involved and k != first[1]]:
            return f"{text} while {names(bystanders)} stood by"
        return f"{text} while {name(first[1])} stayed put" if first[1] in idle else text

    def _both(self, first: Attitude, clause: Clause, second: Attitude) -> str:
        """`clause`, which tells `first`, joined to one that tells `second`."""
        if self._coincide(first, second):
            return " ".join([*clause, "while", *self._clause(second, timed=False)])
        other = self._clause(second)
        if self._spans[second][0] < self._spans[first][0]:
            first, second, clause, other = second, first, other, clause
        in_turn = self._spans[first][-1][1] <= self._spans[second][0][0]
        text = " ".join(clause)
        if clause[0] != other[0]:
            return f"{text}, {'then' if in_turn else 'and'} {' '.join(other)}"
        deed = other[1].replace(f"moved away from {name(first[1])} ", "backed off ")
        return f"{text}{', then' if in_turn else ' and'} {deed}"

    def _clause(self, lead: Attitude, timed: bool = True) -> Clause:
        """`lead` in words, together with like actions that went on at the same time."""
        agent, target, sign = lead
        alike = [lead] + [
            k for k in self._remaining if k != lead and k[2] == sign and self._coincide(lead, k)
        ]
        if (target, agent, sign) in alike and sign < CHASE:
            covered = [lead, (target, agent, sign)]
            way = "towards each other" if sign == APPROACH else "apart"
            subject, deed = names([agent, target]), f"moved {way}"
        else:
            covered = max(
                [key for key in alike if key[1] == target],
                [key for key in alike if key[0] == agent],
                key=len,
            )
            agents, targets = ({key[part] for key in covered} for part in (0, 1))
            subject, deed = names(list(agents)), f"{_VERBS[sign]} {names(list(targets))}"
        self._remaining = [key for key in self._remaining if key not in covered]
        if not timed:
            return subject, deed
        count, how_long = len(self._spans[lead]), span(self._seconds[lead])
        if len(covered) > 1:
            return subject, f"{deed} for up to {how_long}"
        if count > 1:
            return subject, f"{deed} {times(count)} ({how_long} in all)"
        return subject, f"{deed} for {how_long}"

    def _coincide(self, first: Attitude, second: Attitude) -> bool:
        """Whether the two went on together for at least half the time of the longer."""
        edges = np.ravel(self._spans[first])
        elapsed = np.cumsum(np.diff(edges, prepend=edges[0]) * (np.arange(edges.size) % 2))
        together = float(np.diff(np.interp(self._spans[second], edges, elapsed)).sum())
        return 2 * together >= max(self._seconds[first], self._seconds[second])
