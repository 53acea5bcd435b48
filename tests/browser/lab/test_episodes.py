"""Drawing box-world episodes, by mouse, keyboard and touch."""

import pytest
from playwright.sync_api import expect

from experiment_app.lab.sets import create_set
from experiment_app.models import LabStimulus, Study
from experiment_app.studies.lifecycle import edit_protocol
from models_engine.boxes import OBSERVERS
from models_engine.observers import defaults
from models_engine.stimuli import builtin_stimuli
from tests.browser.lab.test_lab import drag, point, save, up_to_date
from tests.browser.lab.test_lab import save_to_a_set as save_at_once
from tests.browser.participant import BRIEF, press
from tests.lab_models import plug_ins_installed

EPISODE = builtin_stimuli("helping-and-hindering").stimuli[0]
SHARES = "(cells) => cells.map((cell) => +cell.style.getPropertyValue('--share'))"


def settled(page):
    expect(page.locator("#board")).to_have_attribute("aria-busy", "false")
    up_to_date(page)


def save_to_a_set(page):
    settled(page)
    return save_at_once(page)


def type_keys(page, keys):
    page.locator("#board").focus()
    for key in keys.replace("←", "ArrowLeft").replace("→", "ArrowRight").split():
        page.keyboard.press(key.replace("↑", "ArrowUp").replace("↓", "ArrowDown"))


def test_an_episode_is_drawn_with_the_mouse_and_shown_to_a_participant(
    owner_page, new_page, owner, check_page
):
    page = owner_page
    page.goto("/lab/")
    page.get_by_role("link", name="Draw a box-world episode").click()
    expect(page.get_by_label("Steps allowed")).to_have_value("12")
    page.get_by_label("Steps allowed").fill("8")
    drag(page, "Walls", (0, 3.4), (1, 3.8))
    drag(page, "Boxes", (4, 6))
    drag(page, "Start and target", (2, 6), (2, 5))
    drag(page, "Red’s moves", (2, 0), (2, 3))
    expect(page.locator("#refusal")).to_contain_text("Step 3: Red and a box are both at [2, 3].")
    drag(page, "Green’s moves", (2, 3))
    drag(page, "Green’s moves", (4, 3))
    press(page, "Let go")
    drag(page, "Red’s moves", (2, 5))
    page.get_by_label("β of depth-1", exact=True).fill("0.7")
    settled(page)
    expect(page.locator("#outcome")).to_have_text("Red reaches the star in 5 of its 8 steps.")
    expect(page.locator("#steps .move")).to_contain_text(["up, takes hold", "pulls down, lets go"])
    shown = page.locator("#steps td:not(.move)").evaluate_all(SHARES)
    check_page(page)

    drawn = save_to_a_set(page)
    assert drawn.world.walls == {((0, 3), (0, 4)), ((1, 3), (1, 4))}
    assert drawn.frames[1] == ((2, 1), (3, 3), ((2, 3), (4, 6)), (2, 3))
    assert drawn.frames[-1] == ((2, 5), (4, 3), ((3, 3), (4, 6)), None)
    for n, model in enumerate(OBSERVERS):
        values = defaults(model) | ({"beta": 0.7} if model.name == "depth-1" else {})
        assert shown[n::3] == pytest.approx(model.posterior(drawn, values)["b"][1:, 0], abs=1e-4)

    page.get_by_role("link", name="My stimuli").click()
    page.get_by_role("link", name="Use in a study").click()
    press(page, "Create study")
    page.wait_for_url("**/studies/my-stimuli/")
    study = Study.objects.get(slug="my-stimuli")
    procedure = BRIEF | {"comprehension_check": False}
    edit_protocol(study, owner, procedure=procedure, exclusion={"automation": False})
    press(page, "Open study")
    expect(page.get_by_role("button", name="Pause")).to_be_visible()
    person = new_page()
    person.goto(f"/s/{study.link}/")
    press(person, "I agree to take part")
    for heading in ("Two players and some boxes", "Ready?"):
        expect(person.get_by_role("heading", name=heading)).to_be_visible()
        press(person, "Continue")
    expect(person.locator("#progress")).to_contain_text("1 of 1")
    expect(person.get_by_role("slider")).to_be_enabled()


