"""Turning a file's judgments into trials, and reconciling them with those already stored.

A frame of judgments has the columns of JUDGMENT. `row` is an index into the file's `Places`,
and null for a stored judgment.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import permutations
from typing import Any

import polars as pl
from django.utils.text import capfirst

from experiment_app.data.imports.ids import as_given
from models_engine.comparison import RESPONSES
from models_engine.errors import InputError
from models_engine.judgment_files.judgments import EVIDENCE
from models_engine.judgment_files.places import Places, examples
from models_engine.tables import quoted

SHOWING = ("position", "flipped", "a_is_red", "approach_first", *EVIDENCE)
JUDGMENT = ("label", "stimulus", "agent", "row", "response", *SHOWING)
TRIAL = ("stimulus", "a", "b", *SHOWING)
AS_IN_FILES = {"flipped": "orientation", "a_is_red": "colour", "approach_first": "option_order"}

Judgment = dict[str, Any]


def refuse(problems: Sequence[str], unit: str = "row") -> None:
    """The problems are all of one kind, so a few of them and a count say enough."""
    if problems:
        raise InputError(*examples(problems, unit=unit))


def judgments_in_file(rows: pl.DataFrame, stimulus_ids: list[str]) -> pl.DataFrame:
    """`rows` is what `read_judgments` gives, with a `label`."""
    coded = rows.with_columns(
        stimulus=pl.col("stimulus").cast(pl.Enum(stimulus_ids)).to_physical(),
        response=pl.col("response").cast(pl.Enum(RESPONSES)).to_physical(),
        flipped=pl.col("orientation") == "flipped",
        a_is_red=(pl.col("colour") == "red") == (pl.col("agent") == "a"),
        approach_first=pl.col("option_order") == "approach_first",
    )
    return _typed(coded)


def judgments_in_trials(trials: Sequence[tuple[Any, ...]]) -> pl.DataFrame:
    """Each trial is its participant's label and then the columns of TRIAL."""
    schema = {"label": pl.String} | dict.fromkeys(TRIAL, pl.Int32)
    frame = pl.DataFrame(trials, schema=schema, orient="row", strict=False)
    long = frame.unpivot(
        ["a", "b"],
        index=["label", "stimulus", *SHOWING],
        variable_name="agent",
        value_name="response",
    )
    return _typed(long.drop_nulls("response").with_columns(row=None))


def _typed(frame: pl.DataFrame) -> pl.DataFrame:
    return frame.select(JUDGMENT).with_columns(pl.exclude("label", "agent").cast(pl.Int32))


def reconcile(
    new: pl.DataFrame, stored: pl.DataFrame, places: Places
) -> tuple[pl.DataFrame, set[str], list[str]]:
    """Both frames' judgments without doubles, whom that changes, and any contradictions."""
    filled = [column for column in JUDGMENT if column != "row" and new[column].count()]
    numbered = pl.int_range(pl.len()).over(filled).alias("repeat")
    unseen = new.with_columns(numbered).join(
        stored.with_columns(numbered), on=[*filled, "repeat"], how="anti", nulls_equal=True
    )
    cell = ["label", "stimulus", "agent"]
    doubtful = unseen.join(stored, on=cell, how="semi")
    groups: dict[tuple[Any, ...], tuple[list[Judgment], ...]] = defaultdict(lambda: ([], []))
    for side, frame in enumerate((new, stored)):
        for each in frame.join(doubtful, on=cell, how="semi").iter_rows(named=True):
            groups[each["label"], each["stimulus"], each["agent"]][side].append(each)

    fresh = unseen.join(stored, on=cell, how="anti").select(JUDGMENT)
    changed, merged, problems = set(fresh["label"].unique()), [], []
    for (label, _, _), (given, kept) in groups.items():
        union = _union(given, kept)
        if union is None:
            problems.append(_contradiction(given, kept))
            continue
        merged += union
        if _content(union) != _content(kept):
            changed.add(label)
    parts = [
        fresh,
        stored.join(doubtful, on=cell, how="anti"),
        pl.DataFrame(merged, schema=stored.schema),
    ]
    return pl.concat(parts), changed, [places.problem(*each) for each in sorted(problems)]


def _content(judgments: Iterable[Judgment]) -> list[list[Any]]:
    return [[each[column] for column in ("response", *SHOWING)] for each in judgments]


