"""Do people in different conditions answer differently? The participant is the unit."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from models_engine.comparison.cells import FLAT, MIN_PARTICIPANTS, CellMeans
from models_engine.comparison.judgments import Judgments
from models_engine.comparison.matrices import Floats, Mask, total
from models_engine.comparison.resampling import LEVEL, Interval, holm, t_critical, t_p_value
from models_engine.comparison.wording import p_text, rounded
from models_engine.questions import Choice
from models_engine.wording import listed

MIN_OVERLAP = 0.05
"""Conditions are compared within cells if at least this much of their difference is left there."""


@dataclass(frozen=True)
class Contrast:
    """The mean answer in `first` minus that in `second`, on the question's own scale."""

    first: str
    second: str
    option: str
    """For a choice without scores: the option whose shares are compared."""
    participants: tuple[int, int]
    cells: int
    """How many cells both conditions judged. If 0, each is averaged over its own."""
    difference: float
    interval: Interval | None = None
    """An ordinary 95% interval, which does not allow for other tests."""
    effect_size: float | None = None
    """Cohen's d, between people."""
    p_value: float | None = None
    """Corrected for the number of tests."""
    p_uncorrected: float | None = None
    differs: bool | None = None
    """None with too few people, or when the conditions shared no stimuli."""
    text: str = ""


def contrasts(
    judgments: Judgments, conditions: Mapping[str, Mask], span: float = 1, share: float = 1
) -> list[Contrast]:
    """Every pair of conditions. `span` is the length of the question's scale.

    These tests together get `share` of the study's 5%, and Holm's correction divides that.
    """
    judged = {name: CellMeans(judgments, people=who).judged for name, who in conditions.items()}
    found = []
    for option, cells in _outcomes(judgments):
        for first, second in combinations(conditions, 2):
            both = cells & judged[first] & judged[second]
            pair = conditions[first], conditions[second]
            test = _within_cells(judgments, both, *pair) or _across_cells(judgments, cells, *pair)
            found.append(_contrast(first, second, option, test, span))
    raw = np.array([each.p_uncorrected for each in found if each.p_uncorrected is not None])
    corrected = iter(np.minimum(holm(raw) / share, 1).tolist())
    several = len(raw) > 1 or share < 1
    for index, each in enumerate(found):
        if each.p_uncorrected is not None:
            p = next(corrected)
            each = replace(each, p_value=p, differs=p < LEVEL if each.cells else None)
        found[index] = replace(each, text=_sentence(each, judgments, several))
    return found


@dataclass(frozen=True, eq=False)
class _People:
    """A score for each person in two conditions, whose means differ by the estimate."""

    first: Floats
    second: Floats
    shared_cells: int = 0
    inflation: float = 1
    """What the variance must be multiplied by, for the cell means that were estimated."""


def _outcomes(judgments: Judgments) -> Iterator[tuple[str, Mask]]:
    """The mean score or, for a choice without scores, each option's share."""
    question, place = judgments.question, np.arange(len(judgments.cells))
    if judgments.width == 1:
        yield "", place >= 0
        return
    assert isinstance(question, Choice)
    for option, code in question.codes.items():
        if judgments.width == 2:  # The second option's share says the same as the first's.
            wanted = code == 0
        else:  # An option that hardly anyone chose can show nothing, and would cost the rest power.
            wanted = (
                len(np.unique(judgments.person[judgments.response == code])) >= MIN_PARTICIPANTS
            )
        if wanted:
            yield option, place % judgments.width == code


