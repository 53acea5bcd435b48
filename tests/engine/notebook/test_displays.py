"""How stimuli, explanations, trajectories and stories show themselves."""

import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from bs4 import BeautifulSoup

from models_engine.errors import InputError
from models_engine.figures.thumbnails import thumbnail
from models_engine.planning import explain
from models_engine.playground import Trajectory, narrate, simulate_game
from models_engine.stimuli import MediaFile, StimulusSet, parse_stimuli
from tests.engine.notebook.kinds import EVERY_KIND
from tests.people import SMALL_SET


def text_of(shown):
    return BeautifulSoup(shown._repr_html_(), "html.parser").get_text(" ")


@pytest.mark.parametrize("stimulus", EVERY_KIND.stimuli, ids=lambda each: each.kind)
def test_a_drawn_stimulus_is_a_figure_and_any_is_a_table(stimulus):
    assert stimulus.id in text_of(stimulus)
    if isinstance(stimulus, MediaFile):
        assert stimulus._repr_mimebundle_() == {}
        with pytest.raises(InputError, match="nothing to draw"):
            stimulus.figure()
        return
    figure = stimulus.figure()
    assert figure.layout.images[0].source == thumbnail(stimulus, cropped=False).address
    assert len(figure.data) == len(stimulus.agents)
    assert "<i>" not in figure.layout.title.text


def test_a_maze_is_drawn_whole_on_axes_that_count_its_squares():
    layout = EVERY_KIND.stimuli[0].figure().layout
    assert "viewBox='0 0 23 23'" in layout.images[0].source
    assert (layout.xaxis.range, layout.yaxis.range) == ((-0.5, 22.5), (22.5, -0.5))


def test_a_set_stays_short_and_shows_what_was_not_read():
    assert len(EVERY_KIND.figure().layout.images) == 3
    [one, _] = read = parse_stimuli(SMALL_SET | {"colour": "blue"})
    for shown in (text_of(read), read.figure().layout.title.text):
        assert "'colour' is not read" in shown
    many = StimulusSet(tuple(replace(one, id=f"s{n}") for n in range(100)))
    assert many._repr_html_().count("<tr>") == 11
    assert len(many.figure(view="Part 3").layout.images) == 4
    assert StimulusSet(())._repr_mimebundle_() == {}


@pytest.mark.parametrize(("model", "curves"), [("H1", 2), ("L2", 4)])
def test_an_explanation_shows_its_posteriors(model, curves):
    explanation = explain(parse_stimuli(SMALL_SET).stimuli[1], model)
    drawn = [trace.y for trace in explanation.figure().data if trace.name]
    assert len(drawn) == curves
    np.testing.assert_allclose(drawn[:2], explanation.p_approach, atol=1e-4)
    assert f"What {model} infers from chase" in text_of(explanation)
    frame = explanation.to_frame().set_index(["agent", "step"])
    assert frame.loc[("b", 1), "p_approach"] == explanation.p_approach[1, 1]
    assert frame["p_believes_approach"].isna().all() == (model == "H1")


def test_a_simulated_game_and_its_story_say_so_and_a_recording_does_not():
    game, _ = simulate_game("tag", np.random.default_rng(0), duration=40)
    recorded = replace(game, objects=("<b>", "B", "C", "D"), simulated=False, notes=())
    for track in (game, recorded):
        story = narrate(track)
        assert story.to_dict()["summary"] in text_of(story)
        assert [*story.figure().data[0].y] == story.belief_curves()["curves"][0]["values"]
        assert track.objects[0] in text_of(track)
        json.dumps(track.figures()["paths"].specs, allow_nan=False)
        for shown in (track, story):
            for text in (text_of(shown), shown.figure().layout.title.text):
                assert ("Simulated data" in text) == track.simulated
    assert "does not test against chance" in text_of(narrate(game, "paper"))


def test_a_story_in_which_nothing_happens_has_no_figure():
    story = narrate(Trajectory(("1", "2"), np.arange(20) / 5, np.ones((20, 2, 2)) * [[1], [5]]))
    assert story.figures() == {}
    assert story.to_dict()["summary"] in text_of(story)


def test_importing_the_engine_loads_nothing_for_frames_or_figures():
    code = (
        "import sys, models_engine.planning, models_engine.comparison; "
        "from models_engine.playground import Story, Trajectory; "
        "print({'pandas', 'polars', 'plotly', 'models_engine.figures'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
