"""Simulated answers to a question of any kind, with or without a model behind them."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from models_engine.comparison.coding import width
from models_engine.comparison.judgments import Judgments
from models_engine.comparison.matrices import Floats, Integers
from models_engine.comparison.responses import (
    DOUBT,
    SPREAD,
    TYPICAL,
    People,
    ResponseModel,
    evidence,
)
from models_engine.errors import InputError
from models_engine.questions import Cells, Choice, Question, Scale, Slider, Text

if TYPE_CHECKING:
    import polars as pl

SIMULATED_TEXT = "Simulated answer. No person wrote this."
RATING_SLOPE = 0.1
"""The share of a rating's scale that one unit of log odds of noise moves an answer by."""
UNBOUNDED_RANGE = 50
"""Where a number lacks a bound, simulated answers span this much."""


def simulate_judgments(
    cells: Cells,
    predictions: ArrayLike | None,
    participants: int,
    rng: np.random.Generator,
    response: ResponseModel = TYPICAL,
    spread: float = SPREAD,
    repeats: int = 1,
) -> Judgments:
    """Simulated people who each answer everything `repeats` times. See `simulate_values`."""
    options = width(cells.question)
    person, ask, _ = np.indices((participants, len(cells) // options, repeats)).reshape(3, -1)
    values = simulate_values(cells, predictions, person, ask, rng, response, spread)
    cell = ask * options + values.astype(np.int64) if options > 1 else ask
    return Judgments(cells, np.arange(participants), person, cell, values, simulated=True)


def simulate_table(
    cells: Cells,
    predictions: ArrayLike | None,
    participants: int,
    rng: np.random.Generator,
    response: ResponseModel = TYPICAL,
    spread: float = SPREAD,
) -> "pl.DataFrame":
    """A table with `answers.COLUMNS` and `simulated`. Each person answers everything once."""
    import polars as pl

    from models_engine.questions.answers import COLUMNS

    question, schema = cells.question, {name: COLUMNS[name] for name in ("stimulus", "agent", "at")}
    judgments = simulate_judgments(cells, predictions, participants, rng, response, spread)
    asked = pl.DataFrame([key[:3] for key in cells.keys], schema, orient="row")[judgments.cell]
    table = asked.with_columns(
        participant=judgments.person,
        condition=pl.lit(""),
        question=pl.lit(question.id),
        value=pl.lit(None) if isinstance(question, Text) else judgments.value,
        text=pl.lit(simulated_text(question) if isinstance(question, Text) else None),
    )
    return table.select(
        (pl.col(name) if name in table.columns else pl.lit(None)).cast(kind).alias(name)
        for name, kind in COLUMNS.items()
    ).with_columns(simulated=True)


def simulated_text(question: Text) -> str:
    fits = len(SIMULATED_TEXT) <= question.max_length
    return SIMULATED_TEXT if fits else "Simulated"[: question.max_length]


def simulate_values(
    cells: Cells,
    predictions: ArrayLike | None,
    person: Integers,
    ask: Integers,
    rng: np.random.Generator,
    response: ResponseModel = TYPICAL,
    spread: float = SPREAD,
) -> Floats:
    """A number, or an option's index, for each pair of a `person` (from 0) and an `ask`.

    `ask` counts the cells, taking all the options of a choice without scores as one. A person who
    is asked the same twice keeps their view of it. Where there is no prediction, the answers do
    not depend on the stimulus.
    """
    question, options = cells.question, width(cells.question)
    p = np.full(len(cells), np.nan) if predictions is None else np.ravel(predictions).astype(float)
    if len(p) != len(cells) or ((p < 0) | (p > 1)).any():
        raise InputError(f"The predictions must be {len(cells)} probabilities, one for each cell.")
    if isinstance(question, Text) or not len(person):
        return np.zeros(len(person))
    people = People.draw(person.max() + 1, rng, response, spread).at(person)
    pairs, pair = np.unique(person * len(cells) + ask, return_inverse=True)
    view = rng.normal(0, spread, (len(pairs), options))[pair]
    predicted = p.reshape(-1, options)[ask]
    lapsed = rng.random(len(person)) < people.lapse
    if isinstance(question, Choice):
        if options > 1:
            chosen = _unordered_choices(predicted, view, people, rng)
        else:
            reading = evidence(np.nan_to_num(predicted[:, 0], nan=0.5)) + people.lean + view[:, 0]
            chosen = _ordered_choices(question, reading, people, rng)
        guesses = rng.integers(0, len(question.options), len(person))
        return np.where(lapsed, guesses, chosen).astype(np.float64)
    error = people.lean + view[:, 0] + people.noise * rng.logistic(size=len(person))
    scores = np.clip(predicted[:, 0] + RATING_SLOPE * error, 0, 1)
    return _on_scale(question, np.where(lapsed | np.isnan(scores), rng.random(len(ask)), scores))


def _ordered_choices(
    question: Choice, reading: Floats, people: People, rng: np.random.Generator
) -> Integers:
    """An ordered logit, of which `answer_chances` is the case with scores of 0, ½ and 1."""
    scores = question.scores(np.arange(len(question.options)))
    steps = np.unique(scores)
    cuts = evidence((steps[1:] + steps[:-1]) / 2) / evidence(0.75)
    noisy = reading + people.noise * rng.logistic(size=len(reading))
    score = steps[(noisy[:, None] > people.band[:, None] * cuts).sum(axis=1)]
    if 0.5 in steps:
        score[rng.random(len(score)) < people.shrug] = 0.5
    # Options that share a score are chosen equally often.
    return np.asarray(
        (rng.random((len(score), len(scores))) + (score[:, None] == scores)).argmax(1)
    )


def _unordered_choices(
    predicted: Floats, view: Floats, people: People, rng: np.random.Generator
) -> Integers:
    """A softmax over log probabilities. Options without a prediction share what is left."""
    unknown = np.isnan(predicted)
    left = np.maximum(1 - np.nansum(predicted, axis=1), 0) / np.maximum(unknown.sum(axis=1), 1)
    strength = np.log(np.where(unknown, left[:, None], predicted) + DOUBT) + view
    return np.asarray((strength + people.noise[:, None] * rng.gumbel(size=view.shape)).argmax(1))


def _on_scale(question: Question, scores: Floats) -> Floats:
    """The nearest answers that the question takes."""
    assert not isinstance(question, Choice | Text)
    low, high = question.min, question.max
    if low is None:
        low = 0 if high is None or high > 0 else high - UNBOUNDED_RANGE
    if high is None:
        high = low + UNBOUNDED_RANGE
    values = low + scores * (high - low)
    if isinstance(question, Slider):
        values = low + np.round((values - low) / question.step) * question.step
    elif isinstance(question, Scale) or question.whole:
        values, low, high = np.round(values), np.ceil(low), np.floor(high)
    decimals = 6 if isinstance(question, Slider) else max(2 - int(np.log10(high - low or 1)), 1)
    return np.clip(np.round(values, decimals), low, high)
