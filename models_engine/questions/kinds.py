"""The kinds of question. Each has a widget of the same name in static/js/questions/."""

from functools import cached_property
from typing import Annotated, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pydantic import Field, model_validator

from models_engine.questions.base import BaseQuestion, Expected, Id, Section, Value, Wording
from models_engine.stimuli.values import is_number

MAX_OPTIONS = 300
MAX_SCALE_POINTS = 11
MAX_ANSWER_LENGTH = 5000
MAX_NUMBER = 1e12
NEAR_END = 0.05
"""An attention check on a slider passes within this share of its length from the named end."""

Bounded = Annotated[float, Field(ge=-MAX_NUMBER, le=MAX_NUMBER)]


class Option(Section):
    id: Id = Field(description="Its value in the data.")
    label: Wording = Field(min_length=1)
    score: float | None = Field(
        default=None, ge=0, le=1, description="Give every option one to get means, or none."
    )
    stays_last: bool = Field(
        default=False, description="It keeps its place when the others are shown in reverse."
    )


class Choice(BaseQuestion):
    """One of several options. Without scores, a model predicts those named as its hypotheses."""

    kind: Literal["choice"] = "choice"
    options: list[Option] = Field(min_length=2, max_length=MAX_OPTIONS)

    @model_validator(mode="after")
    def _check_options(self) -> Self:
        if len({option.id.lower() for option in self.options}) < len(self.options):
            raise ValueError("Two options have the same id; give each its own.")
        scores = {option.score for option in self.options}
        if scores != {None} and (None in scores or len(scores) == 1):
            raise ValueError("Give every option a score, not all the same, or give none.")
        return self

    @cached_property
    def codes(self) -> dict[str, int]:
        """Each option's place, by its id."""
        return {option.id: code for code, option in enumerate(self.options)}

    def shown_options(self, reverse: bool) -> list[Option]:
        moving = [option for option in self.options if not option.stays_last]
        last = [option for option in self.options if option.stays_last]
        return [*(reversed(moving) if reverse else moving), *last]

    def _checked(self, value: object) -> Value:
        return value if isinstance(value, str) and value in self.codes else None

    @property
    def allowed(self) -> str:
        return "one of " + ", ".join(self.codes)

    @property
    def is_scored(self) -> bool:
        return self.options[0].score is not None

    def scores(self, numbers: ArrayLike) -> NDArray[np.float64]:
        if not self.is_scored:
            return super().scores(numbers)
        table = np.array([option.score for option in self.options], dtype=np.float64)
        return table[np.asarray(numbers, dtype=np.intp)]

    def instructed(self, number: int) -> tuple[str, Expected]:
        option = self.options[(number + 1) % len(self.options)]
        return option.label, Expected(options=(option.id,))


class Numeric(BaseQuestion):
    """What the kinds share whose answer is a number."""

    min: Bounded | None = None
    max: Bounded | None = None

    @model_validator(mode="after")
    def _check_range(self) -> Self:
        if self.bounds[0] >= self.bounds[1]:
            raise ValueError("min must be below max.")
        return self

    @cached_property
    def bounds(self) -> tuple[float, float]:
        low, high = self.min, self.max
        return -MAX_NUMBER if low is None else low, MAX_NUMBER if high is None else high

    @property
    def whole_numbers(self) -> bool:
        return False

    def _checked(self, value: object) -> Value:
        if not (isinstance(value, int | float) and is_number(value, *self.bounds)):
            return None
        if value % 1 == 0:
            return int(value)
        return None if self.whole_numbers else value

    @property
    def allowed(self) -> str:
        ends = {"from": self.min, "up to": self.max}
        limits = "".join(f" {word} {end:g}" for word, end in ends.items() if end is not None)
        return f"a {'whole ' if self.whole_numbers else ''}number{limits}"

    @property
    def is_scored(self) -> bool:
        return self.min is not None and self.max is not None

    def scores(self, numbers: ArrayLike) -> NDArray[np.float64]:
        if not self.is_scored:
            return super().scores(numbers)
        low, high = self.bounds
        return (np.asarray(numbers, dtype=np.float64) - low) / (high - low)


class Rating(Numeric):
    """What sliders and scales share: two ends, with words."""

    labels: list[Wording] = Field(
        default=[],
        max_length=MAX_SCALE_POINTS,
        description="Words for the ends and for evenly spaced points between them, lowest first.",
    )

    @model_validator(mode="after")
    def _check_labels(self) -> Self:
        if len(self.labels) == 1:
            raise ValueError("Give labels for both ends, or none.")
        return self

    def instructed(self, number: int) -> tuple[str, Expected]:
        end = -1 if number % 2 == 0 else 0
        value, margin = self.bounds[end], NEAR_END * (self.bounds[1] - self.bounds[0])
        label = self.labels[end] if self.labels else f"{value:g}"
        return label, Expected(low=value - margin, high=value + margin)


class Slider(Rating):
    """A line that starts with no value. `step` is the widget's; imported answers may be finer."""

    kind: Literal["slider"] = "slider"
    min: Bounded = 0
    max: Bounded = 100
    step: float = Field(default=1, gt=0)

    @model_validator(mode="after")
    def _check_step(self) -> Self:
        steps = (self.max - self.min) / self.step
        if not 2 <= steps <= 100_000 or abs(steps - round(steps)) > 1e-6:
            raise ValueError("step must divide the range from min to max into 2 or more parts.")
        return self


class Scale(Rating):
    """A button for each whole number, as in a Likert item."""

    kind: Literal["scale"] = "scale"
    min: int = Field(default=1, ge=-100, le=100)
    max: int = Field(default=7, ge=-100, le=100)

    @model_validator(mode="after")
    def _check_points(self) -> Self:
        gaps = self.max - self.min
        if gaps >= MAX_SCALE_POINTS:
            raise ValueError(f"A scale has at most {MAX_SCALE_POINTS} points; use a slider.")
        if len(self.labels) > 1 and gaps % (len(self.labels) - 1):
            raise ValueError(f"{len(self.labels)} labels do not fall evenly on {gaps + 1} points.")
        return self

    @property
    def whole_numbers(self) -> bool:
        return True


class Number(Numeric):
    """A typed number."""

    kind: Literal["number"] = "number"
    whole: bool = False
    unit: str = Field(default="", max_length=40)

    @property
    def whole_numbers(self) -> bool:
        return self.whole

    def instructed(self, number: int) -> tuple[str, Expected]:
        value = float(np.clip(number + 7, *self.bounds))
        return f"{value:g}", Expected(low=value, high=value)


class Text(BaseQuestion):
    """Free text."""

    kind: Literal["text"] = "text"
    private: bool = True
    max_length: int = Field(default=2000, ge=1, le=MAX_ANSWER_LENGTH)
    lines: int = Field(default=3, ge=1, le=20, description="The height of the box.")

    def _checked(self, value: object) -> Value:
        if not isinstance(value, str) or len(value) > self.max_length:
            return None
        # Neither database can store a lone surrogate, nor PostgreSQL a null character.
        return value.encode(errors="replace").decode().replace("\0", "?")

    @property
    def allowed(self) -> str:
        return f"a text of up to {self.max_length:,} characters"


Question = Annotated[Choice | Slider | Scale | Number | Text, Field(discriminator="kind")]
