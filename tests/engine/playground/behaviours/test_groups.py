"""Group comparisons must find real differences, and stay silent on the rest."""

import numpy as np
import pytest
from scipy import stats

from models_engine.errors import InputError
from models_engine.playground.behaviours import Measures, compare_groups
from models_engine.playground.behaviours.differences import differences
from models_engine.playground.behaviours.measures import PairBehaviour


def recording(starts, duration=60.0, in_view=None):
    """Two animals, of which one chases the other for a second from each of `starts`."""
    bouts = np.reshape(
        [(start, start + 1) for start in sorted(starts) if start < duration], (-1, 2)
    )
    seen = np.array([[0, duration]]), np.array([[0, in_view or duration]])
    by_pair = (PairBehaviour(0, 1, "chase", in_view or duration, bouts),)
    return Measures(("a", "b"), ("a", "b"), duration, 0, "", ("chase",), seen, by_pair)


def row_of(compared, measure):
    return next(row for row in compared.rows if row["measure"] == measure)


NULLS = {
    "normal": lambda rng, n, spread: rng.normal(size=(n, 12)),
    "skewed": lambda rng, n, spread: rng.lognormal(0, 1.5, (n, 12)),
    "mostly zeros": lambda rng, n, spread: rng.poisson(0.3, (n, 12)).astype(float),
    "unequal spread": lambda rng, n, spread: rng.normal(0, spread, (n, 12)),
}


@pytest.mark.parametrize("draw", NULLS.values(), ids=NULLS)
@pytest.mark.parametrize("sizes", [(4, 4), (9, 4)])
def test_alike_groups_are_told_apart_at_most_5_percent_of_the_time(draw, sizes):
    rng, studies = np.random.default_rng(0), 400
    found = (
        differences(draw(rng, sizes[0], 1), draw(rng, sizes[1], 3), 0.05) for _ in range(studies)
    )
    alarms = sum(any(d and d.reliable for d in study) for study in found)
    assert stats.binomtest(alarms, studies, 0.05, alternative="greater").pvalue > 0.05


def test_intervals_cover_all_true_effects_at_once():
    rng, effects = np.random.default_rng(1), np.array([0, 0.5, 1, 3])
    covered = np.zeros(2)
    for _ in range(200):
        found = differences(rng.normal(size=(12, 4)), rng.normal(effects, size=(12, 4)), 0.05)
        pairs = list(zip(found, effects, strict=True))
        covered += [
            all(d.low < effect < d.high for d, effect in pairs),
            all(d.g_low < effect < d.g_high for d, effect in pairs),
        ]
        assert found[3].reliable
        assert all(d.reliable == (d.low * d.high > 0) == (d.g_low * d.g_high > 0) for d in found)
    assert (covered >= 0.93 * 200).all()


def test_one_measure_gets_about_welchs_interval():
    first, second = np.random.default_rng(2).normal([[0], [1]], [[1], [2]], (2, 30))
    [found] = differences(first[:, None], second[:, None], 0.05)
    welch = stats.ttest_ind(second, first, equal_var=False).confidence_interval()
    assert (found.low, found.high) == pytest.approx(welch, abs=0.03)
    spread = np.sqrt((first.var(ddof=1) + second.var(ddof=1)) / 2)
    assert found.g == pytest.approx((second.mean() - first.mean()) / spread, rel=0.03)


def test_unequal_lengths_make_no_difference_though_animals_habituate():
    rng, alarms = np.random.default_rng(3), 0
    for _ in range(60):
        groups = {
            name: [recording(rng.exponential(40, rng.poisson(4)), length) for _ in range(7)]
            for name, length in (("short", 60.0), ("long", 600.0))
        }
        compared = compare_groups(groups)
        alarms += any(row["reliable"] for row in compared.rows)
    assert alarms <= 3
    assert "cut to 60 s" in compared.notes[0]


def test_rates_count_time_in_view_and_latency_stops_at_the_window():
    groups = {"a": [recording([5, 20], in_view=30)], "Control": [recording([70], duration=80)]}
    compared = compare_groups(groups)
    values = {entry["measure"]: entry["values"] for entry in compared.measures}
    assert values["bouts"] == {"Control": [0], "a": [4]}
    assert values["latency"] == {"Control": [60], "a": [5]}
    assert compared.reference == "Control"


def test_an_aborted_recording_is_left_out():
    usual = [recording([n]) for n in range(4)]
    compared = compare_groups({"a": usual, "b": [recording([], duration=5), *usual]})
    assert (compared.window, compared.left_out) == (60, {"a": [], "b": [0]})


@pytest.mark.parametrize(("count", "reliable"), [(1, None), (3, None), (4, True)])
def test_few_recordings_give_no_verdict_however_many_bouts_they_hold(count, reliable):
    many = [recording(range(0, 50, 2))] * count
    compared = compare_groups({"a": [recording([])] * count, "b": many})
    row = row_of(compared, "bouts")
    assert row["reliable"] is reliable
    assert compared.summary[0].startswith("Too few" if reliable is None else "Chase: ")
    assert not reliable or row["low"] < 25 < row["high"]


def test_groups_in_which_nothing_happens_do_not_differ():
    compared = compare_groups({name: [recording([])] * 6 for name in "abc"})
    assert {row["reliable"] for row in compared.rows} == {False}
    assert len(compared.summary) == 2


def test_groups_are_checked():
    with pytest.raises(InputError, match="2 to 12 groups"):
        compare_groups({"a": [recording([])]})
    with pytest.raises(InputError, match="no group “c”"):
        compare_groups({"a": [recording([])], "b": []}, reference="c")
    assert row_of(compare_groups({"a": [recording([])], "b": []}), "bouts")["mean"] is None
