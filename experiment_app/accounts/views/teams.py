"""What everything with a team has: members, a log and a title."""

from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from experiment_app.accounts.access import SignedInRequest, View, locked_for_editing, needs
from experiment_app.accounts.forms import MemberForm
from experiment_app.accounts.teams import rename, role_of, set_role
from experiment_app.models import Role
from experiment_app.models.teams import TeamOwned
from experiment_app.web.editing import RenameForm
from experiment_app.web.forms import reporting_to, reporting_to_page

PAGE_SIZE = 50


def team_page(
    request: SignedInRequest, owned: TeamOwned, template: str, **context: object
) -> HttpResponse:
    """`template` includes accounts/parts/team.html."""
    form = MemberForm(request.POST or None)
    if form.is_valid():
        with reporting_to(form):
            set_role(owned.team_id, actor=request.user, **form.cleaned_data)
            return redirect(request.path if role_of(request.user, owned.team_id) else "home")
    members = owned.team.memberships.select_related("user").order_by("-role", "user__username")
    entries = owned.team.log.select_related("participant").order_by("-pk")
    log = Paginator(entries, PAGE_SIZE).get_page(request.GET.get("page"))
    return render(request, template, {"form": form, "members": members, "log": log, **context})


def renaming(model: type[TeamOwned]) -> View:
    @needs(Role.EDITOR, model=model)
    @require_POST
    @locked_for_editing
    def view(request: SignedInRequest, owned: TeamOwned) -> HttpResponse:
        form = RenameForm(request.POST, initial={"title": owned.title})
        with reporting_to_page(request):
            rename(owned, form.values()["title"], request.user)
        return redirect(owned)

    return view
