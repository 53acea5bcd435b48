"""A trial under the conditions that participants really bring."""

import pytest
from playwright.sync_api import expect

from experiment_app.models import Participant, Trial
from experiment_app.studies.lifecycle import edit_protocol
from experiment_app.studies.recruitment import set_recruitment
from tests.browser.participant import (
    FAST,
    answer,
    answer_trials,
    begin,
    completion_code,
    consent,
    expect_trial,
    press,
    reword_options,
    take_part,
    unlocked,
    without_playback_check,
)
from tests.people import open_study

BARE = {"comprehension_check": False, "practice": False}
FREEZE_EVERY_FRAME = """
    const requestFrame = requestAnimationFrame;
    window.frozen = 0;
    window.requestAnimationFrame = (callback) => requestFrame((time) => {
        const until = performance.now() + (window.frozen-- > 0 ? 300 : 0);
        while (performance.now() < until);
        callback(time);
    });
"""
PIXELS_CHANGED = """async (files) => {
    const [one, other] = await Promise.all(files.map(async (png) => {
        const image = await createImageBitmap(new Blob([new Uint8Array(png)]));
        const context = new OffscreenCanvas(image.width, image.height).getContext("2d");
        context.drawImage(image, 0, 0);
        return context.getImageData(0, 0, image.width, image.height).data;
    }));
    return one.filter((red, n) => n % 4 === 0 && Math.abs(red - other[n]) > 100).length;
}"""


@pytest.fixture
def quick(owner):
    return open_study(owner, **FAST, **BARE)


def submit(page):
    """Answer the trial on screen, and return it as stored."""
    with page.expect_response("**/trials/*"):
        answer(page)
    return Trial.objects.latest("position")


def test_the_numpad_stores_what_was_pressed_with_numlock_off(page, quick):
    begin(page, quick)
    page.evaluate("addEventListener('keydown', (event) => { window.lastKey = event.key; })")
    for position, (digit, key) in enumerate([(2, "ArrowDown"), (3, "PageDown")], 1):
        expect_trial(page, position)
        unlocked(page)
        for _ in range(2):
            page.keyboard.press(f"Numpad{digit}")
        assert page.evaluate("lastKey") == key
        with page.expect_response("**/trials/*"):
            page.keyboard.press("NumpadEnter")
    assert list(Trial.objects.order_by("position").values_list("numbers")) == [("1,1",), ("2,2",)]


@pytest.mark.parametrize("colours", ["forced", "overridden"])
def test_the_chosen_answer_shows_whatever_becomes_of_the_colours(new_page, quick, colours):
    page = new_page(forced_colors="active" if colours == "forced" else "none", bypass_csp=True)
    begin(page, quick)
    unlocked(page)
    expect(page.locator("meta[name=darkreader-lock]")).to_be_attached()
    if colours == "overridden":  # as an extension that ignores the lock does
        page.add_style_tag(
            content="* { background: #111 !important; color: #eee !important; "
            "border-color: #eee !important; }"
        )
    # Firefox before 121 drops every rule with :has().
    rules = "[...document.styleSheets].flatMap((s) => [...s.cssRules]).map((r) => r.cssText)"
    assert not [rule for rule in page.evaluate(rules) if ":has(" in rule]
    option = page.locator("label", has=page.locator("input[name=red][value=avoiding]"))
    looks = []
    for value in ("approaching", "avoiding", "cant_tell"):
        page.click(f"input[name=red][value={value}]")
        page.click(".trial h1")  # so that no focus ring does the job
        looks.append(list(option.screenshot()))
    assert page.evaluate(PIXELS_CHANGED, looks[:2]) > 15
    assert page.evaluate(PIXELS_CHANGED, looks[::2]) < 5
    mark = "getComputedStyle(document.querySelector('.agent.red'), '::before').backgroundColor"
    assert page.evaluate(mark) == "rgb(185, 42, 16)"


@pytest.mark.parametrize(
    ("width", "height", "text"),
    [(360, 640, 200), (740, 340, 200), (180, 320, 100), (370, 170, 100)],
)
def test_large_text_or_zoom_leaves_a_maze_and_readable_labels(
    new_page, quick, owner, check_page, width, height, text
):
    reword_options(quick, owner, approaching="Annäherungsversuch des Außerirdischen")
    page = new_page(
        viewport={"width": width, "height": height}, screen={"width": 360, "height": 640}
    )
    begin(page, quick)
    page.evaluate(f"document.documentElement.style.fontSize = '{text}%'")
    for position in (1, 2):
        expect_trial(page, position)
        unlocked(page)
        maze = page.locator("canvas").bounding_box()
        assert min(maze["width"], maze["height"]) >= 0.65 * min(width, height)
        expect(page.locator("canvas")).to_be_in_viewport(ratio=0.99)
        overflows = "(all) => all.filter((one) => one.scrollWidth > one.clientWidth + 1).length"
        assert page.locator("#stage, header, .options label").evaluate_all(overflows) == 0
        check_page(page)
        press(page, "Replay")
        expect(page.locator("canvas")).to_be_in_viewport(ratio=0.99)
        answer(page)


