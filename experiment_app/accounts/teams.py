"""Roles, membership and the log."""

from itertools import chain, count
from typing import TypeVar

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils.text import slugify

from experiment_app.models import LogEntry, Membership, Participant, Role, Team, UsedSlug
from experiment_app.models.teams import TeamOwned
from models_engine.errors import InputError

Owned = TypeVar("Owned", bound=TeamOwned)


def create_team(owner: User | None) -> Team:
    team = Team.objects.create()
    if owner:
        Membership.objects.create(team=team, user=owner, role=Role.OWNER)
    return team


def free_slug(model: type[TeamOwned], title: str) -> str:
    """Reserve an address that nothing of this kind has ever had."""
    kind = model._meta.db_table.removeprefix("experiment_app_")  # stored; outlives a rename
    stem = slugify(title)[:50].strip("-") or kind
    similar = UsedSlug.objects.filter(model=kind, slug__startswith=stem)
    taken = set(similar.values_list("slug", flat=True))
    candidates = chain([stem], (f"{stem}-{number}" for number in count(2)))
    return next(
        slug
        for slug in candidates
        if slug not in taken and UsedSlug.objects.get_or_create(model=kind, slug=slug)[1]
    )


def lock_team(team_id: int | None) -> None:
    """Make other transactions that lock this team wait."""
    if team_id:
        Team.objects.select_for_update(no_key=True).filter(pk=team_id).first()


def ownerless_teams() -> QuerySet[Team]:
    """The built-in studies' teams at first, and later those whose owner's account is gone."""
    owners = Membership.objects.filter(role=Role.OWNER, user__is_active=True)
    return Team.objects.exclude(pk__in=owners.values("team"))


def role_of(user: User, team_id: int) -> Role | None:
    if user.is_superuser and ownerless_teams().filter(pk=team_id).exists():
        return Role.OWNER
    membership = Membership.objects.filter(team=team_id, user=user).first()
    return Role(membership.role) if membership else None


def visible_to(user: User, model: type[Owned]) -> QuerySet[Owned]:
    visible = Q(team__in=user.memberships.values("team"))
    if user.is_superuser:
        visible |= Q(team__in=ownerless_teams())
    return model._default_manager.filter(visible)


def editable_by(user: User, model: type[Owned]) -> QuerySet[Owned]:
    only_viewing = user.memberships.filter(role=Role.VIEWER)
    if user.is_superuser:
        only_viewing = only_viewing.exclude(team__in=ownerless_teams())
    return visible_to(user, model).exclude(team__in=only_viewing.values("team")).order_by("title")


def log(team_id: int, actor: User | str, action: str, about: Participant | None = None) -> None:
    """Record what someone did. `action` must not name a participant: pass them as `about`."""
    LogEntry.objects.create(team_id=team_id, actor=str(actor), action=action, participant=about)


@transaction.atomic
def rename(owned: TeamOwned, title: str, actor: User) -> None:
    if title != owned.title:
        owned.title = title
        owned.save(update_fields=["title"])
        log(owned.team_id, actor, f"changed the title to “{title}”")


@transaction.atomic
def set_role(team_id: int, username: str, role: Role | None, actor: User) -> None:
    """Add, change or (with no role) remove a member."""
    lock_team(team_id)
    alike = User.objects.filter(username__iexact=username)
    user = alike.first() if len(alike) == 1 else alike.filter(username=username).first()
    if user is None:
        raise InputError(f"There is no account named “{username}”. An administrator can add one.")
    if role:
        Membership.objects.update_or_create(team_id=team_id, user=user, defaults={"role": role})
    else:
        Membership.objects.filter(team=team_id, user=user).delete()
    if ownerless_teams().filter(pk=team_id).exists():
        raise InputError("A team needs an owner. Make someone an owner first.")
    log(team_id, actor, f"made {user} {role.label.lower()}" if role else f"removed {user}")
