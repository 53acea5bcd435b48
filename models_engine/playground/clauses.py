"""The main things that went on between two times, in one English clause or two."""

from collections import defaultdict
from collections.abc import Container, Sequence

import numpy as np

from models_engine.playground.phrases import name, names, span, times
from models_engine.playground.relations import APPROACH, AVOID, Attitude, Relation, time_held

_VERBS = {
    APPROACH: ("approached", "chased", "followed"),
    AVOID: ("moved away from", "fled from", "kept ahead of"),
}
"""For an attitude that the target does not answer, one that it does, and the same at a stroll."""

Clause = tuple[str, str]
"""A subject, and what it did."""


class Stretch:
    """The relations between two times. Each attitude is put into words at most once.

    `strollers`, who move at the pace of a crowd, follow those they keep behind rather than chase.
    """

    def __init__(
        self,
        relations: Sequence[Relation],
        start: float,
        end: float,
        strollers: Container[int] = (),
    ) -> None:
        self._strollers = strollers
        inside = [r for r in relations if r.start < end and r.end > start]
        self._seconds = time_held(inside, start, end)
        self._spans: dict[Attitude, list[tuple[float, float]]] = defaultdict(list)
        for relation in inside:
            self._spans[relation.attitude].append(
                (max(relation.start, start), min(relation.end, end))
            )
        least = 0.3 * next(iter(self._seconds.values()), 0.0)
        self._untold = [key for key, seconds in self._seconds.items() if seconds >= least]

    def action(self, idle: Sequence[int] = (), pursuer: int | None = None) -> str:
        """Up to two clauses, or "" if nothing went on. `idle` objects may be said to stand by.

        Leads with what `pursuer` did, if it approached anyone, or else with the longest attitude.
        """
        if not self._untold:
            return ""
        first = self._next()
        first = next((key for key in self._seconds if key[::2] == (pursuer, APPROACH)), first)
        involved = {agent for agent, _, _ in self._untold} | {first[0]}
        clause = self._clause(first)
        if self._untold:
            return self._both(first, clause, self._next())
        text = " ".join(clause)
        if bystanders := [k for k in idle if k not in involved and k != first[1]]:
            return f"{text} while {names(bystanders)} stood by"
        return f"{text} while {name(first[1])} stayed put" if first[1] in idle else text

    def _next(self) -> Attitude:
        """The untold attitude that matters most. A chase counts double, and is told as one."""
        lead = max(self._untold[:8], key=lambda key: self._seconds[key] * (1 + self._answered(key)))
        chase = (lead[1], lead[0], APPROACH)
        return (
            chase if lead[2] == AVOID and chase in self._untold and self._answered(lead) else lead
        )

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
        agent, target, sign = lead
        alike = [lead] + [
            k for k in self._untold if k != lead and k[2] == sign and self._coincide(lead, k)
        ]
        if (target, agent, sign) in alike:
            told = [lead, (target, agent, sign)]
            way = "towards each other" if sign == APPROACH else "apart"
            subject, deed = names([agent, target]), f"moved {way}"
        else:
            told = max(
                [key for key in alike if key[1] == target],
                [key for key in alike if key[0] == agent],
                key=len,
            )
            verb = _VERBS[sign][self._answered(lead) * (1 + (agent in self._strollers))]
            agents, targets = ({key[part] for key in told} for part in (0, 1))
            subject = names(list(agents))
            deed = f"{verb} {names(list(targets))}"
            told += [(b, a, -sign) for a, b, _ in told if self._answered((a, b, sign))]
        self._untold = [key for key in self._untold if key not in told]
        if not timed:
            return subject, deed
        # A pause does not end a bout; only a move the other way does.
        reversals = [start for start, _ in self._spans[agent, target, -sign]]
        bouts = np.unique(np.searchsorted(reversals, np.array(self._spans[lead])[:, 0])).size
        how_long = times(bouts) if bouts > 2 else f"for {span(self._seconds[lead])}"
        return subject, f"{deed} {how_long}"

    def _answered(self, attitude: Attitude) -> bool:
        """Whether the target fled this approach, or chased this flight, for a fair part of it."""
        agent, target, sign = attitude
        return self._overlap(attitude, (target, agent, -sign)) >= 0.3 * self._seconds[attitude]

    def _coincide(self, first: Attitude, second: Attitude) -> bool:
        return self._overlap(first, second) >= 0.5 * max(
            self._seconds[first], self._seconds[second]
        )

    def _overlap(self, first: Attitude, second: Attitude) -> float:
        """The seconds for which both were held."""
        if second not in self._seconds:
            return 0.0
        edges = np.ravel(self._spans[first])
        elapsed = np.cumsum(np.diff(edges, prepend=edges[0]) * (np.arange(edges.size) % 2))
        return float(np.diff(np.interp(self._spans[second], edges, elapsed)).sum())
