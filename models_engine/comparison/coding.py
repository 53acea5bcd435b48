"""Turning tables and arrays of answers into the checked integer codes of `Judgments`."""

from functools import lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from models_engine.comparison.matrices import Floats, Integers, Mask
from models_engine.comparison.responses import GOAL_QUESTION, RESPONSES
from models_engine.errors import InputError
from models_engine.questions import Cells, Choice, Question, Text
from models_engine.stimuli import AGENT_IDS, Image, StimulusSet
from models_engine.stimuli.mazes import AGENTS

if TYPE_CHECKING:
    import polars as pl

UNKNOWN = -1
"""The code of a counterbalanced factor that was not recorded."""
COUNTERBALANCED = {
    "orientation": ("upright", "flipped"),
    "colour": ("red", "green"),
    "option_order": ("approach_first", "avoid_first"),
}
"""Each counterbalanced factor's levels, for the built-in question. A level's code is its index."""

ORDERS = ("listed", "reversed")
_AGENTS = ("", *AGENT_IDS)


def order_names(question: Choice) -> tuple[str, str]:
    """The two orders of its options. The built-in options have their own names for them."""
    return COUNTERBALANCED["option_order"] if question.options[0].id == RESPONSES[0] else ORDERS


def factor_levels(question: Question) -> dict[str, tuple[str, str]]:
    """The factors that can be counterbalanced for a question, and their levels."""
    levels = {name: COUNTERBALANCED[name] for name in ("orientation", "colour")}
    return levels | (
        {"option_order": order_names(question)} if isinstance(question, Choice) else {}
    )


def scale_ends(question: Question) -> tuple[float, float]:
    """The answers that scores of 0 and 1 stand for. A choice's scores stand for themselves."""
    if question.is_scored and not isinstance(question, Choice | Text):
        return question.bounds
    return 0, 1


def width(question: Question) -> int:
    """The cells for each thing asked: one, or one for each option of a choice without scores."""
    return len(question.options) if isinstance(question, Choice) and not question.is_scored else 1


@lru_cache(maxsize=8)
def stand_ins(stimuli: int) -> Cells:
    """The built-in question's cells, for judgments that know their stimuli only by number."""
    blanks = tuple(Image(str(index), "", "", names=AGENTS) for index in range(stimuli))
    return Cells(StimulusSet(blanks), GOAL_QUESTION)


def questionnaire_cells(question: Question) -> Cells:
    """A question that is about no stimulus is asked once, as of a blank one."""
    once = question.model_copy(update={"about": "clip", "pauses": [], "at_end": True})
    return Cells(StimulusSet((Image("", "", ""),)), once)


def read_table(
    table: "pl.DataFrame", cells: Cells
) -> tuple[NDArray[Any], Integers, Integers, Floats, dict[str, NDArray[np.int8]], dict[str, Mask]]:
    """The fields of `Judgments` that follow `cells`."""
    import polars as pl  # On first use, since it would slow every command's start.

    question = cells.question
    if isinstance(question, Text):
        table = table.with_columns(value=pl.col("text").str.count_matches(r"\S+").cast(pl.Float64))
    wanted = (table["question"] == question.id) & table["value"].is_not_null()
    rows = table if wanted.all(ignore_nulls=False) else table.drop("text").filter(wanted)
    ids, person = number_people(rows["participant"].to_numpy())
    value = rows["value"].cast(pl.Float64).to_numpy()
    _check_values(value, question)
    cell = _first_cells(rows, cells)
    if width(question) > 1:
        cell = cell + value.astype(np.int64)
    factors = {
        name: rows[name].fill_null(UNKNOWN).to_numpy()
        for name in COUNTERBALANCED
        if rows[name].null_count() < len(rows)
    }
    a_row = np.zeros(len(ids), np.int64)
    a_row[person] = np.arange(len(person))
    condition = rows["condition"].gather(a_row).cast(pl.String).fill_null("")
    conditions = {
        name: (condition == name).to_numpy() for name in condition.unique().sort() if name
    }
    return ids, person, cell, value, factors, conditions


