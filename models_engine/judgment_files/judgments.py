"""The columns of approach and avoid judgments, and the rules that a file of them must meet."""

import re
from collections.abc import Callable
from functools import partial
from itertools import pairwise

import polars as pl

from models_engine.errors import InputError
from models_engine.judgment_files import values
from models_engine.judgment_files.layouts import IS_RECRUITER_ID, SESSION, Answers
from models_engine.judgment_files.places import EXAMPLES, Places, examples
from models_engine.judgment_files.sheets import MISSING
from models_engine.judgment_files.values import SCORES, SPELLINGS, BadCell, Responses, Stimuli
from models_engine.judgment_files.vocabulary import Vocabulary, words_of
from models_engine.tables import ROW, key, quoted

REQUIRED = ("participant", "stimulus", "agent", "response")
OPTIONAL = ("orientation", "position", "colour", "option_order", "score")
# These are read only as a whole, because another program's `rt_ms` may belong to one judgment
# rather than to a trial.
EVIDENCE = (
    *("rt_ms", "replays", "shown_ms", "frames"),
    *("longest_gap_ms", "hidden_ms", "interruptions"),
)
FLAGS = ("simulated", "excluded", "late", "included", "finished", "withdrawn")
DETAILS = ("source", "status", "stimulus_set", *FLAGS, *EVIDENCE)

# Other names for a column, used only where the column's own name is absent.
_OTHER_NAMES = {
    "stimulus": ("stimulus_id", "stim", "stim_id", "clip", "clip_id", "video", "movie"),
    "colour": ("color",),
    "excluded": ("exclude", "exclusion", "is_excluded"),
    "included": ("include",),
    "withdrawn": ("withdrew",),
}
_TYPES = {
    "score": pl.Float64,
    **dict.fromkeys(("position", *EVIDENCE), pl.Int32),
    **dict.fromkeys(FLAGS, pl.Boolean),
}
_JUDGED = ("participant", "stimulus", "agent")


def vocabulary(stimuli: Stimuli, responses: Responses) -> Vocabulary:
    keys = ("stimulus", "agent")
    return Vocabulary(
        columns={name: _OTHER_NAMES.get(name, ()) for name in keys + OPTIONAL + DETAILS},
        keys=keys,
        together=EVIDENCE,
        is_stimulus=lambda cell: bool(stimuli.matching(cell)),
        is_answer=responses.is_answer,
        is_code=responses.is_code,
        read_heading=partial(_read_heading, stimuli),
        example_heading=f"{stimuli.ids[0]}_a",
    )


def _read_heading(
    stimuli: Stimuli, heading: str, wanted: frozenset[str]
) -> tuple[dict[str, str], list[str]]:
    """As in `c7-LL_a_flipped`, `responseB` or "Clip c7-LL, agent a"."""
    stimulus, words = stimuli.in_heading(heading) if "stimulus" in wanted else (None, [])
    about = {"stimulus": stimulus} if stimulus else {}
    if not stimulus:
        words = words_of(re.sub("(?<=[a-z])(?=[A-Z])", " ", heading))
    words = [part for word in words for part in re.split("(?<=^agent)(?=[ab]$)", word)]
    for column in wanted & {"orientation", "colour"}:
        if len(found := set(words) & set(SPELLINGS[column])) == 1:
            about[column] = found.pop()
    if "agent" in wanted and (agent := _agent_in(heading, words) or about.get("colour")):
        about["agent"] = agent  # a colour is refused later, with the reason
    return about, [word for word in words if word not in (*about.values(), "agent")]


def _agent_in(heading: str, words: list[str]) -> str | None:
    """In a sentence "a" is an article, so there it needs "agent" before it."""
    if matrix_row := re.search(r" - (?:agent )?([ab])$", heading, re.IGNORECASE):
        return matrix_row[1].lower()  # Qualtrics appends the row's label to the question
    named = {word for before, word in pairwise(words) if before == "agent"}
    if len(heading.split()) <= 3:
        named |= set(words)
    agents = named & set(SPELLINGS["agent"])
    return agents.pop() if len(agents) == 1 else None


