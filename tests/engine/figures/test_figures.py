"""Figures of any question, design and models, against numbers worked out in plain Python."""

import json
import re
import shutil
import subprocess
import sys
import zlib
from statistics import correlation, fmean, stdev
from urllib.parse import unquote
from xml.etree import ElementTree

import numpy as np
import polars as pl
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from plotly import graph_objects

from models_engine.comparison import (
    Judgments,
    fit_stimuli,
    power,
    report,
    simulate_table,
    summarise,
)
from models_engine.errors import InputError
from models_engine.figures import Stamp
from models_engine.figures.canvas import AGENT_MARKERS
from models_engine.figures.catalogue import question_figures
from models_engine.figures.labels import Labels
from models_engine.figures.thumbnails import thumbnail
from models_engine.questions import Cells, Choice, Number, Scale, Slider, Text
from models_engine.questions.answers import COLUMNS
from models_engine.stimuli import StimulusSet, TrackClip, Video
from tests.results import crossed_set

OPTIONS = [{"id": id, "label": f"<i>{id}"} for id in ("left", "right", "neither")]
KINDS = [
    (Slider, {"min": -50, "max": 50, "labels": ["<i>no", "yes"]}),
    (Scale, {}),
    (Number, {}),
    (Number, {"min": 3, "max": 1000}),
    (Choice, {"options": OPTIONS}),
    (Choice, {"options": [each | {"score": n / 2} for n, each in enumerate(OPTIONS)]}),
    (Text, {}),
]
FULL = {"models": 2, "people": 14, "kept": 1}
RATING = Slider(id="liking", text="How much?", min=-50, max=50)


def videos(count, **factors):
    """Each factor's levels take turns."""
    return StimulusSet(
        tuple(
            Video(
                f"v{n}",
                "v.mp4",
                "0" * 64,
                5,
                names=("<i>cat", "dog"),
                factors={name: levels[n % len(levels)] for name, levels in factors.items()},
            )
            for n in range(count)
        )
    )


def table_of(rows):
    rows = [{"condition": "", "question": "liking", "agent": ""} | row for row in rows]
    return pl.DataFrame(rows, schema=COLUMNS)


def traces(figure, view=0, **wanted):
    return [t for t in figure.specs[view]["data"] if wanted.items() <= t.items()]


@settings(max_examples=40, deadline=None, derandomize=True)
@example(kind=KINDS[0], about="each_agent", pauses=[1], stimuli=videos(4, cue="xy"), **FULL)
@example(kind=KINDS[4], about="clip", pauses=[], stimuli=crossed_set(), **FULL)
@given(
    kind=st.sampled_from(KINDS),
    about=st.sampled_from(["clip", "each_agent", "b"]),
    pauses=st.sampled_from([[], [1]]),
    stimuli=st.sampled_from(
        [videos(1), videos(16, cue=["<i>x", "2"]), crossed_set("<i>{}".format)]
    ),
    models=st.sampled_from([0, 1, 2, 7]),
    people=st.sampled_from([1, 14]),
    kept=st.sampled_from([0.3, 1]),
)
def test_any_results_give_valid_figures_in_which_names_stay_text(
    kind, about, pauses, stimuli, models, people, kept
):
    question = kind[0](id="q", text="?", about=about, pauses=pauses, **kind[1])
    cells, rng = Cells(stimuli, question), np.random.default_rng(0)
    predictions = {}
    if question.is_scored or isinstance(question, Choice):
        predictions = {f"<i>model {n}": rng.random(len(cells)) for n in range(models)}
    table = simulate_table(cells, next(iter(predictions.values()), None), people, rng)
    condition = pl.when(pl.col("participant") % 2 == 0).then(pl.lit("x")).otherwise(pl.lit("y"))
    table = table.with_columns(condition=condition).cast(COLUMNS)
    table = table.filter((rng.random(table.height) < kept) | (np.arange(table.height) == 0))
    for values in list(predictions.values())[1:2]:
        values[0] = np.nan
    found = report(cells, Judgments.from_table(table, cells), predictions)
    summary = summarise(table, stimuli, question, ["x", "y"])
    labels = Labels(question, stimuli, Stamp.of(people, simulated=True))
    figures = question_figures(labels, found, summary)

    assert ("scatter" in figures) == bool(predictions)
    assert "distribution-q" in figures
    for figure in figures.values():
        if (models, people, kept) == (2, 14, 1):  # Plotly's own check of every property is slow.
            figure.to_plotly()
        for spec in figure.specs:
            assert "Simulated data" in spec["layout"]["title"]["text"]
            drawn = [
                {k: v for k, v in trace.items() if k != "customdata"} for trace in spec["data"]
            ]
            text = json.dumps([drawn, spec["layout"]], allow_nan=False)
            assert "<i>" not in text
    assert "<i>" not in found._repr_html_() + summary._repr_html_()


