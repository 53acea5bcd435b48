"""Issuing and recognising API tokens."""

import hashlib
import secrets

from django.contrib.auth.models import User
from django.utils import timezone

from experiment_app.models import ApiToken
from models_engine.errors import InputError

MAX_TOKENS = 20


def issue_token(user: User, name: str) -> str:
    """A new token. This is the only time that it can be read."""
    if user.api_tokens.count() >= MAX_TOKENS:
        raise InputError(f"You have {MAX_TOKENS} tokens, which is the limit. Revoke one first.")
    secret = f"chaselab_{secrets.token_hex(24)}"
    user.api_tokens.create(name=name, digest=_digest(secret))
    return secret


def revoke_token(token: ApiToken) -> None:
    token.delete()


def token_of(user: User, secret: str) -> ApiToken | None:
    return user.api_tokens.filter(digest=_digest(secret)).first()


def token_holder(secret: str) -> User | None:
    tokens = ApiToken.objects.filter(digest=_digest(secret), user__is_active=True)
    token = tokens.select_related("user").first()
    if token is None:
        return None
    if token.last_used_on != (today := timezone.now().date()):
        ApiToken.objects.filter(pk=token.pk).update(last_used_on=today)
    return token.user


def _digest(secret: str) -> str:
    """A fast hash is enough, because tokens are random and too long to guess."""
    return hashlib.sha256(secret.encode()).hexdigest()
