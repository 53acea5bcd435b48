"""Signing in to the read-only API."""

from typing import Any

from django.contrib.auth.models import User
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from rest_framework.authentication import BaseAuthentication, SessionAuthentication
from rest_framework.exceptions import AuthenticationFailed, PermissionDenied
from rest_framework.permissions import SAFE_METHODS
from rest_framework.request import Request

from experiment_app.accounts.tokens import token_holder


class ReadOnlyToken(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[User, None] | None:
        scheme, _, secret = request.headers.get("Authorization", "").partition(" ")
        if scheme.lower() not in ("bearer", "token"):
            return None
        user = token_holder(secret.strip())
        if user is None:
            raise AuthenticationFailed("This token is unknown or revoked. See /account/api/.")
        if request.method not in SAFE_METHODS:
            raise PermissionDenied("API tokens can only read.")
        return user, None

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


TOKEN_OR_SESSION = [ReadOnlyToken, SessionAuthentication]


class ReadOnlyTokenScheme(OpenApiAuthenticationExtension):
    target_class = ReadOnlyToken
    name = "apiToken"

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer", "description": "From /account/api/."}


class RunTokenScheme(OpenApiAuthenticationExtension):
    target_class = "experiment_app.participation.api.RunToken"
    name = "runToken"

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer", "description": "The token of one run."}
