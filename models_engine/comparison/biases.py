"""Did anything that was counterbalanced shift the answers?

These checks need no signal from the stimuli: people who answer by colour alone are what they look
for.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from models_engine.comparison.cells import MIN_PARTICIPANTS
from models_engine.comparison.coding import UNKNOWN, factor_levels
from models_engine.comparison.judgments import Judgments
from models_engine.comparison.matrices import Floats, Matrix, total
from models_engine.comparison.resampling import LEVEL, Interval, effective_size, t_critical
from models_engine.questions import Choice, Question, Text


@dataclass(frozen=True)
class BiasCheck:
    """The mean score at `levels[0]` minus that at `levels[1]`, within the same cells.

    For a choice without scores, it is the share of the first option. The intervals of all the
    checks hold together at 95% (Bonferroni).
    """

    factor: str
    levels: tuple[str, str]
    text: str
    difference: float | None = None
    interval: Interval | None = None
    biased: bool | None = None


class _Regression(NamedTuple):
    """Each person's sums of x² and xy, for the factor x and the score y, centred in each cell."""

    xx: Floats
    xy: Floats
    inflation: float
    """Residuals are too small by this factor in variance, since the cell means were estimated."""


def bias_checks(judgments: Judgments) -> list[BiasCheck]:
    """A check for each factor that varied within cells, whether within or between people."""
    question = judgments.question
    given = [factor for factor in factor_levels(question) if factor in judgments.factors]
    if isinstance(question, Text) or not given:
        return []
    score = judgments.score if judgments.width == 1 else (judgments.response == 0).astype(float)
    totals = judgments.matrices[0][:, :: judgments.width] * judgments.repeats
    fitted = {
        factor: regression
        for factor in given
        if (regression := _regress(judgments, judgments.factors[factor], score, totals))
    }
    return [_check(question, factor, each, len(fitted)) for factor, each in fitted.items()]


def _regress(
    judgments: Judgments, level: NDArray[np.int8], score: Floats, totals: Matrix
) -> _Regression | None:
    """None if the factor is the same throughout each cell."""
    layout, counts = judgments.layout, judgments.repeats
    if not (known := level != UNKNOWN).all():
        counts, totals = layout.sums(known), layout.sums(score * known)
    is_second = level == 1
    second_counts, answers = layout.sums(is_second), np.maximum(total(counts, axis=0), 1)
    share, mean = total(second_counts, axis=0) / answers, total(totals, axis=0) / answers
    spread = answers * share * (1 - share)
    if not spread.any():
        return None
    # The predictor is centred within each cell: `share` at the first level, and `share - 1` at the
    # second. These are each person's sums of its square and of its product with the centred score.
    xx = counts @ share**2 + second_counts @ (1 - 2 * share)
    xy = totals @ share - counts @ (share * mean) + second_counts @ mean
    xy -= np.bincount(judgments.person, score * is_second, len(xy))
    people = np.maximum(total(judgments.matrices[1], axis=0)[:: judgments.width], 2)
    return _Regression(xx, xy, float(spread @ (people / (people - 1)) / spread.sum()))


def _check(question: Question, factor: str, regression: _Regression, checks: int) -> BiasCheck:
    """Regress score on the factor, with a mean for each cell and errors clustered by person."""
    levels, name = factor_levels(question)[factor], factor.replace("_", " ").capitalize()
    xx, xy, inflation = regression
    difference = float(xy.sum() / xx.sum())
    # The smaller of two groups limits what a between-person factor can show.
    people = effective_size(xx)
    if people < MIN_PARTICIPANTS:
        text = f"{name} needs more participants at both levels before it can be checked."
        return BiasCheck(factor, levels, text, difference)
    left_out = (xy - difference * xx) / (xx.sum() - xx)
    margin = t_critical(people, LEVEL / checks) * float(np.sqrt(inflation * left_out @ left_out))
    biased = abs(difference) > margin + 1e-9
    first, second = (label.replace("_", " ") for label in levels)
    outcome = "the scores"
    if isinstance(question, Choice) and not question.is_scored:
        outcome = f"the share of “{question.options[0].label}”"
    text = (
        f"{name} {'shifted' if biased else 'did not reliably shift'} {outcome}: "
        f"{first} minus {second} is {difference:+z.3f} ± {margin:.3f}."
    )
    interval = (difference - margin, difference + margin)
    return BiasCheck(factor, levels, text, difference, interval, biased)