def test_a_reload_gives_no_extra_play(page, owner):
    study = open_study(owner, **BARE, step_ms=600, lead_in_ms=900)
    begin(page, without_playback_check(study, owner))
    expect_trial(page, 1)
    answer(page)
    expect_trial(page, 2)
    page.reload()  # during the first play, which therefore starts again
    for _ in range(2):
        press(page, "Replay")
    page.reload()
    expect_trial(page, 2)
    assert page.locator(".trial fieldset:enabled").count() == 2
    press(page, "Replay")
    page.reload()
    unlocked(page)
    expect(page.get_by_role("button", name="Replay")).to_be_disabled()
    trial = submit(page)
    assert (trial.position, trial.replays, trial.interruptions) == (2, 3, 1)
    assert trial.shown_ms >= 1500
    press(page, "Continue")
    assert submit(page).replays == 0


def test_opening_withdraw_interrupts_the_clip(page, owner):
    study = open_study(owner, **BARE, step_ms=1000, lead_in_ms=1000)
    begin(page, without_playback_check(study, owner))
    press(page, "Withdraw")
    page.wait_for_timeout(2200)
    press(page, "Stay in the study")
    assert page.locator(".trial fieldset:enabled").count() == 0
    trial = submit(page)
    assert (trial.interruptions, trial.shown_ms >= 2000) == (1, True)


@pytest.mark.parametrize(("width", "height"), [(1280, 720), (360, 640)])
def test_the_offline_notice_covers_nothing(new_page, quick, check_page, width, height):
    page = new_page(viewport={"width": width, "height": height})
    begin(page, quick)
    page.context.set_offline(True)
    answer(page)
    expect(page.locator("#connection")).to_contain_text("cannot reach the server")
    on_top = """(one) => {
        const { x, y, width, height } = one.getBoundingClientRect();
        return one.contains(document.elementFromPoint(x + width / 2, y + height / 2));
    }"""
    for part in ("#progress", "#progress progress", "#withdraw > button", "#connection", "canvas"):
        assert page.locator(part).evaluate(on_top), part
    check_page(page)
    press(page, "Withdraw")
    expect(page.get_by_role("dialog")).to_be_visible()


def test_a_slow_computer_leaves_before_the_trials_with_its_own_code(page, quick, owner):
    set_recruitment(quick, "prolific", {"incompatible": {"code": "SLOW"}}, owner)
    page.add_init_script(f"{FREEZE_EVERY_FRAME}; window.frozen = Infinity")
    consent(page, quick, "?PROLIFIC_PID=abc&SESSION_ID=s1")
    press(page, "Continue")
    assert completion_code(page) == "SLOW"
    expect(page.get_by_role("heading", level=1)).to_have_text("This device cannot show the study")
    assert not Trial.objects.exists()


@pytest.mark.parametrize(("limit", "frozen_frames"), [(25, 2), (None, 10**6)])
def test_a_hiccup_or_a_study_without_the_rule_turns_no_one_away(page, owner, limit, frozen_frames):
    study = open_study(owner, **FAST, comprehension_check=False)
    edit_protocol(study, owner, exclusion={"max_choppy_percent": limit})
    page.add_init_script(FREEZE_EVERY_FRAME)
    consent(page, study)
    page.evaluate(f"window.frozen = {frozen_frames}")
    press(page, "Continue")
    answer(page)
    expect(page.get_by_role("heading", name="Ready?")).to_be_visible(timeout=20_000)


@pytest.mark.parametrize("reported", [True, False])
def test_a_browser_that_reports_automation_is_excluded_and_still_gets_its_code(
    page, owner, reported
):
    study = open_study(owner, **FAST, **BARE, automation=True)
    if not reported:
        page.add_init_script("Object.defineProperty(navigator, 'webdriver', { value: false })")
    code = take_part(page, study)
    person = Participant.objects.get()
    assert (code, person.automation) == (person.completion_code, ["webdriver"] * reported)
    assert any("a program controlled it" in reason for reason in person.broken_rules) == reported


def test_without_the_rule_the_browser_sends_no_evidence(page, quick):
    begin(page, quick)
    with page.expect_request("**/trials/1") as sent:
        answer(page)
    assert "webdriver" not in sent.value.post_data_json


def test_a_stored_attention_text_without_its_placeholder_still_names_the_answer(page, owner):
    study = open_study(owner, **FAST, **BARE, attention_checks=1)
    study.protocol_json = study.protocol_json.replace("“{answer}”", "this")
    study.save()
    begin(page, study)
    answer_trials(page, study, [1, 2])
    expect(page.get_by_role("heading")).to_contain_text("choose this for both. (Avoiding)")


def test_a_pasted_consent_text_looks_in_the_study_as_in_its_preview(
    owner_page, new_page, study, check_page
):
    pasted = f"\t{'We study motion. ' * 12}\n\tYou may:\n•\tstop\n•\task about the {{trials}} clips"
    owner_page.goto(f"/studies/{study.slug}/texts/")
    owner_page.get_by_label("Consent", exact=True).fill(pasted)
    preview = owner_page.locator("[data-preview=consent]")
    expect(preview.get_by_role("listitem")).to_have_text(["stop", "ask about the 4 clips"])
    check_page(owner_page)
    assert study.versions.count() == 1
    html = preview.inner_html()
    with owner_page.expect_navigation():
        press(owner_page, "Save")

    phone = new_page(viewport={"width": 360, "height": 640})
    phone.goto(f"/s/{study.link}/")
    expect(phone.get_by_role("listitem")).to_have_count(2)
    assert phone.locator(".screen > div").inner_html() == html
    assert phone.evaluate("stage.scrollWidth <= stage.clientWidth")
