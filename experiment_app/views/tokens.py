"""A researcher's API tokens."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from experiment_app.access import SignedInRequest
from experiment_app.forms import reporting_to
from experiment_app.forms.data import TokenForm
from experiment_app.models import Study
from experiment_app.operations.teams import visible_to
from experiment_app.operations.tokens import issue_token
from experiment_app.views.links import absolute


@never_cache
def tokens(request: SignedInRequest) -> HttpResponse:
    """A new token is shown without a redirect, which would need it stored somewhere."""
    form, secret = TokenForm(request.POST or None), None
    if form.is_valid():
        with reporting_to(form):
            form, secret = TokenForm(), issue_token(request.user, form.cleaned_data["name"])
    example = visible_to(request.user, Study).values_list("slug", flat=True).last() or "STUDY"
    context = {
        "form": form,
        "secret": secret,
        "tokens": request.user.api_tokens.order_by("-pk"),
        "address": absolute(request, reverse("api-table", args=[example, "judgments"])),
    }
    return render(request, "dashboard/tokens.html", context)


@require_POST
def revoke(request: SignedInRequest, number: int) -> HttpResponse:
    get_object_or_404(request.user.api_tokens, pk=number).delete()
    messages.success(request, "The token is revoked.")
    return redirect("api-tokens")
