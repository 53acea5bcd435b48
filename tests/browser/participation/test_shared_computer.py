"""One person after another on a lab's computer."""

import pytest
from playwright.sync_api import expect

from experiment_app.models import Participant
from experiment_app.participation.erasure import erase
from experiment_app.studies.lifecycle import edit_protocol
from experiment_app.studies.recruitment import set_recruitment
from tests.browser.participant import (
    BRIEF,
    answer_trials,
    begin,
    completion_code,
    expect_heading,
    expect_trial,
    press,
    reach_first_trial,
    take_part,
)
from tests.people import open_study

CONSENT = "Chasing or fleeing?"


@pytest.fixture
def study(owner, transactional_db):
    study = open_study(owner, **BRIEF)
    set_recruitment(study, "lab", {}, owner)
    return study


def open_tab(page, study):
    tab = page.context.new_page()
    tab.goto(f"/s/{study.link}/")
    return tab


def runs():
    return [(person.state, person.answered) for person in Participant.objects.order_by("pk")]


def test_the_link_asks_a_new_person_for_consent_once_someone_has_finished(page, study):
    take_part(page, study)
    assert page.evaluate("localStorage.length") == 0
    expect_heading(open_tab(page, study), CONSENT)
    press(page, "Start as a new participant")
    expect_heading(page, CONSENT)
    assert runs() == [("finished", 4)]


def test_the_next_person_delivers_the_last_ones_answers_and_never_sees_their_code(new_page, study):
    page = new_page(service_workers="block")
    begin(page, study)
    page.route("**/trials/4", lambda route: route.abort())
    answer_trials(page, study, range(1, 5))
    expect(page.get_by_role("button", name="Try again now")).to_be_visible()
    page.close()
    following = open_tab(page, study)
    expect_heading(following, CONSENT)
    assert runs() == [("finished", 4)]
    assert following.evaluate("localStorage.length") == 0


def test_someone_who_consents_in_an_open_tab_gets_a_run_of_their_own(page, study):
    waiting = open_tab(page, study)
    expect_heading(waiting, CONSENT)
    page.bring_to_front()
    begin(page, study)
    answer_trials(page, study, [1, 2])
    waiting.bring_to_front()
    press(waiting, "I agree to take part")
    reach_first_trial(waiting, study)
    assert runs() == [("abandoned", 2), ("active", 0)]
    answer_trials(waiting, study, range(1, 5))
    assert completion_code(waiting) == Participant.objects.latest("pk").completion_code
    assert runs() == [("abandoned", 2), ("finished", 4)]


def test_an_abandoned_run_frees_its_place(page, study, owner):
    edit_protocol(study, owner, procedure=BRIEF | {"target": 1})
    begin(page, study)
    answer_trials(page, study, [1])
    page.reload()
    press(page, "Start as a new participant")
    press(page, "I agree to take part")
    expect_heading(page, "Meet the aliens")
    assert runs() == [("abandoned", 1), ("active", 0)]
    assert set(Participant.objects.values_list("cell", flat=True)) == {0}


def test_a_newcomer_is_not_told_that_the_last_run_was_erased(page, study, owner):
    begin(page, study)
    erase(Participant.objects.get(), owner)
    page.reload()
    expect_heading(page, CONSENT)
    assert page.evaluate("localStorage.length") == 0


def test_someone_else_can_decline_without_touching_an_unfinished_run(page, study):
    waiting = open_tab(page, study)
    expect_heading(waiting, CONSENT)
    page.bring_to_front()
    begin(page, study)
    answer_trials(page, study, [1])
    press(waiting, "I do not agree")
    press(waiting, "That was someone else")
    expect_heading(waiting, "You have not been enrolled")
    page.reload()
    press(page, "Continue")
    expect_trial(page, 2)
    assert runs() == [("active", 1)]
