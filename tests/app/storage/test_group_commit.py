"""Committing answers in groups."""

import pytest
from django.db import IntegrityError

from experiment_app.models import LogEntry, Team
from experiment_app.storage.group_commit import commit
from tests.people import at_once

pytestmark = pytest.mark.django_db(transaction=True)


def test_each_write_in_a_group_has_its_own_outcome():
    team = Team.objects.create()

    def attempt(number):
        team_id = team.pk if number % 4 else team.pk + 1  # which fails only at the commit
        try:
            entry = commit(lambda: LogEntry.objects.create(team_id=team_id, action=number))
        except IntegrityError:
            return None
        return LogEntry.objects.get(pk=entry.pk).action

    outcomes = at_once([lambda number=number: attempt(number) for number in range(16)])
    assert outcomes == [str(number) if number % 4 else None for number in range(16)]
    assert LogEntry.objects.count() == 12
