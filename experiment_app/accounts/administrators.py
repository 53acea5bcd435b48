"""The first account, and the last administrator. Other accounts are left to Django's admin."""

from collections.abc import Iterable

from django.contrib.auth.forms import UserCreationForm
from django.contrib.auth.models import User
from django.db import transaction
from django.utils.crypto import salted_hmac

from experiment_app.accounts.teams import ownerless_teams
from experiment_app.models import Membership, Role, Team
from models_engine.errors import InputError

ADMINISTRATOR_FLAGS = {"is_active": True, "is_staff": True, "is_superuser": True}


def setup_key() -> str | None:
    """The key in the one-time link, for as long as there is no account."""
    if User.objects.exists():
        return None
    return salted_hmac("first account", "", algorithm="sha256").hexdigest()[:32]


@transaction.atomic
def create_first_account(form: "UserCreationForm[User]") -> User:
    """An administrator, who owns the built-in studies."""
    list(Team.objects.select_for_update())  # two uses of the link take turns
    if User.objects.exists():
        raise InputError("The first account has been created already.")
    form.instance.is_staff = form.instance.is_superuser = True
    user = form.save()
    for team in ownerless_teams():
        Membership.objects.create(team=team, user=user, role=Role.OWNER)
    return user


@transaction.atomic
def keep_an_administrator(without: Iterable[User]) -> None:
    """Refuse to remove these accounts' rights if no one could then sign in to manage accounts.

    The lock lasts until the caller's transaction ends, so two who demote each other take turns.
    """
    flagged = User.objects.select_for_update().filter(**ADMINISTRATOR_FLAGS).order_by("pk")
    administrators = {user for user in flagged if user.has_usable_password()}
    if administrators and administrators <= set(without):
        raise InputError(
            "That would leave no administrator, so no one could manage accounts. First give "
            "another active account a password, staff status and superuser status."
        )
