"""The results, models and power analysis pages in a real browser."""

import io
import re

import pytest
from PIL import Image
from playwright.sync_api import expect

from experiment_app.results.simulation import simulate
from tests.app.results.any_study import EVERYTHING
from tests.people import open_protocol, open_study
from tests.results import crossed_set, many_mazes, store

PHONE = {"width": 390, "height": 800}


def draw_all(page):
    for figure in page.locator("figure").all():
        figure.scroll_into_view_if_needed()
        expect(figure.locator(".gtitle")).to_contain_text("Simulated data", timeout=20_000)


def saved(page, figure, kind):
    with page.expect_download() as download:
        page.locator(figure).get_by_role("button", name=f"Save {kind}").click()
    return download.value.suggested_filename, download.value.path().read_bytes()


@pytest.mark.usefixtures("worker")
def test_from_no_answers_to_a_fit(owner, owner_page, check_page):
    page, study = owner_page, open_study(owner, crossed_set())
    page.goto(f"/studies/{study.slug}/results/")
    check_page(page)
    page.get_by_role("button", name="Simulate").click()
    page.get_by_role("button", name="Fit the models").click(timeout=60_000)
    page.locator("#fit-verdict").wait_for(timeout=60_000)
    draw_all(page)
    check_page(page)

    means = page.locator("#means")
    columns = means.locator(".annotation", has_text=re.compile("[LH][12]"))
    expect(columns).to_have_count(4)
    means.get_by_role("button", name="All models").click()
    expect(columns).to_have_count(8)
    name, svg = saved(page, "#means", "SVG")
    assert name == "small-simulated-means-all-models.svg"
    assert b"Simulated data: 20 simulated participants" in svg
    assert b">H1<" in svg
    png = Image.open(io.BytesIO(saved(page, "#scatter", "PNG")[1]))
    assert png.width / png.info["dpi"][0] * 25.4 == pytest.approx(180, abs=0.2)
    assert saved(page, "#likelihood", "SVG")[0] == "small-simulated-likelihood-γ.svg"

    page.set_viewport_size(PHONE)
    check_page(page)
    size = re.compile(rb'<svg [^>]*?width="([\d.]+)" height="([\d.]+)"')
    assert float(size.search(svg)[1]) / 96 * 25.4 == pytest.approx(180, abs=0.1)
    assert size.search(saved(page, "#means", "SVG")[1]).groups() == size.search(svg).groups()
    page.get_by_role("link", name="each participant’s best model").click()
    expect(page.locator("tbody tr")).to_have_count(20)
    check_page(page)


def test_points_and_rows_play_their_stimulus_and_names_stay_text(owner, owner_page, check_page):
    page, study = owner_page, open_study(owner, crossed_set("<i>{}".format))
    simulate(study, 6)
    page.goto(f"/studies/{study.slug}/results/?source=simulated")
    draw_all(page)
    expect(page.locator("#means .xtick").first).to_have_text("<i>meet")
    expect(page.locator("main i")).to_have_count(0)

    dialog = page.get_by_role("dialog")
    point = page.locator("#means .subplot.x2y2 .trace").first
    point.locator(".point").nth(1).click(force=True)
    expect(dialog.get_by_role("heading")).to_have_text("<i>part-open")
    expect(dialog.get_by_role("status")).to_contain_text("movement: <i>part")
    canvas = dialog.locator("canvas").element_handle()
    still = canvas.evaluate("(canvas) => canvas.toDataURL()")
    page.wait_for_function("([canvas, still]) => canvas.toDataURL() !== still", arg=[canvas, still])
    check_page(page)
    page.keyboard.press("Escape")

    page.locator("#cell-table").get_by_role("button", name="chase-split").last.press("Enter")
    expect(dialog.get_by_role("heading")).to_have_text("<i>chase-split")
    expect(dialog.get_by_role("row", name="Mean")).to_contain_text(
        page.locator("#cell-table tr").last.locator("td").nth(2).inner_text()
    )


def test_a_plan_can_be_cancelled_and_run_again(owner, owner_page, check_page, run_jobs):
    page, study = owner_page, open_study(owner, crossed_set())
    page.goto(f"/studies/{study.slug}/plan/")
    check_page(page)
    page.get_by_label("Numbers of participants").fill("6, 20")
    page.get_by_label("Simulated studies").fill("2")
    run = page.get_by_role("button", name="Run the power analysis")
    run.click()
    expect(run).to_be_hidden()
    page.get_by_role("button", name="Cancel").click()
    run.click()
    page.get_by_role("progressbar").wait_for()
    run_jobs()

    expect(page.locator("#verdict")).to_contain_text("With 20 participants", timeout=20_000)
    draw_all(page)
    check_page(page)
    assert b"Simulated data" in saved(page, "#recovery", "SVG")[1]
    page.set_viewport_size(PHONE)
    check_page(page)


def test_another_studys_pages_and_a_model_from_a_file(owner, owner_page, check_page):
    page, study = owner_page, open_protocol(owner, **EVERYTHING)
    simulate(study, 12)
    page.set_viewport_size(PHONE)
    page.goto(f"/studies/{study.slug}/models/")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download the blank file").click()
    header, *rows = download.value.path().read_text().splitlines()
    rows = [re.sub(',,"', f',{n + 1},"', row) for n, row in enumerate(rows) if ",sure," in row]
    content = "\n".join([header, *rows]).encode()
    page.get_by_label("Name").fill("Rising")
    file = {"name": "rising.csv", "mimeType": "text/csv", "buffer": content}
    page.get_by_label("File").set_input_files(file)
    page.get_by_role("button", name="Add the model").click()
    expect(page.locator("#files")).to_contain_text("sure: 6 of 6 cells")
    check_page(page)

    page.goto(f"/studies/{study.slug}/results/?source=simulated")
    expect(page.locator("#scatter .annotation").first).to_contain_text("Rising")
    draw_all(page)
    check_page(page)
    page.get_by_label("Condition", exact=True).select_option("warned")
    page.get_by_role("button", name="Apply").click()
    page.get_by_role("link", name="Questionnaires").click()
    expect(page.locator(".gtitle")).to_contain_text("6 simulated participants in warned")
    check_page(page)
    page.get_by_role("link", name="Why").click()
    page.locator(".written button").first.click()
    expect(page.get_by_role("dialog").get_by_role("status")).to_contain_text("click to replay")
    check_page(page)


def test_a_large_sets_other_parts_are_fetched_when_chosen(owner, owner_page):
    question = {"id": "alive", "kind": "slider", "text": "Alive?"}
    page, study = owner_page, open_protocol(owner, stimuli=many_mazes(600), questions=[question])
    store(study, "p", [{"stimulus": n, "numbers": "73"} for n in range(600)])
    page.goto(f"/studies/{study.slug}/results/?source=imported")
    means = page.locator("#means")
    page.route("**/figure/*", lambda route: route.abort(), times=1)
    means.get_by_label("View").select_option("Part 7")
    expect(means.get_by_role("alert")).to_contain_text("could not be loaded")
    means.get_by_label("View").select_option("Part 8")
    expect(means.locator(".xtick").last).to_have_text("s599", timeout=20_000)
    expect(means.get_by_role("alert")).to_be_hidden()
    assert saved(page, "#means", "SVG")[0] == "any-imported-means-part-8.svg"

    means.locator(".bars .point").last.click(force=True)
    expect(page.get_by_role("dialog").get_by_role("heading")).to_have_text("s599")
    expect(page.get_by_role("dialog").get_by_role("row", name="Mean")).to_contain_text("73.0")
