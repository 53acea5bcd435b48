"""Ways in which browsers and networks have lost data on other platforms."""

import pytest
from playwright.sync_api import expect

from experiment_app.models import Participant, Trial
from experiment_app.participation.erasure import erase
from models_engine.planning import builtin_stimuli
from tests.browser.participant import (
    BRIEF,
    answer,
    answer_trials,
    begin,
    completion_code,
    expect_trial,
    press,
    wait_for_offline_copy,
    without_playback_check,
)
from tests.people import open_study

HIDE = """(hidden) => {
    Object.defineProperty(document, "hidden", { value: hidden, configurable: true });
    document.dispatchEvent(new Event("visibilitychange"));
}"""
REFRESH_AT = """
    let tick = 0;
    window.requestAnimationFrame = (callback) => setTimeout(() => callback(++tick * 1000 / %d));
"""


def stored_positions():
    return sorted(Trial.objects.values_list("position", flat=True))


def test_offline_for_five_trials_then_a_reload_then_back_online(page, owner):
    study = open_study(owner, builtin_stimuli("social-goals"), **BRIEF)
    begin(page, study)
    wait_for_offline_copy(page)
    page.context.set_offline(True)
    answer_trials(page, study, range(1, 6))
    expect(page.get_by_role("status")).to_contain_text("kept on this device")
    assert stored_positions() == []
    page.context.new_cdp_session(page).send("Network.clearBrowserCache")
    assert page.reload().from_service_worker
    answer_trials(page, study, [6])
    page.context.set_offline(False)
    with page.expect_response("**/trials/7"):
        answer_trials(page, study, [7])
    assert stored_positions() == [1, 2, 3, 4, 5, 6, 7]
    expect(page.locator("#connection")).to_be_empty()


@pytest.mark.parametrize("status", [413, 502, 503])
def test_a_refused_save_gives_a_retry_screen_and_no_code(new_page, owner, status):
    page, study, sizes = new_page(service_workers="block"), open_study(owner, **BRIEF), []

    def refuse(route):
        sizes.append(len(route.request.post_data))
        route.fulfill(status=status, body="<h1>A proxy's page</h1>")

    begin(page, study)
    page.route("**/trials/4", refuse)
    answer_trials(page, study, range(1, 5))
    expect(page.get_by_role("status")).to_contain_text("cannot reach the server")
    expect(page.get_by_role("button", name="Try again now")).to_be_visible()
    assert Participant.objects.get().completion_code not in page.content()
    assert max(sizes) < 300
    page.unroute("**/trials/4")
    assert completion_code(page) == Participant.objects.get().completion_code


def test_a_lost_acknowledgement_doubles_nothing(new_page, owner):
    page, study = new_page(service_workers="block"), open_study(owner, **BRIEF)

    def lose_reply(route):
        route.fetch()
        route.abort()

    page.route("**/enrol", lose_reply, times=1)
    page.route("**/trials/2", lose_reply, times=1)
    begin(page, study)
    answer_trials(page, study, range(1, 5))
    assert completion_code(page)
    assert (Participant.objects.count(), stored_positions()) == (1, [1, 2, 3, 4])


def test_of_two_tabs_the_first_answer_stands_and_neither_is_stuck(page, owner):
    study = open_study(owner, **BRIEF)
    begin(page, study)
    answer_trials(page, study, [1])
    other = page.context.new_page()
    other.goto(page.url)
    expect_trial(other, 2)
    page.bring_to_front()
    answer_trials(page, study, [2, 3, 4], lambda _: ("avoiding", "avoiding"))
    code = completion_code(page)
    other.bring_to_front()
    answer(other, "cant_tell", "cant_tell")
    assert completion_code(other) == code
    assert Trial.objects.get(position=2).numbers == "1,1"


def test_the_study_works_with_cookies_and_storage_blocked(new_page, owner):
    page, study = new_page(service_workers="block"), open_study(owner, **BRIEF)
    page.add_init_script("""Object.defineProperty(window, "localStorage", {
        get() { throw new DOMException("Access is denied", "SecurityError"); } })""")
    begin(page, study)
    page.route("**/trials/*", lambda route: route.abort())
    answer_trials(page, study, [1, 2])
    page.reload()
    page.unroute("**/trials/*")
    answer_trials(page, study, [3, 4])
    assert completion_code(page)
    assert (page.context.cookies(), stored_positions()) == ([], [1, 2, 3, 4])


@pytest.mark.parametrize("hertz", [30, 60, 144, 240])
def test_a_clip_lasts_as_long_at_any_refresh_rate(page, owner, hertz):
    study = without_playback_check(open_study(owner, **BRIEF | {"step_ms": 410}), owner)
    page.add_init_script(REFRESH_AT % hertz)
    begin(page, study)
    with page.expect_response("**/trials/1"):
        answer(page)
    trial = Trial.objects.get()
    assert 410 <= trial.shown_ms <= round(410 + 1000 / hertz)
    assert trial.longest_gap_ms == round(1000 / hertz)


def test_a_hidden_tab_keeps_answers_locked_and_is_logged(page, owner):
    study = without_playback_check(open_study(owner, **BRIEF | {"step_ms": 1500}), owner)
    begin(page, study)
    page.evaluate("new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn)))")
    page.evaluate(HIDE, True)
    page.wait_for_timeout(1700)
    page.evaluate(HIDE, False)
    expect(page.locator("input[name=red]").first).to_be_disabled()
    with page.expect_response("**/trials/1"):
        answer(page)
    trial = Trial.objects.get()
    assert (trial.interruptions, trial.hidden_ms >= 1700, trial.shown_ms >= 1500) == (1, True, True)


def test_back_and_forward_change_no_answer(page, owner):
    study = open_study(owner, **BRIEF)
    page.goto("/sign-in/")
    begin(page, study)
    with page.expect_response("**/trials/2"):
        answer_trials(page, study, [1, 2])
    before = list(Trial.objects.order_by("position").values())
    page.go_back()
    page.go_forward()
    answer_trials(page, study, [3, 4])
    assert completion_code(page)
    assert list(Trial.objects.order_by("position").values())[:2] == before


def test_a_researchers_link_resumes_on_another_device(new_page, page, owner):
    study = open_study(owner, **BRIEF)
    begin(page, study)
    with page.expect_response("**/trials/1"):
        answer(page)
    other = new_page()
    other.goto(f"/s/{study.link}/#resume={Participant.objects.get().token}")
    expect_trial(other, 2)
    assert "#" not in other.url


def test_someone_erased_midway_is_told_at_once(page, owner):
    study = open_study(owner, **BRIEF, comprehension_check=False)
    begin(page, study)
    erase(Participant.objects.get(), owner)
    answer(page)
    expect(page.get_by_role("heading")).to_have_text("We cannot find your session")
    page.reload()
    press(page, "I agree to take part")
    expect(page.get_by_role("heading", name="Meet the aliens")).to_be_visible()
    assert stored_positions() == []
