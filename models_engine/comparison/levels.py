"""The comparison with the models, again within each level of a factor and each condition."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from models_engine.comparison.agreement import Comparison, ModelAgreement
from models_engine.comparison.cells import MIN_CELLS
from models_engine.comparison.judgments import Judgments
from models_engine.comparison.matrices import Floats, Mask
from models_engine.comparison.resampling import LEVEL

MAX_LEVELS = 12
"""A factor with more levels labels the stimuli rather than groups them, and is passed over."""
STRICT_LEVEL = 0.005
"""Where the whole shows no signal, the parts share this chance of showing one falsely."""


@dataclass(frozen=True)
class FactorLevel:
    """The stimuli at one level of a factor, or the people in one condition."""

    factor: str
    level: str
    is_condition: bool
    """If so, `factor` is "condition" and `level` the condition's id."""
    participants: int
    cells: list[int]
    """Those that were judged, as places in the report's `cells`."""
    means: list[float]
    errors: list[float | None]
    """The mean score in each of them, and its standard error."""
    models: dict[str, ModelAgreement]
    """Those that predict these cells. Only r has an interval here."""
    noise_ceiling: float | None
    split_half_reliability: float | None


def by_factor(whole: Comparison, predictions: Mapping[str, Floats]) -> list[FactorLevel]:
    """Factors and levels come in the order of the stimuli, and the conditions last."""
    parts = list(_parts(whole.judgments, whole.sample.judged))
    found, last = [], whole
    for factor, name, cells, people in parts:
        level = LEVEL if whole.signal.found else STRICT_LEVEL / len(parts)
        part = Comparison(whole.judgments, predictions, whole.seed, cells, people, level)
        last = part.sharing_draws(last)
        found.append(
            FactorLevel(
                factor=factor,
                level=name,
                is_condition=people is not None,
                participants=part.sample.size,
                cells=np.flatnonzero(part.sample.judged).tolist(),
                means=part.sample.means.tolist(),
                errors=[
                    error if n > 1 else None
                    for error, n in zip(
                        part.sample.standard_errors.tolist(), part.sample.n, strict=True
                    )
                ],
                models={model: part.agreement(model) for model in part.predictions},
                noise_ceiling=part.noise_ceiling if part.signal.found else None,
                split_half_reliability=part.reliability if part.signal.found else None,
            )
        )
    return found


def _parts(
    judgments: Judgments, judged: Mask
) -> Iterator[tuple[str, str, Mask | None, Mask | None]]:
    stimuli = judgments.cells.stimuli
    of_cell = np.array([key.stimulus for key in judgments.cells.keys], np.int64)
    for factor in dict.fromkeys(name for stimulus in stimuli for name in stimulus.factors):
        given = [stimulus.factors.get(factor) for stimulus in stimuli]
        names = [name for name in dict.fromkeys(given) if name is not None]
        if len(names) > MAX_LEVELS:
            continue
        for name in names:
            cells = np.array([each == name for each in given])[of_cell] & judged
            if MIN_CELLS <= cells.sum() < judged.sum():
                yield factor, name, cells, None
    if len(judgments.conditions) > 1:
        for name, people in judgments.conditions.items():
            yield "condition", name, None, people
