"""From a recruiter's site, through each outcome, and back."""

import pytest
from playwright.sync_api import expect

from experiment_app.models import Participant, Study
from experiment_app.studies.lifecycle import set_status
from tests.browser.participant import (
    BRIEF,
    answer_trials,
    completion_code,
    expect_heading,
    expect_trial,
    fail_check,
    pass_check,
    press,
    reach_first_trial,
    withdraw,
)
from tests.browser.recruiters import Prolific, Sona
from tests.people import Visitor, open_study

THREE_FRAMES_A_SECOND = """() => {
    let tick = 0;
    window.requestAnimationFrame = (callback) => setTimeout(() => callback(++tick * 333));
}"""
TINY_SCREEN = {"screen": {"width": 240, "height": 320}, "viewport": {"width": 240, "height": 320}}


@pytest.fixture
def study(owner, transactional_db):
    return open_study(owner, **BRIEF, target=1)


@pytest.fixture
def connect(study, owner_client, live_server, settings):
    """What a researcher does: paste the service's URLs here, and this study's link there."""
    settings.PUBLIC_URL = live_server.url

    def connect(service, name, pasted):
        address = f"/studies/{study.slug}/recruitment/?recruiter={name}"
        service.study_url = owner_client.post(address, pasted, follow=True).context["link"]
        study.refresh_from_db()
        return service

    return connect


@pytest.fixture
def prolific(connect):
    with Prolific(places=1) as service:
        pasted = {f"{name}_url": service.completion_url(name) for name in service.CODES}
        yield connect(service, "prolific", pasted)


@pytest.fixture
def sona(connect):
    with Sona() as service:
        yield connect(service, "sona", {"completed_url": service.completion_url})


def follow(page, name):
    page.get_by_role("link", name=name).click()


def start(new_page, service, person, **device):
    page = new_page(**device)
    service.sign_in(page, person)
    follow(page, "Start the study")
    return page


def begin(page, study):
    press(page, "I agree to take part")
    reach_first_trial(page, study)


def reach(outcome, new_page, service, study, owner):
    """Take the person "ada" from the service to the last page of that outcome."""
    if outcome == "full":
        Visitor(study, recruiter_id="99").finished()
    elif outcome == "closed":
        set_status(study, Study.Status.CLOSED, owner)
    page = start(new_page, service, "ada", **TINY_SCREEN if outcome == "incompatible" else {})
    if outcome == "completed":
        begin(page, study)
        answer_trials(page, study, range(1, 5))
    elif outcome == "no_consent":
        press(page, "I do not agree")
    elif outcome == "failed_check":
        press(page, "I agree to take part")
        fail_check(page)
    elif outcome == "withdrawn":
        begin(page, study)
        withdraw(page)
    expect_heading(page, HEADINGS[outcome])
    asked_to_return = page.get_by_text("return your submission")
    expect(asked_to_return).to_have_count(int(outcome != "completed"))
    return page


HEADINGS = {
    "completed": "Thank you",
    "no_consent": "You have not been enrolled",
    "failed_check": "This study is not a good match",
    "incompatible": "This device cannot show the study",
    "withdrawn": "Your data have been erased",
    "full": "This study has enough participants",
    "closed": "This study is not open",
}


@pytest.mark.parametrize("outcome", HEADINGS)
def test_prolific_learns_each_outcome(new_page, prolific, study, owner, outcome):
    page = reach(outcome, new_page, prolific, study, owner)
    code = prolific.CODES.get(outcome, "")
    expect(page.locator("#code .token")).to_have_text([code] if code else [])
    follow(page, "Return to the recruitment service")
    if not code:
        follow(page, "Return it")
    status = "AWAITING REVIEW" if outcome == "completed" else "RETURNED"
    expect_heading(page, status)
    assert prolific.result("ada") == (status, code)
    stored = Participant.objects.filter(recruiter_id__session=prolific.submissions["ada"]["id"])
    assert stored.count() == (outcome in ("completed", "failed_check"))


@pytest.mark.parametrize("outcome", HEADINGS)
def test_sona_credits_finishers_only(new_page, sona, study, owner, outcome):
    page = reach(outcome, new_page, sona, study, owner)
    assert (sona.STUDY["credit_token"] in page.content()) == (outcome == "completed")
    follow(page, "Return to the recruitment service")
    expect_heading(page, "Credit granted" if outcome == "completed" else "Studies")
    assert sona.credited == ["ada"] * (outcome == "completed")


def test_a_slow_device_frees_its_place_and_the_run_goes_on_with_another(new_page, prolific, study):
    slow = start(new_page, prolific, "ada")
    expect_heading(slow, "Chasing or fleeing?")
    slow.evaluate(THREE_FRAMES_A_SECOND)
    press(slow, "I agree to take part")
    with slow.expect_response("**/run/departure"):
        pass_check(slow)
    expect_heading(slow, HEADINGS["incompatible"])
    assert completion_code(slow) == prolific.CODES["incompatible"]
    assert Participant.objects.get().state == "abandoned"
    expect_heading(start(new_page, prolific, "ada"), "Ready?")


def test_a_phone_that_is_zoomed_in_is_not_turned_away(new_page, prolific):
    size = {"width": 180, "height": 320}
    page = start(new_page, prolific, "ada", screen=size, viewport=size, device_scale_factor=4)
    expect_heading(page, "Chasing or fleeing?")


def test_the_replacement_for_a_returned_submission_gets_in(new_page, prolific, study):
    leaver = start(new_page, prolific, "ada")
    begin(leaver, study)
    leaver.goto(f"{prolific.site}/submissions")
    follow(leaver, "Return it")
    expect_heading(leaver, "RETURNED")
    page = start(new_page, prolific, "ben")
    begin(page, study)
    answer_trials(page, study, range(1, 5))
    follow(page, "Return to the recruitment service")
    expect_heading(page, "AWAITING REVIEW")


def test_prolific_resumes_on_another_device_and_the_id_alone_does_not(new_page, prolific, study):
    first = start(new_page, prolific, "ada")
    begin(first, study)
    with first.expect_response("**/trials/1"):
        answer_trials(first, study, [1])
    stranger = new_page()
    stranger.goto(f"/s/{study.link}/?PROLIFIC_PID=ada")
    expect_heading(stranger, "Chasing or fleeing?")
    expect_trial(start(new_page, prolific, "ada"), 2)


def test_a_sona_code_in_use_leads_back_without_the_run(new_page, sona, study):
    begin(start(new_page, sona, "ada"), study)
    elsewhere = start(new_page, sona, "ada")
    expect_heading(elsewhere, "This id has already started the study")
    follow(elsewhere, "Return to the recruitment service")
    expect_heading(elsewhere, "Studies")
