"""Read judgments that were collected elsewhere: every row, or an error that names the rows.

Reading has two stages. `layouts` finds the answers in a file as a person or a program saved it,
and knows of their meaning only what a `Vocabulary` tells it. `judgments` then checks them as
approach and avoid judgments. Whatever is left out on the way is named in a note.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from models_engine.errors import InputError
from models_engine.judgment_files.judgments import validated, vocabulary
from models_engine.judgment_files.layouts import read_answers
from models_engine.judgment_files.places import Places
from models_engine.judgment_files.values import Responses, Stimuli


@dataclass(frozen=True)
class JudgmentFile:
    """`rows` is as `judgments.validated` describes. Its ROW is an index into `places`."""

    rows: pl.DataFrame
    places: Places
    notes: list[str]


def read_judgments(
    path: str | Path,
    stimulus_ids: Iterable[str],
    name: str | None = None,
    codes: Mapping[str, str] | None = None,
) -> JudgmentFile:
    """`name` stands for the file. `codes` gives the answer for each button number or key."""
    name = name or str(path)
    stimuli, responses = Stimuli(list(stimulus_ids)), Responses(codes or {})
    try:
        answers = read_answers(Path(path), name, vocabulary(stimuli, responses))
        return JudgmentFile(validated(answers, stimuli, responses), answers.places, answers.notes)
    except InputError as error:
        error.source = name
        raise
