"""The ids of imported people: as a file spells them, and as they are stored."""

import hashlib
import re
import unicodedata

from django.db.models import QuerySet

from experiment_app.models import Participant, Source, Study

READ_AS_VALUES = {"na", "nan", "null", "none", "true", "false", "inf", "infinity", "n/a"}


def imported(study: Study) -> QuerySet[Participant]:
    return study.participants.filter(source=Source.IMPORTED)


def label_for(given: str) -> str:
    """An id that spreadsheets, pandas and R all keep as text.

    The hash keeps a changed id apart from anyone's own: `007` never becomes the `id_007` of
    another row or file. A changed id is left alone when it comes back in an export.
    """
    if re.match("[A-Za-z]", given) and given.lower() not in READ_AS_VALUES:
        return given
    return f"id_{given}_{hashlib.sha256(given.encode()).hexdigest()[:4]}"


def as_given(label: str) -> str:
    """The inverse of `label_for`."""
    inner = label[len("id_") : -len("_0000")]
    return inner if label.startswith("id_") and label_for(inner) == label else label


def stored_ids(study: Study) -> dict[str, str]:
    """Each id by which a file can name someone imported earlier, and that person's label."""
    ids = {}
    for label, recruiter_id in imported(study).values_list("label", "recruiter_id__value"):
        ids[label] = ids[recruiter_id or as_given(label)] = label
    return ids


def loosely(given: str) -> tuple[str, ...]:
    """Equal for ids that may well be one person's: P01, p01, P1 and "P 01"; or 7 and 007.

    People vary the letter case and the separators, and spreadsheets drop leading zeros.
    """
    text = unicodedata.normalize("NFKC", as_given(given)).casefold()
    text = re.sub(r"(?<=[^\W_])[\s_-]+(?=[^\W_])", " ", text)
    return tuple(part.lstrip("0") or "0" for part in re.findall(r"\d+|[^\d ]+", text))
