"""From a model's posteriors to its predictions for the cells of a question."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

import numpy as np

from models_engine.errors import InputError
from models_engine.observers.base import Floats, Observer, ObserverError, Posterior, cause_of
from models_engine.observers.registry import defaults, installed, observer
from models_engine.progress import Progress, silent
from models_engine.stimuli import AnyStimulus

if TYPE_CHECKING:  # It loads pydantic, which `predict` does without.
    from models_engine.questions import Cells

CERTAINTY = 700.0
"""The log odds that stand for a probability of exactly 1. Their exponential is still finite."""
SUM_TOLERANCE = 0.001


def observers_for(cells: "Cells") -> list[Observer]:
    """The installed models that predict some of the cells.

    This solves nothing, but a model may take a second to tell whether a stimulus is too large.
    """
    return [model for model in installed().values() if _predicts(model, cells)]


def has_observers(cells: "Cells") -> bool:
    """Whether there are any. Those that go by a stimulus's kind alone are the quickest to ask."""
    models = sorted(installed().values(), key=lambda m: type(m).refusals is not Observer.refusals)
    return any(_predicts(model, cells) for model in models)


def _predicts(model: Observer, cells: "Cells") -> bool:
    try:
        return next(_readable(model, cells), None) is not None
    except ObserverError:
        return True  # Predicting then reports the fault.


def readable_stimuli(model: Observer, cells: "Cells") -> list[int]:
    """The indices of the stimuli for which a model can answer the question."""
    return list(_readable(model, cells))


def stimulus_groups(model: Observer, cells: "Cells") -> list[tuple[int, ...]]:
    """The same indices, ascending within groups that are each a few seconds' work."""
    try:
        indices = readable_stimuli(model, cells)
    except ObserverError:  # It fails again in solving, which reports it.
        return [tuple(range(len(cells.stimuli)))]
    with suppress(Exception):  # Grouping only saves time, so faulty groups are passed over.
        groups = model.groups([cells.stimuli.stimuli[index] for index in indices])
        if sorted(n for group in groups for n in group) == list(range(len(indices))):
            return [tuple(sorted(indices[n] for n in group)) for group in groups if group]
    return [tuple(indices)]


def predict_cells(
    model: str | Observer,
    cells: "Cells",
    parameters: Mapping[str, float] | None = None,
    progress: Progress = silent,
) -> Floats:
    """A prediction from 0 to 1 for each of `cells.keys`, or NaN where the model makes none.

    Parameters that are not given keep their defaults. A fault of the model is an ObserverError.
    """
    return logistic(log_odds_cells(model, cells, parameters, progress))


def log_odds_cells(
    model: str | Observer,
    cells: "Cells",
    parameters: Mapping[str, float] | None = None,
    progress: Progress = silent,
) -> Floats:
    """The same as log odds, which do not saturate."""
    model = observer(model)
    settings, stimuli = complete(model, parameters), cells.stimuli.stimuli
    shown: dict[tuple[int, float | None], AnyStimulus] = {
        (index, None): stimuli[index] for index in _readable(model, cells)
    }
    for index, at in dict.fromkeys((key.stimulus, key.at) for key in cells.keys):
        if at is not None and (index, None) in shown:
            with _blaming(model):
                if part := model.until(stimuli[index], at):
                    shown[index, at] = part
    solved = log_odds_of(model, list(shown.values()), settings, progress)
    odds = dict(zip(shown, solved, strict=True))

    columns = {hypothesis: column for column, hypothesis in enumerate(model.hypotheses)}
    result = np.full(len(cells), np.nan)
    for cell, (index, agent, at, option) in enumerate(cells.keys):
        pause = None if (index, at) in odds else at  # A clip that was cut there ends there.
        table = odds.get((index, at), odds.get((index, None), {})).get(agent)
        column = columns.get(option or cells.question.hypothesis)
        if table is not None and column is not None and (pause is None or len(table) > 1):
            result[cell] = table[_row(stimuli[index], pause, len(table)), column]
    return result


def log_odds_of(
    model: Observer,
    stimuli: Sequence[AnyStimulus],
    parameters: Mapping[str, float],
    progress: Progress = silent,
) -> list[dict[str, Floats]]:
    """Checked posteriors, as the log odds of each hypothesis against all the others."""
    cancelled: list[BaseException] = []

    def report(done: int, total: int) -> None:
        try:
            progress(done, total)
        except Exception as error:  # The caller's way to stop the work is no fault of the model.
            cancelled.append(error)
            raise

    with _blaming(model, cancelled):
        results = model.log_posteriors(stimuli, dict(parameters), report) if stimuli else []
        return [_log_odds(model, *pair) for pair in zip(stimuli, results, strict=True)]


