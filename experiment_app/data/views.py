"""The Data page: downloads, and importing judgments."""

from functools import partial
from uuid import UUID

from django.core.exceptions import PermissionDenied
from django.db.models import Count, Q
from django.http import Http404, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from experiment_app.accounts.access import SignedInRequest, needs
from experiment_app.data.exports.downloads import EXTENSIONS, Download, write_payments
from experiment_app.data.forms import ImportForm
from experiment_app.data.imports.examples import example_file
from experiment_app.data.imports.reports import dismiss_refusals, import_jobs, refused_imports
from experiment_app.data.jobs import importing, workbook
from experiment_app.downloads.responses import spooled_attachment
from experiment_app.models import Job, RecruiterId, Role, Source, Study
from experiment_app.results.reports import Filters, people_by_source
from experiment_app.studies.views.waiting import wait_for, wait_for_predictions
from experiment_app.web.forms import reporting_to_page
from models_engine.errors import InputError

FILES = {f"{name}.{extension}": name for name, extension in EXTENSIONS.items()}
MAX_LISTED_IMPORTS = 100  # of each kind


@needs(Role.VIEWER)
@require_safe
def data(request: SignedInRequest, study: Study) -> HttpResponse:
    try:
        filters = Filters.parse({key: request.GET.get(key) for key in ("source", "version")})
        selection = filters.select(study)
    except InputError:
        raise Http404 from None
    everyone = study.participants.filter(source=filters.source)
    used = study.versions.filter(pk__in=everyone.values("version")).order_by("number")
    if filters.version is not None:
        everyone = everyone.filter(version__number=filters.version)
    counts = everyone.aggregate(
        all=Count("pk"), recruited=Count("pk", filter=Q(recruiter_id__isnull=False))
    )
    # The codebook needs all the predictions that any of the tables does.
    download = Download(study, "codebook", filters)
    if counts["all"] and (waiting := _wait_for_models(request, download)):
        return waiting
    context = {
        "study": study,
        "source": filters.source,
        "version": filters.version,
        "query": f"?source={filters.source}&version={filters.version}".removesuffix(
            "&version=None"
        ),
        "versions": list(used.values_list("number", flat=True)),
        "left_out": selection.versions_left_out,
        "shown": everyone,
        "counts": counts,
        "analysed": selection.participants.count(),
        "offer": _offer(download) if counts["all"] else {},
        "elsewhere": people_by_source(study),
        "form": ImportForm(study.protocol),
        "example": example_file(study.protocol),
        "imports": _imports(study) if request.role >= Role.EDITOR else {},
    }
    return render(request, "data/data.html", context)


def _wait_for_models(request: SignedInRequest, download: Download) -> HttpResponse | None:
    unsolved = download.unsolved()
    cells = unsolved[0].cells.values() if unsolved else []
    return wait_for_predictions(request, download.study, cells)


def _offer(download: Download) -> dict[str, object]:
    tables = download.tables
    private = sorted(tables.roster.private_questions)
    from_prolific = RecruiterId.objects.filter(participant__in=tables.roster.people)
    return {
        "tables": tables.available,
        "is_plain": "judgments" in tables.sheets,
        "has_old_fit": len(tables.analysis.stored_fits) > len(tables.analysis.fits),
        "private": private
        + ["Prolific’s demographics"] * from_prolific.exclude(status="").exists(),
    }


def _imports(study: Study) -> dict[str, list[Job]]:
    """Only for editors, because a refusal quotes the file."""
    jobs = import_jobs(study)
    kinds = {
        "running": jobs.filter(status=Job.Status.RUNNING),
        "refused": refused_imports(study)[:MAX_LISTED_IMPORTS],
        "done": jobs.filter(status=Job.Status.DONE)[:MAX_LISTED_IMPORTS],
    }
    return {kind: list(some) for kind, some in kinds.items() if some}


@needs(Role.VIEWER)
@require_safe
def download(request: SignedInRequest, study: Study, file: str) -> HttpResponseBase:
    if file not in FILES:
        raise Http404
    recruiter_ids = request.GET.get("recruiter_ids") == "1"
    if recruiter_ids and request.role < Role.EDITOR:
        raise PermissionDenied("Recruiter ids need the editor role.")
    try:
        private = request.GET.get("private") == "1"
        wanted = Download(study, FILES[file], Filters.parse(request.GET), recruiter_ids, private)
        if waiting := _wait_for_models(request, wanted):
            return waiting
        # A script that asks for the file gets the file, however long that takes.
        if "text/html" in request.headers.get("Accept", "") and workbook.is_slow(wanted):
            return redirect("workbook", study.slug, workbook.start(wanted, request.user).pk)
        return spooled_attachment(partial(wanted.write, actor=request.user))
    except InputError as error:
        return _no_download(request, study, str(error), 400)


@needs(Role.VIEWER)
@require_safe
def stored_workbook(request: SignedInRequest, study: Study, job_id: UUID) -> HttpResponseBase:
    """A large workbook's progress, then its link, and with `download` the file."""
    job = workbook.available(study).filter(pk=job_id).first()
    if job is None:
        cause = "A workbook is kept for an hour, and goes at once if anyone in it is erased."
        return _no_download(request, study, f"{cause} Ask for a new one.", 404)
    if job.status != Job.Status.DONE:
        return wait_for(request, study, job, "Writing the workbook")
    if "download" not in request.GET:
        return render(request, "data/workbook.html", {"study": study, "job": job})
    try:
        return spooled_attachment(partial(workbook.fetch, job, actor=request.user))
    except InputError as error:
        return _no_download(request, study, str(error), 404)


def _no_download(request: SignedInRequest, study: Study, cause: str, status: int) -> HttpResponse:
    context = {"study": study, "error": cause}
    return render(request, "data/no_download.html", context, status=status)


@needs(Role.EDITOR)
@require_safe
def payments(request: SignedInRequest, study: Study) -> HttpResponseBase:
    return spooled_attachment(partial(write_payments, study, actor=request.user))


@needs(Role.EDITOR)
@require_POST
def import_file(request: SignedInRequest, study: Study) -> HttpResponse:
    with reporting_to_page(request):
        values = ImportForm(study.protocol, request.POST, request.FILES).values()
        importing.start(study, request.user, values["file"], values.get("codes", ""))
    return _to_imported_data(study)


@needs(Role.EDITOR)
@require_POST
def dismiss_imports(request: SignedInRequest, study: Study) -> HttpResponse:
    dismiss_refusals(study, request.POST.getlist("job"))
    return _to_imported_data(study)


def _to_imported_data(study: Study) -> HttpResponse:
    return redirect(f"{reverse('data', args=[study.slug])}?source={Source.IMPORTED}")