def test_the_main_figure_splits_separate_samples_and_keeps_the_questions_scale():
    stimuli, rng = videos(12, experiment="12"), np.random.default_rng(1)
    truth = rng.random(12)
    rows = [
        {"participant": person, "stimulus": n, "value": 80 * truth[n] - 40 + rng.uniform(-9, 9)}
        for person in range(16)
        for n in range(person % 2, 12, 2)
    ]
    cells, rival = Cells(stimuli, RATING), rng.random(12)
    judgments = Judgments.from_table(table_of(rows), cells)
    found = report(cells, judgments, {"true": truth, "rival": rival})
    figure = found.figures()["scatter"]
    assert list(figure.views)[figure.initial_view] == "By experiment"

    values = [[row["value"] for row in rows if row["stimulus"] == n] for n in range(1, 12, 2)]
    means = [fmean(each) for each in values]
    [points] = traces(figure, 1, xaxis="x5", mode="markers")
    assert points["x"] == pytest.approx(100 * rival[1::2] - 50, abs=1e-4)
    assert points["y"] == pytest.approx(means)
    margins = [2.3646 * stdev(each) / 8**0.5 for each in values]
    assert points["error_y"]["array"] == pytest.approx(margins, abs=1e-3)
    r = correlation(means, rival[1::2].tolist())
    assert traces(figure, 1, xaxis="x6", mode="markers")[1]["y"] == pytest.approx([r])
    titles = [each["text"] for each in figure.specs[1]["layout"]["annotations"]]
    assert f"r = {r:.3f} [" in titles[4]
    assert f"Noise ceiling {found.by_factor[1].noise_ceiling:.3f}" in titles[5]
    assert isinstance(found.figure(), graph_objects.Figure)
    assert found.figure().layout.title.text == "16 participants"
    assert "Simulated data" in found.figure("means", simulated=True).layout.title.text
    with pytest.raises(InputError, match="choose from scatter, levels"):
        found.figure("pie")
    with pytest.raises(InputError, match="it has 'All together', 'By experiment'"):
        found.figure(view="By colour")


def test_a_time_course_puts_each_pause_at_its_time_beside_the_model():
    question = RATING.model_copy(update={"pauses": [1, 3]})
    cells = Cells(videos(2), question)
    rows = [
        {"participant": 0, "stimulus": key.stimulus, "at": key.at, "value": 5.0 * n}
        for n, key in enumerate(cells.keys)
    ]
    found = report(cells, Judgments.from_table(table_of(rows), cells), {"m": np.arange(6) / 10})
    figures = found.figures()
    model, people = traces(figures["time-courses"], xaxis="x2")
    assert (people["x"], people["y"]) == ([1, 3, 5], pytest.approx([15, 20, 25]))
    assert (model["x"], model["y"]) == ([1, 3, 5], [-20, -10, 0])
    [bars] = traces(figures["means"], type="bar")
    assert [bars["base"] + length for length in bars["y"]] == pytest.approx([10, 25])


def test_agents_go_by_the_names_that_their_stimuli_give():
    labels = Labels(RATING, videos(2), Stamp(""), {"b": "Wolf"})
    assert (labels.agent("b"), labels.wording("Did the {b} run?")) == ("Dog", "Did the dog run?")
    labels = Labels(RATING, crossed_set(), Stamp(""), {"b": "wolf"})
    assert labels.agent_key == "a: Red disc · b: Wolf"


