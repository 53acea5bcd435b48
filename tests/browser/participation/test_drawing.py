"""The drawing code by itself, on canvases that are on no page."""

import pytest
from django.templatetags.static import static

from experiment_app.web.scenes import page_scene
from models_engine.stimuli import parse_stimuli

RED, GREEN, INK, WHITE = [185, 42, 16], [34, 189, 154], [29, 36, 51], [255, 255, 255]
COLOURS_AT = """async ([module, scene, [width, height], time, points]) => {
    const canvas = Object.assign(document.createElement("canvas"), { width, height });
    await (await import(module)).createPlayer(canvas, scene).show(time);
    const context = canvas.getContext("2d");
    return points.map(([x, y]) => [...context.getImageData(x * width, y * height, 1, 1).data]);
}"""
BOX_FRAMES = [
    {"a": [0, 0], "b": [1, 0], "boxes": [[1, 1]], "held": None},
    {"a": [0, 1], "b": [1, 0], "boxes": [[1, 1]], "held": [1, 1]},
    {"a": [0, 1], "b": [1, 1], "boxes": [[1, 2]], "held": [1, 2]},
]


@pytest.fixture
def colours(page):
    """The colours at some points, given as shares of the canvas's width and height."""
    page.goto("/sign-in/")

    def colours(entry, size, time, *points, **shared):
        [stimulus] = parse_stimuli({"stimuli": [{"id": "one", **entry}], **shared})
        given = [static("js/stimuli/player.js"), page_scene(stimulus), size, time, points]
        return [colour[:3] for colour in page.evaluate(COLOURS_AT, given)]

    return colours


def test_each_kind_is_drawn_at_any_size_and_time(colours):
    walk = {"maze": "hall", "a": [[0, 0], [0, 1], [0, 1], [0, 2]]}
    hall = {"mazes": {"hall": ["...#"]}}
    for size in ([400, 100], [4000, 1000]):
        assert colours(walk, size, 0.5, (0.25, 0.5), (0.6, 0.5), (0.9, 0.5), **hall) == [
            *(RED, WHITE, INK)
        ]
    # While it waits, a dial goes round on it: half-way through, on the right and not on the left.
    sides = (0.35, 0.5), (0.4, 0.5)
    assert colours(walk, [400, 100], 1, *sides, **hall) == [RED, RED]
    assert colours(walk, [400, 100], 1.5, *sides, **hall) == [RED, WHITE]

    paths = {"a": [[0, 5], [10, 5], None], "b": [None, None, [5, 5]]}
    tracks = {"kind": "tracks", "fps": 2, "size": [10, 10], "tracks": paths}
    middle = [colours(tracks, [500, 500], time, (0.5, 0.5)) for time in (0, 0.25, 0.75, 1)]
    assert middle == [[WHITE], [RED], [WHITE], [GREEN]]

    world = {"rows": 2, "columns": 3, "walls": [[[0, 1], [0, 2]]], "target": [0, 2]}
    boxes = {"kind": "boxes", **world, "steps_allowed": 4, "turns": "together"}
    wall, arm, fourth_step = (2 / 3, 0.2), (0.37, 0.645), (0.87, 0.895)
    start, holding = (
        colours(boxes | {"frames": BOX_FRAMES}, [604, 470], time, wall, arm, fourth_step)
        for time in (0, 1)
    )
    assert (start[0], start[1] != GREEN, start[2]) == (INK, True, RED)
    assert (holding[1], holding[2] != RED) == (GREEN, True)
