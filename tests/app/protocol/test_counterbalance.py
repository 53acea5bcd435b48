from hypothesis import given, settings
from hypothesis import strategies as st

from experiment_app.protocol.counterbalance import (
    COUNTERBALANCE_GROUPS,
    attention_checks,
    trial_order,
)

seeded = settings(derandomize=True, deadline=None, max_examples=50)


@seeded
@given(st.integers(0, 2**48), st.integers(1, 40))
def test_every_stimulus_comes_once_in_each_orientation(seed, count):
    expected = [(index, flipped) for index in range(count) for flipped in (False, True)]
    assert sorted(trial_order(seed, count)) == expected


def test_an_order_never_changes_between_releases():
    assert trial_order(7, 2) == ((1, True), (1, False), (0, True), (0, False))


def test_the_cells_cross_colour_with_option_order():
    assert {(cell.colours[0], cell.options) for cell in COUNTERBALANCE_GROUPS} == {
        (colour, (*goals, "cant_tell"))
        for colour in ("red", "green")
        for goals in [("approaching", "avoiding"), ("avoiding", "approaching")]
    }


@seeded
@given(st.integers(2, 200), st.integers(0, 10))
def test_attention_checks_come_before_real_trials(trials, checks):
    positions = [before for before, _ in attention_checks(trials, checks)]
    assert len(positions) == checks
    assert all(1 <= position <= trials for position in positions)
