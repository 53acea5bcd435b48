"""The role that each researcher page or endpoint needs."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.http import Http404, HttpRequest
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404
from django.utils.cache import add_never_cache_headers

from experiment_app.accounts.teams import role_of
from experiment_app.models import Role, Study
from experiment_app.models.teams import TeamOwned

View = Callable[..., HttpResponseBase]


class SignedInRequest(HttpRequest):
    """A request that has passed the sign-in middleware. `needs` adds the role."""

    user: User
    role: Role


def never_cache_signed_in(get_response: View) -> View:
    """Middleware: after signing out, the Back button shows nothing of that account."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        response = get_response(request)
        if (
            not response.has_header("Cache-Control")
            and request.user
            and request.user.is_authenticated
        ):
            add_never_cache_headers(response)
        return response

    return middleware


def require_role(user: User, team_id: int, needed: Role) -> Role:
    """The user's role. Outsiders get a 404, so they cannot learn what exists."""
    role = role_of(user, team_id)
    if role is None:
        raise Http404
    if role < needed:
        raise PermissionDenied(f"This needs the {needed.label.lower()} role.")
    return role


def needs(
    read: Role, write: Role = Role.EDITOR, model: type[TeamOwned] = Study
) -> Callable[[View], View]:
    """Turn the URL's `slug` into its object, for members with the role to read or to write.

    With Django REST framework, put this below `api_view`.
    """

    def decorate(view: View) -> View:
        @wraps(view)
        def checked(request: SignedInRequest, slug: str, **kwargs: Any) -> HttpResponseBase:
            owned = get_object_or_404(model, slug=slug)
            needed = read if request.method in ("GET", "HEAD") else max(read, write)
            request.role = require_role(request.user, owned.team_id, needed)
            return view(request, owned, **kwargs)

        return checked

    return decorate


def locked_for_editing(view: View) -> View:
    """Below `needs`: nobody changes the object between a form's reading it and its saving."""

    @wraps(view)
    def locked(request: SignedInRequest, owned: TeamOwned, **kwargs: Any) -> HttpResponseBase:
        if request.method != "POST":
            return view(request, owned, **kwargs)
        with transaction.atomic():
            rows = type(owned)._default_manager.select_for_update(no_key=True)
            return view(request, get_object_or_404(rows, pk=owned.pk), **kwargs)

    return locked
