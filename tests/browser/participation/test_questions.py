"""The widgets, and what becomes of a questionnaire when things go wrong."""

import pytest
from playwright.sync_api import expect

from experiment_app.models import PageAnswers, Participant, Trial
from tests.browser.participant import (
    BRIEF,
    NO_RULES,
    completion_code,
    expect_heading,
    press,
    unlocked,
    wait_for,
    wait_for_offline_copy,
    withdraw,
)
from tests.people import SMALL_SET, open_protocol

ONE_CLIP = SMALL_SET | {"stimuli": SMALL_SET["stimuli"][:1]}
SLIDER = {"id": "sure", "kind": "slider", "text": "How sure?", "labels": ["Unsure", "Sure"]}
TEXT = {"id": "why", "kind": "text", "text": "Why?", "max_length": 20}
AGE = {"id": "age", "kind": "number", "text": "Age?", "min": 16, "max": 120, "whole": True}
SCALE = {"id": "fun", "kind": "scale", "text": "Fun?", "min": 0, "max": 4, "labels": ["No", "Yes"]}
OPTIONAL = {"required": False}


@pytest.fixture
def agree(page, owner):
    """Opens a study of one trial, with a questionnaire before it if one is given, and agrees."""

    def agree(questionnaire=(), page=page, language="en", **content):
        before = [{"id": "you", "text": "# About you", "questions": questionnaire}]
        defaults = {
            "questions": [SLIDER | {"id": "rating"}],
            "before": before * bool(questionnaire),
        }
        procedure = BRIEF | {"language": language}
        study = open_protocol(
            owner, stimuli=ONE_CLIP, procedure=procedure, exclusion=NO_RULES, **defaults | content
        )
        page.goto(f"/s/{study.link}/")
        press(page, "I agree to take part")
        wait_for(page, ".screen form")

    return agree


def send_page(page):
    with page.expect_response("**/pages/*") as reply:
        press(page, "Continue")
    assert reply.value.ok
    return PageAnswers.objects.get().answers


def reach_trial(page):
    for heading in ("Instructions", "Ready?"):
        expect_heading(page, heading)
        press(page, "Continue")
    unlocked(page)


def test_a_slider_has_no_value_and_no_thumb_until_it_is_used(page, agree):
    agree([SLIDER, SLIDER | {"id": "other", "text": "Other?"} | OPTIONAL])
    slider, other = (page.get_by_role("slider", name=name) for name in ("How sure?", "Other?"))
    expect(slider).to_have_attribute("aria-valuetext", "No answer yet")
    empty = other.screenshot()
    other.evaluate("(input) => { input.value = 10 }")
    assert other.screenshot() == empty  # wherever the thumb is, it does not show
    press(page, "Continue")
    expect(slider).to_be_focused()
    expect(slider).to_have_accessible_description("Unsure Sure Please answer this question.")

    slider.click()  # on the hidden thumb, which the browser takes for no change
    expect(slider).to_have_attribute("aria-valuetext", "50, Sure")
    other.press("End")
    other.blur()
    assert other.screenshot() != empty
    press(page, "Clear my answer")
    expect(other).to_have_attribute("aria-valuetext", "No answer yet")
    assert send_page(page) == {"sure": 50}


@pytest.mark.parametrize(("language", "expected"), [("en", 25), ("ar", 75)])
def test_a_tap_sets_a_slider_even_where_the_browser_ignores_it(new_page, agree, language, expected):
    page = new_page(viewport={"width": 360, "height": 640}, has_touch=True, is_mobile=True)
    agree([SLIDER, SLIDER | {"id": "ios"}], page, language)
    usual, ignoring = page.get_by_role("slider").all()
    ignoring.evaluate("""(input) => ["touchstart", "mousedown"].forEach((name) =>
        input.addEventListener(name, (event) => event.preventDefault()))""")
    for slider in (usual, ignoring):
        slider.tap(position={"x": 14 + (slider.bounding_box()["width"] - 28) / 4, "y": 20})
    assert send_page(page) == {"sure": expected, "ios": expected}


