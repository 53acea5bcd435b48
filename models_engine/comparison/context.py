"""Are the same paths judged differently in different mazes? This needs no model."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from models_engine.comparison.agreement import Comparison
from models_engine.comparison.coding import scale_ends
from models_engine.comparison.resampling import LEVEL, holm, p_value
from models_engine.comparison.wording import p_text
from models_engine.questions import Cells
from models_engine.stimuli import Stimulus


@dataclass(frozen=True)
class ContextGroup:
    """One judgment across stimuli that show the same paths in different mazes."""

    stimuli: list[str]
    agent: str
    means: list[float]
    spread: float
    """The highest mean minus the lowest."""
    p_value: float | None
    """Corrected for the number of groups."""
    at: float | None = None
    option: str = ""


@dataclass(frozen=True)
class ContextTest:
    """The key test of Baker et al. (2008). `groups` come largest spread first."""

    groups: list[ContextGroup]
    p_value: float | None
    differs: bool | None
    text: str
    applies: bool = True
    """False when no stimuli are matched in this way. There is then nothing to show."""


def context_test(comparison: Comparison) -> ContextTest:
    """Do judgments differ between stimuli whose paths are identical but whose mazes differ?

    `comparison` must hold every cell that was judged.
    """
    cells, sample = comparison.judgments.cells, comparison.sample
    signal, resampler = comparison.signal, comparison.resampler
    if not _matched(cells, range(len(cells))):
        text = "No two stimuli show the same paths in different mazes, so this test does not apply."
        return ContextTest([], None, None, text, applies=False)
    matched = _matched(cells, np.flatnonzero(sample.judged).tolist())
    if not matched:
        return ContextTest([], None, None, "Nobody has yet judged the same paths in two mazes.")
    scores, seen = resampler.pool(sample.scores), resampler.pool(sample.seen)
    place = np.cumsum(sample.judged) - 1
    by_unit = []
    for members in matched:
        columns = place[members]
        n, totals = sample.n[columns], scores[:, columns]
        effects = (totals - seen[:, columns] * totals.sum() / n.sum()) / n
        by_unit.append((effects - (effects @ n / n.sum())[:, None]) * np.sqrt(n))
    # Each group's sum of squares between its means, as observed and with units' signs flipped.
    effects, starts = np.hstack(by_unit), np.cumsum([0, *map(len, matched[:-1])])
    observed = np.add.reduceat(effects.sum(axis=0) ** 2, starts)
    null = np.add.reduceat((resampler.signs @ effects) ** 2, starts, axis=1)

    groups = []
    each = holm(p_value(observed, null))
    for members, own_p in zip(matched, each.tolist(), strict=True):
        means, (_, agent, at, option) = sample.means[place[members]], cells.keys[members[0]]
        ids = [cells.stimuli.stimuli[cells.keys[cell].stimulus].id for cell in members]
        shown_p = own_p if signal.found else None
        groups.append(
            ContextGroup(ids, agent, means.tolist(), float(np.ptp(means)), shown_p, at, option)
        )
    groups.sort(key=lambda group: -group.spread)
    if not signal.found:
        text = "Whether the maze matters is tested once the answers show that the stimuli do."
        return ContextTest(groups, None, None, text)
    p = float(p_value(observed.sum(), null.sum(axis=1)))
    shown = p_text(p)
    if p < LEVEL:
        low, high = scale_ends(cells.question)
        text = (
            f"The same paths were judged differently in different mazes ({shown}); "
            f"the means lie up to {(high - low) * groups[0].spread:.2f} apart."
        )
    else:
        text = f"The same paths were not judged reliably differently in different mazes ({shown})."
    return ContextTest(groups, p, p < LEVEL, text)


def _matched(cells: Cells, among: Iterable[int]) -> list[list[int]]:
    """Groups of cells that ask the same about the same paths, in at least two mazes."""
    groups, mazes = defaultdict(list), defaultdict(set)
    for cell in among:
        index, *asked = cells.keys[cell]
        if isinstance(stimulus := cells.stimuli.stimuli[index], Stimulus):
            key = (stimulus.a, stimulus.b, *asked)
            groups[key].append(cell)
            mazes[key].add(stimulus.maze.rows)
    return [members for key, members in groups.items() if len(mazes[key]) > 1]