def number_people(participant: NDArray[Any]) -> tuple[NDArray[Any], Integers]:
    """The distinct ids, ascending, and the index of each answer's.

    Answers mostly come person by person, so only the first of each run is sorted.
    """
    starts = np.flatnonzero(np.append(True, participant[1:] != participant[:-1]))[
        : len(participant)
    ]
    ids, index = np.unique(participant[starts], return_inverse=True)
    return ids, index.repeat(np.diff(starts, append=len(participant)))


def _check_values(value: Floats, question: Question) -> None:
    if isinstance(question, Text):
        return
    low, high = (0, len(question.options) - 1) if isinstance(question, Choice) else question.bounds
    if value.size and not low <= value.min() <= value.max() <= high:
        wrong = value[~((value >= low) & (value <= high))][0]
        raise InputError(
            f"{wrong:g} is no answer to {question.id}, which takes {question.allowed}."
        )


def _first_cells(rows: "pl.DataFrame", cells: Cells) -> Integers:
    """For each row, the first cell that has its stimulus, agent and pause."""
    import polars as pl

    keys = cells.keys[:: width(cells.question)]
    pauses = np.unique([key.at for key in keys if key.at is not None])
    at_end = len(pauses)
    # Stimulus, agent and pause make one number. It is null for an unknown agent or pause.
    places = [
        (key.stimulus * len(_AGENTS) + _AGENTS.index(key.agent)) * (at_end + 1)
        + (at_end if key.at is None else int(pauses.searchsorted(key.at)))
        for key in keys
    ]
    agent = rows["agent"].cast(pl.Enum(_AGENTS), strict=False).to_physical()
    place = rows["stimulus"].fill_null(0).cast(pl.Int64) * len(_AGENTS) + agent
    pause: Any = at_end
    if rows["at"].null_count() < len(rows):
        numbered = rows["at"].replace_strict(pauses, range(at_end), default=None)
        pause = numbered.zip_with(rows["at"].is_not_null(), pl.Series([at_end])).cast(pl.Int64)
    first = (place * (at_end + 1) + pause).replace_strict(
        places, range(0, len(cells), width(cells.question)), default=None, return_dtype=pl.Int64
    )
    if first.has_nulls():
        row = rows.filter(first.is_null()).row(0, named=True)
        raise InputError(_not_asked(row, cells))
    return np.asarray(first.to_numpy())


def _not_asked(row: dict[str, Any], cells: Cells) -> str:
    index, stimuli = row["stimulus"] or 0, cells.stimuli.stimuli
    if not 0 <= index < len(stimuli):
        return f"An answer is about stimulus number {index}, but the set has {len(stimuli)}."
    about = f"agent {row['agent']}" if row["agent"] else "the whole clip"
    when = "at the end" if row["at"] is None else f"at {row['at']:g}"
    return (
        f"An answer is about {about} {when} of {stimuli[index].id}, "
        f"which the question {cells.question.id} does not ask about."
    )


def integers(name: str, values: ArrayLike) -> Integers:
    """Refuses what a cast would silently round, such as a rating of 0.73."""
    try:
        given = np.asarray(values)
        with np.errstate(invalid="ignore"):
            whole = given.astype(np.int64, copy=False)
        exact = given.dtype.kind in "biu" or whole == given.astype(float)
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"{name} must hold whole numbers only.") from None
    if whole.ndim != 1:
        raise InputError(f"{name} must be a flat array, with one entry for each answer.")
    if (changed := np.flatnonzero(np.logical_not(exact))).size:
        raise InputError(f"{name}[{changed[0]}] is {given[changed[0]]}; use a whole number.")
    return whole


def codes(name: str, values: ArrayLike, size: int, low: int, stop: int) -> Integers:
    found = integers(name, values)
    if found.shape != (size,):
        raise InputError(f"{name} has {found.size} entries, but participant has {size}.")
    if size and (found.min() < low or found.max() >= stop):
        place = np.flatnonzero((found < low) | (found >= stop))[0]
        raise InputError(f"{name}[{place}] is {found[place]}; use a code from {low} to {stop - 1}.")
    return found
