"""Summaries against sums done another way, and contrasts on data with nothing in them."""

import json
from itertools import permutations

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from models_engine.comparison import Judgments, simulate_table, summarise, summarise_all
from models_engine.comparison.coding import questionnaire_cells
from models_engine.comparison.conditions import contrasts
from models_engine.comparison.distributions import Histogram
from models_engine.questions import Number
from tests.engine.comparison.kinds import (
    QUESTIONS,
    SLIDER,
    TEXT,
    answers,
    clips,
    in_conditions,
    seeing,
)

STIMULI = clips(8)
IN_C1 = pl.col("condition") == "c1"


def person_means(table):
    means = table.group_by("condition", "participant").agg(pl.mean("value"))
    return [means.filter(condition=name)["value"].to_numpy() for name in ("c0", "c1")]


def asked_once(question, people, rng):
    table = simulate_table(questionnaire_cells(question), None, people, rng)
    return table.with_columns(stimulus=pl.lit(None, pl.Int32))


def test_ratings_are_given_on_their_own_scale_with_a_course_for_each_clip(rng):
    question = QUESTIONS["pauses"]
    table = in_conditions(answers(question, STIMULI, 14, rng)[1], 7, 7)
    summary = summarise(table, STIMULI, question, ["c1", "c0"])
    assert (summary.participants, summary.answers, summary.scale) == (14, 14 * 24, (-1, 1))
    assert summary.mean == pytest.approx(table["value"].mean())
    assert [each.condition for each in summary.conditions] == ["c1", "c0"]
    assert len(summary.time_courses) == 3 * 8
    course = next(c for c in summary.time_courses if (c.stimulus, c.condition) == ("s3", "c1"))
    assert (course.times, course.at, course.unit) == ([1, 2.5, 4], [1, 2.5, None], "second")
    own = table.filter(IN_C1, stimulus=3).sort("participant", maintain_order=True)
    values = own["value"].to_numpy().reshape(7, 3)
    assert course.means == pytest.approx(values.mean(axis=0))
    assert course.errors == pytest.approx(stats.sem(values))


@pytest.mark.parametrize("kind", ["unscored", "scale"])
def test_alpha_is_krippendorffs(kind, rng):
    table = seeing(answers(QUESTIONS[kind], STIMULI, 16, rng)[1], 8, 6, rng)
    units = table.group_by("stimulus").agg("value")["value"].to_list()

    def disagreement(values):
        pairs = permutations(values, 2)
        return sum((a - b) ** 2 if kind == "scale" else a != b for a, b in pairs) / (
            len(values) - 1
        )

    alpha = 1 - sum(map(disagreement, units)) / disagreement(table["value"].to_list())
    assert summarise(table, STIMULI, QUESTIONS[kind]).reliability.alpha == pytest.approx(alpha)


def test_a_complete_design_gets_welchs_test(rng):
    table = in_conditions(answers(SLIDER, STIMULI, 24, rng)[1], 12, 12)
    table = table.with_columns(value=pl.col("value") * 0.8 + 15 * IN_C1)
    [contrast] = summarise(table, STIMULI, SLIDER).contrasts
    first, second = person_means(table)
    expected = stats.ttest_ind(first, second, equal_var=False)
    assert contrast.p_value == pytest.approx(expected.pvalue)
    assert contrast.interval == pytest.approx(tuple(expected.confidence_interval()))
    assert contrast.effect_size == pytest.approx(expected.statistic * (2 / 12) ** 0.5)
    assert contrast.differs
    assert contrast.text.startswith("The mean answer was lower in c0 than in c1")


def test_conditions_are_compared_on_what_both_saw(rng):
    table = in_conditions(answers(SLIDER, STIMULI, 40, rng, structured=False)[1], 20, 20)
    stimulus = pl.col("stimulus")
    table = table.with_columns(value=pl.col("value") / 10 + 10 * stimulus + 5 * IN_C1)

    # Mostly low stimuli for one condition and high ones for the other, which must not count.
    lopsided = table.filter(((stimulus > 3) == IN_C1) | (pl.col("participant") % 4 == 0))
    [contrast] = summarise(lopsided, STIMULI, SLIDER).contrasts
    assert contrast.difference == pytest.approx(-5, abs=1.5)

    summary = summarise(table.filter(IN_C1 | (stimulus < 3)), STIMULI, SLIDER)
    assert (summary.contrasts[0].cells, summary.contrasts[0].differs) == (3, True)
    assert summary.contrasts[0].difference == pytest.approx(-5, abs=1.5)
    assert "did not all judge the same stimuli" in summary.notes[0]

    [contrast] = summarise(table.filter((stimulus > 3) == IN_C1), STIMULI, SLIDER).contrasts
    assert (contrast.cells, contrast.differs) == (0, None)
    assert "may come from the stimuli alone" in contrast.text

    summary = summarise(table.filter(IN_C1), STIMULI, SLIDER, ["c0", "c1"])
    assert summary.contrasts == []
    assert "Nobody in c0 answered it" in summary.notes[0]


