import zipfile

import pytest
import xlsxwriter

from models_engine.errors import InputError
from models_engine.tables import MAX_BYTES, open_tables

CLEAN = "name,x\nJosé,0.5\nAnn,1200.25\n"


def read(tmp_path, content):
    path = tmp_path / "table"
    if content is not None:
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    (table,) = open_tables(path, lambda row: {"name", "x"} <= set(row))
    return table.read({"name": table.names.index("name")}, {"x": table.names.index("x")})


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("cp1252"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", "   "),
        CLEAN + "Total,1200.75\n,\n",
        "sep=;\nname;x\nJosé;0,5\nAnn;1.200,25",
        '"name", "x"\n" José ", "0.5"\n"Ann", "1,200.25"\n',
    ],
)
def test_ways_of_saving_give_the_same_cells(tmp_path, content):
    assert read(tmp_path, content).drop("row").rows() == [("José", 0.5), ("Ann", 1200.25)]


def test_rows_keep_their_numbers_in_text_and_workbooks(tmp_path):
    expected = [(4, "007", 1.5), (6, "b", None)]
    assert read(tmp_path, "Title\n\nname,x\n007,1.5\n\nb,NA\n").rows() == expected
    with xlsxwriter.Workbook(tmp_path / "table") as book:
        book.add_worksheet().write("A1", "Notes")
        sheet = book.add_worksheet()
        for cell, row in {"B3": ["name", "x"], "B4": ["007", 1.5], "B6": ["b"]}.items():
            sheet.write_row(cell, row)
    assert read(tmp_path, None).rows() == expected


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("name,x\n", "no rows"),
        ("name,x\na,1\nb,1,5\n", "Row 3 has more cells"),
        ("name,x\na,about 3\n", 'Row 2, column "x": "about 3" is not a number'),
        ("name;x\na;900\nb;1.200\n", "Row 3.*unclear decimal mark"),
        ('name,x\n"a,1\nb,2\n', "near row 2: a quotation mark"),
        (b"\x89HDF\r\n", "HDF5"),
        (b"PK\x03\x04", "damaged workbook"),
    ],
)
def test_bad_files_are_explained(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, content)


def test_limits_refuse_large_files_and_workbooks_that_unpack_to_large_ones(tmp_path):
    path = tmp_path / "table"
    with path.open("wb") as file:
        file.truncate(MAX_BYTES + 1)
    with pytest.raises(InputError, match="larger than the limit"):
        read(tmp_path, None)

    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("xl/workbook.xml", "")
        archive.getinfo("xl/workbook.xml").file_size = MAX_BYTES + 1
    with pytest.raises(InputError, match="unpacks to more"):
        read(tmp_path, None)

    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "name")
        sheet.write("Z500000", 1)
    with pytest.raises(InputError, match="stray cells"):
        read(tmp_path, None)


def test_comments_are_skipped_but_a_name_may_start_with_a_hash(tmp_path):
    assert read(tmp_path, "name,x,y\n# second half\n# 7,1,2\n").rows() == [(3, "# 7", 1)]


@pytest.mark.parametrize("name", ["邦跪", "Лоба", "쏢졉났"])
def test_utf8_is_never_taken_for_another_encoding(tmp_path, name):
    assert read(tmp_path, f"name,x\n{name},1\n" + "Ann,2\n" * 50)["name"][0] == name


def test_every_sheet_is_read_or_named(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "table") as book:
        for name in ("first", "notes", "second", "old"):
            sheet = book.add_worksheet(name)
            sheet.write_column("A1", ["remark" if name == "notes" else "name", name])
        sheet.hide()
    tables = open_tables(tmp_path / "table", lambda row: "name" in row)
    assert [table.read({"name": 0})["name"].to_list() for table in tables] == [
        ["first"],
        ["second"],
    ]
    assert tables[0].other_sheets == ("notes", "old (hidden)")
