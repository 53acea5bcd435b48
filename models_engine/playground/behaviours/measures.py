"""Seconds, bouts, latency and the chance level, for each ordered pair and behaviour."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np

from models_engine.errors import InputError
from models_engine.playground.analysis import narrate
from models_engine.playground.behaviours.definition import ChaseDefinition, ChaseFinder
from models_engine.playground.behaviours.intervals import as_intervals, seconds_in, union
from models_engine.playground.inference.relations import RELATION_NAMES
from models_engine.playground.motion.arrays import Floats, spans
from models_engine.playground.motion.preparation import Motion, prepare
from models_engine.playground.story import Story
from models_engine.playground.trajectory import Trajectory
from models_engine.progress import Progress, silent

DEFINED_CHASE = "defined_chase"
BEHAVIOURS = {
    DEFINED_CHASE: "Chase as you define it",
    "pursuit": "Pursuit",
    "chase": "Chase",
    "follow": "Follow",
    "approach": "Approach",
    "avoid": "Avoid",
}
"""Each behaviour's name in files, and on pages. A pursuit is a chase or a following."""
MAX_PAIRS = 10_000

Pair = tuple[int, int]


@dataclass(frozen=True, eq=False)
class PairBehaviour:
    """The bouts (n, 2) of one behaviour, by `agent` towards `target`.

    A pursuit that is not `above_chance` has no bouts, and `rejected_seconds` says how long the pair
    only seemed to be in one. `seconds_in_view` counts the time in which both were tracked.
    """

    agent: int
    target: int
    behaviour: str
    seconds_in_view: float
    bouts: Floats
    chance_seconds: float | None = None
    p_value: float | None = None
    above_chance: bool | None = None
    rejected_seconds: float | None = None


@dataclass(frozen=True, eq=False)
class Measures:
    """One recording's part of the table. Times are seconds from its first sample.

    That sample lies `start` seconds into the video. `names` are what people call the `objects`,
    and `in_view` holds the intervals in which each animal was tracked. `cut(seconds)` analyses the
    start of the recording afresh, as if it had ended there.
    """

    objects: tuple[str, ...]
    names: tuple[str, ...]
    duration: float
    start: float
    unit: str
    behaviours: tuple[str, ...]
    in_view: tuple[Floats, ...]
    by_pair: tuple[PairBehaviour, ...]
    cut: Callable[[float], "Measures"] | None = field(default=None, repr=False)

    def named(self, names: Mapping[str, str]) -> "Measures":
        """The same measures, with a name for some of the objects' ids."""
        return replace(self, names=tuple(names.get(key) or key for key in self.objects))

    def rows(self) -> list[dict[str, Any]]:
        """A row for each ordered pair and behaviour. `latency` is None without a bout."""
        return [
            {
                "agent": self.objects[entry.agent],
                "target": self.objects[entry.target],
                "behaviour": entry.behaviour,
                "seconds": round(seconds_in(entry.bouts), 3),
                "bouts": len(entry.bouts),
                "latency": round(float(entry.bouts[0, 0]), 3) if len(entry.bouts) else None,
                "chance_seconds": entry.chance_seconds,
                "p_value": entry.p_value,
                "above_chance": entry.above_chance,
                "rejected_seconds": entry.rejected_seconds,
                "seconds_in_view": entry.seconds_in_view,
                "duration": self.duration,
                "agent_name": self.names[entry.agent],
                "target_name": self.names[entry.target],
            }
            for entry in self.by_pair
        ]

    def of(self, behaviour: str) -> list[PairBehaviour]:
        return [entry for entry in self.by_pair if entry.behaviour == behaviour]

    def bouts_of(self, behaviour: str, agent: int | None = None) -> Floats:
        """Those of every pair, or of one agent's pairs. They may overlap."""
        own = (entry.bouts for entry in self.of(behaviour) if agent in (None, entry.agent))
        return np.concatenate([np.empty((0, 2)), *own])

    def to_stored(self) -> dict[str, Any]:
        """Everything but `cut`, as JSON types."""
        by_pair = [vars(entry) | {"bouts": entry.bouts.tolist()} for entry in self.by_pair]
        unchanged = {key: value for key, value in vars(self).items() if key != "by_pair"}
        return unchanged | {
            "in_view": [seen.tolist() for seen in self.in_view],
            "tallies": by_pair,
            "cut": None,
        }

    @classmethod
    def from_stored(cls, stored: Mapping[str, Any]) -> "Measures":
        """The measures that `to_stored` was called on."""
        return cls(
            tuple(stored["objects"]),
            tuple(stored["names"]),
            stored["duration"],
            stored["start"],
            stored["unit"],
            tuple(stored["behaviours"]),
            tuple(map(as_intervals, stored["in_view"])),
            tuple(
                PairBehaviour(**t | {"bouts": as_intervals(t["bouts"])}) for t in stored["tallies"]
            ),
        )


