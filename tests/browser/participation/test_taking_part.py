"""The participant's pages when all goes well, and on different devices."""

import csv
import gzip
import io
import random

import pytest
from django.core.management import call_command
from playwright.sync_api import expect

from experiment_app.models import Participant
from experiment_app.studies.recruitment import set_recruitment
from models_engine.planning import builtin_stimuli
from tests.browser.participant import (
    FAST,
    RIGHT_ANSWERS,
    answer,
    answer_trials,
    begin,
    completion_code,
    consent,
    expect_trial,
    press,
    reword_options,
    take_part,
)
from tests.people import Visitor, everything_stored, open_study

RESPONSES = ("approaching", "avoiding", "cant_tell")
PAPER_SET = builtin_stimuli("social-goals")


def as_lists(path):
    return [list(square) for square in path]


@pytest.mark.parametrize("cell", range(4))
def test_the_export_holds_exactly_what_was_clicked(page, owner, cell):
    study = open_study(owner, PAPER_SET, **FAST)
    for _ in range(cell):
        Visitor(study).enrolled()
    rng = random.Random(cell)
    clicked = {position: rng.choices(RESPONSES, k=2) for position in range(1, 57)}

    with page.expect_response("**/enrol") as enrolled:
        begin(page, study)
    script = enrolled.value.json()["run"]["script"]
    for first, last in [(1, 29), (30, 55), (56, 56)]:
        page.reload()
        if first == 1:  # no trial has been answered, so the practice comes again
            answer(page)
            press(page, "Continue")
        page.context.set_offline(first == 30)
        answer_trials(page, study, range(first, min(first + 5, last + 1)), clicked.get)
        page.context.set_offline(False)
        answer_trials(page, study, range(first + 5, last + 1), clicked.get)
    assert completion_code(page) == Participant.objects.get(cell=cell).completion_code

    # Roles are worked out from the paths that the browser was given, not from the server's books.
    expected = []
    for position, scene in enumerate((trial["scene"] for trial in script["trials"]), 1):
        [(stimulus, orientation, roles)] = [
            (stimulus.id, orientation, roles)
            for stimulus in PAPER_SET.stimuli
            for orientation, shown in [("upright", stimulus), ("flipped", stimulus.flipped())]
            for roles in ("ab", "ba")
            if list(shown.maze.rows) == script["backgrounds"][scene["background"]]
            and [as_lists(getattr(shown, role)) for role in roles] == scene["paths"]
        ]
        for role, colour, response in zip(roles, ("red", "green"), clicked[position], strict=True):
            expected.append((str(position), stimulus, orientation, role, colour, response))
    out = io.StringIO()
    call_command("export", study.slug, "--table", "judgments", stdout=out)
    rows = list(csv.DictReader(io.StringIO(out.getvalue())))
    columns = ("position", "stimulus", "orientation", "agent", "colour", "response")
    assert sorted(tuple(row[name] for name in columns) for row in rows) == sorted(expected)
    first_option = {"approaching": "approach_first", "avoiding": "avoid_first"}[
        script["questions"][0]["options"][0]["id"]
    ]
    assert {row["option_order"] for row in rows} == {first_option}


def test_little_is_downloaded_and_nothing_from_elsewhere(page, owner, live_server):
    responses = []
    page.on("response", lambda response: responses.append(response))
    begin(page, open_study(owner, PAPER_SET, **FAST))
    expect_trial(page, 1)
    assert all(response.url.startswith(live_server.url) for response in responses)
    # A file comes again, from the browser's cache and with no body here, for the offline copy.
    first = {response.url: response for response in reversed(responses)}
    sizes = [len(gzip.compress(response.body())) for response in first.values()]
    assert 20_000 < sum(sizes) < 100_000
    assert page.context.cookies() == []


@pytest.mark.parametrize(("width", "height"), [(1280, 720), (360, 640), (740, 340)])
def test_every_screen_is_accessible_and_a_trial_fits(new_page, owner, check_page, width, height):
    study = open_study(owner, **FAST)
    touch = width < 1000
    page = new_page(viewport={"width": width, "height": height}, has_touch=touch, is_mobile=touch)
    page.goto(f"/s/{study.link}/")
    expect(page.get_by_role("heading")).to_have_text("Chasing or fleeing?")
    check_page(page)
    consent(page, study)
    check_page(page)
    for option in RIGHT_ANSWERS:
        page.get_by_label(option).check()
    press(page, "Continue")
    for colour in ("red", "green"):
        option = page.locator(f"input[name={colour}][value=avoiding]")
        option.tap() if touch else option.click()
    check_page(page)
    for part in page.locator(".trial canvas, .trial label, .trial button").all():
        expect(part).to_be_in_viewport(ratio=0.99)
    assert page.evaluate("stage.scrollHeight <= stage.clientHeight")
    assert page.locator("canvas").bounding_box()["height"] >= 280
    press(page, "Next")
    check_page(page)
    press(page, "Continue")
    answer_trials(page, study, range(1, 5))
    assert completion_code(page)
    check_page(page)