@pytest.mark.parametrize(
    ("kind", "sizes", "each_sees"),
    [
        ("goal", (6, 6), 8),
        ("yes-no", (6, 30), 1),
        ("unscored", (8, 8, 8), 8),
        ("slider", (8, 8), 2),
        ("pauses", (6, 20), 4),
        ("unbounded", (10, 10), 3),
    ],
)
def test_conditions_that_do_not_differ_are_seldom_said_to(kind, sizes, each_sees, rng):
    studies, people = 150, sum(sizes)
    cells, table, _ = answers(QUESTIONS[kind], STIMULI, people * studies, rng)
    judgments = Judgments.from_table(seeing(table, 8, each_sees), cells)
    group = np.repeat(np.arange(len(sizes)), sizes)
    groups = {f"c{n}": group == n for n in range(len(sizes))}
    found = []
    for rows in np.split(np.arange(len(judgments.value)), studies):
        fields = (judgments.person[rows] % people, judgments.cell[rows], judgments.value[rows])
        study = Judgments(cells, np.arange(people), *fields)
        found.append(any(each.differs for each in contrasts(study, groups)))
    assert np.mean(found) <= 0.08


def test_a_studys_questions_share_one_error_rate(rng):
    items = [QUESTIONS["scale"].model_copy(update={"id": f"item{n}"}) for n in range(5)]
    cells, trials, _ = answers(SLIDER, STIMULI, 20, rng)
    pages = [asked_once(item, 20, rng) for item in [*items, TEXT]]
    table = in_conditions(pl.concat([trials, *pages]), 10, 10)
    summaries = summarise_all(table, [Judgments.from_table(table, cells)], [*items, TEXT])
    for summary, factor in zip(summaries, [2, *[10] * 5], strict=False):
        [contrast] = summary.contrasts
        assert contrast.p_value == pytest.approx(min(1, factor * contrast.p_uncorrected))
        assert "allowing for the number of tests" in contrast.text
    assert [each.in_questionnaire for each in summaries] == [False, *[True] * 6]
    assert (summaries[1].cells, summaries[-1].contrasts) == ([], [])


@pytest.mark.parametrize(
    ("values", "sizes", "differs"),
    [((0, 1), (6, 6), True), ((1, 1), (6, 6), False), ((0, 1), (5, 60), None)],
)
def test_unanimous_or_small_groups(values, sizes, differs, rng):
    question = QUESTIONS["yes-no"]
    table = in_conditions(asked_once(question, sum(sizes), rng), *sizes)
    table = table.with_columns(value=pl.Series(np.repeat(values, sizes), dtype=pl.Float64))
    summary = summarise(table, None, question)
    assert summary.contrasts[0].differs is differs
    summary.to_dict()


def test_private_text_is_counted_but_never_given(rng):
    table = answers(TEXT, STIMULI, 3, rng)[1]
    summary = summarise(table, STIMULI, TEXT)
    assert (summary.answers, summary.mean) == (24, None)
    assert "Simulated answer" not in json.dumps(summary.to_dict()) + repr(summary)
    public = summarise(table, STIMULI, TEXT.model_copy(update={"private": False}))
    assert [each.stimulus for each in public.texts] == [each.id for each in STIMULI] * 3


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("people", [0, 1, 2])
@pytest.mark.parametrize("question", [*QUESTIONS.values(), TEXT], ids=lambda each: each.id)
def test_hardly_any_answers_give_strict_json_and_no_finding(question, people, rng):
    table = in_conditions(answers(question, STIMULI, people, rng)[1], 1, 1)
    summary = summarise(table, STIMULI, question, ["c0", "c1"])
    assert summary.to_dict()["participants"] == people
    assert summary.reliability.split_half is None
    assert not any(each.differs for each in summary.contrasts)
    assert len(summary.to_frame()) == len(summary.cells) * (1 + people)


@settings(derandomize=True, deadline=None)
@given(st.lists(st.floats(-1e12, 1e12) | st.integers(-30, 30).map(float), min_size=1))
def test_each_number_is_counted_in_a_bin_that_holds_it(values):
    bins = Histogram(Number(id="n", text="?"), np.array(values)).bins(slice(None))
    assert len(bins) <= 21
    placed = [each for each in bins for _ in range(each.count)]
    for value, own in zip(sorted(values), placed, strict=True):
        assert own.low - 1e-9 * abs(value) <= value <= own.high + 1e-9 * abs(value)
