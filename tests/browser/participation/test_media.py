"""Videos and images: loading them, pausing them, and browsers that cannot play them."""

import pytest
from playwright.sync_api import expect

from experiment_app.models import Participant, Study, Trial
from experiment_app.studies.lifecycle import set_status
from experiment_app.studies.recruitment import set_recruitment
from tests.browser.participant import (
    BRIEF,
    NO_RULES,
    click,
    come_online,
    completion_code,
    expect_heading,
    press,
    unlocked,
    wait_for,
    wait_for_offline_copy,
)
from tests.media_files import SLIDER, study_from, video

# A canvas is read once the script that drew on it is done, since only that picture is shown.
FRAMES_DRAWN = """
    const { drawImage } = CanvasRenderingContext2D.prototype;
    const probe = new OffscreenCanvas(64, 48).getContext("2d", { willReadFrequently: true });
    window.drawn = [];
    CanvasRenderingContext2D.prototype.drawImage = function (source, ...place) {
        drawImage.call(this, source, ...place);
        if (source instanceof HTMLVideoElement) queueMicrotask(() => {
            probe.drawImage(this.canvas, ...place, 0, 0, 64, 48);
            const row = probe.getImageData(0, 24, 64, 1).data;
            drawn.push(Math.round(row.findIndex((red, n) => n % 4 === 0 && red > 128) / 16));
        });
    };
"""
CLOCK_LAGS_BEHIND_PICTURE = """
    const { get, set } = Object.getOwnPropertyDescriptor(HTMLMediaElement.prototype, "currentTime");
    Object.defineProperty(HTMLMediaElement.prototype, "currentTime", {
        get() { return Math.max(0, get.call(this) - (this.paused ? 0 : 0.15)) },
        set,
    });
"""
SOUND_NEEDS_A_PRESS = """
    const { play } = HTMLMediaElement.prototype;
    HTMLMediaElement.prototype.play = function () {
        if (window.pressed) return play.call(this);
        return Promise.reject(new DOMException("", "NotAllowedError"));
    };
    const note = ({ target }) => { window.pressed = target.textContent === "Play" };
    addEventListener("click", note, true);
"""


@pytest.fixture
def videos(owner, tmp_path, transactional_db):
    def make(count=1, seconds=0.3, **question):
        files = {f"{n}.mp4": video(seconds, shade=20 * n) for n in range(count)}
        entries = [{"id": name[0], "kind": "video", "file": name} for name in files]
        design = {"questions": [SLIDER | question], "procedure": BRIEF, "exclusion": NO_RULES}
        study = study_from(tmp_path, entries, files, "--owner=owner", **design)
        set_status(study, Study.Status.OPEN, owner)
        return study

    return make


def begin(page, study, query=""):
    page.goto(f"/s/{study.link}/{query}")
    for name in ("I agree to take part", "Continue", "Continue"):
        press(page, name)


def rate(page):
    unlocked(page)
    click(page, ".trial [type=range]", ".trial .row .primary")


@pytest.mark.parametrize("clock", ["", CLOCK_LAGS_BEHIND_PICTURE], ids=["exact", "lagging"])
def test_a_video_stops_on_the_frame_of_its_pause(page, videos, clock):
    page.add_init_script(FRAMES_DRAWN + clock)
    begin(page, videos(seconds=0.8, pauses=[0.39]))
    unlocked(page)
    first_play = page.evaluate("drawn.splice(0)")
    assert max(first_play) == first_play[-1] == 3
    press(page, "Replay")
    while not page.evaluate("drawn.includes(3)"):
        page.wait_for_timeout(50)
    page.wait_for_timeout(300)
    assert max(page.evaluate("drawn.splice(0)")) == 3
    rate(page)
    unlocked(page)
    assert page.evaluate("[Math.min(...drawn) >= 3, drawn.at(-1)]") == [True, 7]
    rate(page)
    assert completion_code(page)


def test_a_trial_waits_for_its_whole_file_however_often_loading_fails(new_page, videos, check_page):
    page = new_page(service_workers="block")
    page.route("**/media/*", lambda route: route.fulfill(body="Sign in to this hotel's network"))
    page.route("**/media/*", lambda route: route.abort(), times=1)
    with page.expect_response("**/media/*"):
        begin(page, videos())
    expect_heading(page, "Loading the next clip…")
    page.evaluate("document.getAnimations().forEach((animation) => animation.finish())")
    check_page(page)
    page.unroute("**/media/*")
    come_online(page)
    rate(page)
    assert completion_code(page)


def test_videos_are_loaded_ahead_so_that_the_study_goes_on_offline(page, videos):
    study, loaded = videos(3), set()
    page.on("requestfinished", lambda request: loaded.add(request.url.partition("/media/")[2]))
    begin(page, study)
    wait_for_offline_copy(page)
    while not loaded >= set(study.protocol.media):
        page.wait_for_timeout(50)
    page.context.set_offline(True)
    for _ in range(2):
        rate(page)
    assert page.reload().from_service_worker
    rate(page)
    page.context.set_offline(False)
    assert completion_code(page)
    assert Trial.objects.count() == 3


def test_a_browser_that_holds_back_sound_gets_a_play_button(page, videos):
    page.add_init_script(SOUND_NEEDS_A_PRESS)
    begin(page, videos())
    wait_for(page, ".picture button")
    page.wait_for_timeout(1000)
    expect(page.get_by_role("slider")).to_be_disabled()
    page.keyboard.press("Enter")
    rate(page)
    assert completion_code(page)
    assert Trial.objects.get().longest_gap_ms < 1000


def test_a_browser_that_cannot_play_a_video_is_told_and_frees_its_place(new_page, videos, owner):
    page, study = new_page(service_workers="block"), videos()
    set_recruitment(study, "prolific", {"incompatible": {"code": "CODEC"}}, owner)
    page.route("**/media/*", lambda route: route.fulfill(content_type="video/mp4", body="unknown"))
    with page.expect_response("**/run/departure"):
        begin(page, study, "?PROLIFIC_PID=ada")
    expect(page.get_by_text("could not show one of the study's videos")).to_be_visible()
    assert (completion_code(page), Participant.objects.get().state) == ("CODEC", "abandoned")
