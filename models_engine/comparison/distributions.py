"""How the answers to a question are spread, whatever its kind."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from models_engine.comparison.matrices import Floats, Integers, Mask
from models_engine.questions import Choice, Question, Scale, Slider

BINS = 10
MAX_SINGLE_VALUES = 21
"""Whole numbers get a bin each if this many cover them."""


@dataclass(frozen=True)
class Bin:
    """An option, a point of a scale, or the numbers from `low` up to but not including `high`.

    The last range includes its `high`. A single number has `low` equal to `high`, and an option
    has neither. Texts are binned by their number of words.
    """

    label: str
    count: int
    share: float | None
    low: float | None = None
    high: float | None = None
    option: str = ""


class Histogram:
    """Bins chosen for all the answers, so that every condition is counted in the same ones."""

    def __init__(self, question: Question, values: Floats) -> None:
        self._index: Integers
        if isinstance(question, Choice):
            self._bins = [Bin(each.label, 0, None, option=each.id) for each in question.options]
            self._index = values.astype(np.int64)
            return
        low, high = _extent(question, values)
        if high - low < MAX_SINGLE_VALUES and _is_whole(question, values) and low % 1 == 0:
            points = range(int(low), int(high) + 1)
            self._bins = [Bin(_point_label(question, each), 0, None, each, each) for each in points]
            self._index = (values - low).astype(np.int64)
            return
        is_rating = isinstance(question, Slider | Scale)
        edges = np.linspace(low, high, BINS + 1) if is_rating else _round_edges(low, high)
        edges = np.array([float(f"{edge:.12g}") for edge in edges])
        self._bins = [
            Bin(f"{start:z,.12g} to {end:z,.12g}", 0, None, start, end)
            for start, end in pairwise(edges.tolist())
        ]
        self._index = edges[1:-1].searchsorted(values, side="right")

    def bins(self, answers: Mask | slice) -> list[Bin]:
        counts = np.bincount(self._index[answers], minlength=len(self._bins)).tolist()
        size = sum(counts)
        return [
            Bin(each.label, count, count / size if size else None, each.low, each.high, each.option)
            for each, count in zip(self._bins, counts, strict=True)
        ]


def _extent(question: Question, values: Floats) -> tuple[float, float]:
    """A rating's whole scale. A typed number's bounds are often far wider than its answers."""
    if isinstance(question, Slider | Scale):
        return question.bounds
    return (float(values.min()), float(values.max())) if values.size else (0, -1)


def _is_whole(question: Question, values: Floats) -> bool:
    if isinstance(question, Slider) and question.step % 1:
        return False
    return bool((values == np.floor(values)).all())


def _round_edges(low: float, high: float) -> Floats:
    """Up to about BINS ranges, whose width is 1, 2 or 5 times a power of ten."""
    least = (high - low) / BINS or 1.0
    power = 10 ** np.floor(np.log10(least))
    step = next(factor * power for factor in (1, 2, 5, 10) if factor * power >= least * (1 - 1e-9))
    first = np.floor(low / step)
    return np.asarray(np.arange(first, max(np.ceil(high / step), first + 1) + 1) * step)


def _point_label(question: Question, point: int) -> str:
    if isinstance(question, Scale) and question.labels:
        gap = (question.max - question.min) // (len(question.labels) - 1)
        place, between = divmod(point - question.min, gap)
        if not between and question.labels[place]:
            return f"{point} ({question.labels[place]})"
    return f"{point:,}"