def test_the_keyboard_is_enough(page, owner):
    study = open_study(owner, **FAST, max_replays=1)

    def keys(heading, *names):
        expect(page.get_by_role("heading", name=heading)).to_be_visible()
        for name in names:
            page.keyboard.press(name)

    page.goto(f"/s/{study.link}/")
    keys("Chasing or fleeing?", "Tab", "Enter")
    down = "ArrowDown"
    keys("Meet the aliens", "Tab", "Tab", down, "Tab", down, down, "Tab", down, "Enter")
    keys("What was each", "Tab", "Space", "Tab", down, "Enter")
    keys("Ready?", "Tab", "Enter")
    for position in range(1, 5):
        expect_trial(page, position)
        keys("What was each", "r", "r", "2", "3", "Enter")
        if position == 2:
            keys("Halfway", "Tab", "Enter")
    assert completion_code(page)
    assert set(Participant.objects.get().trials.values_list("numbers", "replays")) == {("1,2", 1)}


def test_failing_the_check_twice_leads_out_with_its_own_code(page, owner):
    study = open_study(owner, **FAST)
    set_recruitment(study, "prolific", {"failed_check": {"code": "RETURN"}}, owner)
    consent(page, study, "?PROLIFIC_PID=abc")
    for tries in (1, 2):
        expect(page.get_by_text("one more try")).to_have_count(tries - 1)
        expect(page.get_by_text("cannot move through walls")).to_be_visible()
        for question in range(3):
            page.locator(f"input[name=q{question}]").first.check()
        press(page, "Continue")
    assert completion_code(page) == "RETURN"
    expect(page.get_by_role("link", name="Return to")).to_have_attribute(
        "href", "https://app.prolific.com/submissions/complete?cc=RETURN"
    )


def test_declining_or_a_missing_id_stores_nothing(page, study, owner, check_page):
    set_recruitment(study, "prolific", {"no_consent": {"code": "NOPE"}}, owner)
    before = everything_stored()
    page.goto(f"/s/{study.link}/")
    expect(page.get_by_role("heading")).to_have_text("This link is incomplete")
    check_page(page)
    page.goto(f"/s/{study.link}/?PROLIFIC_PID=abc")
    press(page, "I do not agree")
    assert completion_code(page) == "NOPE"
    assert everything_stored() == before


def test_an_attention_check_is_asked_but_is_no_judgment(page, owner):
    study = open_study(owner, **FAST, attention_checks=1, comprehension_check=False, practice=False)
    begin(page, study)
    answer_trials(page, study, [1, 2])
    expect(page.get_by_role("heading")).to_contain_text("choose “Avoiding” for both")
    answer(page, "avoiding", "avoiding")
    answer_trials(page, study, [3, 4])
    assert completion_code(page)
    person = Participant.objects.get()
    assert (person.trials.count(), person.checks.get().passed) == (4, True)


def test_withdrawing_during_the_study_erases_it(page, owner, check_page):
    study = open_study(owner, **FAST)
    begin(page, study)
    answer_trials(page, study, [1])
    press(page, "Withdraw")
    check_page(page)
    press(page, "Erase my data")
    expect(page.get_by_role("heading")).to_have_text("Your data have been erased")
    assert not Participant.objects.exists()
    assert page.evaluate("localStorage.length") == 0


def test_a_receipt_erases_the_data_later(page, owner, check_page):
    take_part(page, open_study(owner, **FAST))
    receipt, link = page.inner_text(".receipt .token"), page.inner_text(".receipt a")
    later = page.context.new_page()
    later.bring_to_front()
    for typed, left in [("AAAA-AAAA", 1), (receipt.lower(), 0)]:
        later.goto(link)
        later.get_by_label("Receipt").fill(typed)
        with later.expect_navigation():
            press(later, "Erase my data")
        check_page(later)
        assert Participant.objects.count() == left
    assert page.evaluate("localStorage.length") == 0


def test_a_translated_study_stores_the_same_answers(page, owner):
    study = open_study(owner, **FAST, language="he")
    reword_options(study, owner, approaching="<b>מתקרב</b>", avoiding="Approaching")
    begin(page, study)
    for name, value in {"lang": "he", "dir": "rtl", "translate": "no"}.items():
        expect(page.locator("html")).to_have_attribute(name, value)
    page.get_by_label("<b>מתקרב</b>").first.check()
    page.get_by_label("Approaching").last.check()
    with page.expect_response("**/trials/1"):
        press(page, "Next")
    assert Participant.objects.get().trials.get().numbers == "0,1"


def test_a_preview_runs_to_the_end_and_stores_nothing(owner_page, owner):
    study = open_study(owner, **FAST, comprehension_check=False, practice=False)
    before = everything_stored()
    owner_page.goto(f"/studies/{study.slug}/preview/")
    for button in ("I agree to take part", "Continue", "Continue"):
        press(owner_page, button)
    answer_trials(owner_page, study, range(1, 5))
    assert completion_code(owner_page) == "PREVIEW"
    assert everything_stored() == before
