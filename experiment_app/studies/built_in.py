"""The studies that every installation starts with."""

from urllib.parse import urlsplit

from django.conf import settings
from django.db import transaction

from experiment_app.accounts.teams import log
from experiment_app.models import Study
from experiment_app.studies.lifecycle import INSTALLER, create_study, set_status
from experiment_app.studies.templates import MAZE_STUDIES, template

ORIGINAL = "social-goals"
BUILT_IN = {name: title for name, (title, _) in MAZE_STUDIES.items()} | {
    "helping-and-hindering": "Helping and hindering"
}
"""The title of each, by the name of its template, which is also its slug and its link."""


@transaction.atomic
def install_built_in_studies() -> None:
    """Give a new installation its studies. The first is open to try, unless the site is public."""
    studies = [
        create_study(title, template(name), None, slug=name) for name, title in BUILT_IN.items()
    ]
    if not _is_public():
        set_status(studies[0], Study.Status.OPEN, INSTALLER)


@transaction.atomic
def withhold_unapproved_study() -> None:
    """On a public site, make the study that opened by itself a draft again.

    A researcher who opened it, changed its consent text or chose a recruiter meant it to run.
    """
    study = Study.objects.filter(link=ORIGINAL, status=Study.Status.OPEN, recruiter="open").first()
    if study is None or not _is_public():
        return
    openers = study.team.log.filter(action__startswith="opened the study").values_list("actor")
    first_consent = study.versions.earliest("number").protocol.texts["consent"]
    if set(openers) == {(INSTALLER,)} and study.protocol.texts["consent"] == first_consent:
        study.status = Study.Status.DRAFT
        study.save(update_fields=["status"])
        log(study.team_id, INSTALLER, "made the study a draft, because the site became public")


def _is_public() -> bool:
    return urlsplit(settings.PUBLIC_URL).hostname not in (None, "localhost", "127.0.0.1", "::1")
