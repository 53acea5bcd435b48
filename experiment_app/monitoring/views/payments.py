"""Who is to be paid, what Prolific says of them, and their bonuses."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from experiment_app.accounts.access import SignedInRequest, needs
from experiment_app.models import Role, Study
from experiment_app.monitoring import prolific
from experiment_app.monitoring.bonuses import bonus_lines, due_a_bonus, record_bonus
from experiment_app.monitoring.forms import BonusForm, BonusPaidForm, PeopleForm, SubmissionsForm
from experiment_app.monitoring.payments import bulk_approval_ids, payments_for
from experiment_app.monitoring.prolific_files import read_submissions
from experiment_app.studies.counts import to_be_paid
from experiment_app.web.forms import reporting_to, reporting_to_page
from experiment_app.web.uploads import on_disk
from models_engine.tables import listed
from models_engine.wording import counted

PAGE_SIZE = 200
MOST_NAMED = 40


@needs(Role.EDITOR)
def payments(request: SignedInRequest, study: Study) -> HttpResponse:
    page = Paginator(to_be_paid(study), PAGE_SIZE).get_page(request.GET.get("page"))
    rows = payments_for(list(page))
    context = {
        "study": study,
        "page": page,
        "payments": rows,
        "has_ids": any(hasattr(row.person, "recruiter_id") for row in rows),
        "ids": bulk_approval_ids(rows),
        "to_review": [row.person for row in rows if row.needs_review],
        "uses_prolific": _uses_prolific(study),
    }
    return render(request, "monitoring/payments.html", context)


def _uses_prolific(study: Study) -> bool:
    return study.recruiter == "prolific" or prolific.prolific_ids(study).exists()


@needs(Role.EDITOR)
def submissions(request: SignedInRequest, study: Study) -> HttpResponse:
    form = SubmissionsForm(request.POST or None, request.FILES or None)
    if form.is_valid():
        upload = form.cleaned_data["file"]
        with reporting_to(form), on_disk(upload) as path:
            found = read_submissions(path, upload.name)
            _report(request, prolific.join_submissions(study, found, request.user))
            return redirect("submissions", study.slug)
    found_so_far = prolific.reconcile(study)
    context = {
        "study": study,
        "form": form,
        "record": found_so_far,
        "page": Paginator(found_so_far.discrepancies, PAGE_SIZE).get_page(request.GET.get("page")),
        "uses_prolific": True,
    }
    return render(request, "monitoring/submissions.html", context)


def _report(request: SignedInRequest, joined: prolific.Joined) -> None:
    messages.success(request, f"{counted(joined.matched, 'submission')} joined to their runs.")
    if ids := [each.person for each in joined.without_run]:
        messages.warning(
            request,
            f"Submitted on Prolific, but with no run here: {listed(ids, MOST_NAMED)}. They never "
            "consented, or have had their data erased. These ids are not stored.",
        )


@needs(Role.OWNER)
@require_POST
def erase_returned(request: SignedInRequest, study: Study) -> HttpResponse:
    with reporting_to_page(request):
        count = prolific.erase_returned(study, PeopleForm(request.POST).values()["people"])
        messages.success(request, f"{counted(count, 'participant')} erased.")
    return redirect("submissions", study.slug)


@needs(Role.EDITOR)
def bonuses(request: SignedInRequest, study: Study) -> HttpResponse:
    if request.method == "POST":
        with reporting_to_page(request):
            paid = BonusPaidForm(request.POST).values()
            count = record_bonus(study, paid["people"], paid["amount"], request.user)
            messages.success(request, f"{counted(count, 'bonus payment')} recorded.")
        return redirect("bonuses", study.slug)
    form = BonusForm(request.GET or None)
    context = {
        "study": study,
        "form": form,
        "had_one": prolific.prolific_ids(study).filter(bonus__gt=0).count(),
        "uses_prolific": True,
    }
    if form.is_valid():
        amount, due = form.cleaned_data["amount"], due_a_bonus(study, form.cleaned_data["again"])
        context |= {
            "amount": amount,
            "people": [own.participant_id for own in due],
            "lines": bonus_lines(due, amount),
            "total": amount * len(due),
        }
    return render(request, "monitoring/bonuses.html", context)
