"""A researcher's API tokens."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from experiment_app.accounts.access import SignedInRequest
from experiment_app.accounts.forms import TokenForm
from experiment_app.accounts.teams import visible_to
from experiment_app.accounts.tokens import issue_token, revoke_token, token_of
from experiment_app.models import Source, Study
from experiment_app.web.forms import reporting_to
from experiment_app.web.links import absolute

NEW_TOKEN = "new_token"


def tokens(request: SignedInRequest) -> HttpResponse:
    """A new token crosses the redirect in a cookie, so that the server never stores it."""
    form = TokenForm(request.POST or None)
    if form.is_valid():
        with reporting_to(form):
            secret = issue_token(request.user, form.cleaned_data["name"])
            created = redirect(request.get_full_path())
            secure = request.is_secure()
            created.set_cookie(
                NEW_TOKEN, secret, 60, path=request.path, secure=secure, httponly=True
            )
            return created
    secret = request.COOKIES.get(NEW_TOKEN, "")
    context = {
        "form": form,
        "secret": secret if token_of(request.user, secret) else None,
        "tokens": request.user.api_tokens.order_by("-pk"),
        **_example(request),
    }
    page = render(request, "accounts/tokens.html", context)
    page.delete_cookie(NEW_TOKEN, request.path)
    return page


def _example(request: SignedInRequest) -> dict[str, object]:
    """The examples read the study and source in the address. No other study is guessed."""
    studies = visible_to(request.user, Study).only("slug", "title").order_by("title")
    study = studies.filter(slug=request.GET.get("study")).first()
    source = request.GET.get("source")
    source = source if source in Source.values else Source.LIVE.value
    table = reverse("api-table", args=[study.slug if study else "STUDY", "judgments"])
    return {
        "studies": studies,
        "chosen": study,
        "sources": Source.values,
        "chosen_source": source,
        "address": f"{absolute(request, table)}?source={source}",
    }


@require_POST
def revoke(request: SignedInRequest, number: int) -> HttpResponse:
    revoke_token(get_object_or_404(request.user.api_tokens, pk=number))
    messages.success(request, "The token is revoked.")
    return redirect(f"{reverse('api-tokens')}?{request.GET.urlencode()}".removesuffix("?"))
