"""Importing, downloading and making a token, as a researcher does."""

import zipfile

import openpyxl
import pytest
from playwright.sync_api import expect

from experiment_app.data.jobs import workbook
from tests.app.data.studies import EVERYTHING
from tests.downloads import rows_of
from tests.people import Visitor, open_protocol

HEADER = "participant;stimulus;agent;response\n"


def upload(page, text):
    file = {"name": "answers.csv", "mimeType": "text/csv", "buffer": text.encode()}
    page.get_by_label("CSV or XLSX files").set_input_files(file)
    page.get_by_role("button", name="Import", exact=True).click()


@pytest.mark.parametrize("width", [1280, 390])
def test_import_then_download(owner_page, study, worker, check_page, width):
    page = owner_page
    page.set_viewport_size({"width": width, "height": 720})
    page.goto("/studies/small/data/")
    expect(page.get_by_text("No live data yet")).to_be_visible()
    check_page(page)

    upload(page, HEADER + "ann;meet;a;maybe\nann;greet;b;avoiding\n")
    expect(page.locator(".message.error")).to_contain_text("Row 3", timeout=20_000)
    check_page(page)
    upload(page, HEADER + "ann;meet;a;Can't tell\n")
    expect(page.get_by_text("Added 1 judgment.")).to_be_visible(timeout=60_000)
    expect(page.locator(".message.error")).to_contain_text("Row 3")
    check_page(page)
    page.get_by_role("button", name="Dismiss this message").click()
    expect(page.locator(".message.error")).to_have_count(0)

    with page.expect_download() as download:
        page.get_by_role("link", name="Judgments as CSV").click()
    assert download.value.suggested_filename == "small-imported-judgments.csv"
    assert [row["response"] for row in rows_of(download.value.path().read_text())] == ["cant_tell"]

    page.get_by_role("link", name="API tokens and examples").click()
    expect(page.get_by_text("/small/tables/judgments.csv?source=imported")).to_have_count(2)
    page.get_by_label("Name").fill("laptop")
    page.get_by_role("button", name="Create token").click()
    assert page.get_by_label("New token", exact=True).input_value().startswith("chaselab_")
    check_page(page)
    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Revoke laptop").click()
    expect(page.get_by_text("You have none yet")).to_be_visible()


def test_a_large_workbook_is_written_in_the_background(
    owner_page, study, worker, check_page, monkeypatch
):
    monkeypatch.setattr(workbook, "SLOW_FROM_ROWS", 1)
    Visitor(study).finished()
    page = owner_page
    page.goto("/studies/small/data/")
    page.get_by_role("link", name="Workbook as XLSX").click(timeout=60_000)
    expect(page.get_by_text("Your workbook is ready")).to_be_visible(timeout=60_000)
    check_page(page)
    with page.expect_download() as download:
        page.get_by_role("link", name="Download small-live-workbook.xlsx").click()
    with download.value.path().open("rb") as file:
        assert openpyxl.load_workbook(file)["judgments"].max_row == 9


def test_the_archive_holds_private_answers_only_once_the_box_is_ticked(
    owner_page, owner, worker, check_page
):
    Visitor(open_protocol(owner, **EVERYTHING)).completed()
    page = owner_page
    page.goto("/studies/any/data/")
    box = page.get_by_label("Include free text and demographics")
    expect(box).not_to_be_checked(timeout=60_000)
    check_page(page)
    for is_ticked in (False, True):
        box.set_checked(is_ticked)
        with page.expect_download() as download:
            page.get_by_role("button", name="Archive as ZIP").click()
        with zipfile.ZipFile(download.value.path()) as archive:
            assert (b"answer_age" in archive.read("codebook.csv")) == is_ticked