def validated(answers: Answers, stimuli: Stimuli, responses: Responses) -> pl.DataFrame:
    """The columns REQUIRED + OPTIONAL with canonical values, sorted by all of them in turn.

    `score` always follows from `response`; other optional values are null where the file has none.
    DETAILS, IS_RECRUITER_ID and ROW follow.
    """
    readers: dict[str, Callable[[str], str | float]] = {
        **{column: partial(values.choice, column) for column in SPELLINGS},
        "participant": values.participant,
        "stimulus": stimuli,
        "response": responses,
        "position": partial(values.position, max(56, 2 * len(stimuli.ids))),
        "score": values.score,
        **dict.fromkeys(("source", "stimulus_set"), str.lower),
        **dict.fromkeys(FLAGS, values.flag),
        "withdrawn": values.not_withdrawn,
        **dict.fromkeys(EVIDENCE, values.count),
    }
    cells, places = answers.cells, answers.places
    columns, problems = [], []
    for column in REQUIRED + OPTIONAL + DETAILS:
        parsed = pl.repeat(None, cells.height, dtype=_TYPES.get(column, pl.String), eager=True)
        if column in cells.columns:
            parsed, bad = _parsed(cells[column], readers[column], places)
            problems += bad
        columns.append(parsed.alias(column))
    rows = pl.DataFrame([*columns, *cells.select(IS_RECRUITER_ID, ROW, SESSION)])

    expected = pl.col("response").replace_strict(SCORES, default=None, return_dtype=pl.Float64)
    problems += _contradicted_scores(rows.filter(pl.col("score") != expected), places)
    problems += _repeats(
        rows.select(ROW, SESSION, *_JUDGED, "orientation", "position").drop_nulls(_JUDGED), places
    )
    if problems:
        raise InputError(*problems)
    rows = rows.drop(SESSION).with_columns(score=expected)
    return rows.sort(REQUIRED + OPTIONAL, nulls_last=True)


def _parsed(
    cells: pl.Series, read: Callable[[str], str | float], places: Places
) -> tuple[pl.Series, list[str]]:
    """Read each distinct spelling once. A bad one becomes null, and is named at its first row."""
    column, parsed = cells.name, {}
    causes: dict[str | None, str] = {}
    for cell in cells.unique(maintain_order=True):
        if cell is None and column in REQUIRED:
            causes[cell] = f"{column} is empty. Fill it in, or remove the row."
        elif cell and (column in REQUIRED or key(cell) not in MISSING):
            try:
                parsed[cell] = read(values.as_typed(cell))
            except BadCell as cause:
                causes[cell] = f"{column} {quoted(cell)} {cause}"
    problems = [
        places.problem(cells.eq_missing(cell).arg_true()[0], cause)
        for cell, cause in list(causes.items())[:EXAMPLES]
    ]
    kind = _TYPES.get(column, pl.String)
    old, new = pl.Series(list(parsed), dtype=pl.String), pl.Series([*parsed.values()], dtype=kind)
    bad = pl.Series(list(causes), dtype=pl.String).implode()
    total = int(cells.is_in(bad, nulls_equal=True).sum()) if causes else 0
    read_cells = cells.replace_strict(old, new, default=None, return_dtype=kind)
    return read_cells, examples(problems, total)


def _contradicted_scores(wrong: pl.DataFrame, places: Places) -> list[str]:
    problems = [
        places.problem(
            row[ROW],
            f"score {row['score']:g} contradicts the response {row['response']}, which scores "
            f"{SCORES[row['response']]:g}.",
        )
        for row in wrong.head(EXAMPLES).iter_rows(named=True)
    ]
    return examples(problems, wrong.height)


def _repeats(rows: pl.DataFrame, places: Places) -> list[str]:
    """Each stimulus is seen upright and flipped, so a person judges each agent twice at most."""
    judged = pl.struct(_JUDGED)
    twice = rows.filter(judged.is_duplicated())
    again = twice.filter(~judged.is_first_distinct())
    same_showing = ~pl.struct(*_JUDGED, "orientation", "position").is_first_distinct()
    same_way_up = ~pl.struct(*_JUDGED, "orientation").is_first_distinct()
    rules = {
        "twice. There can be one row for each of the two orientations": again.filter(
            ~judged.is_first_distinct()
        ),
        "in this orientation. Keep one row": twice.filter(
            same_way_up & pl.col("orientation").is_not_null()
        ),
        # A copy of a sheet, or a second go at a survey, must not pass for the second showing.
        "elsewhere in the file. Keep one or, if it was shown twice, give each its orientation": (
            twice.filter(same_showing & pl.struct(*_JUDGED, SESSION).is_first_distinct())
        ),
    }
    found = pl.concat(some.with_columns(rule=pl.lit(rule)) for rule, some in rules.items())
    found = found.unique(ROW, keep="first").sort(ROW)
    problems = []
    for row in found.head(EXAMPLES).iter_rows(named=True):
        earlier = twice.filter(**{column: row[column] for column in _JUDGED})[ROW][0]
        cause = (
            f"participant {quoted(row['participant'])} has already judged agent {row['agent']} of "
            f"{quoted(row['stimulus'])} (see {places[earlier]}) {row['rule']}."
        )
        problems.append(places.problem(row[ROW], cause))
    return examples(problems, found.height)
