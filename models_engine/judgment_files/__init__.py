"""Read answers that were collected elsewhere: every row, or an error that names the rows.

Reading has two stages. `layouts` finds the answers in a file as a person or a program saved it,
and knows of their meaning only what a `Vocabulary` tells it. `judgments` then checks them against
the study's `Design`. Whatever is left out on the way is named in a note.
"""

from dataclasses import dataclass
from pathlib import Path

import polars as pl

from models_engine.errors import naming
from models_engine.judgment_files.design import Design
from models_engine.judgment_files.judgments import validated
from models_engine.judgment_files.layouts import read_answers
from models_engine.judgment_files.places import Places
from models_engine.judgment_files.vocabulary import Vocabulary

__all__ = ["Design", "JudgmentFile", "read_judgments"]


@dataclass(frozen=True)
class JudgmentFile:
    """`rows` is as `judgments.validated` describes. Its ROW is an index into `places`."""

    rows: pl.DataFrame
    places: Places
    notes: list[str]


def read_judgments(
    path: str | Path, design: Design, name: str | None = None, codes: str = ""
) -> JudgmentFile:
    """`name` stands for the file. `codes` is as `responses.parse_codes` reads it."""
    name = name or str(path)
    vocabulary = Vocabulary(design, codes)
    with naming(name):
        answers = read_answers(Path(path), name, vocabulary)
        rows, notes = validated(answers, vocabulary)
    return JudgmentFile(rows, answers.places, [*answers.notes, *notes])
