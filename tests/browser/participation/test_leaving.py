"""Declining, withdrawing and erasing: what people are told, and what their browser keeps."""

import pytest
from django.http import HttpResponse
from playwright.sync_api import expect

from experiment_app.models import Participant, Trial
from experiment_app.participation.api import ParticipantView
from experiment_app.studies.lifecycle import set_status
from experiment_app.studies.recruitment import set_recruitment
from tests.browser.participant import (
    BRIEF,
    answer_trials,
    begin,
    completion_code,
    consent,
    expect_heading,
    expect_trial,
    fail_check,
    press,
    wait_for_offline_copy,
    withdraw,
)
from tests.people import open_study

RECRUITER_ID = "5e9f00d1e2a7"
QUERY = f"?PROLIFIC_PID={RECRUITER_ID}&SESSION_ID=s1"
ERASED, PENDING = "Your data have been erased", "Your data are not erased yet"
KEPT = """async () => {
    const cached = await (await caches.open("chaselab")).keys();
    const pages = cached.map(({ url }) => url).filter((url) => !url.includes("/static/"));
    return [...pages, ...Object.entries(localStorage).map(String)];
}"""


@pytest.fixture
def study(owner, transactional_db):
    study = open_study(owner, **BRIEF)
    codes = {"withdrawn": "LEFT", "failed_check": "FAILED", "no_consent": "NOPE"}
    set_recruitment(study, "prolific", {name: {"code": codes[name]} for name in codes}, owner)
    return study


def open_tab(page, study, query=QUERY):
    tab = page.context.new_page()
    tab.goto(f"/s/{study.link}/{query}")
    return tab


def erase_with_receipt(page):
    """Use the receipt that the page shows, in a new tab."""
    card = page.locator(".screen .receipt")
    receipt, address = card.locator(".token").inner_text(), card.locator("a").inner_text()
    tab = page.context.new_page()
    tab.goto(address)
    tab.get_by_label("Receipt").fill(receipt)
    with tab.expect_navigation():
        press(tab, "Erase my data")
    expect_heading(tab, ERASED)
    return tab


def test_a_withdrawal_made_offline_is_sent_on_the_next_visit(page, study, check_page, monkeypatch):
    begin(page, study, QUERY)
    wait_for_offline_copy(page)
    page.context.set_offline(True)
    # A reloaded page's first request can escape Chromium's emulation, so the server is down too.
    monkeypatch.setattr(ParticipantView, "dispatch", lambda *_, **__: HttpResponse(status=503))
    answer_trials(page, study, [1])
    withdraw(page)
    for _ in range(2):
        expect_heading(page, PENDING)
        receipt = page.inner_text(".screen .receipt .token")
        assert receipt.replace("-", "") == Participant.objects.get().receipt
        page.reload()
    expect_heading(page, PENDING)
    check_page(page)
    page.close()
    monkeypatch.undo()
    page.context.set_offline(False)
    later = open_tab(page, study)
    expect_heading(later, ERASED)
    assert (completion_code(later), Participant.objects.count()) == ("LEFT", 0)
    assert later.evaluate(KEPT) == []


def test_a_withdrawal_stops_the_other_tab_too(page, study):
    begin(page, study, QUERY)
    other = open_tab(page, study)
    expect_heading(other, "Ready?")
    page.context.set_offline(True)
    withdraw(other)
    expect_heading(page, PENDING)
    page.context.set_offline(False)
    for tab in (page, other):
        expect_heading(tab, ERASED)


def test_the_receipt_works_from_the_first_screen(page, study):
    consent(page, study, QUERY)
    wait_for_offline_copy(page)
    tab = erase_with_receipt(page)
    tab.reload()
    expect_heading(tab, ERASED)
    assert (completion_code(tab), Participant.objects.count()) == ("LEFT", 0)
    assert tab.evaluate(KEPT) == []


def test_a_double_tap_on_the_erase_page_is_confirmed(new_page, study, check_page):
    page = new_page(service_workers="block")
    consent(page, study, QUERY)
    receipt = page.inner_text(".screen .receipt .token")
    page.goto(f"/s/{study.link}/erase/")
    page.get_by_label("Receipt").fill(receipt)

    def send_twice(route):  # the browser shows only the reply to the second tap
        route.fetch()
        route.continue_()

    page.route("**/erase/", send_twice, times=1)
    press(page, "Erase my data")
    expect_heading(page, ERASED)
    assert completion_code(page) == "LEFT"
    check_page(page)
    assert page.evaluate(KEPT) == []