def _within_cells(judgments: Judgments, cells: Mask, first: Mask, second: Mask) -> _People | None:
    """Each person's mean distance from the cell means, so that who saw what cancels out.

    The cell means absorb a part of the difference wherever one condition has most of a cell's
    people. The same steps, applied to membership of the first condition, measure what is left.
    """
    if not cells.any():
        return None
    sample = CellMeans(judgments, cells, first | second)
    in_first, judged = first[sample.people], total(sample.seen, axis=1)
    residuals = (total(sample.scores, axis=1) - sample.seen @ sample.means) / judged
    membership = in_first - sample.seen @ (in_first.astype(float) @ sample.seen / sample.n) / judged
    left = membership[in_first].mean() - membership[~in_first].mean()
    if left < MIN_OVERLAP:
        return None
    scores, leverage = residuals / left, (sample.seen @ (1 / sample.n) / judged).sum()
    inflation = (sample.size - 1) / (sample.size - leverage)
    return _People(scores[in_first], scores[~in_first], len(sample.n), float(inflation))


def _across_cells(judgments: Judgments, cells: Mask, first: Mask, second: Mask) -> _People:
    means = [person_means(CellMeans(judgments, cells, who)) for who in (first, second)]
    return _People(means[0], means[1])


def person_means(sample: CellMeans) -> Floats:
    return total(sample.scores, axis=1) / total(sample.seen, axis=1)


def _contrast(first: str, second: str, option: str, people: _People, span: float) -> Contrast:
    """Welch's t test, or Student's where that is the more cautious.

    Welch's alone errs often when a small group happens to be nearly unanimous.
    """
    groups = people.first, people.second
    difference = float(groups[0].mean() - groups[1].mean())
    sizes = len(groups[0]), len(groups[1])
    result = Contrast(first, second, option, sizes, people.shared_cells, span * difference)
    if min(sizes) < MIN_PARTICIPANTS:
        return result
    n, variances = np.array(sizes), np.array([each.var(ddof=1) for each in groups])
    pooled = (n - 1) @ variances / (n.sum() - 2)
    if pooled > FLAT:
        welch = (variances / n).sum()
        degrees = welch**2 / ((variances / n) ** 2 / (n - 1)).sum()
        tests = [(welch, degrees), (pooled * (1 / n).sum(), n.sum() - 2)]
    elif difference**2 > FLAT:  # Both are unanimous: take the spread that one dissenter would give.
        tests = [(difference**2 / n.sum() * (1 / n).sum(), min(sizes) - 1)]
    else:
        return replace(result, difference=0.0, p_uncorrected=1.0)
    errors = [(float(np.sqrt(people.inflation * variance)), df) for variance, df in tests]
    margin = max(t_critical(df + 1) * error for error, df in errors)
    return replace(
        result,
        interval=(span * (difference - margin), span * (difference + margin)),
        effect_size=float(difference / np.sqrt(pooled)) if pooled > FLAT else None,
        p_uncorrected=max(t_p_value(difference / error, df) for error, df in errors),
    )


def _sentence(contrast: Contrast, judgments: Judgments, several: bool) -> str:
    first, second, question = contrast.first, contrast.second, judgments.question
    subject = "The mean answer"
    if isinstance(question, Choice):
        label = contrast.option and question.options[question.codes[contrast.option]].label
        subject = f"The share of “{label}”" if label else "The mean score"
    if contrast.p_value is None:
        return (
            f"{subject} in {first} and {second} is compared once each has {MIN_PARTICIPANTS} "
            f"participants; they have {listed(map(str, contrast.participants))}."
        )
    if contrast.interval is None:
        return f"{subject} was the same for everyone in {first} and {second}."
    difference, low, high = rounded(contrast.difference, *contrast.interval)
    figures = (
        f"{first} minus {second} is {difference} (95% interval {low} to {high}; "
        f"{p_text(contrast.p_value)}{', allowing for the number of tests' if several else ''})"
    )
    if contrast.differs is None:
        return (
            f"{first} and {second} saw different stimuli, so a difference may come from the "
            f"stimuli alone. {subject} in {figures}."
        )
    if not contrast.differs:
        return f"{subject} did not reliably differ between {first} and {second}: {figures}."
    direction = "higher" if contrast.difference > 0 else "lower"
    return f"{subject} was {direction} in {first} than in {second}: {figures}."