def complete(model: Observer, parameters: Mapping[str, float] | None) -> dict[str, float]:
    """Every parameter of a model, checked, with its default unless it is given."""
    given = dict(parameters or {})
    if unknown := [name for name in given if name not in model.parameters]:
        known = ", ".join(model.parameters) or "none"
        raise InputError(f"{model.name} has no parameter {unknown[0]!r}; it has {known}.")
    values = defaults(model) | given
    model.check(values)
    return values


def refusals(model: Observer, stimulus: AnyStimulus) -> list[str]:
    """Why a model cannot read a stimulus, as clauses."""
    with _blaming(model):
        found = model.refusals(stimulus) or []
        return [found] if isinstance(found, str) else list(found)


def cells_digest(cells: "Cells") -> str:
    """Changes with whatever predictions depend on, and so not with the question's wording."""
    recipe = cells.stimuli.digest, cells.question.hypothesis, [tuple(key) for key in cells.keys]
    return hashlib.sha256(repr(recipe).encode()).hexdigest()


def logistic(x: Floats) -> Floats:
    """The probability whose log odds are `x`, without overflow.

    SciPy's `expit` would do, but importing it costs `predict` 0.2 s.
    """
    probability: Floats = 1 / (1 + np.exp(np.minimum(-x, CERTAINTY)))
    return probability


def _readable(model: Observer, cells: "Cells") -> Iterator[int]:
    question = cells.question
    if question.is_scored:
        asked = {question.hypothesis}
    else:
        asked = set(question.codes) if question.kind == "choice" else set()
    if asked.isdisjoint(model.hypotheses):
        return
    agents: dict[int, set[str]] = {}
    for key in cells.keys:
        agents.setdefault(key.stimulus, set()).add(key.agent)
    for index, judged in agents.items():
        stimulus = cells.stimuli.stimuli[index]
        with _blaming(model):
            readable = not model.refusals(stimulus) and judged.intersection(model.judges(stimulus))
        if readable:
            yield index


def _row(stimulus: AnyStimulus, at: float | None, rows: int) -> int:
    """The last row that rests only on what was shown before a pause."""
    return -1 if at is None else int(at / stimulus.length * (rows - 1) + 1e-9)


def _log_odds(model: Observer, stimulus: AnyStimulus, logs: Posterior) -> dict[str, Floats]:
    count, odds = len(model.hypotheses), {}
    stepped = stimulus.time_unit == "step"
    for agent, table in logs.items():
        place = f"{model.name}'s posterior for {agent or 'the clip'} in stimulus {stimulus.id!r}"
        if agent and agent not in stimulus.agents:
            raise ObserverError(f"{place} is for an agent that the stimulus does not have.")
        rows = table[None] if table.ndim == 1 else table
        times = int(stimulus.length) + 1 if stepped else len(rows) if rows.ndim else 0
        if not rows.size or rows.shape not in ((1, count), (times, count)):
            raise ObserverError(
                f"{place} has the shape {table.shape}. It needs ({times if stepped else 'times'}, "
                f"{count}), a column for each hypothesis, or (1, {count}) for the end alone."
            )
        if np.isnan(rows).any():
            raise ObserverError(f"{place} holds NaN or a negative number.")
        totals = np.exp(np.minimum(rows, CERTAINTY)).sum(axis=1)
        if (wrong := totals[np.abs(totals - 1) > SUM_TOLERANCE]).size:
            raise ObserverError(f"{place} sums to {wrong[0]:.3g} over the hypotheses, not to 1.")
        others = np.where(np.eye(count, dtype=bool), -np.inf, rows[:, None, :])
        difference = rows - np.logaddexp.reduce(others, axis=2)
        odds[agent] = np.nan_to_num(difference, posinf=CERTAINTY, neginf=-CERTAINTY)
    return odds


@contextmanager
def _blaming(model: Observer, excused: Sequence[BaseException] = ()) -> Iterator[None]:
    """Turn whatever a model's own code raises into one message that names the model."""
    try:
        yield
    except Exception as error:
        if isinstance(error, ObserverError) or error in excused:
            raise
        raise ObserverError(f"The model {model.name} failed. {cause_of(error)}") from error
