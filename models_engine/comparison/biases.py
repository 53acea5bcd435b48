"""Did anything that was counterbalanced shift the answers?

These checks need no signal from the stimuli: people who answer by colour alone are what they look
for.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from models_engine.comparison.cells import MIN_PARTICIPANTS
from models_engine.comparison.coding import UNKNOWN, factor_levels
from models_engine.comparison.judgments import Judgments
from models_engine.comparison.matrices import Floats, sums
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


def bias_checks(judgments: Judgments) -> list[BiasCheck]:
    """A check for each factor that varied within cells, whether within or between people."""
    question = judgments.question
    if isinstance(question, Text):
        return []
    factors = {
        factor: products
        for factor, level in judgments.factors.items()
        if factor in factor_levels(question)
        and (products := _products(judgments, level)) is not None
    }
    return [_check(question, factor, *xs, len(factors)) for factor, xs in factors.items()]


def _products(judgments: Judgments, level: NDArray[np.int8]) -> tuple[Floats, Floats] | None:
    """Each person's sums of x² and xy, for the factor x and the score y, centred in each cell.

    None if the factor is the same throughout each cell.
    """
    person, cell, score = judgments.person, judgments.cell, judgments.score
    if judgments.width > 1:
        cell, score = cell // judgments.width, (judgments.response == 0).astype(float)
    if not (known := level != UNKNOWN).all():
        person, cell, level, score = person[known], cell[known], level[known], score[known]
    # A column for each cell at each level.
    column, shape = 2 * cell + level, (judgments.participants, 2 * len(judgments.cells))
    counts, totals = sums(person, column, shape), sums(person, column, shape, score)
    everyone = np.ones(judgments.participants)
    at_level = (everyone @ counts).reshape(-1, 2)
    if not at_level.all(axis=1).any():
        return None
    answers = np.maximum(at_level.sum(axis=1), 1)
    x = ((at_level[:, 1] / answers)[:, None] - [0, 1]).ravel()
    mean = ((everyone @ totals).reshape(-1, 2).sum(axis=1) / answers).repeat(2)
    return counts @ x**2, totals @ x - counts @ (x * mean)


def _check(question: Question, factor: str, xx: Floats, xy: Floats, checks: int) -> BiasCheck:
    """Regress score on the factor, with a mean for each cell and errors clustered by person."""
    levels, name = factor_levels(question)[factor], factor.replace("_", " ").capitalize()
    difference = float(xy.sum() / xx.sum())
    # The smaller of two groups limits what a between-person factor can show.
    people = effective_size(xx)
    if people < MIN_PARTICIPANTS:
        text = f"{name} needs more participants at both levels before it can be checked."
        return BiasCheck(factor, levels, text, difference)
    left_out = (xy - difference * xx) / (xx.sum() - xx)
    margin = t_critical(people, LEVEL / checks) * float(np.sqrt(left_out @ left_out))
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