def test_the_keyboard_draws_in_turns_and_no_key_overtakes_a_move(owner_page):
    page, held = owner_page, []
    page.goto("/lab/draw/episode/")
    page.get_by_label("They move").select_option("alternating")
    type_keys(page, "Shift+→ ↓ b Space Space ↓ s Space ↑ ↑ Space")
    expect(page.locator("#cursor")).to_have_text("Row 0, column 0, Red, wall right")
    page.route("**/api/lab/check", lambda route: held.append(route), times=1)
    type_keys(page, "r ↓ . ↓ Control+z g ↑ ↑ ↑ ↑ Control+z Control+Shift+z Backspace →")
    held[0].continue_()
    expect(page.locator("#refusal")).to_contain_text("Turn 8: Green drags the box at [1, 3] side")
    type_keys(page, "l")
    expect(page.locator("#cursor")).to_have_text("Turn 8: Green lets go, at row 2, column 3")
    drawn = save_to_a_set(page)
    assert [frame.a for frame in drawn.frames] == [(0, 0)] + [(1, 0)] * 8
    assert [frame.held for frame in drawn.frames[::2]] == [None, None, (2, 3), (1, 3), None]
    assert (drawn.world.walls, drawn.frames[0].boxes) == ({((0, 0), (0, 1))}, ((2, 3),))


def test_a_finger_draws_an_episode_on_a_phone(owner_page, new_page, check_page):
    page = new_page(has_touch=True, is_mobile=True, viewport={"width": 360, "height": 700})
    page.context.add_cookies(owner_page.context.cookies())
    page.goto("/lab/draw/episode/")
    for tool, square in [("Walls", (1.4, 1)), ("Red’s moves", (2, 1)), ("Red’s moves", (1, 1))]:
        page.get_by_role("radio", name=tool).tap()
        page.touchscreen.tap(*point(page, square))
    refusal = page.locator("#refusal p")
    expect(refusal).to_contain_text("Red goes through the wall")
    expect(refusal).to_be_in_viewport(ratio=1)
    page.get_by_role("button", name="Wait a step").tap()
    settled(page)
    check_page(page)
    assert [frame.a for frame in save_to_a_set(page).frames] == [(2, 0), (2, 1), (2, 1)]


def test_a_change_that_spoils_the_moves_is_marked_kept_as_a_draft_and_not_saved(owner_page, owner):
    page, entry = owner_page, create_set("Rooms", owner, [EPISODE]).entries.get()
    page.on("dialog", lambda dialog: dialog.accept())
    page.goto(entry.get_absolute_url())
    expect(page.locator("#save-state")).to_have_text("Saved")
    page.get_by_label("Steps allowed").fill("2")
    page.keyboard.press("Tab")
    page.reload()
    expect(page.locator("#faults")).to_contain_text("Step 3: the deadline was step 2.")
    press(page, "Save")
    expect(page.locator("#save-problem")).to_contain_text("Not saved. The deadline was step 2")
    page.get_by_label("Steps allowed").fill(str(EPISODE.world.steps_allowed))
    page.get_by_label("Stimulus id").fill("renamed")
    save(page)
    saved = LabStimulus.objects.get().stimulus
    assert (saved.id, saved.world, saved.frames) == ("renamed", EPISODE.world, EPISODE.frames)


def test_installed_models_appear_in_both_editors(owner_page, tmp_path, monkeypatch, check_page):
    page = owner_page
    with plug_ins_installed(tmp_path, monkeypatch):
        for url, series in [
            ("social-goals/?stimulus=c3-RL", "closing"),
            (f"helping-and-hindering/?stimulus={EPISODE.id}", "steady"),
        ]:
            page.goto(f"/lab/built-in/{url}")
            up_to_date(page)
            expect(page.locator(f"#chart [data-series={series}] circle")).to_be_visible()
            expect(page.locator("#absent")).to_contain_text("RuntimeError: <b>no weights</b>")
        page.locator("summary", has_text="steady").click()
        page.get_by_label("p of steady, slider").fill("90")
        expect(page.locator("tr[data-series=steady] td")).to_have_text("90%")
        press(page, "Back to the defaults")
        expect(page.locator("tr[data-series=steady] td")).to_have_text("25%")
        check_page(page)
