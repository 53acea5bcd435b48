"""Results as pandas DataFrames. pandas is imported on first use: no page or command needs it."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import fields, is_dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from models_engine.comparison.coding import factor_levels
from models_engine.frames import table_named
from models_engine.questions import Choice, Text

if TYPE_CHECKING:
    import pandas as pd

    from models_engine.comparison.judgments import Judgments

PREFIXES = {"factors": "factor", "shares": "share", "predictions": "model"}
"""As in the downloads, where the column for `factors["context"]` is `factor_context`."""


def to_frame(tables: Mapping[str, Iterable[Any]], name: str, **labels: object) -> "pd.DataFrame":
    """The table of that name, with a row for each of its dataclasses or dictionaries.

    A dictionary in a row becomes a column for each key, and an interval two columns. Longer
    results are left out. `labels` are added to every row.
    """
    import pandas as pd

    frame = pd.DataFrame([dict(_columns(row)) | labels for row in table_named(tables, name)])
    # None stands for a number that the data cannot give, so a column of nothing else is numeric.
    return frame.astype(dict.fromkeys(frame.columns[frame.isna().all()], float))


def _columns(row: Any, prefix: str = "") -> Iterator[tuple[str, Any]]:
    if is_dataclass(row):
        row = {field.name: getattr(row, field.name) for field in fields(row) if field.repr}
    for key, value in row.items():
        name = f"{prefix}{key}"
        if isinstance(value, Mapping) or is_dataclass(value):
            yield from _columns(value, f"{PREFIXES.get(name, name)}_")
        elif name.endswith("interval"):
            stem = name.removesuffix("interval")
            yield from zip((f"{stem}low", f"{stem}high"), value or (None, None), strict=True)
        elif not isinstance(value, list | tuple):
            yield name, value


def judgments_frame(judgments: "Judgments") -> "pd.DataFrame":
    """A row for each answer, with the columns of the `judgments` download."""
    import pandas as pd

    question, cells = judgments.question, judgments.cells
    names = np.array([stimulus.id for stimulus in cells.stimuli], object)
    keys = pd.DataFrame(cells.keys, columns=["stimulus", "agent", "at", "option"])
    asked = keys.astype({"stimulus": int, "at": float}).take(judgments.cell)
    condition = np.full(judgments.participants, "", object)
    for name, people in judgments.conditions.items():
        condition[people] = name
    response: Any = judgments.value
    if isinstance(question, Choice):
        response = np.array(list(question.codes), object)[judgments.response]
    levels = factor_levels(question)
    return pd.DataFrame(
        {
            "participant": judgments.ids.astype(str)[judgments.person],
            "condition": condition[judgments.person],
            "stimulus": names[asked["stimulus"].to_numpy()],
            "question": question.id,
            "agent": asked["agent"].to_numpy(),
            "at": asked["at"].to_numpy(),
            "words" if isinstance(question, Text) else "response": response,
            "score": judgments.score if question.is_scored else np.nan,
            **{
                # UNKNOWN is -1, and so picks the last.
                name: np.array([*levels[name], None], object)[codes]
                for name, codes in judgments.factors.items()
                if name in levels
            },
            "simulated": judgments.simulated,
        }
    )
