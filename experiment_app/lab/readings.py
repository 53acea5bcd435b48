"""Every installed model's posterior after each step of a drawing, or why it gives none."""

import signal
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

import numpy as np

from models_engine.errors import InputError
from models_engine.observers import Observer, installed, load_problems
from models_engine.observers.base import Floats, cause_of
from models_engine.observers.fingerprints import is_built_in
from models_engine.observers.predicting import complete, log_odds_of, logistic, refusals
from models_engine.stimuli import AnyStimulus, Episode, Stimulus
from models_engine.stimuli.base import Json

CHARTED = {Stimulus.kind: "approach", Episode.kind: "help"}
"""The hypothesis whose probability each editor charts."""
PLUG_IN_SECONDS = 10


class TooSlow(BaseException):
    """Not an Exception, so that a model's own `except Exception` lets it through."""


def models_for(kind: str) -> list[Observer]:
    return [model for model in installed().values() if not model.kinds or kind in model.kinds]


def readings(stimulus: AnyStimulus, parameters: Mapping[str, Mapping[str, float]]) -> list[Json]:
    """One for each model, as `ReadingSerializer` describes it."""
    return [
        _reading(model, stimulus, parameters.get(model.name)) for model in models_for(stimulus.kind)
    ] + [_entry(name, failure=problem) for name, problem in load_problems().items()]


def _reading(model: Observer, stimulus: AnyStimulus, given: Mapping[str, float] | None) -> Json:
    try:
        with _time_limit(model):
            if reasons := refusals(model, stimulus):
                return _entry(model.name, refusal=str(reasons[0]))
            by_agent = _posteriors(model, stimulus, complete(model, given))
        return _entry(model.name, curves=_curves(model, CHARTED[stimulus.kind], by_agent))
    except InputError as error:
        failure = str(error)
    except TooSlow:
        failure = f"The model {model.name} took over {PLUG_IN_SECONDS} s, the limit of this view."
    except (Exception, SystemExit) as error:
        failure = f"The model {model.name} failed. {cause_of(error)}"
    return _entry(model.name, failure=failure)


def _entry(name: str, **found: object) -> Json:
    return {"model": name, "curves": [], "refusal": "", "failure": ""} | found


def _posteriors(
    model: Observer, stimulus: AnyStimulus, parameters: Mapping[str, float]
) -> dict[str, Floats]:
    """By agent: (times, hypotheses), with NaN at a time for which the model gives nothing."""
    [whole], steps = log_odds_of(model, [stimulus], parameters), int(stimulus.length)
    odds = {agent: np.full((steps + 1, len(model.hypotheses)), np.nan) for agent in whole}
    for agent, table in whole.items():
        odds[agent][-len(table) :] = table
    if any(len(table) == 1 for table in whole.values()):  # the end alone: judge each part afresh
        parts = {at: part for at in range(1, steps) if (part := model.until(stimulus, at))}
        for at, found in zip(parts, log_odds_of(model, [*parts.values()], parameters), strict=True):
            for agent in odds.keys() & found.keys():
                odds[agent][at] = found[agent][-1]
    return {agent: logistic(table) for agent, table in odds.items()}


def _curves(model: Observer, charted: str, by_agent: Mapping[str, Floats]) -> list[Json]:
    """One for the editor's hypothesis. Failing that, one for each, or for the first of two."""
    known = list(model.hypotheses)
    shown = [charted] if charted in known else known if len(known) > 2 else known[:1]
    return [
        {
            "hypothesis": hypothesis,
            "p": {
                agent: [None if np.isnan(p) else p for p in table[:, column].round(4).tolist()]
                for agent, table in by_agent.items()
            },
        }
        for column, hypothesis in enumerate(known)
        if hypothesis in shown
    ]


@contextmanager
def _time_limit(model: Observer) -> Iterator[None]:
    """Chaselab's own models have limits of size instead, and may first have to be compiled."""
    if sys.platform == "win32" or is_built_in(type(model)):
        yield
        return

    def interrupt(*_: object) -> None:
        raise TooSlow

    handler = signal.signal(signal.SIGALRM, interrupt)
    earlier = signal.alarm(PLUG_IN_SECONDS)
    try:
        yield
    finally:
        signal.alarm(earlier)
        signal.signal(signal.SIGALRM, handler)
