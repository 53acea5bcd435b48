"""Stills, videos and sheets from a gallery. What was saved is decoded and measured."""

from dataclasses import replace
from fractions import Fraction

import av
import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from experiment_app.lab.sets import create_set
from experiment_app.models import Membership, Role
from models_engine.stimuli import parse_stimuli
from tests.media_files import image, study_from, video

RED, GREEN = (0xB9, 0x2A, 0x10), (0x22, 0xBD, 0x9A)
MAZES = {"hall": ["." * 8, "...##..."]}
WALK = {"id": "walk", "maze": "hall", "a": [[0, 0], [0, 1], [0, 2], [0, 3]]}
TRACK = {"kind": "tracks", "fps": 4, "size": [10, 2], "tracks": {"a": [[0, 1], [10, 1]]}}

# As on a busy machine, a video has no picture for a moment after it is first asked for one.
LATE_PICTURES = """() => {
    const [asked, canvas] = [new WeakMap(), CanvasRenderingContext2D.prototype];
    const [{ drawImage }, bitmap] = [canvas, createImageBitmap.bind(window)];
    function isLate(source) {
        if (!asked.has(source)) asked.set(source, Date.now());
        return source instanceof HTMLVideoElement && Date.now() - asked.get(source) < 100;
    }
    canvas.drawImage = function (...all) { if (!isLate(all[0])) drawImage.apply(this, all) };
    window.createImageBitmap = (...all) => (isLate(all[0]) ? Promise.reject() : bitmap(...all));
}"""


@pytest.fixture
def gallery(owner, owner_page, tmp_path):
    """A viewer's Stimuli page. A step takes 100 ms, after a lead-in of 200."""
    entries = [
        WALK | {"factors": {"pace": "slow"}},
        {"id": "dash", **TRACK},
        {"id": "film", "kind": "video", "file": "film.mp4"},
        {"id": "photo", "kind": "image", "file": "photo.png"},
    ]
    study = study_from(
        tmp_path,
        [],
        {"film.mp4": video(0.5), "photo.png": image()},
        stimuli={"mazes": MAZES, "stimuli": entries},
        procedure={"step_ms": 100, "lead_in_ms": 200},
    )
    Membership.objects.update_or_create(team=study.team, user=owner, defaults={"role": Role.VIEWER})
    owner_page.goto(f"/studies/{study.slug}/stimuli/")
    return owner_page


def choose(page, id):
    page.keyboard.press("Escape")
    page.get_by_role("button", name=f"Save {id} as").click()


def saved(page, button, name):
    with page.expect_download() as download:
        page.get_by_role("button", name=button).click()
    assert download.value.suggested_filename == name
    expect(page.get_by_role("dialog").get_by_role("status")).to_have_text(f"Saved {name}.")
    return download.value.path()


def where(picture, colour, tolerance=24):
    """The pixels that have the colour."""
    return np.abs(np.asarray(picture, int)[..., :3] - colour).max(axis=-1) < tolerance


def front(picture):
    """How far right the red disc reaches, as a share of the width."""
    columns = where(picture, RED).sum(axis=0) > 2
    return (np.flatnonzero(columns).max() + 1) / len(columns)


