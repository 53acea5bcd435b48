"""How well the bouts that were found agree with those that a person scored."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import astuple, dataclass
from typing import Any

from models_engine.errors import InputError
from models_engine.playground.behaviours import intervals
from models_engine.playground.behaviours.boris import Observation
from models_engine.playground.behaviours.measures import Measures
from models_engine.playground.motion.arrays import Floats

TOLERANCE = 0.5
"""Seconds by which two bouts may miss each other and still match: about a scorer's reaction."""
MAX_SCORED_BEHAVIOURS = 200
_PURSUING = re.compile(r"(?i)chas|pursu|follow")


@dataclass(frozen=True)
class Agreement:
    """Counts that can be added over recordings, and the usual scores of them.

    `seconds` is the time compared. `scored_bouts_found` and `found_bouts_scored` count the bouts
    of each side that the other side matches.
    """

    seconds: float = 0.0
    scored_seconds: float = 0.0
    found_seconds: float = 0.0
    shared_seconds: float = 0.0
    scored_bouts: int = 0
    found_bouts: int = 0
    scored_bouts_found: int = 0
    found_bouts_scored: int = 0

    @classmethod
    def between(cls, scored: Floats, found: Floats, duration: float) -> "Agreement":
        """Of two sets of intervals (n, 2), from 0 to `duration`."""
        scored, found = (intervals.within(bouts, duration) for bouts in (scored, found))
        scored_time, found_time = intervals.union(scored), intervals.union(found)
        return cls(
            duration,
            intervals.seconds_in(scored_time),
            intervals.seconds_in(found_time),
            intervals.seconds_in_both(scored_time, found_time),
            len(scored),
            len(found),
            int(intervals.meets(scored, found_time, TOLERANCE).sum()),
            int(intervals.meets(found, scored_time, TOLERANCE).sum()),
        )

    def __add__(self, other: "Agreement") -> "Agreement":
        return Agreement(*(a + b for a, b in zip(astuple(self), astuple(other), strict=True)))

    @property
    def kappa(self) -> float | None:
        """Cohen's κ over time: 1 is full agreement, 0 is what chance gives.

        None where the scorer marked no time, as for point events, or all of it.
        """
        if not 0 < self.scored_seconds < self.seconds:
            return None
        by_chance = self.scored_seconds * self.found_seconds / self.seconds
        most = (self.scored_seconds + self.found_seconds) / 2
        return (self.shared_seconds - by_chance) / (most - by_chance)

    @property
    def recall(self) -> float | None:
        """The share of the scored bouts that were found."""
        return self.scored_bouts_found / self.scored_bouts if self.scored_bouts else None

    @property
    def precision(self) -> float | None:
        """The share of the bouts found that were scored."""
        return self.found_bouts_scored / self.found_bouts if self.found_bouts else None

    @property
    def f1(self) -> float | None:
        """The harmonic mean of `recall` and `precision`."""
        if not self.scored_bouts and not self.found_bouts:
            return None
        recall, precision = self.recall or 0.0, self.precision or 0.0
        return 2 * recall * precision / (recall + precision or 1)

    def to_dict(self) -> dict[str, Any]:
        scores = {name: getattr(self, name) for name in ("kappa", "recall", "precision", "f1")}
        return {k: v if v is None else round(v, 4) for k, v in (scores | vars(self)).items()}


def agreement(
    measures: Measures, observation: Observation, scored: str, behaviour: str = "chase"
) -> Agreement:
    """Between the scorer's behaviour `scored` and our `behaviour`.

    Where the scorer's subjects carry the animals' ids or names, the right animal must act. BORIS
    records no target. Time in which the tracker lost an animal counts: its bouts are missed.
    """
    if behaviour not in measures.behaviours:
        known = ", ".join(measures.behaviours)
        raise InputError(f"“{behaviour}” was not measured. Choose from {known}.")
    theirs = [bout for bout in observation.bouts if bout.behaviour.casefold() == scored.casefold()]

    def for_actor(subject: str | None, agent: int | None) -> Agreement:
        marked = ((b.start, b.end) for b in theirs if subject in (None, b.subject))
        return Agreement.between(
            intervals.as_intervals(marked) - measures.start,
            measures.bouts_of(behaviour, agent),
            measures.duration,
        )

    actors = subjects_among(measures, observation)
    if actors and all(bout.subject in actors for bout in theirs):
        return sum((for_actor(*actor) for actor in actors.items()), Agreement())
    return for_actor(None, None)


def subjects_among(measures: Measures, observation: Observation) -> dict[str, int]:
    """From each of the scorer's subjects that names an animal to that animal's index."""
    known = {
        name.casefold(): index
        for names in (measures.objects, measures.names)
        for index, name in enumerate(names)
    }
    subjects = {bout.subject for bout in observation.bouts}
    return {name: known[name.casefold()] for name in sorted(subjects) if name.casefold() in known}


def scored_behaviours(observations: Iterable[Observation]) -> list[str]:
    """What the scorers marked, each in one spelling: kinds of pursuit first, then the commonest."""
    counts = Counter(bout.behaviour for seen in observations for bout in seen.bouts)
    spellings: dict[str, str] = {}
    for name, _ in counts.most_common():
        spellings.setdefault(name.casefold(), name)
    if len(spellings) > MAX_SCORED_BEHAVIOURS:
        raise InputError(f"More than the limit of {MAX_SCORED_BEHAVIOURS} behaviours were scored.")
    return sorted(spellings.values(), key=lambda name: not _PURSUING.search(name))
