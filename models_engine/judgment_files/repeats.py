"""Finding answers that a file gives more often than the study asks for them."""

from typing import Any

import polars as pl

from models_engine.judgment_files.design import Design, describe
from models_engine.judgment_files.places import EXAMPLES, Places, examples
from models_engine.judgment_files.unpivoting import SESSION
from models_engine.judgment_files.vocabulary import AGENT, AT, PARTICIPANT, QUESTION, STIMULUS
from models_engine.tables import ROW, quoted

CELL = "cell"
"""A number for each combination of stimulus, question, agent and pause."""
TIMES_ASKED = "times_asked"
"""Of one person, in each orientation."""


def repeats(rows: pl.DataFrame, design: Design, places: Places) -> list[str]:
    judged = (PARTICIPANT, CELL)
    several = rows.select(
        ROW, SESSION, CELL, TIMES_ASKED, STIMULUS, "orientation", "position", PARTICIPANT
    ).filter(pl.struct(judged).is_duplicated())
    ways_up = 1 + (pl.col(STIMULUS).is_not_null() & design.flips).cast(pl.Int32)
    oriented = several.drop_nulls("orientation")
    same_showing = ~pl.struct(*judged, "orientation", "position").is_first_distinct()
    rules = {
        "too often": _beyond(several, judged, pl.col(TIMES_ASKED) * ways_up),
        "in this orientation. Keep one row": _beyond(
            oriented, (*judged, "orientation"), pl.col(TIMES_ASKED)
        ),
        # A copy of a sheet, or a second go at a survey, must not pass for the second showing.
        "elsewhere in the file. Keep one or, if it was shown twice, give each its orientation or "
        "position": several.filter(same_showing & pl.struct(*judged, SESSION).is_first_distinct()),
    }
    found = pl.concat(some.select(ROW, rule=pl.lit(rule)) for rule, some in rules.items())
    found = found.unique(ROW, keep="first").sort(ROW)
    problems = []
    for number, rule in found.head(EXAMPLES).iter_rows():
        row = rows.row(by_predicate=pl.col(ROW) == number, named=True)
        earlier = rows.filter(**{column: row[column] for column in (PARTICIPANT, CELL)})[ROW][0]
        cause = (
            f"participant {quoted(row[PARTICIPANT])} has already answered {_about(row)} (see "
            f"{places[earlier]}) {_limit(row, design) if rule == 'too often' else rule}."
        )
        problems.append(places.problem(number, cause))
    return examples(problems, found.height)


def _beyond(rows: pl.DataFrame, group: tuple[str, ...], limit: pl.Expr) -> pl.DataFrame:
    """The rows of each group that come after the first `limit`."""
    crowded = rows.filter(pl.len().over(group) > limit)
    return crowded.filter(pl.int_range(pl.len()).over(group) >= limit)


def _about(row: dict[str, Any]) -> str:
    agent = f", agent {row[AGENT]}" if row[AGENT] else ""
    pause = "" if row[AT] is None else f", at {row[AT]:g}"
    return describe((row[STIMULUS], row[QUESTION])) + agent + pause


def _limit(row: dict[str, Any], design: Design) -> str:
    if row[STIMULUS] is None:
        return "differently. Keep one answer"
    if design.flips and row[TIMES_ASKED] == 1:
        return "twice. There can be one row for each of the two orientations"
    times = row[TIMES_ASKED] * (1 + design.flips)
    return f"{'once' if times == 1 else f'{times} times'}, which is all that the study asks"
