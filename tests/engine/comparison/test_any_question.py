"""The report, for every kind of question, any number of models and sparse designs."""

import tracemalloc

import numpy as np
import polars as pl
import pytest

from models_engine.comparison import Judgments, matrices, report, screening, simulate_table
from models_engine.comparison.agreement import Comparison
from models_engine.comparison.biases import bias_checks
from models_engine.comparison.simulation import simulate_values
from models_engine.errors import InputError
from models_engine.questions import Cells
from tests.engine.comparison.kinds import (
    QUESTIONS,
    SLIDER,
    TEXT,
    answers,
    clips,
    in_conditions,
    seeing,
)

STIMULI = clips(12)


def reported(cells, table, predictions):
    return report(cells, Judgments.from_table(table, cells), predictions)


@pytest.mark.parametrize("kind", QUESTIONS)
def test_the_model_behind_the_answers_is_found(kind, rng):
    cells, table, p = answers(QUESTIONS[kind], STIMULI, 30, rng)
    if p is None:
        with pytest.raises(InputError, match="numbers with a min and a max"):
            reported(cells, table, {"mine": np.zeros(len(cells))})
        return
    result = reported(cells, table, {"other": rng.permutation(p), "mine": p})
    assert result.supported == ["mine"]
    means = [cell.mean for cell in result.cells]
    assert result.models["mine"].r == pytest.approx(np.corrcoef(means, p)[0, 1])
    assert [(c.agent, c.at, c.option) for c in result.cells] == [key[1:] for key in cells.keys]
    assert (result.context_test.applies, result.bias_checks) == (False, [])


@pytest.mark.parametrize("kind", QUESTIONS)
def test_guessers_seldom_show_a_signal(kind, rng):
    cells, table, _ = answers(QUESTIONS[kind], STIMULI, 12 * 150, rng, structured=False)
    judgments = Judgments.from_table(seeing(table, 12, 6, rng), cells)
    study = np.arange(judgments.participants) // 12
    found = [Comparison(judgments, {}, people=study == n).signal.found for n in range(150)]
    assert np.mean(found) <= 0.08


