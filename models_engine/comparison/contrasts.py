"""Tests that need no model: does the maze matter, and does anything counterbalanced matter?"""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from models_engine.comparison.cells import MIN_PARTICIPANTS
from models_engine.comparison.judgments import COUNTERBALANCED, UNKNOWN, Judgments
from models_engine.comparison.resampling import (
    LEVEL,
    Interval,
    Resampler,
    effective_size,
    holm,
    p_value,
    t_critical,
)
from models_engine.comparison.responses import SCORES, Floats
from models_engine.comparison.screening import SignalTest
from models_engine.comparison.wording import p_text
from models_engine.planning import AGENTS, StimulusSet


@dataclass(frozen=True)
class ContextGroup:
    """One agent across stimuli that show the same two paths in different mazes."""

    stimuli: list[str]
    agent: str
    means: list[float]
    spread: float
    """The highest mean minus the lowest."""
    p_value: float | None
    """Corrected for the number of groups."""


@dataclass(frozen=True)
class ContextTest:
    """The paper's key test. `groups` come largest spread first."""

    groups: list[ContextGroup]
    p_value: float | None
    differs: bool | None
    text: str


@dataclass(frozen=True)
class BiasCheck:
    """The mean score at `levels[0]` minus that at `levels[1]`, within the same cells.

    The intervals of all the factors hold together at 95% (Bonferroni).
    """

    factor: str
    levels: tuple[str, str]
    text: str
    difference: float | None = None
    interval: Interval | None = None
    biased: bool | None = None


def context_test(
    stimuli: StimulusSet, judgments: Judgments, signal: SignalTest, resampler: Resampler
) -> ContextTest:
    """Do judgments differ between stimuli whose paths are identical but whose mazes differ?"""
    matched = _same_paths(stimuli)
    if not matched:
        text = "No two stimuli show the same paths in different mazes, so this test does not apply."
        return ContextTest([], None, None, text)
    scores, seen = resampler.pool(judgments.scores), resampler.pool(judgments.seen)
    people = seen.sum(axis=0)
    found, observed, null = [], [], []
    for indices in matched:
        for offset, agent in enumerate(AGENTS):
            cells = [2 * index + offset for index in indices if people[2 * index + offset]]
            if len({stimuli.stimuli[cell // 2].maze.rows for cell in cells}) < 2:
                continue
            n, totals = people[cells], scores[:, cells]
            effects = (totals - seen[:, cells] * totals.sum() / n.sum()) / n
            effects -= (effects @ n / n.sum())[:, None]
            observed.append(effects.sum(axis=0) ** 2 @ n)
            null.append((resampler.signs @ effects) ** 2 @ n)
            ids = [stimuli.stimuli[cell // 2].id for cell in cells]
            found.append((ids, agent, totals.sum(axis=0) / n))
    if not found:
        return ContextTest([], None, None, "Nobody has yet judged the same paths in two mazes.")

    each = holm(p_value(np.array(observed), np.transpose(null)))
    groups = [
        ContextGroup(ids, agent, means.tolist(), float(np.ptp(means)), p if signal.found else None)
        for (ids, agent, means), p in zip(found, each.tolist(), strict=True)
    ]
    groups.sort(key=lambda group: -group.spread)
    if not signal.found:
        text = "Whether the maze matters is tested once the answers show that the stimuli do."
        return ContextTest(groups, None, None, text)
    p = float(p_value(sum(observed), np.sum(null, axis=0)))
    shown = p_text(p)
    if p < LEVEL:
        text = (
            f"The same paths were judged differently in different mazes ({shown}); "
            f"the means lie up to {groups[0].spread:.2f} apart."
        )
    else:
        text = f"The same paths were not judged reliably differently in different mazes ({shown})."
    return ContextTest(groups, p, p < LEVEL, text)


def bias_checks(judgments: Judgments) -> list[BiasCheck]:
    """One check for each counterbalanced factor, whether it varies within or between people.

    These need no signal from the stimuli: people who answer by colour alone are what they look for.
    """
    scores = np.array(SCORES)[judgments.response]
    return [_bias_check(factor, judgments, scores) for factor in COUNTERBALANCED]


def _same_paths(stimuli: StimulusSet) -> list[list[int]]:
    by_paths = defaultdict(list)
    for index, stimulus in enumerate(stimuli):
        by_paths[stimulus.a, stimulus.b].append(index)
    return [
        indices
        for indices in by_paths.values()
        if len({stimuli.stimuli[index].maze.rows for index in indices}) > 1
    ]


def _bias_check(factor: str, judgments: Judgments, scores: Floats) -> BiasCheck:
    """Regress score on the factor, with a mean for each cell and errors clustered by person."""
    levels, name = COUNTERBALANCED[factor], factor.replace("_", " ").capitalize()
    level = judgments.factors.get(factor)
    if level is None or not (known := level != UNKNOWN).any():
        return BiasCheck(factor, levels, f"{name} was not recorded.")
    person, cell = judgments.person, judgments.cell
    if not known.all():
        person, cell, level, scores = person[known], cell[known], level[known], scores[known]
    answers = np.maximum(np.bincount(cell), 1)
    x = (np.bincount(cell, level) / answers)[cell] - level
    y = scores - (np.bincount(cell, scores) / answers)[cell]
    xx, xy = np.bincount(person, x * x), np.bincount(person, x * y)
    if not xx.any():
        return BiasCheck(factor, levels, f"{name} did not vary within any cell.")
    difference = float(xy.sum() / xx.sum())
    # The smaller of two groups limits what a between-person factor can show.
    people = effective_size(xx.astype(float))
    if people < MIN_PARTICIPANTS:
        text = f"{name} needs more participants at both levels before it can be checked."
        return BiasCheck(factor, levels, text, difference)
    left_out = (xy - difference * xx) / (xx.sum() - xx)
    margin = t_critical(people, LEVEL / len(COUNTERBALANCED)) * float(np.sqrt(left_out @ left_out))
    biased = abs(difference) > margin + 1e-12
    first, second = (label.replace("_", " ") for label in levels)
    text = (
        f"{name} {'shifted' if biased else 'did not reliably shift'} the scores: "
        f"{first} minus {second} is {difference:+z.3f} ± {margin:.3f}."
    )
    interval = (difference - margin, difference + margin)
    return BiasCheck(factor, levels, text, difference, interval, biased)
