import io
import shutil
import subprocess
from datetime import timedelta
from xml.etree import ElementTree
from zipfile import ZipFile

import openpyxl
import pytest
from django.utils import timezone
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl.utils.escape import unescape

from experiment_app.data.exports.downloads import Sheets
from experiment_app.data.jobs import workbook as workbook_job
from experiment_app.downloads.workbooks import write_workbook
from experiment_app.hosting.upkeep import clean_up
from experiment_app.models import Job, JobChunk
from experiment_app.participation.erasure import erase
from experiment_app.predictions.study_models import solve_protocol
from experiment_app.results.simulation import simulate
from tests.downloads import TRICKY_TEXTS, body, command, exported, one_column
from tests.people import Visitor

ADDRESS = "/studies/small/data/workbook.xlsx"
BROWSER = {"Accept": "text/html,*/*"}


def written(rows, **options):
    file = io.BytesIO()
    write_workbook([one_column(rows)], file, **options)
    return file


def test_the_workbook_holds_the_same_tables(study, tmp_path):
    simulate(study, 3)
    command("export", "small", "--workbook", tmp_path / "all.xlsx", "--source=simulated")
    book = openpyxl.load_workbook(tmp_path / "all.xlsx")
    assert book.sheetnames == ["summary", "models", "participants", "judgments", "codebook"]
    for sheet in book:
        header, *rows = sheet.values
        table = exported(study, sheet.title, "simulated")
        if sheet.title == "codebook":
            table = [row for row in table if row["table"] in book.sheetnames]
        for row, in_csv in zip(rows, table, strict=True):
            assert list(header) == list(in_csv)
            for value, text in zip(row, in_csv.values(), strict=True):
                if type(value) in (int, float):
                    assert value == pytest.approx(float(text), rel=1e-15)
                else:
                    assert ("" if value is None else str(value)) == text


@pytest.mark.parametrize(("count", "sheets"), [(0, 1), (3, 1), (4, 2), (6, 2), (7, 3)])
def test_a_long_table_carries_on_in_further_sheets(count, sheets):
    rows = [("a", n) for n in range(count)]
    book = openpyxl.load_workbook(written(rows, max_rows=4))
    assert book.sheetnames == ["t", "t 2", "t 3"][:sheets]
    assert all(next(sheet.values) == ("x", "n") and sheet.max_row <= 4 for sheet in book)
    assert [row for sheet in book for row in list(sheet.values)[1:]] == rows


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.lists(st.sampled_from(TRICKY_TEXTS) | st.text(min_size=1), min_size=1, max_size=8))
def test_text_stays_text(texts):
    cells = openpyxl.load_workbook(written([(text, -1) for text in texts]))["t"]["A"][1:]
    assert [(cell.data_type, unescape(cell.value)) for cell in cells] == [("s", t) for t in texts]


def test_caching_cells_changes_nothing_in_the_sheet(monkeypatch):
    rows = [(text, number % 3) for number, text in enumerate([*TRICKY_TEXTS, "1", None] * 12)]
    cached = ZipFile(written(rows)).read("xl/worksheets/sheet1.xml")
    monkeypatch.setattr("experiment_app.downloads.workbooks._CachingSheet", None)
    assert ZipFile(written(rows)).read("xl/worksheets/sheet1.xml") == cached