def test_a_fit_and_a_power_analysis_of_any_models_draw_themselves():
    cells, rng = Cells(videos(10), RATING), np.random.default_rng(2)
    fixed = {"a-b": rng.random(10), "<c>": rng.random(10)}
    judgments = Judgments.from_table(simulate_table(cells, fixed["a-b"], 12, rng), cells)
    fitted = fit_stimuli(cells, judgments, fixed=fixed)
    assert fitted.figure().data[2].x == (fitted.models["<c>"].held_out_difference,)
    assert "&lt;c&gt;" in fitted._repr_html_()
    for models, words in ((fixed, "tells a-b from &lt;c&gt; in"), ({"m": fixed["a-b"]}, "detects")):
        planned = power(cells, [8], 2, fixed=models)
        assert words in planned._repr_html_()
        assert "Simulated data" in planned.figure("recovery").layout.title.text


def test_a_thumbnail_is_valid_svg_that_ends_where_the_agents_did():
    track = tuple((n / 10, 5.0) if n % 7 else None for n in range(200))
    sketch = thumbnail(TrackClip("t", 30, (20, 10), (track,)))
    svg = ElementTree.fromstring(unquote(sketch.address.partition(",")[2]))
    assert sketch.aspect == 2
    assert (svg[-1].get("cx"), svg[-1].get("cy")) == ("99.5", "25")
    assert ElementTree.fromstring(thumbnail(crossed_set().stimuli[0]).svg)[-2].get("cx") == "2.5"
    assert thumbnail(videos(1).stimuli[0]) is None


def test_a_saved_figure_has_its_printed_width(tmp_path, require):
    cells = Cells(crossed_set(), RATING)
    table = simulate_table(cells, None, 3, np.random.default_rng(0))
    figure = summarise(table, cells.stimuli, RATING).figures()["means"]
    with pytest.raises(InputError, match=r"must end in \.svg"):
        figure.save(tmp_path / "means.gif")
    with pytest.raises(InputError, match="could not be written"):
        figure.save(tmp_path / "absent" / "means.html")
    require(any(map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), "Chromium")
    figure.save(tmp_path / "means.svg")
    svg = ElementTree.parse(tmp_path / "means.svg").getroot()
    assert float(svg.get("width")) / 96 * 25.4 == pytest.approx(180)
    assert len(svg.findall(".//{http://www.w3.org/2000/svg}image")) == 6

    figure.save(tmp_path / "means.pdf")
    streams = re.findall(rb"stream\n(x.*?)\nendstream", (tmp_path / "means.pdf").read_bytes(), re.S)
    [page] = (
        each for each in map(zlib.decompress, streams) if b"/Figure" in each and b" cm" in each
    )
    shown = re.search(rb"(\S+) (\S+) (\S+) (\S+) re\nW", page).groups()  # at 300 to the inch
    whole = [0, 0, 180, 180 * figure.height / figure.saved_width]
    assert [float(dots) / 300 * 25.4 for dots in shown] == pytest.approx(whole, abs=0.3)


def test_the_labels_of_neighbouring_bars_do_not_run_together():
    rating = Slider(id="liking", text="How much?", about="each_agent")
    cells = Cells(crossed_set(lambda id: id[:2] + id[-2:]), rating)
    judgments = Judgments.from_table(
        simulate_table(cells, None, 3, np.random.default_rng(0)), cells
    )
    found = report(cells, judgments, {"up": np.arange(12) / 11, "down": np.arange(12)[::-1] / 11})
    figure = found.figures()["separating-cells"]
    axis = figure.specs[0]["layout"]["xaxis"]
    assert axis["tickangle"] == 0
    lines = {line for tick in axis["ticktext"] for line in tick.split("<br>")}
    assert "diamond" in lines
    assert 6.2 * max(map(len, lines)) < figure.saved_width / len(axis["ticktext"])


def test_an_option_that_names_an_agent_has_its_colour():
    labels = {"none": "Neither", "second": "{b}", "first": "{a}"}
    options = [{"id": id, "label": label} for id, label in labels.items()]
    cells = Cells(crossed_set(), Choice(id="chaser", text="Who chased?", options=options))
    judgments = Judgments.from_table(
        simulate_table(cells, None, 3, np.random.default_rng(0)), cells
    )
    figure = report(cells, judgments, {}).figures()["shares"]
    colours = {bar["name"]: bar["marker"]["color"] for bar in traces(figure, type="bar")}
    assert colours["Red disc"] == AGENT_MARKERS["a"]["color"]
    assert colours["Green diamond"] == AGENT_MARKERS["b"]["color"]
    assert len(set(colours.values())) == 3


def test_only_showing_or_saving_a_figure_loads_plotly():
    code = "import sys, models_engine.figures.notebook; sys.exit('plotly' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
