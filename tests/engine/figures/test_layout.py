"""Stimuli arranged by their own factors."""

from dataclasses import replace

from hypothesis import given, settings
from hypothesis import strategies as st

from models_engine.figures.layout import ROW_LENGTH, lay_out
from models_engine.planning import StimulusSet, builtin_stimuli

PAPER = builtin_stimuli("social-goals")


def tagged(factors):
    return StimulusSet(
        tuple(replace(PAPER.stimuli[0], id=f"s{n}", factors=each) for n, each in enumerate(factors))
    )


def drawn(factors):
    layout = lay_out(tagged(factors))
    return layout.across, [(row.title, row.labels) for row in layout.rows]


def test_the_papers_set_is_four_movements_by_seven_contexts():
    layout = lay_out(PAPER)
    assert layout.across == "context"
    assert [[PAPER.stimuli[at].id for at in row.stimuli] for row in layout.rows] == [
        [f"c{context}-{movement}" for context in range(1, 8)]
        for movement in ("RL", "RR", "LL", "LR")
    ]


def test_without_a_varying_factor_stimuli_are_listed():
    assert drawn([{}, {}]) == drawn([{"f": "x"}] * 2) == (None, [("", ["s0", "s1"])])


def test_one_factor_is_the_axis_or_the_rows():
    assert drawn([{"gap": gap} for gap in ("10", "2", "1")]) == ("gap", [("", ["1", "2", "10"])])
    assert drawn([{"kind": kind} for kind in "xyxyxy"]) == (
        None,
        [("kind: x", ["s0", "s2", "s4"]), ("kind: y", ["s1", "s3", "s5"])],
    )


def test_three_factors_put_the_longest_across():
    across, rows = drawn([{"f": f, "g": g, "h": h} for f in "ab" for g in "123" for h in "xy"])
    assert across == "g"
    assert [title for title, _ in rows] == [f"f: {f} · h: {h}" for f in "ab" for h in "xy"]


def test_many_levels_wrap_evenly():
    assert [len(labels) for _, labels in drawn([{"n": str(n)} for n in range(30)])[1]] == [10] * 3


@settings(derandomize=True, deadline=None)
@given(
    st.lists(
        st.dictionaries(st.sampled_from("fgh"), st.sampled_from(["1", "2", "nan", "x", "unset"])),
        min_size=1,
        max_size=40,
    )
)
def test_every_stimulus_has_exactly_one_place(factors):
    rows = lay_out(tagged(factors)).rows
    places = [at for row in rows for at in row.stimuli if at is not None]
    assert sorted(places) == list(range(len(factors)))
    assert all(0 < len(row.labels) == len(row.stimuli) <= ROW_LENGTH for row in rows)