def test_nothing_is_sent_that_the_server_would_refuse(page, agree, check_page):
    agree([AGE, TEXT, TEXT | {"id": "more", "text": "More?"} | OPTIONAL])
    age, why = page.get_by_role("textbox", name="Age?"), page.get_by_role("textbox", name="Why?")
    for field, typed, complaint in [
        (age, "", "Please answer this question."),
        (age, "thirty", "Please enter a number in digits, with nothing between the thousands."),
        (age, "15", "Please enter 16 or more."),
        (age, "121", "Please enter 120 or less."),
        (age, "30,5", "Please enter a whole number."),
        (why, " \n", "Please answer this question."),
        (why, "x" * 21, "Please use at most 20 characters."),
    ]:
        age.fill("٣٤")
        field.fill(typed)
        press(page, "Continue")
        expect(field).to_be_focused()
        expect(field).to_have_accessible_description(complaint)
    check_page(page)
    why.evaluate("(input) => { input.value = '😀'.repeat(18) + '\\0\\ud83d' }")
    page.get_by_role("textbox", name="More?").fill("  ")
    assert send_page(page) == {"age": 34, "why": "😀" * 18 + "\ufffd\ufffd"}


def test_the_keyboard_answers_a_trial_and_typing_sets_off_no_shortcut(page, agree):
    agree(questions=[SCALE, SLIDER, AGE, TEXT])
    reach_trial(page)
    keys = page.keyboard
    keys.press("0")
    keys.press("Enter")  # too early
    for name in ("Tab", "Home", "ArrowRight", "Tab"):
        keys.press(name)
    keys.type("3")
    keys.press("Tab")
    keys.type("1r\n2")
    keys.press("Shift+Tab")
    keys.press("Enter")
    expect(page.get_by_text("Please enter 16 or more.")).to_be_visible()
    keys.press("End")
    keys.type("4\n")
    assert completion_code(page)
    trial = Trial.objects.get()
    assert (trial.numbers, trial.texts, trial.replays) == ("0,1,34,", {"3": "1r\n2"}, 0)


@pytest.mark.parametrize("storage", ["allowed", "blocked"])
def test_what_was_entered_survives_a_reload(page, agree, storage):
    if storage == "blocked":
        page.add_init_script("Object.defineProperty(window, 'localStorage', { get() { throw 0 } })")
    agree([SLIDER, SCALE, AGE, TEXT], questions=[TEXT | {"id": "comment"}])
    page.get_by_role("slider").press("Home")
    page.get_by_role("radio", name="4 Yes").check()
    page.get_by_role("textbox", name="Age?").fill("34")
    page.get_by_role("textbox", name="Why?").fill("half a\nthought")
    page.reload()
    assert send_page(page) == {"sure": 0, "fun": 4, "age": 34, "why": "half a\nthought"}
    reach_trial(page)
    page.get_by_role("textbox").fill("and another")
    page.reload()
    reach_trial(page)
    press(page, "Next")
    assert completion_code(page)
    assert Trial.objects.get().texts == {"0": "and another"}


def test_questionnaires_are_answered_offline_and_the_code_waits_for_them(page, agree):
    agree([AGE], after=[{"id": "end", "text": "# Last", "questions": [TEXT]}])
    wait_for_offline_copy(page)
    page.context.set_offline(True)
    page.get_by_role("textbox").fill("34")
    press(page, "Continue")
    reach_trial(page)
    page.get_by_role("slider").click()
    press(page, "Next")
    assert page.reload().from_service_worker
    page.get_by_role("textbox").fill("offline")
    press(page, "Continue")
    expect_heading(page, "Saving your answers. Please keep this page open.")
    page.context.set_offline(False)
    assert completion_code(page) == Participant.objects.get().completion_code
    stored = dict(PageAnswers.objects.values_list("page", "answers"))
    assert stored == {"you": {"age": 34}, "end": {"why": "offline"}}
    assert page.evaluate("localStorage.length") == 1  # the run, and none of its answers


def test_a_double_click_skips_no_page(page, agree):
    agree(before=[{"id": id, "text": f"# {id}"} for id in ("One", "Two")])
    page.get_by_role("button", name="Continue").dblclick()
    expect_heading(page, "Two")


def test_withdrawing_leaves_no_draft_in_the_browser(page, agree):
    agree([TEXT])
    page.get_by_role("textbox").fill("private")
    page.reload()
    page.get_by_role("textbox").fill("more private")
    withdraw(page)
    expect_heading(page, "Your data have been erased")
    page.reload()
    assert (page.evaluate("localStorage.length"), Participant.objects.count()) == (0, 0)
