"""The main things that went on between two times, in one English clause or two."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from models_engine.playground.phrases import name, names, span
from models_engine.playground.relations import APPROACH, AVOID, Attitude, Relation, time_held


class Stretch:
    """The relations between two times. Each attitude is put into words at most once.

    In a `crowd` with no game going on, one who keeps behind another follows rather than chases.
    """

    def __init__(
        self, relations: Sequence[Relation], start: float, end: float, crowd: bool = False
    ) -> None:
        self._verbs = {
            APPROACH: ("approached", "followed" if crowd else "chased"),
            AVOID: ("moved away from", "kept ahead of" if crowd else "fled from"),
        }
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
        first = self._untold[0]
        if first[2] == AVOID and self._answered(first):
            first = (first[1], first[0], APPROACH)
        first = next((key for key in self._seconds if key[::2] == (pursuer, APPROACH)), first)
        involved = {agent for agent, _, _ in self._untold} | {first[0]}
        text = self._clause(first)

        if self._untold:
            second = self._untold[0]
            other = self._clause(second, timed=not self._coincide(first, second))
            if self._coincide(first, second):
                return f"{text} while {other}"
            if self._spans[second][0] < self._spans[first][0]:
                first, second, text, other = second, first, other, text
            in_turn = self._spans[first][-1][1] <= self._spans[second][0][0]
            return f"{text}{', then ' if in_turn else '; at other moments '}{other}"
        if bystanders := [k for k in idle if k not in involved and k != first[1]]:
            return f"{text} while {names(bystanders)} stood by"
        return f"{text} while {name(first[1])} stayed put" if first[1] in idle else text

    def approaching(self, target: int) -> list[int]:
        return [key[0] for key in self._untold if key[1:] == (target, APPROACH)]

    def _clause(self, lead: Attitude, timed: bool = True) -> str:
        agent, target, sign = lead
        alike = [lead] + [
            k for k in self._untold if k != lead and k[2] == sign and self._coincide(lead, k)
        ]
        if (target, agent, sign) in alike:
            told = [lead, (target, agent, sign)]
            way = "towards each other" if sign == APPROACH else "apart"
            text = f"{names([agent, target])} moved {way}"
        else:
            told = max(
                [key for key in alike if key[1] == target],
                [key for key in alike if key[0] == agent],
                key=len,
            )
            verbs = self._verbs[sign]
            agents, targets = ({key[part] for key in told} for part in (0, 1))
            text = f"{names(list(agents))} {verbs[self._answered(lead)]} {names(list(targets))}"
            told += [(b, a, -sign) for a, b, _ in told if self._answered((a, b, sign))]
        self._untold = [key for key in self._untold if key not in told]
        return f"{text} for {span(self._seconds[lead])}" if timed else text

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
