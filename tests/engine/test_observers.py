"""The interface that every model goes through, the pursuit model, and faulty plug-ins."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from models_engine.errors import InputError
from models_engine.observers import (
    CLIP,
    Observer,
    ObserverError,
    Parameter,
    fingerprint,
    installed,
    load_problems,
    observer,
    observers_for,
    predict_cells,
)
from models_engine.planning import MODELS, Parameters, explain, log_odds, predict
from models_engine.questions import Cells, Choice, Option, Slider
from models_engine.stimuli import StimulusSet, TrackClip, Video
from tests.plug_ins import CUE, add_package, restarted_with
from tests.results import crossed_set

MAZES = crossed_set()
VIDEO = Video("film", "", "", 4, names=("A", "B"))


def slider(hypothesis="approach", **more):
    return Slider(id="q", text="?", hypothesis=hypothesis, **{"about": "each_agent", **more})


class Giving(Observer):
    name, hypotheses = "giving", ("approach", "avoid")

    def __init__(self, result):
        self.result = result

    def posterior(self, stimulus, parameters):
        return self.result() if callable(self.result) else self.result


def test_pauses_and_either_hypothesis_follow_the_explanation():
    steps = np.array([explain(stimulus, "L2").p_approach.T for stimulus in MAZES])
    for hypothesis, expected in (("approach", steps), ("avoid", 1 - steps)):
        cells = Cells(MAZES, slider(hypothesis, pauses=[0, 1]))
        assert predict_cells("L2", cells) == pytest.approx(expected.ravel())


def test_a_choice_without_scores_is_predicted_by_its_options_ids():
    options = [Option(id=id, label=id) for id in ("avoid", "other", "approach")]
    cells = Cells(MAZES, Choice(id="q", text="?", about="b", options=options))
    p = predict(MAZES, "H1")[:, 1]
    expected = np.column_stack([1 - p, p * np.nan, p]).ravel()
    assert predict_cells("h1", cells) == pytest.approx(expected, nan_ok=True)


def test_a_model_predicts_only_what_it_can_read_and_is_asked():
    first, *_ = MAZES
    mixed = StimulusSet((VIDEO, first, replace(first, id="alone", b=())))
    assert np.isnan(predict_cells("H1", Cells(mixed, slider()))).tolist() == [1, 1, 0, 0, 1]
    assert tuple(each.name for each in observers_for(Cells(mixed, slider()))) == MODELS
    for question in (slider(about="clip"), slider("help"), slider("")):
        assert observers_for(Cells(mixed, question)) == []


def test_a_pause_in_seconds_gets_the_last_row_before_it():
    ramp = np.column_stack([np.linspace(0, 1, 5), np.linspace(1, 0, 5)])
    cells = Cells(StimulusSet((VIDEO,)), slider(about="clip", pauses=[0.9, 1, 3.5]))
    assert predict_cells(Giving({CLIP: ramp}), cells) == pytest.approx([0, 0.25, 0.75, 1])
    at_end = predict_cells(Giving({CLIP: [0.3, 0.7]}), cells)
    assert at_end == pytest.approx([np.nan, np.nan, np.nan, 0.3], nan_ok=True)


def test_log_odds_do_not_saturate():
    assert np.abs(log_odds(MAZES, "H1", Parameters(1000, 1000))).max() > 1e6


@pytest.mark.parametrize(
    ("result", "message"),
    [
        (
            {"a": np.full((2, 2), 0.5)},
            r"a in stimulus 'meet-open' has the shape \(2, 2\).*\(3, 2\)",
        ),
        ({"a": 0.5}, r"has the shape \(\)"),
        ({"a": [[np.nan, 1]]}, "holds NaN"),
        ({"a": [[-1, 2]]}, "negative"),
        ({"a": [[0.5, 0.2]]}, "sums to 0.7"),
        ({"c": [[0.5, 0.5]]}, "an agent that the stimulus does not have"),
        (None, "giving failed"),
        (lambda: 1 / 0, "giving failed. ZeroDivisionError"),
    ],
)
def test_a_wrong_result_is_one_message_that_names_the_model(result, message):
    with pytest.raises(ObserverError, match=message):
        predict_cells(Giving(result), Cells(MAZES, slider()))


def test_a_cancellation_is_not_blamed_on_the_model():
    def cancel(done, total):
        raise TimeoutError

    with pytest.raises(TimeoutError):
        predict_cells("H1", Cells(MAZES, slider()), progress=cancel)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("import no_such_library", "No module named 'no_such_library'"),
        ("raise SystemExit(3)", "SystemExit"),
        ("ClosingCue = 3", "not a int"),
        (CUE.replace('"closing"', '"l2"'), "already named 'l2'"),
        (CUE.replace('"closing"', '"verdict"'), "a key of the results"),
        (CUE.replace('("approach", "avoid")', '"approach"'), "two or more different names"),
        (CUE.replace('("mazes",)', '("maze",)'), "`kinds` must be"),
        (CUE.replace("Parameter(0.8,", "Parameter(8,"), "within its bounds"),
    ],
)
def test_a_plug_in_that_cannot_load_is_left_out_with_the_reason(tmp_path, source, message):
    built_in = installed()
    add_package(tmp_path, "broken", source)
    add_package(tmp_path, "working", CUE)
    with restarted_with(tmp_path):
        assert list(installed()) == [*built_in, "closing"]
        assert installed()["L2"] is built_in["L2"]
        assert message in load_problems()["broken"]
        with pytest.raises(ObserverError, match="broken:ClosingCue"):
            observer("broken")


def test_parameters_are_checked_by_name_and_bounds(tmp_path):
    add_package(tmp_path, "cue", CUE)
    with restarted_with(tmp_path):
        assert (predict(MAZES, "closing", {"weight": 2})[0] > predict(MAZES, "closing")[0]).all()
        for wrong, message in (({"wait": 1}, "it has weight, memory"), ({"memory": 2}, "0 to 1")):
            with pytest.raises(InputError, match=message):
                predict(MAZES, "closing", wrong)


def test_the_fingerprint_follows_a_module_and_the_helper_that_it_imports(tmp_path):
    prints = []
    for edit, scale in (("", 1), ("", 1), ("# edited", 1), ("", 2)):
        (tmp_path / "cue_helper.py").write_text(f"SCALE = {scale}")
        add_package(tmp_path, "cue", f"import cue_helper\n{CUE}{edit}")
        with restarted_with(tmp_path):
            installed()
            (tmp_path / "cue.py").write_text("Edited after loading, so this is not what runs.")
            prints.append(fingerprint(observer("closing")))
    assert prints[0] == prints[1]
    assert len(set(prints)) == 3


def test_the_fingerprint_follows_a_notebooks_code_and_data():
    def made(source, **names):
        cell = {"__name__": "__main__", "SCALE": 1, **names}
        exec(source.replace("* closed", "* closed * SCALE"), cell)
        return fingerprint(cell["ClosingCue"]())

    assert made(CUE) == made(CUE)
    edits = [made(CUE), made(CUE, SCALE=2), made(CUE.replace("[0.0]", "[1.0]"))]
    assert len({*edits, made(CUE.replace("Parameter(0.8", "Parameter(0.7"))}) == 4
    assert fingerprint(Giving(np.zeros(3))) != fingerprint(Giving(np.ones(3)))


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.floats(1e-6, 1e6), st.floats(1.001, 1e4), st.sampled_from(["uniform", "log-uniform"]))
def test_a_parameters_levels_are_distinct_and_within_its_bounds(low, ratio, prior):
    levels = Parameter(low, low, low * ratio, "", prior=prior).levels(41)
    assert (len(levels), levels[0], levels[-1]) == (41, low, low * ratio)


def clip(name, follows):
    """b wanders for eight seconds. a heads for b in the frames in which `follows` holds."""
    rng, a, b, headings = np.random.default_rng(3), [(100.0, 100.0)], [(400.0, 300.0)], [1.5, 0.0]
    for frame in range(160):
        headings += rng.normal(0, 0.2, 2)
        if follows(frame):
            headings[0] = np.arctan2(*np.subtract(b[-1], a[-1])[::-1])
        for track, heading in zip((a, b), headings, strict=True):
            track.append((track[-1][0] + 4 * np.cos(heading), track[-1][1] + 4 * np.sin(heading)))
    tracks = tuple(tuple((x + 900, y + 900) for x, y in track) for track in (a, b))
    return TrackClip(name, 20, (2000, 2000), tracks)


def test_pursuit_finds_the_chase_and_the_chaser_and_never_looks_past_a_pause():
    chase, wander = clip("chase", lambda frame: True), clip("wander", lambda frame: False)
    late = clip("late", lambda frame: frame >= 80)
    clips = StimulusSet((chase, wander, late))
    whole = predict_cells("pursuit", Cells(clips, slider("chase", about="clip", pauses=[0, 4])))
    start, halfway, end = whole.reshape(3, 3).T
    assert end[0] > 0.8 > end[2] > 0.3 > end[1]
    assert start == pytest.approx(0)
    assert halfway[2] == halfway[1]
    by_agent = predict(clips, "pursuit")
    assert by_agent[0] == pytest.approx([end[0], 0], abs=0.1)


def test_pursuit_reads_brief_still_and_gappy_clips():
    still, gone = ((1.0, 1.0),) * 30, ((5.0, 5.0), *(None,) * 29)
    tracks = [(still[:2], still[:2]), (still, still), (still, gone), (still, gone, gone[::-1])]
    clips = StimulusSet(tuple(TrackClip(str(n), 10, (9, 9), each) for n, each in enumerate(tracks)))
    cells = Cells(clips, slider("chase", about="clip"))
    assert predict_cells("pursuit", cells) == pytest.approx([0, 0, 0, 0])