def _differences(one: Judgment, other: Judgment) -> list[str]:
    return [
        column
        for column in ("response", *SHOWING)
        if one[column] != other[column] and None not in (one[column], other[column])
    ]


def _other_showing(one: Judgment, other: Judgment) -> bool:
    """Whether the two are known to come from different trials."""
    differences = _differences(one, other)
    same_way_up = one["flipped"] is not None and one["flipped"] == other["flipped"]
    return not same_way_up and ("flipped" in differences or "position" in differences)


def _union(given: list[Judgment], kept: list[Judgment]) -> list[Judgment] | None:
    """One person's judgments of one agent in one stimulus, which is shown twice at most.

    Rows that agree wherever both say something are the same judgment. A row is a further one only
    if it cannot be a changed copy of a stored row that the file otherwise lacks.
    """
    for showings in sorted(permutations(range(2), len(given)), key=max):
        pairs = list(zip(showings, given, strict=True))
        if any(place < len(kept) and _differences(row, kept[place]) for place, row in pairs):
            continue
        lacking = [old for place, old in enumerate(kept) if place not in showings]
        further = [row for place, row in pairs if place >= len(kept)]
        if not all(_other_showing(row, old) for row in further for old in lacking):
            continue
        union = dict(enumerate(kept))
        for place, row in pairs:
            union[place] = row | {k: v for k, v in union.get(place, {}).items() if v is not None}
        ways_up = [each["flipped"] for each in union.values() if each["flipped"] is not None]
        if len(set(ways_up)) == len(ways_up):
            return list(union.values())
    return None


def _contradiction(given: list[Judgment], kept: list[Judgment]) -> tuple[int, str]:
    suspects = [row for row in given if all(_differences(row, old) for old in kept)] or given
    row = suspects[-1]
    old = min(kept, key=lambda old: (_other_showing(row, old), not _differences(row, old)))
    columns = " and ".join(AS_IN_FILES.get(name, name) for name in _differences(row, old))
    return row["row"], (
        f"this judgment by {quoted(as_given(row['label']))} contradicts the "
        f"{columns or 'response'} imported earlier (the stored answer is "
        f"{RESPONSES[old['response']]}). Correct the row, give a different person a different id, "
        "or erase the earlier import."
    )


def trials_of(judgments: pl.DataFrame, places: Places) -> tuple[pl.DataFrame, list[str]]:
    """Pair the two agents' judgments into `label` and TRIAL, and name rows that cannot pair."""
    shared = ["stimulus", *SHOWING[1:]]
    answers = [
        pl.col("response").filter(pl.col("agent") == name).first().alias(name) for name in "ab"
    ]

    placed = judgments.filter(pl.col("position").is_not_null())
    by_position = placed.group_by("label", "position").agg(
        *answers,
        *(pl.col(name).max() for name in shared),
        *((pl.col(name).min() != pl.col(name).max()).alias(f"{name}?") for name in shared),
        (pl.len() > pl.col("agent").n_unique()).alias("agent?"),
        first=pl.col("row").min(),
        last=pl.col("row").max(),
    )
    clashes = by_position.filter(pl.any_horizontal(pl.col(r"^.*\?$"))).sort("last", "label")
    problems = [_clash(trial, places) for trial in clashes.iter_rows(named=True)]

    unplaced = judgments.filter(pl.col("position").is_null()).sort("response")
    numbered = unplaced.with_columns(repeat=pl.int_range(pl.len()).over("label", "agent", *shared))
    by_showing = numbered.group_by("label", "position", "repeat", *shared).agg(answers)

    trials = pl.concat(each.select("label", *TRIAL) for each in (by_position, by_showing))
    return trials.sort("label", "position", *TRIAL[:3], *SHOWING[1:], nulls_last=True), problems


def _clash(trial: dict[str, Any], places: Places) -> str:
    first, last = trial["first"], trial["last"]
    rows = places.both(first, last) if first != last else f"{places[last]} and a stored row"
    column = next(name[:-1] for name, clash in trial.items() if name.endswith("?") and clash)
    cause = {
        "agent": "judge the same agent twice",
        "a_is_red": "give both agents the same colour",
    }.get(column, f"differ in {AS_IN_FILES.get(column, column)}")
    return (
        f"{capfirst(rows)} are one trial of {quoted(as_given(trial['label']))} (position "
        f"{trial['position']}), but {cause}. Correct one of them."
    )
