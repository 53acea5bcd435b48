import csv
import io

import pytest

from experiment_app.downloads.csv_files import REMEMBERED_VALUES, csv_chunks
from experiment_app.downloads.tables import Column, OutputTable

ALIKE = [1, 1.0, True, 1, 0.0, -0.0, 0, False, None, 1e22, 10**22, 0.1, float("inf"), float("nan")]
TEXTS = ["1", "True", "", None, "a,b", 'a "b"', "a\r\n", "a\rb", " 😀\x01 ", "é" * 40_000]


@pytest.mark.parametrize(
    ("kind", "cells"),
    [
        ("number", ALIKE),
        ("number", [1, 1.0, 1]),
        ("text or number", ALIKE + TEXTS),
        ("text", TEXTS),
        ("boolean", [True, None, False]),
        ("integer", [None, *range(-1, REMEMBERED_VALUES)]),
    ],
)
def test_a_cell_is_written_as_the_csv_module_would_whatever_came_before(kind, cells):
    rows = [(cell, None) for cell in cells]
    batches = [rows, [], *([row] for row in reversed(rows))]
    table = OutputTable("t", [Column("x", kind, ""), Column("y", kind, "")], lambda: batches)
    expected = io.StringIO()
    csv.writer(expected).writerows([table.header, *rows, *reversed(rows)])
    assert b"".join(csv_chunks(table)).decode() == expected.getvalue()