def test_libreoffice_opens_an_export_and_finds_text_still_text(study, tmp_path, require):
    require(shutil.which("soffice"), "LibreOffice Calc")
    texts = [text for text in TRICKY_TEXTS if text == text.strip()]
    simulate(study, len(texts))
    for person, text in zip(study.participants.order_by("pk"), texts, strict=True):
        study.participants.filter(pk=person.pk).update(label=text)
    command("export", "small", "--workbook", tmp_path / "all.xlsx", "--source=simulated")

    # LibreOffice's own flat format says how it understood each cell.
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    convert = ["soffice", profile, "--headless", "--convert-to", "fods", "all.xlsx"]
    subprocess.run(convert, cwd=tmp_path, check=True, capture_output=True, timeout=300)
    book = ElementTree.parse(tmp_path / "all.fods")

    def attribute(element, name):
        return next((v for k, v in element.attrib.items() if k.endswith(f"}}{name}")), None)

    sheets = {attribute(sheet, "name"): sheet for sheet in book.iterfind(".//{*}table")}
    assert list(sheets) == ["summary", "models", "participants", "judgments", "codebook"]
    rows = sheets["participants"].findall(".//{*}table-row")[1 : 1 + len(texts)]
    assert [(attribute(row[0], "value-type"), row[0].findtext("{*}p")) for row in rows] == [
        ("string", text) for text in texts
    ]
    simulated, version = rows[0][2:4]
    assert (simulated.findtext("{*}p"), attribute(version, "value-type")) == ("TRUE", "float")
    assert not any(attribute(row[0], "formula") for row in rows)
    assert book.find(".//{*}a") is None


@pytest.fixture
def large(study, monkeypatch):
    """Two live participants, whose workbook counts as slow to write."""
    monkeypatch.setattr(workbook_job, "SLOW_FROM_ROWS", 10)
    monkeypatch.setattr(workbook_job, "CHUNK_BYTES", 1000)
    solve_protocol(study.protocol)
    return [Visitor(study).finished().row for _ in range(2)]


def test_a_browser_waits_for_a_large_workbook_and_a_script_gets_it(large, owner_client, run_jobs):
    page = owner_client.get(ADDRESS, headers=BROWSER)["Location"]
    assert owner_client.get(ADDRESS, headers=BROWSER)["Location"] == page
    assert owner_client.get(f"{page}?download=1").status_code == 202
    run_jobs()
    assert "It holds 2 participants" in owner_client.get(page).text
    stored, direct = (
        openpyxl.load_workbook(io.BytesIO(body(owner_client.get(address))))
        for address in (f"{page}?download=1", ADDRESS)
    )
    assert stored["judgments"].max_row == 17
    assert [list(sheet.values) for sheet in stored] == [list(sheet.values) for sheet in direct]


def test_recruiter_ids_are_never_stored_in_a_workbook(large, owner_client):
    assert body(owner_client.get(f"{ADDRESS}?recruiter_ids=1", headers=BROWSER))
    assert not Job.objects.exists()


def test_a_stored_workbook_goes_with_anyone_in_it(large, study, owner, owner_client, run_jobs):
    page = owner_client.get(ADDRESS, headers=BROWSER)["Location"]
    run_jobs()
    erase(Visitor(study).enrolled().row, owner)
    assert owner_client.get(page).status_code == 200
    erase(large[0], owner)
    assert owner_client.get(f"{page}?download=1").status_code == 404
    assert not JobChunk.objects.exists()


def test_an_erasure_while_it_is_written_leaves_no_workbook(
    large, owner, owner_client, run_jobs, monkeypatch
):
    write = Sheets.write

    def write_then_erase(*arguments):
        write(*arguments)
        erase(large[0], owner)

    monkeypatch.setattr(Sheets, "write", write_then_erase)
    owner_client.get(ADDRESS, headers=BROWSER)
    run_jobs()
    assert not Job.objects.exists()
    assert not JobChunk.objects.exists()


def test_an_old_workbook_is_refused_and_then_deleted(large, owner_client, run_jobs):
    page = owner_client.get(ADDRESS, headers=BROWSER)["Location"]
    run_jobs()
    Job.objects.update(created_at=timezone.now() - timedelta(hours=2))
    assert owner_client.get(page).status_code == 404
    newer = owner_client.get(ADDRESS, headers=BROWSER)["Location"]
    run_jobs()
    clean_up()
    assert JobChunk.objects.values("job").distinct().count() == Job.objects.count() == 1
    assert owner_client.get(f"{newer}?download=1").status_code == 200
