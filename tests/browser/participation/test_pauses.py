"""Questions at pauses, and trials that must look like any other."""

import pytest
from playwright.sync_api import expect

from experiment_app.models import Participant, Trial
from tests.browser.participant import (
    BRIEF,
    NO_RULES,
    click,
    completion_code,
    expect_trial,
    press,
    unlocked,
    wait_for,
)
from tests.people import open_protocol

GOAL = {
    "id": "goal",
    "kind": "choice",
    "text": "Where to?",
    "options": [{"id": id, "label": id.title()} for id in ("near", "far")],
}
SCREEN = """() => [
    stage.innerHTML.replaceAll(/field-\\d+/g, ""), document.querySelector("canvas").toDataURL()]"""
FURTHEST_DISC = """
    const { arc } = CanvasRenderingContext2D.prototype;
    window.furthest = 0;
    CanvasRenderingContext2D.prototype.arc = function (x, y, radius, ...rest) {
        const side = Math.floor((this.canvas.width - 4) / 7);
        const left = Math.floor((this.canvas.width - 7 * side) / 2);
        window.furthest = Math.max(window.furthest, (x - left) / side - 0.5);
        arc.call(this, x, y, radius, ...rest);
    };
"""


def walks(*ids):
    path = [[0, column] for column in range(7)]
    entries = [{"id": id, "maze": "hall", "a": path} for id in ids]
    return {"mazes": {"hall": ["......."]}, "stimuli": entries}


@pytest.fixture
def start(page, owner):
    def start(question=GOAL, ids=("walk",), **content):
        defaults = {"procedure": BRIEF | {"max_replays": 2}, "exclusion": NO_RULES}
        study = open_protocol(
            owner, stimuli=walks(*ids), questions=[question], **defaults | content
        )
        page.context.add_init_script(FURTHEST_DISC)
        page.goto(f"/s/{study.link}/")
        press(page, "I agree to take part")
        pass_instructions(page)

    return start


def pass_instructions(page):
    for _ in range(2):
        press(page, "Continue")
    wait_for(page, ".trial")


def choose(page, option):
    unlocked(page)
    click(page, f"input[value={option}]", ".trial .primary")


def furthest(page):
    """The last column in which this page has drawn the agent, once the clip stands still."""
    unlocked(page)
    page.wait_for_timeout(250)
    return page.evaluate("furthest")


def test_nothing_after_a_pause_shows_until_it_is_answered(page, start):
    start(GOAL | {"pauses": [2, 4]})
    unlocked(page)
    press(page, "Replay")
    assert furthest(page) == 2
    page.reload()
    pass_instructions(page)
    assert furthest(page) == 2
    choose(page, "near")
    unlocked(page)
    expect(page.get_by_role("radio", checked=True)).to_have_count(0)
    press(page, "Replay")
    assert furthest(page) == 4
    choose(page, "far")
    assert furthest(page) == 6
    expect(page.get_by_role("button", name="Replay")).to_be_disabled()
    choose(page, "near")
    assert completion_code(page)
    trial = Trial.objects.get()
    assert (trial.numbers, trial.replays, trial.interruptions) == ("0,1,0", 2, 0)


def test_neither_a_reload_nor_another_tab_changes_an_answer_at_a_pause(page, start):
    start(GOAL | {"pauses": [2]})
    other = page.context.new_page()
    other.goto(page.url)
    pass_instructions(other)
    assert furthest(other) == 2
    page.bring_to_front()
    choose(page, "near")
    unlocked(page)
    page.reload()
    pass_instructions(page)
    assert furthest(page) == 6
    other.bring_to_front()
    choose(other, "far")
    choose(other, "far")
    assert completion_code(other)
    assert Trial.objects.get().numbers == "0,1"


def test_a_clip_plays_to_its_end_even_if_nothing_is_asked_there(page, start):
    start(GOAL | {"pauses": [0, 3], "at_end": False})
    assert furthest(page) == 0
    for option in ("far", "near"):
        choose(page, option)
    assert completion_code(page)
    assert (page.evaluate("furthest"), Trial.objects.get().numbers) == (6, "1,0")


def test_a_catch_trial_cannot_be_told_from_the_others(page, start):
    catch = {"stimulus": "catch", "question": "goal", "options": ["far"]}
    start(ids=("one", "two"), extra_stimuli=walks("catch"), catch_trials=[catch])
    screens = []
    for position in (1, 2, 3):
        expect_trial(page, position)
        unlocked(page)
        screens.append((page.inner_text("#progress"), page.evaluate(SCREEN)))
        choose(page, "near")
    assert screens == [(f"{position} of 3", screens[0][1]) for position in (1, 2, 3)]
    assert completion_code(page)
    person = Participant.objects.get()
    assert (person.trials.count(), person.broken_rules) == (2, ["failed 1 of 1 attention checks"])
