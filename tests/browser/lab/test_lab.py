"""The stimulus lab, by mouse, touch and keyboard."""

import pytest
from playwright.sync_api import expect

from experiment_app.lab.explaining import solver
from experiment_app.lab.sets import create_set
from experiment_app.models import LabSet, LabStimulus, Study
from experiment_app.studies.lifecycle import edit_protocol
from models_engine.planning import MODELS, Parameters, parse_stimuli, predict
from tests.browser.participant import FAST, press, take_part
from tests.people import SMALL_SET

SHOWN = """() => [...document.querySelectorAll("#posteriors tbody tr")].slice(0, 4).map(
    (row) => [...row.querySelectorAll("td")].map((td) => +td.style.getPropertyValue("--share")))"""


@pytest.fixture
def entry(owner):
    return create_set("Doors", owner, parse_stimuli(SMALL_SET)).entries.first()


def point(page, square):
    """The middle of a square, in the window."""
    page.locator("#board").scroll_into_view_if_needed()
    box = page.locator("#board").bounding_box()
    height, width = (int(page.input_value(side)) for side in ("#height", "#width"))
    footer = 0.11 * max(height, width) * page.locator("#deadline").count()  # the steps left
    size = min((box["width"] - 4) // width, (box["height"] - 4) // (height + footer))
    return (
        box["x"] + box["width"] / 2 + (square[1] + 0.5 - width / 2) * size,
        box["y"] + box["height"] / 2 + (square[0] + 0.5 - (height + footer) / 2) * size,
    )


def drag(page, tool, first, *rest):
    page.get_by_role("radio", name=tool).check()
    page.mouse.move(*point(page, first))
    page.mouse.down()
    for square in rest:
        page.mouse.move(*point(page, square), steps=7)
    page.mouse.up()


def up_to_date(page):
    expect(page.locator("#thinking")).to_have_attribute("aria-busy", "false", timeout=90_000)


def save(page):
    press(page, "Save")
    expect(page.locator("#save-state")).to_have_text("Saved")


def save_to_a_set(page, button="Save to a set…"):
    press(page, button)
    with page.expect_navigation():
        press(page, "Save stimulus")
    return LabStimulus.objects.last().stimulus


def test_a_drawn_stimulus_reaches_a_participant_and_the_results(
    owner_page, new_page, owner, worker, check_page
):
    page = owner_page
    page.goto("/lab/")
    check_page(page)
    page.get_by_role("link", name="Draw a maze").click()
    drag(page, "Walls", (6, 0), (6, 8))
    drag(page, "Red path", (8, 2), (8, 4), (9, 5))
    drag(page, "Green path", (10, 11), (7, 8))
    page.get_by_label("Stimulus id").fill("my-first")
    press(page, "Add a factor")
    page.get_by_label("Factor", exact=True).fill("gap")
    page.get_by_label("Level").fill("right")
    drawn = save_to_a_set(page)
    assert drawn.maze.rows == ("." * 13,) * 6 + ("#########....",) + ("." * 13,) * 6
    assert drawn.a == ((8, 2), (8, 3), (8, 4), (9, 5))
    assert drawn.b == ((10, 11), (9, 10), (8, 9), (7, 8))
    assert drawn.factors == {"gap": "right"}

    page.get_by_role("link", name="My stimuli").click()
    check_page(page)
    page.get_by_role("link", name="Use in a study").click()
    check_page(page)
    press(page, "Create study")
    page.wait_for_url("**/studies/my-stimuli/")
    study = Study.objects.get(slug="my-stimuli")
    edit_protocol(study, owner, procedure=FAST, exclusion={"automation": False})
    press(page, "Open study")
    expect(page.get_by_role("button", name="Pause")).to_be_visible()
    take_part(new_page(), study)

    page.get_by_role("link", name="Results", exact=True).click()
    expect(page.locator("#cell-table")).to_contain_text("my-first", timeout=60_000)
    expect(page.locator(".verdict")).to_contain_text("1 live participant")


def test_the_opening_example_explains_fleeing_towards_the_other(owner_page, check_page):
    page = owner_page
    page.goto("/lab/")
    page.get_by_role("link", name="Watch the models think").click()
    up_to_date(page)
    story = page.locator("#story")
    expect(story).to_contain_text("Why would it flee towards Green?")
    expect(page.locator("#goal-1 .taken")).to_have_accessible_name("right 66%, taken")
    check_page(page)
    press(page, "Play")
    expect(story).to_contain_text("After 4 steps, L2 is unsure about Red: 42% approaching")
    page.get_by_role("radio", name="H2").check()
    expect(story).to_contain_text("H2 is sure that Red is approaching")
    expect(story).not_to_contain_text("Why would it flee")
    page.get_by_label("Step", exact=True).fill("0")
    expect(story).to_contain_text("Before Red moves")
    page.set_viewport_size({"width": 390, "height": 800})
    check_page(page)


def test_rapid_edits_end_on_the_answer_to_the_last(owner_page, entry):
    page = owner_page
    page.goto(entry.get_absolute_url())
    up_to_date(page)
    with solver.turn:  # as when someone else's drawing is being solved
        drag(page, "Walls", (3, 0))
        expect(page.get_by_text("Updating…")).to_be_visible()
    drag(page, "Red path", (2, 1))
    drag(page, "Green path", (0, 3))
    for gamma in ["0.3", "0.8", "0.6"]:
        page.get_by_label("γ", exact=True).fill(gamma)
    drag(page, "Move", (2, 1), (2, 0), (0, 0))
    up_to_date(page)
    shown = page.evaluate(SHOWN)
    save(page)

    stimuli = LabSet.objects.get().stimulus_set()
    assert stimuli.stimuli[0].a == ((1, 0), (1, 1), (0, 0))
    for model, pair in zip(MODELS, shown, strict=True):
        parameters = Parameters(0.5 if model[0] == "L" else 1, 1, 0.6)
        assert pair == pytest.approx(predict(stimuli, model, parameters)[0], abs=1e-4)


def test_the_keyboard_draws_undoes_and_is_told_of_illegal_steps(owner_page, check_page):
    page = owner_page
    page.goto("/lab/draw/")
    for label, side in [("Rows", "3"), ("Columns", "4")]:
        page.get_by_label(label, exact=True).fill(side)
    page.locator("#board").focus()
    keys = "r Space Shift+ArrowRight Shift+ArrowRight ArrowDown ArrowDown g Enter ArrowLeft "
    for key in (keys + "ArrowLeft Enter ArrowRight w Space").split():
        page.keyboard.press(key)
    expect(page.locator("#cursor")).to_have_text("Row 2, column 1, wall, Green’s step 1")
    expect(page.locator("#faults")).to_contain_text("Step 1: Green is inside the wall at [2, 1].")
    expect(page.locator("#reasoning")).to_be_hidden()
    check_page(page)
    for key in ["Control+z", "Control+z", "Control+Shift+z", "ArrowUp", "Space"]:
        page.keyboard.press(key)
    drawn = save_to_a_set(page)
    assert drawn.maze.rows == ("....", ".#..", "....")
    assert (drawn.a, drawn.b) == (((0, 0), (0, 1), (0, 2)), ((2, 2), (2, 1), (2, 0)))


def test_one_agent_that_waits_is_saved_and_the_models_say_why_they_do_not_apply(
    owner_page, check_page
):
    page = owner_page
    page.goto("/lab/draw/")
    drag(page, "Red path", (2, 2), (2, 3))
    expect(page.locator("#absent")).to_contain_text(
        "L1, L2, H1 and H2 cannot read this drawing: it has one agent", timeout=90_000
    )
    press(page, "Wait a step")
    drag(page, "Green path", (5, 5), (5, 7))
    expect(page.locator("#absent")).to_contain_text("Red stands still at [2, 3]")
    check_page(page)
    press(page, "Clear path")
    drawn = save_to_a_set(page)
    assert (drawn.a, drawn.b) == (((2, 2), (2, 3), (2, 3)), ())


def test_a_finger_draws_on_a_phone(owner_page, new_page):
    page = new_page(has_touch=True, is_mobile=True, viewport={"width": 390, "height": 700})
    page.context.add_cookies(owner_page.context.cookies())
    page.goto("/lab/draw/")
    screen = page.context.new_cdp_session(page)
    corner = point(page, (0, 0))
    for tool, column in [("Walls", 5), ("Red path", 2), ("Green path", 9)]:
        page.get_by_role("radio", name=tool).tap()
        for kind, row in [("touchStart", 6), ("touchMove", 5), ("touchMove", 4), ("touchEnd", 4)]:
            x, y = point(page, (row, column))
            touch = {"type": kind, "touchPoints": [{"x": x, "y": y}]}
            screen.send("Input.dispatchTouchEvent", touch)
        assert point(page, (0, 0)) == corner
    drawn = save_to_a_set(page)
    assert [row for row, squares in enumerate(drawn.maze.rows) if "#" in squares] == [4, 5, 6]
    assert (drawn.a, drawn.b) == (((6, 2), (5, 2), (4, 2)), ((6, 9), (5, 9), (4, 9)))


def test_neither_a_reload_nor_another_tab_loses_work(owner_page, entry, check_page):
    page, other = owner_page, owner_page.context.new_page()
    for tab in (page, other):
        tab.goto(entry.get_absolute_url())
    drag(other, "Walls", (3, 4))
    save(other)
    drag(page, "Walls", (3, 0))
    warnings = []
    page.on("dialog", lambda dialog: (warnings.append(dialog.type), dialog.accept()))
    page.reload()
    expect(page.locator("#restored")).to_be_visible()
    press(page, "Save")
    expect(page.locator("#save-problem")).to_contain_text("changed in another tab")
    up_to_date(page)
    check_page(page)
    save_to_a_set(page, "Save a copy…")

    last_rows = {one.id: one.maze.rows[3] for one in LabSet.objects.get().stimulus_set()}
    assert last_rows == {"meet": "..#.#", "chase": "..#..", "meet-2": "#.#.."}
    assert warnings == ["beforeunload"]


def test_a_search_ends_in_a_set(owner_page, worker, check_page):
    page = owner_page
    page.goto("/lab/search/")
    check_page(page)
    page.get_by_label("Stimuli", exact=True).fill("1")
    page.get_by_label("Seed").fill("1")
    press(page, "Search")
    expect(page.get_by_role("link", name="Open test-01")).to_be_visible(timeout=90_000)
    check_page(page)
    press(page, "Copy to my sets")
    page.get_by_role("link", name="Team").click()
    check_page(page)
    assert LabSet.objects.get().title == "L1 against L2, seed 1"