def test_withdrawing_on_a_slow_link_ends_with_the_code(new_page, study):
    page, held = new_page(service_workers="block"), []

    def lose_reply(route):
        route.fetch()
        held[0].continue_()  # the answer that was on its way arrives after the erasure
        route.abort()

    begin(page, study, QUERY)
    page.route("**/trials/1", lambda route: held.append(route))
    page.route("**/api/run", lose_reply, times=1)
    answer_trials(page, study, [1])
    withdraw(page)
    for _ in range(2):
        expect_heading(page, ERASED)
        assert completion_code(page) == "LEFT"
        page.reload()
    assert not Participant.objects.exists()


def test_declining_in_a_leftover_tab_tells_the_truth(page, study, check_page):
    leftover = open_tab(page, study)
    expect_heading(leftover, "Chasing or fleeing?")
    page.bring_to_front()
    begin(page, study, QUERY)
    answer_trials(page, study, [1, 2])
    leftover.bring_to_front()
    press(leftover, "I do not agree")
    expect_heading(leftover, "The study has already been started")
    check_page(leftover)
    page.bring_to_front()
    with page.expect_response("**/trials/3"):
        answer_trials(page, study, [3])
    expect_trial(page, 4)
    assert Trial.objects.count() == 3
    press(leftover, "Erase my data")
    expect_heading(leftover, ERASED)
    assert (completion_code(leftover), Participant.objects.count()) == ("LEFT", 0)


def test_declining_tells_the_truth_when_the_other_tab_has_had_no_reply(page, study):
    leftover = open_tab(page, study)
    expect_heading(leftover, "Chasing or fleeing?")
    page.goto(leftover.url)
    page.route("**/enrol", lambda route: (route.fetch(), route.abort()))
    with page.expect_event("requestfailed"):
        press(page, "I agree to take part")
    leftover.route("**/visit", lambda route: route.abort(), times=1)
    press(leftover, "I do not agree")
    expect_heading(leftover, "The study has already been started")
    page.unroute_all(behavior="wait")


def test_declining_after_starting_on_another_device_tells_the_truth(page, new_page, study):
    page.goto(f"/s/{study.link}/{QUERY}")
    expect_heading(page, "Chasing or fleeing?")
    consent(new_page(), study, QUERY)
    press(page, "I do not agree")
    expect_heading(page, "The study has already been started")
    press(page, "Continue")
    expect_heading(page, "Meet the aliens")
    assert Participant.objects.count() == 1


def test_agreeing_in_a_leftover_tab_makes_no_second_run(page, owner):
    study = open_study(owner, **BRIEF)
    leftover = open_tab(page, study, "")
    expect_heading(leftover, "Chasing or fleeing?")
    consent(page, study)
    press(leftover, "I agree to take part")
    expect_heading(leftover, "Meet the aliens")
    assert Participant.objects.count() == 1


@pytest.mark.parametrize("has_submission_id", [True, False])
def test_failing_the_check_then_erasing_gives_no_more_tries(new_page, study, has_submission_id):
    page, query = new_page(), QUERY if has_submission_id else f"?PROLIFIC_PID={RECRUITER_ID}"
    consent(page, study, query)
    fail_check(page)
    tab = erase_with_receipt(page)
    expect(tab.get_by_text("scrambled code")).to_have_count(int(has_submission_id))
    back = open_tab(new_page() if has_submission_id else page, study, query)
    expect_heading(back, "This study is not a good match")
    assert (completion_code(back), Participant.objects.count()) == ("FAILED", 0)
    assert RECRUITER_ID not in str(tab.evaluate(KEPT))
    expect_heading(open_tab(page, study, "?PROLIFIC_PID=another"), "Chasing or fleeing?")


@pytest.mark.parametrize("way", ["undecided", "declined", "turned away", "withdrew"])
def test_the_browser_keeps_no_recruiter_id(page, study, owner, way):
    reply = page.goto(f"/s/{study.link}/{QUERY}")
    assert "no-store" in reply.headers["cache-control"]
    expect_heading(page, "Chasing or fleeing?")
    if way == "declined":
        press(page, "I do not agree")
        assert completion_code(page) == "NOPE"
    elif way == "turned away":
        set_status(study, study.Status.CLOSED, owner)
        press(page, "I agree to take part")
        expect_heading(page, "This study is not open")
    elif way == "withdrew":
        press(page, "I agree to take part")
        wait_for_offline_copy(page)
        assert sum(RECRUITER_ID in kept for kept in page.evaluate(KEPT)) == 2
        withdraw(page)
        expect_heading(page, ERASED)
    page.wait_for_load_state("networkidle")
    assert page.evaluate(KEPT) == []
