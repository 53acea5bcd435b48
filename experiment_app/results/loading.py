"""Reading a study's answers from the database into the engine's arrays.

Fetching a row for each trial would be most of a large study's results page. So the database packs
each trial into one integer, and joins a participant's into one text. See docs/performance.md.
"""

from typing import Any

import numpy as np
from django.db.models import F, Func, IntegerField, OuterRef, Subquery, TextField
from django.db.models.expressions import Combinable
from django.db.models.functions import Cast, Coalesce

from experiment_app.models import Trial
from experiment_app.results.stored_fits import SAMPLE_COLUMNS, Sample
from experiment_app.studies.selection import Selection
from models_engine.comparison import UNKNOWN, Judgments

PACKED = ("a", "b", "flipped", "a_is_red", "approach_first")
"""A packed trial is its stimulus's index, followed by two bits for each of these columns."""
NULL = 3
"""The two bits of a column that is null. No column may have a value this high."""


class Joined(Func):
    """A subquery's numbers as one text, separated by commas."""

    template = "GROUP_CONCAT(%(expressions)s)"
    output_field = TextField()

    def as_postgresql(self, compiler: Any, connection: Any) -> Any:
        return self.as_sql(
            compiler, connection, template="STRING_AGG((%(expressions)s)::text, ',')"
        )


def load_judgments(selection: Selection) -> Judgments:
    """Every answer of the selected people. Their ids are their primary keys."""
    return load_sample_and_judgments(selection)[1]


def load_sample_and_judgments(selection: Selection) -> tuple[Sample, Judgments]:
    """Both come from one query, so they agree even while answers are arriving."""
    packed: Combinable = Cast(F("stimulus"), IntegerField())
    for column in PACKED:
        packed = packed * 4 + Coalesce(Cast(column, IntegerField()), NULL)
    trials = Trial.objects.filter(participant=OuterRef("pk")).values(codes=Joined(packed))
    rows = list(
        selection.participants.order_by("pk").values_list(*SAMPLE_COLUMNS, Subquery(trials))
    )
    texts = {row[0]: row[-1] for row in rows if row[-1]}
    people = np.repeat(list(texts), [text.count(",") + 1 for text in texts.values()])
    codes = np.fromstring(",".join(texts.values()), dtype=np.int32, sep=",")
    a, b, flipped, a_is_red, approach_first = (
        (codes >> 2 * place & 3).astype(np.int8) for place in reversed(range(len(PACKED)))
    )

    responses = np.column_stack([a, b])
    trial, agent = np.nonzero(responses != NULL)
    # From a packed boolean to a level's code in COUNTERBALANCED: false, true, unused, NULL.
    same, opposite = np.array([[0, 1, UNKNOWN, UNKNOWN], [1, 0, UNKNOWN, UNKNOWN]], dtype=np.int8)
    return [row[:-1] for row in rows], Judgments.from_arrays(
        len(selection.protocol.stimulus_set),
        people[trial],
        codes[trial] >> 2 * len(PACKED),
        agent,
        responses[trial, agent],
        orientation=same[flipped][trial],
        colour=np.column_stack([opposite[a_is_red], same[a_is_red]])[trial, agent],
        option_order=opposite[approach_first][trial],
    )
