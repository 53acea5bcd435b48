"""From upload to download, as docs/recordings.md tells it."""

import csv
from pathlib import Path

from playwright.sync_api import expect

from models_engine.file_limits import MAX_BYTES
from tests.tracks import game_csv

DROP = """([name, text]) => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([text], name));
  document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""
PATIENCE = 30_000


def test_from_upload_to_download(owner_page, worker, check_page, tmp_path):
    page = owner_page

    def check_both_widths():
        check_page(page)
        page.set_viewport_size({"width": 390, "height": 800})
        page.wait_for_function("() => document.documentElement.scrollWidth <= innerWidth")
        page.set_viewport_size({"width": 1280, "height": 720})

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
    page.get_by_role("button", name="Continue").click()
    page.get_by_text("2 of 2 ready").wait_for()
    page.evaluate(DROP, ["catch.csv", game_csv("catch").decode()])
    page.get_by_text("3 of 3 ready").wait_for()

    page.get_by_role("link", name="tag1.csv").click()
    page.get_by_label("Name for A", exact=True).fill("<i>Zoë")
    page.get_by_role("button", name="Save names").click()
    expect(page.locator(".episodes")).to_contain_text("<i>Zoë", timeout=PATIENCE)
    page.get_by_label("Label", exact=True).fill("Tag")
    page.get_by_role("button", name="Save label").click()
    page.locator(".heading .badge", has_text="Tag").wait_for()
    page.get_by_text("Now:").wait_for()

    pitch, time = page.locator(".pitch"), page.get_by_role("slider", name="Time")
    at_first = pitch.evaluate("(canvas) => canvas.toDataURL()")
    sentence = page.locator(".episodes button").nth(1)
    sentence.click()
    start = float(sentence.get_attribute("data-start"))
    assert float(time.input_value()) == start > 0
    expect(sentence).to_have_attribute("aria-current", "true")
    assert pitch.evaluate("(canvas) => canvas.toDataURL()") != at_first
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
    expect(page.get_by_role("row", name="catch.csv").first).to_contain_text("Unlike any")
    page.get_by_role("button", name="Use “Tag”").click()
    page.get_by_role("group", name="Table II", exact=True).wait_for()
    check_both_widths()

    page.get_by_role("navigation", name="Collection").get_by_role("link", name="Recordings").click()
    page.get_by_text("Rename or delete").click()
    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Delete collection").click()
    page.get_by_text("“Yard” is deleted").wait_for()
