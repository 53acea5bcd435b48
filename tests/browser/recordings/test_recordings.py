"""From upload to download, as docs/recordings.md tells it."""

import csv
import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from benchmarks.mice import mice
from models_engine.file_limits import MAX_BYTES
from tests.tracks import as_csv, boris_csv, game_csv

DROP = """([name, text]) => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([text], name));
  document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""
PATIENCE = 30_000


@pytest.fixture
def check_both_widths(owner_page, check_page):
    def check():
        check_page(owner_page)
        owner_page.set_viewport_size({"width": 390, "height": 800})
        owner_page.wait_for_function("() => document.documentElement.scrollWidth <= innerWidth")
        owner_page.set_viewport_size({"width": 1280, "height": 720})

    return check


def test_from_upload_to_download(owner_page, worker, check_both_widths, tmp_path):
    page = owner_page
    for seed in (1, 2):
        (tmp_path / f"tag{seed}.csv").write_bytes(game_csv("tag", seed, time="frame"))
    with (tmp_path / "huge.csv").open("wb") as huge:
        huge.truncate(MAX_BYTES + 1)
    page.goto("/recordings/")
    check_both_widths()
    page.get_by_label("Title").fill("Yard")
    page.get_by_label("choose files").set_input_files(sorted(tmp_path.glob("*.csv")))
    page.get_by_text("huge.csv: The file is larger than the limit of 256 MB").wait_for()
    page.get_by_role("link", name="Open the collection").click()

    expect(page.get_by_role("checkbox", name="tag2.csv")).to_be_checked(timeout=PATIENCE)
    check_both_widths()
    page.get_by_label("Frames a second").fill("5")
    page.get_by_role("checkbox", name="tag2.csv").uncheck()
    page.get_by_role("heading", name="Yard").click()
    page.evaluate(DROP, ["tag3.csv", game_csv("tag", 3, time="frame").decode()])
    expect(page.get_by_role("checkbox", name="tag3.csv")).to_be_checked(timeout=PATIENCE)
    expect(page.get_by_label("Frames a second")).to_have_value("5")
    expect(page.get_by_role("checkbox", name="tag2.csv")).not_to_be_checked()
    page.get_by_role("checkbox", name="tag2.csv").check()
    page.get_by_role("button", name="Continue").click()
    page.get_by_text("3 of 3 ready").wait_for()
    page.evaluate(DROP, ["catch.csv", game_csv("catch").decode()])
    page.get_by_text("4 of 4 ready").wait_for()

    page.get_by_role("link", name="tag1.csv").click()
    page.get_by_label("Name for A", exact=True).fill("<i>Zoë")
    page.get_by_role("button", name="Save names").click()
    expect(page.locator(".episodes")).to_contain_text("<i>Zoë", timeout=PATIENCE)
    page.get_by_label("Label", exact=True).fill("Tag")
    page.get_by_role("button", name="Save", exact=True).click()
    page.locator(".heading .badge", has_text="Tag").wait_for()
    page.get_by_text("Now:").wait_for()

    arena, time = page.locator(".arena"), page.get_by_role("slider", name="Time")
    at_first = arena.evaluate("(canvas) => canvas.toDataURL()")
    sentence = page.locator(".episodes button").nth(1)
    sentence.click()
    start = float(sentence.get_attribute("data-start"))
    assert float(time.input_value()) == start > 0
    expect(sentence).to_have_attribute("aria-current", "true")
    assert arena.evaluate("(canvas) => canvas.toDataURL()") != at_first
    page.get_by_label("Speed").select_option("10")
    page.get_by_role("button", name="Play").click()
    expect(page.locator(".episodes button").last).to_have_attribute(
        "aria-current", "true", timeout=PATIENCE
    )
    page.locator("#belief").scroll_into_view_if_needed()
    page.locator("#belief .scatterlayer .trace").first.wait_for(state="attached")
    check_both_widths()
    with page.expect_download() as download:
        page.get_by_role("link", name="Intervals").click()
    rows = list(csv.DictReader(Path(download.value.path()).read_text("utf-8").splitlines()))
    assert {row["agent_name"] for row in rows if row["agent"] == "A"} == {"<i>Zoë"}

    page.get_by_role("link", name="the comparison").click()
    page.locator("#similarity .heatmaplayer image").wait_for()
    expect(page.get_by_role("row", name="catch.csv").first).to_contain_text("Like no labelled one")
    page.get_by_role("button", name="Use “Tag”").first.click()
    page.get_by_role("group", name="Classification rates", exact=True).wait_for()
    check_both_widths()

    page.get_by_role("navigation", name="Collection").get_by_role("link", name="Recordings").click()
    page.get_by_text("Rename or delete").click()
    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Delete collection").click()
    page.get_by_text("“Yard” is deleted").wait_for()


def test_from_files_of_one_mouse_to_groups_and_scoring(
    owner_page, worker, check_both_widths, tmp_path
):
    page, scored = owner_page, {}
    for seed in range(10):
        trial = f"{'drug' if seed % 2 else 'control'}{seed}"
        trajectory, bouts = mice(seed, chases=7 if seed % 2 else 1)
        scored[trial] = [("resident", "chase", *bout) for bout in bouts] + [("", "bite", 9, 9)]
        for at, name in enumerate(trajectory.objects):
            (tmp_path / f"{trial}_id{at}.csv").write_bytes(as_csv(trajectory, only=name))
    (tmp_path / "scored.txt").write_bytes(boris_csv(scored))

    def open_tab(name):
        page.get_by_role("navigation", name="Collection").get_by_role("link", name=name).click()

    page.goto("/recordings/")
    page.get_by_label("Group, if any").fill("Control")
    page.get_by_label("Join the files").check()
    page.get_by_label("choose files").set_input_files(sorted(tmp_path.glob("control0*")))
    page.get_by_text("1 of 1 ready").wait_for(timeout=PATIENCE)
    page.get_by_label("Group, if any").fill("Control")
    page.get_by_label("choose files").set_input_files(sorted(tmp_path.glob("*[1-9]_id*")))
    page.get_by_text("19 of 19 ready").wait_for(timeout=2 * PATIENCE)
    check_both_widths()
    page.get_by_role("button", name="Join each set").click()
    page.get_by_text("10 of 10 ready").wait_for(timeout=2 * PATIENCE)

    open_tab("Table")
    page.get_by_text("Define a chase").click()
    for label, value in (("Within (cm)", "15"), ("Both at least", "15"), ("For at least", "0.5")):
        page.get_by_label(label).fill(value)
    page.get_by_role("button", name="Apply").click()
    page.get_by_text("Every bout that meets your definition").wait_for(timeout=PATIENCE)
    check_both_widths()

    open_tab("Groups")
    page.get_by_text("No groups to compare yet").wait_for()
    page.get_by_label("Recordings whose name contains").fill("drug")
    page.get_by_label("Are in the group").fill("Drug")
    page.get_by_role("button", name="Assign").click()
    expect(page.locator(".finding").first).to_contain_text("in “Drug” than", timeout=PATIENCE)
    page.locator("#groups .scatterlayer .point").first.wait_for(state="attached")
    check_both_widths()

    open_tab("Scoring")
    check_both_widths()
    page.get_by_label("Exports").set_input_files(tmp_path / "scored.txt")
    page.get_by_role("button", name="Import").click()
    expect(page.locator(".chosen")).to_contain_text("of 40", timeout=PATIENCE)
    check_both_widths()
    page.get_by_role("link", name="drug1_id0.csv").click()
    page.get_by_text("scored in BORIS").wait_for()
    page.get_by_role("slider", name="Time").fill(f"{scored['drug1'][0][2] + 1.5:g}")
    expect(page.locator("[data-now]")).to_contain_text(
        re.compile("resident (chases|follows) intruder")
    )
    check_both_widths()
