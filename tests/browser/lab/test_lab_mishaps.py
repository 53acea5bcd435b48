"""The stimulus lab when replies are lost, accounts change and screens are small."""

import pytest
from django.contrib.auth.models import User
from playwright.sync_api import expect

from experiment_app.lab.sets import create_set
from experiment_app.models import LabSet, LabStimulus
from models_engine.planning import parse_stimuli
from tests.browser.lab.test_lab import drag, save, save_to_a_set, up_to_date
from tests.browser.participant import press
from tests.people import SMALL_SET


@pytest.fixture
def entry(owner):
    return create_set("Doors", owner, parse_stimuli(SMALL_SET)).entries.first()


@pytest.fixture
def page(owner_page):
    owner_page.on("dialog", lambda dialog: dialog.accept())
    return owner_page


def draw(page):
    page.goto("/lab/draw/")
    drag(page, "Red path", (2, 2), (2, 4))
    drag(page, "Green path", (4, 9), (4, 7))


def lose_a_reply(page, button, notice, stored=True):
    """Press a button whose request reaches the server, or does not, and gets no reply."""

    def lose(route):
        if stored:
            route.fetch()
        route.abort()

    page.route("**/api/lab/sets**", lose, times=1)
    page.route("**/api/lab/sets/**", lose, times=1)
    press(page, button)
    expect(page.locator(notice)).to_contain_text("There was no reply from the server.")
    expect(page.locator(notice)).not_to_contain_text("Not saved")
    page.unroute_all()


@pytest.mark.parametrize("stored", [True, False])
def test_a_first_save_that_is_tried_again_makes_one_set(page, stored):
    draw(page)
    press(page, "Save to a set…")
    lose_a_reply(page, "Save stimulus", "#copy [role=alert]", stored)
    assert LabStimulus.objects.count() == stored
    with page.expect_navigation():
        press(page, "Save stimulus")
    assert (LabSet.objects.count(), LabStimulus.objects.count()) == (1, 1)


def test_a_lost_reply_then_a_reload_and_more_drawing_make_one_stimulus(page):
    draw(page)
    press(page, "Save to a set…")
    lose_a_reply(page, "Save stimulus", "#copy [role=alert]")
    page.reload()
    drag(page, "Walls", (0, 0))
    assert save_to_a_set(page).maze.rows[0] == "#" + "." * 12
    assert (LabSet.objects.count(), LabStimulus.objects.count()) == (1, 1)


def test_a_lost_reply_is_no_conflict_with_oneself(page, entry):
    page.goto(entry.get_absolute_url())
    drag(page, "Walls", (3, 0))
    lose_a_reply(page, "Save", "#save-problem")
    press(page, "Undo")
    expect(page.locator("#save-state")).to_have_text("Unsaved changes")  # the wall was stored
    drag(page, "Walls", (3, 4))
    save(page)
    assert LabStimulus.objects.get(pk=entry.pk).stimulus.maze.rows[3] == "..#.#"


def test_a_second_drawing_joins_the_set_of_the_first(page):
    for _ in range(2):
        draw(page)
        save_to_a_set(page)
    assert LabSet.objects.get().entries.count() == 2


def test_a_draft_is_not_shown_to_the_next_account(page):
    User.objects.create_user("next", password="another long password")
    draw(page)
    page.get_by_text("owner", exact=True).click()
    press(page, "Sign out")
    page.wait_for_url("**/sign-in/")
    page.go_back()
    page.get_by_label("Username").fill("next")
    page.get_by_label("Password").fill("another long password")
    press(page, "Sign in")
    page.wait_for_url("**/lab/draw/")
    expect(page.locator("#obstacle")).to_contain_text("Draw a start")
    expect(page.locator("#restored")).to_be_hidden()
    assert page.evaluate("sessionStorage.length") == 0


def test_being_offline_is_said_in_plain_words(page, entry):
    page.goto(entry.get_absolute_url())
    up_to_date(page)
    page.context.set_offline(True)
    drag(page, "Walls", (3, 0))
    expect(page.locator("#obstacle")).to_contain_text("There was no reply from the server.")
    page.context.set_offline(False)
    up_to_date(page)


@pytest.mark.parametrize("size", [(1366, 768), (1366, 620), (390, 700), (320, 568)])
def test_warnings_are_in_view_and_the_tools_fit(page, check_page, size):
    page.set_viewport_size({"width": size[0], "height": size[1]})
    draw(page)
    drag(page, "Walls", (2, 3))
    drag(page, "Green path", (4, 6))
    for warning in ["Red is inside the wall", "Red has 2 and Green 3"]:
        expect(page.locator("#faults").get_by_text(warning)).to_be_in_viewport(ratio=1)
    card = page.locator("#drawing").bounding_box()
    for tool in page.locator("#tools label").all():
        box = tool.bounding_box()
        assert box["x"] + box["width"] < card["x"] + card["width"] - 10
    check_page(page)

    press(page, "Save to a set…")
    press(page, "Save stimulus")
    refusal = page.locator("#copy [role=alert]")
    expect(refusal).to_contain_text("Red stops after step 2 and Green after step 3")


def test_models_that_name_the_same_goal_are_not_said_to_disagree(page):
    page.goto("/lab/built-in/first-or-second-order/?stimulus=test-10&step=4")
    up_to_date(page)
    for choice in ["Green", "H1"]:
        page.locator("#thinking").get_by_role("radio", name=choice).check()
    story = page.locator("#story")
    expect(story).to_contain_text("that Green is avoiding")
    expect(page.locator("tr[data-series=L1] td").last).to_have_text("<1%")
    expect(story).not_to_contain_text("L1 disagrees")
