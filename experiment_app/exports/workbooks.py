"""Tables as an XLSX workbook, streamed.

The sheets' XML is written here because spreadsheet libraries finish the whole file before its
first byte can be sent, which for a large study is minutes after the browser asked.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, islice
from typing import Any
from xml.sax.saxutils import escape

from experiment_app.exports.tables import Row, Table
from experiment_app.exports.zips import Member, zip_chunks

MAX_ROWS = 1_048_576  # Excel's, for one sheet
ROWS_A_CHUNK = 250

SCHEMAS = "http://schemas.openxmlformats.org"
MAIN = f'xmlns="{SCHEMAS}/spreadsheetml/2006/main"'
RELATIONS = f"{SCHEMAS}/officeDocument/2006/relationships"
TYPES = "application/vnd.openxmlformats-"
FROZEN_HEADER = (
    '<sheetViews><sheetView workbookViewId="0"><pane ySplit="1" topLeftCell="A2" '
    'activePane="bottomLeft" state="frozen"/></sheetView></sheetViews>'
)
# What XML cannot hold, and text that looks like the escape which stands in for it.
UNWRITABLE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


def workbook_chunks(tables: Sequence[Table], max_rows: int = MAX_ROWS) -> Iterator[bytes]:
    """A sheet for each table. A table that is too long carries on in further sheets."""
    return zip_chunks(_members(tables, max_rows), level=1)


def _members(tables: Sequence[Table], max_rows: int) -> Iterator[Member]:
    names: list[str] = []
    for table in tables:
        rows = chain.from_iterable(table.batches())
        part, first = 1, list(islice(rows, 1))
        while first or part == 1:
            names.append(table.name if part == 1 else f"{table.name} {part}")
            body = islice(chain(first, rows), max_rows - 1)
            yield f"xl/worksheets/sheet{len(names)}.xml", _sheet(table.header, body)
            part, first = part + 1, list(islice(rows, 1))
    for name, xml in _index(names).items():
        yield name, [xml.encode()]


def _sheet(header: list[str], rows: Iterator[Row]) -> Iterator[bytes]:
    widths = "".join(
        f'<col min="{at}" max="{at}" width="{max(13, len(name) + 2)}" customWidth="1"/>'
        for at, name in enumerate(header, 1)
    )
    yield f"<worksheet {MAIN}>{FROZEN_HEADER}<cols>{widths}</cols><sheetData>".encode()
    yield _rows([header])
    while chunk := _rows(islice(rows, ROWS_A_CHUNK)):
        yield chunk
    yield b"</sheetData></worksheet>"


def _rows(rows: Iterable[Row]) -> bytes:
    cell = lru_cache(maxsize=None, typed=True)(_cell)  # for these rows only: ids must not linger
    return "".join([f"<row>{''.join(map(cell, row))}</row>" for row in rows]).encode()


def _cell(value: Any) -> str:
    """Text is always typed as text, so none is taken for a formula, number or date."""
    if value is None or value == "":
        return "<c/>"
    if isinstance(value, bool):
        return f'<c t="b"><v>{value:d}</v></c>'
    if not isinstance(value, str):
        return f"<c><v>{value}</v></c>"
    text = escape(UNWRITABLE.sub(lambda found: f"_x{ord(found[0]):04X}_", value))
    space = ' xml:space="preserve"' if text != text.strip() else ""
    return f'<c t="inlineStr"><is><t{space}>{text}</t></is></c>'


def _index(names: list[str]) -> dict[str, str]:
    """The parts that tell a reader which sheets there are."""
    paths = {n: f"/xl/worksheets/sheet{n}.xml" for n in range(1, len(names) + 1)}
    sheets = "".join(f'<sheet name="{names[n - 1]}" sheetId="{n}" r:id="rId{n}"/>' for n in paths)
    kinds = {"/xl/workbook.xml": "sheet.main"} | dict.fromkeys(paths.values(), "worksheet")
    overrides = "".join(
        f'<Override PartName="{path}" '
        f'ContentType="{TYPES}officedocument.spreadsheetml.{kind}+xml"/>'
        for path, kind in kinds.items()
    )
    return {
        "xl/workbook.xml": f'<workbook {MAIN} xmlns:r="{RELATIONS}">'
        f"<bookViews><workbookView/></bookViews><sheets>{sheets}</sheets></workbook>",
        "xl/_rels/workbook.xml.rels": _relations(
            "worksheet", [path.removeprefix("/xl/") for path in paths.values()]
        ),
        "_rels/.rels": _relations("officeDocument", ["xl/workbook.xml"]),
        "[Content_Types].xml": f'<Types xmlns="{SCHEMAS}/package/2006/content-types">'
        f'<Default Extension="rels" ContentType="{TYPES}package.relationships+xml"/>'
        f'<Default Extension="xml" ContentType="application/xml"/>{overrides}</Types>',
    }


def _relations(kind: str, targets: list[str]) -> str:
    links = "".join(
        f'<Relationship Id="rId{n}" Type="{RELATIONS}/{kind}" Target="{target}"/>'
        for n, target in enumerate(targets, 1)
    )
    return f'<Relationships xmlns="{SCHEMAS}/package/2006/relationships">{links}</Relationships>'
