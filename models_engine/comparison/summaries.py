"""What people answered to a question of any kind, with no model. `summarising` makes these."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from models_engine.comparison.cells import Cell
from models_engine.comparison.conditions import Contrast
from models_engine.comparison.distributions import Bin
from models_engine.comparison.frames import to_frame
from models_engine.comparison.resampling import Interval
from models_engine.comparison.wording import json_dict
from models_engine.display import Displayed
from models_engine.questions import Cells

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Reliability:
    """How far people agree on which stimuli get which answers."""

    text: str
    split_half: float | None = None
    """Of the cell means."""
    noise_ceiling: float | None = None
    alpha: float | None = None
    """Krippendorff's, between single people."""


@dataclass(frozen=True)
class TimeCourse:
    """The means at each pause of one stimulus, and at its end."""

    stimulus: str
    agent: str
    option: str
    condition: str
    """Empty for everyone together."""
    unit: str
    """What `times` count: "step" or "second"."""
    times: list[float]
    """The end is given as the stimulus's length."""
    at: list[float | None]
    """The same as in `Cell.at`, where the end is None."""
    means: list[float | None]
    errors: list[float | None]
    n: list[int]


@dataclass(frozen=True)
class Sample:
    """The answers of some people. Numbers are on the question's scale, and a choice's are scores.

    `mean`, `se`, `interval`, `sd` and `median` are of each person's own mean. They are None for
    free text, and for a choice without scores.
    """

    participants: int
    answers: int
    mean: float | None
    se: float | None
    interval: Interval | None
    sd: float | None
    median: float | None
    distribution: list[Bin]
    cells: list[Cell]
    """Empty in a questionnaire."""


@dataclass(frozen=True)
class ConditionSummary(Sample):
    condition: str


@dataclass(frozen=True)
class TextAnswer:
    text: str
    condition: str
    stimulus: str
    agent: str
    at: float | None


@dataclass(frozen=True)
class Summary(Sample, Displayed):
    """Everyone's answers to one question."""

    question: str
    """Its id."""
    kind: str
    text: str
    simulated: bool
    private: bool
    in_questionnaire: bool
    scale: tuple[float, float] | None
    """The lowest and highest possible mean, if there are such."""
    reliability: Reliability
    time_courses: list[TimeCourse]
    conditions: list[ConditionSummary]
    """Those that have answers. Empty unless the study has several."""
    contrasts: list[Contrast]
    texts: list[TextAnswer]
    """The answers to free text, unless it is private."""
    notes: list[str]
    design: Cells = field(repr=False, compare=False)
    """The stimuli and the question, for figures. A questionnaire has one blank stimulus."""

    def to_dict(self) -> dict[str, Any]:
        """Strict JSON, with the fields' names as keys."""
        return json_dict(self)

    def to_frame(self, table: str = "") -> "pd.DataFrame":
        """`table` is cells, distribution, conditions, contrasts or texts.

        It is cells by default, or distribution in a questionnaire. In those two, the rows whose
        `condition` is empty are for everyone.
        """
        samples = {"": self, **{each.condition: each for each in self.conditions}}
        tables: dict[str, Iterable[Any]] = {
            name: [
                {"condition": condition, **vars(row)}
                for condition, sample in samples.items()
                for row in getattr(sample, name)
            ]
            for name in ("cells", "distribution")
        }
        tables["conditions"] = ({"condition": c.condition, **vars(c)} for c in self.conditions)
        tables |= {"contrasts": self.contrasts, "texts": self.texts}
        name = table or ("distribution" if self.in_questionnaire else "cells")
        return to_frame(tables, name, simulated=self.simulated)
