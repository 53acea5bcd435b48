"""Merging a file's judgments with those already stored. `trials.py` describes the frames."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any

import numpy as np
import polars as pl

from experiment_app.data.imports.ids import as_given
from experiment_app.data.imports.trials import AS_IN_FILES, JUDGMENT, SHOWING
from models_engine.judgment_files import Design
from models_engine.judgment_files.places import Places
from models_engine.questions import Question
from models_engine.tables import quoted

COMPARED = ("response", *SHOWING)
WHAT_TO_DO = "Correct the row, give a different person a different id, or erase the earlier import."

Judgment = dict[str, Any]


def reconcile(
    new: pl.DataFrame, stored: pl.DataFrame, design: Design, places: Places
) -> tuple[pl.DataFrame, set[str], list[str]]:
    """Both frames' judgments without doubles, whom that changes, and any contradictions."""
    filled = [column for column in JUDGMENT if column != "row" and new[column].count()]
    if not filled:
        return stored, set(), []
    if stored.is_empty():
        return new, set(new["label"].unique()), []
    numbered = pl.int_range(pl.len()).over(filled).alias("repeat")
    unseen = new.with_columns(numbered).join(
        stored.with_columns(numbered), on=[*filled, "repeat"], how="anti", nulls_equal=True
    )
    cell = ["label", "stimulus", "slot"]
    doubtful = unseen.join(stored, on=cell, how="semi")
    groups: dict[tuple[Any, ...], tuple[list[Judgment], ...]] = defaultdict(lambda: ([], []))
    for side, frame in enumerate((new, stored)):
        for each in frame.join(doubtful, on=cell, how="semi").iter_rows(named=True):
            groups[each["label"], each["stimulus"], each["slot"]][side].append(each)

    fresh = unseen.join(stored, on=cell, how="anti").select(JUDGMENT)
    changed, merged, problems = set(fresh["label"].unique()), [], []
    ids = list(design.slots)
    for (label, stimulus, slot), (given, kept) in groups.items():
        question = design.all_questions[design.slots[ids[stimulus]][slot].question]
        times = design.times_asked((ids[stimulus], question.id))
        union = _union(given, kept, times, design.flips)
        if union is None:
            problems.append(_contradiction(given, kept, question))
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
    return [[each[column] for column in COMPARED] for each in judgments]


def _known_to_both(one: Judgment, other: Judgment) -> list[str]:
    return [column for column in COMPARED if one[column] is not None and other[column] is not None]


def _differences(one: Judgment, other: Judgment) -> list[str]:
    return [column for column in _known_to_both(one, other) if one[column] != other[column]]


def _other_showing(one: Judgment, other: Judgment) -> bool:
    """Whether the two are known to come from different trials."""
    return not {"flipped", "position"}.isdisjoint(_differences(one, other))


def _union(
    given: list[Judgment], kept: list[Judgment], times: int, flips: bool
) -> list[Judgment] | None:
    """One person's answers to one thing, which is asked `times` in each orientation.

    Rows that agree wherever both say something are the same judgment. A row is a further one only
    if it cannot be a changed copy of a stored row that the file otherwise lacks.
    """
    same = _matches(given, kept)
    further = [row for place, row in enumerate(given) if place not in same.values()]
    lacking = [old for place, old in enumerate(kept) if place not in same]
    if not all(_other_showing(row, old) for row in further for old in lacking):
        return None
    union = [
        given[same[place]] | {k: v for k, v in old.items() if v is not None}
        if place in same
        else old
        for place, old in enumerate(kept)
    ] + further
    ways_up = Counter(each["flipped"] for each in union if each["flipped"] is not None)
    fits = len(union) <= times * (1 + flips) and max(ways_up.values(), default=0) <= times
    return union if fits else None


def _matches(given: list[Judgment], kept: list[Judgment]) -> dict[int, int]:
    """For as many stored rows as possible, the given row that agrees in most detail."""
    from scipy.optimize import linear_sum_assignment  # Slow to import, and seldom needed.

    def worth(row: Judgment, old: Judgment) -> int:
        pairing = len(COMPARED) * len(kept)
        return 0 if _differences(row, old) else pairing + len(_known_to_both(row, old))

    worths = np.array([[worth(row, old) for row in given] for old in kept])
    pairs = zip(*linear_sum_assignment(worths, maximize=True), strict=True)
    return {int(old): int(row) for old, row in pairs if worths[old, row]}


def _contradiction(
    given: list[Judgment], kept: list[Judgment], question: Question
) -> tuple[int, str]:
    suspects = [row for row in given if all(_differences(row, old) for old in kept)] or given
    row = suspects[-1]

    def distance(old: Judgment) -> tuple[bool, ...]:
        differences = _differences(row, old)
        return "flipped" in differences, "position" in differences, not differences

    old = min(kept, key=distance)
    columns = " and ".join(AS_IN_FILES.get(name, name) for name in _differences(row, old))
    answer = "" if question.private else f" (the stored answer is {old['response'][:40]})"
    return row["row"], (
        f"this judgment by {quoted(as_given(row['label']))} contradicts the "
        f"{columns or 'response'} imported earlier{answer}. {WHAT_TO_DO}"
    )