def test_stills_have_their_printed_size_and_the_chosen_moment(gallery, check_page):
    choose(gallery, "walk")
    end = Image.open(saved(gallery, "Save still", "walk.png"))
    assert (end.width, round(end.info["dpi"][0])) == (1063, 300)  # 90 mm
    assert np.asarray(end.convert("RGBA"))[..., 3].min() == 255
    assert front(end) == pytest.approx(3.92 / 8, abs=0.01)
    check_page(gallery)

    gallery.get_by_label("Moment").fill("1")
    gallery.get_by_label("Printed width").select_option("180")
    early = Image.open(saved(gallery, "Save still", "walk-step-1.png"))
    assert early.width == 2126
    assert front(early) == pytest.approx(1.92 / 8, abs=0.01)

    choose(gallery, "film")
    gallery.get_by_label("Moment").fill("0.35")
    frame = Image.open(saved(gallery, "Save still", "film-0.35s.png"))
    square = np.flatnonzero(where(frame, (255, 255, 255), 100)[frame.height // 2, :-5])
    assert square.min() / frame.width == pytest.approx(12 / 64, abs=0.02)
    with av.open(saved(gallery, "Save video", "film.mp4")) as film:
        assert len(list(film.decode())) == 5

    choose(gallery, "photo")
    photo = Image.open(saved(gallery, "Save still", "photo.png"))
    assert where(photo, (0, 90, 200)).mean() > 0.99
    expect(gallery.get_by_role("button", name="Save video")).to_be_hidden()


def test_a_video_keeps_the_studys_timing_on_a_slow_machine(gallery):
    gallery.context.new_cdp_session(gallery).send("Emulation.setCPUThrottlingRate", {"rate": 2})
    choose(gallery, "walk")
    with av.open(saved(gallery, "Save video", "walk.mp4")) as file:
        stream, frames = file.streams.video[0], list(file.decode())
        codec = stream.codec_context
        assert (codec.name, codec.pix_fmt, codec.width) == ("h264", "yuv420p", 1920)
        assert (stream.average_rate, "mp4" in file.format.name) == (60, True)
    assert [frame.pts * frame.time_base for frame in frames] == [Fraction(n, 60) for n in range(31)]
    assert where(frames[0].to_ndarray(format="rgb24"), RED, tolerance=4).mean() > 0.02
    steps = np.clip((np.arange(31) / 60 - 0.2) / 0.1, 0, 3)
    fronts = [front(frame.to_ndarray(format="rgb24")[::4]) for frame in frames]
    assert fronts == pytest.approx((steps + 0.92) / 8, abs=0.006)  # A frame is 0.021.

    choose(gallery, "dash")
    with av.open(saved(gallery, "Save video", "dash.mp4")) as file:
        assert file.streams.video[0].frames == 60 * (0.2 + 0.25) + 1


def test_a_video_that_fails_or_is_cancelled_says_so(gallery):
    dialog = gallery.get_by_role("dialog")
    choose(gallery, "dash")
    gallery.route("**/videos/", lambda route: None)  # The server never replies.
    gallery.get_by_role("button", name="Save video").click()
    expect(dialog.get_by_role("progressbar")).to_be_visible()
    dialog.get_by_role("button", name="Cancel").click()
    expect(dialog.get_by_role("status")).to_have_text("Cancelled.", timeout=45_000)

    gallery.evaluate("delete window.VideoEncoder")
    gallery.get_by_role("button", name="Save video").click()
    expect(dialog.get_by_role("alert")).to_contain_text("cannot encode H.264")
    expect(gallery.get_by_role("button", name="Save still")).to_be_enabled()


def test_a_sheet_has_every_kind(gallery, check_page):
    gallery.evaluate(LATE_PICTURES)
    gallery.get_by_role("button", name="Save as one sheet").click()
    expect(gallery.get_by_text("180 × ")).to_be_visible(timeout=45_000)
    check_page(gallery)
    gallery.get_by_label("Stimuli in a row").select_option("4")
    with gallery.expect_download() as download:
        gallery.get_by_role("button", name="Save sheet").click()
    sheet = Image.open(download.value.path())
    assert (sheet.width, round(sheet.info["dpi"][0])) == (2126, 300)
    tiles = np.array_split(np.asarray(sheet), 4, axis=1)
    assert [where(tile, RED).any() for tile in tiles] == [True, True, False, False]
    assert where(tiles[2], (0, 0, 0)).mean() > 0.4
    assert where(tiles[3], (0, 90, 200)).mean() > 0.4
    # Each has its id under it, and the first has its factor too.
    lines = [np.array_split(~where(tile[-74:], (255, 255, 255)), 2) for tile in tiles]
    assert [[line.any() for line in own] for own in lines] == [[True, True], *[[True, False]] * 3]


def test_a_sheet_of_a_lab_set_holds_all_its_pages(owner, owner_page):
    [alone] = parse_stimuli({"mazes": MAZES, "stimuli": [WALK]})
    last = replace(alone, id="last", b=((1, 7), (0, 7), (0, 6), (0, 5)))
    lab_set = create_set("Many", owner, [*(replace(alone, id=f"s{n}") for n in range(63)), last])
    owner_page.goto(lab_set.get_absolute_url())
    owner_page.get_by_role("button", name="Save as one sheet").click()
    sheet = np.asarray(Image.open(saved(owner_page, "Save sheet", "many-sheet.png")))
    rows = np.array_split(sheet, 8)
    tiles = [tile for row in rows for tile in np.array_split(row, 8, axis=1)]
    assert all(where(tile, RED).any() for tile in tiles)
    assert [where(tile, GREEN).any() for tile in tiles] == [*[False] * 63, True]
