"""Models' predictions as a DataFrame, and back. Its columns are those of `import_predictions`."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from models_engine.comparison.judgments import as_cells
from models_engine.comparison.matrices import Floats
from models_engine.comparison.reporting import checked_predictions
from models_engine.errors import InputError
from models_engine.frames import typed_frame
from models_engine.questions import CellKey, Cells
from models_engine.questions.kinds import Numeric
from models_engine.stimuli import StimulusSet

if TYPE_CHECKING:
    import pandas as pd

COLUMNS: dict[str, type] = {
    **{"model": str, "question": str, "stimulus": str, "agent": str},
    **{"at": float, "option": str, "prediction": float},
}


def predictions_to_frame(
    predictions: Mapping[str, ArrayLike], stimuli: StimulusSet | Cells
) -> "pd.DataFrame":
    """A row for each model and each cell that it predicts, on the question's own scale."""
    cells = as_cells(stimuli)
    question, ids = cells.question, [stimulus.id for stimulus in cells.stimuli]
    rows = []
    for model, given in predictions.items():
        values = checked_predictions(model, given, cells)
        if isinstance(question, Numeric):
            values = np.interp(values, (0, 1), question.bounds)
        rows += [
            (model, question.id, ids[key.stimulus], key.agent, key.at, key.option, value)
            for key, value in zip(cells.keys, values, strict=True)
            if not np.isnan(value)
        ]
    return typed_frame(rows, COLUMNS)


def predictions_from_frame(
    frame: Any, stimuli: StimulusSet | Cells, name: str = "", partial: bool = False
) -> dict[str, Floats]:
    """By model, as `report` takes them and `fit` does as `fixed`.

    `name` is that of a frame without a `model` column. Each model must predict every cell,
    unless `partial`, which leaves NaN in the others.
    """
    # These load Polars.
    from models_engine.prediction_files import read_predictions
    from models_engine.tables import key
    from models_engine.tables.frames import LOST_BY_PANDAS, SOURCE, as_text, columns_of, grid_of

    cells, grid = as_cells(stimuli), grid_of(frame)
    column = next((each for n, each in columns_of(frame) if key(str(n)) == "model"), None)
    if column is None:
        if not name:
            raise InputError("It has no column named model, so give a name.", source=SOURCE)
        parts = {name: grid}
    else:
        models = as_text(column).str.strip_chars().replace("", None)
        if models.has_nulls():
            raise InputError(f"Each row needs its model’s name. {LOST_BY_PANDAS}", source=SOURCE)
        parts = {each: grid.only(models == each) for each in models.unique(maintain_order=True)}

    predictions = {}
    for model, part in parts.items():
        values = predictions[model] = np.full(len(cells), np.nan)
        for row in read_predictions(part, [cells], f"{SOURCE}, model {model}", partial).rows:
            cell = CellKey(cells.stimuli.index[row.stimulus], row.agent, row.at, row.option)
            values[cells.index[cell]] = row.prediction
    return predictions