@pytest.mark.parametrize("kind", ["yes-no", "unscored", "scale"])
def test_bias_checks_seldom_fire_when_few_people_see_each_stimulus(kind, rng):
    cells, table, _ = answers(QUESTIONS[kind], STIMULI, 24 * 300, rng)
    everyone = Judgments.from_table(seeing(table, 12, 2), cells)
    fired = []
    for rows in np.split(np.arange(len(everyone.value)), 300):
        person, cell, value = everyone.person[rows] % 24, everyone.cell[rows], everyone.value[rows]
        factors = {"colour": (person // 6 % 2).astype(np.int8)}
        [check] = bias_checks(Judgments(cells, np.arange(24), person, cell, value, factors))
        fired.append(check.biased)
    assert np.mean(fired) <= 0.075


def test_without_a_model_the_report_still_describes(rng):
    cells, table, _ = answers(SLIDER, STIMULI, 20, rng)
    result = reported(cells, table, {})
    assert result.verdict.endswith("There is no model to compare them with.")
    assert (result.models, result.supported, result.falls_short) == ({}, [], False)
    assert result.noise_ceiling > 0.9


def test_free_text_is_counted_and_never_scored(rng):
    cells, table, _ = answers(TEXT, STIMULI, 8, rng)
    result = reported(cells, table, {})
    assert "Free text has no score" in result.verdict
    assert {(cell.n, cell.mean) for cell in result.cells} == {(8, None)}


def test_models_with_gaps_are_compared_on_the_cells_they_share(rng):
    cells, table, p = answers(SLIDER, clips(24), 20, rng)
    first_half, few = np.where(np.arange(24) < 12, 1 - p, np.nan), np.full(24, np.nan)
    few[-3:] = p[-3:]
    result = reported(cells, table, {"few": few, "all": p, "half": first_half})
    means = np.array([cell.mean for cell in result.cells])
    assert result.models["all"].r == pytest.approx(np.corrcoef(means[:12], p[:12])[0, 1])
    assert result.models["few"].r == pytest.approx(np.corrcoef(means[-3:], p[-3:])[0, 1])
    assert {name: each.cells for name, each in result.models.items()} == (
        {"few": 3, "all": 12, "half": 12}
    )
    assert result.supported == ["all"]
    assert "half predicts only some cells" in result.notes[0]
    assert "few is left out of the verdict" in result.notes[1]
    assert [list(level.models) for level in result.by_factor] == [["all", "half"], ["few", "all"]]
    result.to_dict()


def test_each_level_and_condition_is_as_if_analysed_alone(rng):
    cells, table, p = answers(SLIDER, STIMULI, 40, rng)
    # Two experiments in one set, with their own people.
    table = table.filter((pl.col("participant") % 2 == 0) == (pl.col("stimulus") < 6))
    table = in_conditions(table, 20, 20)
    parts = {"first": pl.col("stimulus") < 6, "second": pl.col("stimulus") >= 6}
    parts |= {name: pl.col("condition") == name for name in ("c0", "c1")}
    levels = reported(cells, table, {"mine": p}).by_factor
    assert [(each.level, each.is_condition) for each in levels] == [
        (name, name[0] == "c") for name in parts
    ]
    for level in levels:
        alone = reported(cells, table.filter(parts[level.level]), {"mine": p})
        assert level.participants == alone.participants == 20
        assert level.noise_ceiling == pytest.approx(alone.noise_ceiling)
        assert level.models["mine"].r_interval == pytest.approx(alone.models["mine"].r_interval)


def test_the_levels_of_guessers_get_no_ceiling(rng):
    studies = (answers(SLIDER, STIMULI, 12, rng, structured=False) for _ in range(40))
    results = [reported(cells, in_conditions(table, 6, 6), {}) for cells, table, _ in studies]
    silent = [result for result in results if not result.signal.found]
    assert len(silent) > 34
    assert not any(level.noise_ceiling for result in silent for level in result.by_factor)


@pytest.mark.parametrize("kind", ["goal", "unscored", "pauses"])
@pytest.mark.parametrize(("each_sees", "at_random"), [(3, False), (3, True), (1, False)])
def test_sparse_matrices_and_iteration_change_no_number(
    kind, each_sees, at_random, rng, monkeypatch
):
    cells, table, p = answers(QUESTIONS[kind], STIMULI, 72, rng)
    table = in_conditions(seeing(table, 12, each_sees, rng if at_random else None), 36, 36)
    table = table.with_columns(orientation=pl.Series(rng.integers(0, 2, len(table)), dtype=pl.Int8))

    def numbers():
        result = reported(cells, table, {"mine": p})
        tables = (result.to_frame(name) for name in ("cells", "models", "by_factor", "bias_checks"))
        values = [each.select_dtypes("number").to_numpy(float).ravel() for each in tables]
        return np.concatenate([*values, np.log([result.signal.p_value])])

    expected = numbers()
    monkeypatch.setattr(matrices, "MAX_DENSE_SIZE", 0)
    monkeypatch.setattr(matrices, "MIN_DENSE_SHARE", 9)
    monkeypatch.setattr(screening, "MAX_DIRECT_SOLVE", 0)
    assert not isinstance(Judgments.from_table(table, cells).matrices[0], np.ndarray)
    assert numbers() == pytest.approx(expected, abs=1e-4, nan_ok=True)


def test_a_sparse_design_never_takes_people_times_cells(rng):
    cells, people = Cells(clips(1000), SLIDER), 20_000
    person = np.arange(people).repeat(4)
    p, cell = rng.random(1000), rng.integers(0, 1000, len(person))
    values = simulate_values(cells, p, person, cell, rng)
    tracemalloc.start()
    result = report(cells, Judgments(cells, np.arange(people), person, cell, values), {"mine": p})
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert result.supported == ["mine"]
    assert peak < 8 * people * len(cells) / 2


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"value": 101.0}, "101 is no answer to slider"),
        ({"agent": pl.lit("a")}, "agent a at the end of s0, which the question slider does not"),
        ({"at": 2.0}, "the whole clip at 2 of s0"),
        ({"stimulus": 12}, "stimulus number 12, but the set has 12"),
    ],
)
def test_answers_that_were_not_asked_for_are_refused(change, message, rng):
    cells = Cells(STIMULI, SLIDER)
    with pytest.raises(InputError, match=message):
        Judgments.from_table(simulate_table(cells, None, 2, rng).with_columns(**change), cells)


@pytest.mark.parametrize("kind", QUESTIONS)
def test_simulated_answers_are_ones_that_the_question_takes(kind, rng):
    question = QUESTIONS[kind]
    values = answers(question, STIMULI, 20, rng)[1]["value"].unique().to_list()
    if question.kind == "choice":
        assert sorted(values) == list(range(len(question.options)))
    else:
        assert len(values) > 5
        assert all(map(question.takes, values))
