import time

import pytest
from django.db import connection

from experiment_app.models import Trial
from experiment_app.storage import transactions
from experiment_app.storage.bulk import ROWS_PER_STATEMENT, insert_columns
from experiment_app.storage.transactions import short_transaction
from tests.people import Visitor


@pytest.mark.parametrize("count", [0, 1, ROWS_PER_STATEMENT, 2 * ROWS_PER_STATEMENT + 1])
def test_columns_arrive_as_they_are(study, count):
    columns = {
        "participant_id": [Visitor(study).enrolled().row.pk] * count,
        "stimulus": range(count),
        "numbers": [f"'?%s\\N\t{n}" for n in range(count)],
        "flipped": [n % 2 == 0 for n in range(count)],
        "a_is_red": [(None, True, False)[n % 3] for n in range(count)],
        "rt_ms": [None] * count,
    }
    insert_columns(Trial, columns)
    stored = Trial.objects.order_by("stimulus").values_list(*columns)
    assert list(stored) == list(zip(*columns.values(), strict=True))


def test_sqlite_is_left_free_for_as_long_as_it_was_held(transactional_db, monkeypatch):
    monkeypatch.setattr(transactions, "_paused_until", 0)
    clock, pauses = [0], []
    monkeypatch.setattr(time, "monotonic", lambda: clock[0])
    monkeypatch.setattr(time, "sleep", pauses.append)
    for work_before in (0, 0, 2, 9):
        clock[0] += work_before
        with short_transaction():
            clock[0] += 5
    assert pauses == ([0, 5, 3, 0] if connection.vendor == "sqlite" else [])
