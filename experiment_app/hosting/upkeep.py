"""The tasks that a worker runs by itself."""

from django.db.models import Exists, OuterRef
from django_q.models import Failure
from django_q.tasks import async_task

from experiment_app.data.jobs import workbook
from experiment_app.jobs.queue import TIME_LIMIT_SECONDS
from experiment_app.models import Participant, Version
from experiment_app.predictions.cache import delete_outdated, has_predictions
from experiment_app.predictions.galleries import gallery_predictions
from experiment_app.predictions.jobs import predict
from experiment_app.studies.built_in import BUILT_IN
from experiment_app.studies.templates import template


def renew_predictions() -> None:
    """Solve what people will ask for first, which an upgrade or a new model leaves unsolved.

    That is each study with participants, newest first, or else a newcomer's built-in studies.
    """
    delete_outdated()
    used = Version.objects.filter(Exists(Participant.objects.filter(version=OuterRef("pk"))))
    newest_first = list(used.order_by("-created_at").values_list("pk", flat=True))
    for pk in newest_first:
        if version := Version.objects.filter(pk=pk).select_related("study").first():
            _start_solving(version)
    if not newest_first:
        for name in BUILT_IN:
            async_task(f"{__name__}.solve_built_in", name, timeout=TIME_LIMIT_SECONDS)


def _start_solving(version: Version) -> None:
    """As ordinary jobs, which take turns with others, and whose progress a page can show."""
    for protocol in (version.study.protocol, version.protocol):
        all_cells = list(protocol.cells.values())
        if not has_predictions(*all_cells):
            predict.start(all_cells, None, version.study.team_id)


def solve_built_in(name: str) -> None:
    gallery_predictions(template(name).stimulus_set)


def clean_up() -> None:
    workbook.delete_expired()
    Failure.objects.all().delete()  # django-q2 records each task that had to be offered again
