"""The first account. Later ones are made in Django's admin."""

from django.contrib.auth.forms import UserCreationForm
from django.contrib.auth.models import User
from django.db import transaction
from django.utils.crypto import salted_hmac

from experiment_app.models import Membership, Role, Team
from experiment_app.operations.teams import ownerless_teams
from models_engine.errors import InputError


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
