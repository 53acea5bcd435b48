"""Finding a participant."""

import re

from django.db.models import Q, QuerySet

from experiment_app.models import Participant, Source, Study
from experiment_app.participation.erasure import plain_receipt


def find_participants(study: Study, typed: str, by_identity: bool) -> QuerySet[Participant]:
    """People of any source with exactly this id or completion code, in any letter case.

    `by_identity` adds recruiter ids, their session ids and receipts.
    """
    exact = f"^{re.escape(typed)}$"  # SQLite's `iexact` folds only ASCII letters
    match = Q(label__iregex=exact) | Q(completion_code__iregex=exact)
    if by_identity:
        match |= Q(recruiter_id__value__iregex=exact) | Q(recruiter_id__session__iregex=exact)
        match |= Q(receipt=plain_receipt(typed))
    return study.participants.filter(match, source__in=Source.values)