def measure(
    trajectory: Trajectory,
    story: Story | None = None,
    chase: ChaseDefinition | None = None,
    progress: Progress = silent,
) -> Measures:
    """Tabulate a recording's story, which is worked out if not given, and the lab's own chase.

    Every two animals that were in view together have rows, even where nothing happened.
    """
    story, motion = story or narrate(trajectory), prepare(trajectory)
    animals = [index for index in range(len(story.objects)) if index != story.ball]
    pairs = _seconds_together(motion, animals, story.duration)
    finder = ChaseFinder(motion, chase, trajectory.unit) if chase else None
    from_story = _StoryBouts(story)
    by_pair = []
    for done, (pair, seconds) in enumerate(pairs.items()):
        progress(done, len(pairs))
        if finder:
            bouts, chance = finder.chases(*pair)
            by_pair.append(PairBehaviour(*pair, DEFINED_CHASE, seconds, bouts, round(chance, 3)))
        by_pair += from_story.of_pair(pair, seconds)
    return Measures(
        objects=story.objects,
        names=story.objects,
        duration=story.duration,
        start=trajectory.start,
        unit=trajectory.unit,
        behaviours=(*([DEFINED_CHASE] if chase else []), *from_story.behaviours),
        in_view=tuple(_in_view(motion, index) for index in animals),
        by_pair=tuple(by_pair),
        cut=partial(measure_start, trajectory, story.method, chase),
    )


def measure_start(
    trajectory: Trajectory, method: str, chase: ChaseDefinition | None, seconds: float
) -> Measures:
    """The measures of a recording that ends after `seconds`, or at the next sample."""
    samples = slice(int(np.searchsorted(trajectory.times, seconds)) + 1)
    start = replace(
        trajectory, times=trajectory.times[samples], positions=trajectory.positions[samples]
    )
    return measure(start, narrate(start, method), chase)


class _StoryBouts:
    """A story's bouts and chance levels, by pair."""

    def __init__(self, story: Story) -> None:
        self.tested = story.tested_against_chance
        self.behaviours = ("pursuit", "chase", "follow") * self.tested + ("approach", "avoid")
        self.tests = {(test.agent, test.target): test for test in story.pursuit_tests}
        self.levels = {(level.agent, level.target): level for level in story.chance_levels}
        self.relations = defaultdict(list)
        for relation in story.relations:
            self.relations[relation.attitude].append((relation.start, relation.end))

    def of_pair(self, pair: Pair, seconds: float) -> Iterator[PairBehaviour]:
        if self.tested:
            yield from self._pursuits(pair, seconds)
        level = self.levels.get(pair)
        for sign, name in RELATION_NAMES.items():
            bouts = union(as_intervals(self.relations[(*pair, sign)]))
            yield PairBehaviour(
                *pair, name, seconds, bouts, getattr(level, f"{name}_seconds", None)
            )

    def _pursuits(self, pair: Pair, seconds: float) -> Iterator[PairBehaviour]:
        test = self.tests.get(pair)
        for name in ("pursuit", "chase", "follow"):
            if test is None:  # they were hardly ever in view together
                yield PairBehaviour(*pair, name, seconds, as_intervals([]))
                continue
            # Coincidences are picked by a laxer standard than the bouts of a real pursuit, so
            # counting both would give a pair that never chased more seconds than one that did.
            counted = test.bouts if test.found else ()
            bouts = as_intervals((b.start, b.end) for b in counted if name in ("pursuit", b.kind))
            rejected = test.seconds if name == "pursuit" and not test.found else None
            chance, p_value, found = test.chance_seconds, test.p_value, len(bouts) > 0
            yield PairBehaviour(*pair, name, seconds, bouts, chance, p_value, found, rejected)


def _in_view(motion: Motion, index: int) -> Floats:
    return as_intervals(
        (motion.time_before(start), motion.time_before(stop))
        for start, stop in spans(motion.present[:, index])
    )


def _seconds_together(motion: Motion, animals: list[int], duration: float) -> dict[Pair, float]:
    """For each ordered pair that was ever in view together, for how long."""
    together: dict[Pair, float] = {}
    is_animal = np.isin(np.arange(motion.present.shape[1]), animals)
    for agent in animals:
        frames = motion.present[motion.present[:, agent]].sum(axis=0) * is_animal
        for target in np.flatnonzero(frames).tolist():
            if target != agent:
                together[agent, target] = round(
                    min(float(frames[target] * motion.step), duration), 3
                )
        if len(together) > MAX_PAIRS:
            raise InputError(
                f"More than {MAX_PAIRS:,} ordered pairs meet in this recording, which is the "
                "table's limit. Keep only the animals of interest."
            )
    return together
