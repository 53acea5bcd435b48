"""Who may see and change something, and the log of what they did."""

from django.contrib.auth.models import User
from django.db import models
from django.utils import timezone


class Role(models.IntegerChoices):
    """Each role may do all that the ones below it may."""

    VIEWER = 1
    EDITOR = 2
    OWNER = 3


class Team(models.Model):
    pass


class TeamOwned(models.Model):
    """Something with a page and a team of its own. Deleting the team deletes it."""

    team = models.OneToOneField(Team, models.CASCADE)
    slug = models.SlugField(max_length=60, unique=True)
    title = models.CharField(max_length=200)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        abstract = True

    def get_absolute_url(self) -> str:
        raise NotImplementedError


class UsedSlug(models.Model):
    """An address that was once given out, so that a stale page can never reach something new."""

    model = models.CharField(max_length=20)
    slug = models.SlugField(max_length=60)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["model", "slug"], name="one_use_a_slug")]


class Membership(models.Model):
    team = models.ForeignKey(Team, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(User, models.CASCADE, related_name="memberships")
    role = models.PositiveSmallIntegerField(choices=Role.choices)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["team", "user"], name="one_role_each")]


class LogEntry(models.Model):
    team = models.ForeignKey(Team, models.CASCADE, related_name="log")
    actor = models.CharField(max_length=150)  # a name, so that the entry outlives the account
    action = models.TextField()
    # Whom it was about. `action` never names them, so an erasure leaves nothing to rewrite.
    participant = models.ForeignKey("Participant", models.SET_NULL, null=True, related_name="+")
    at = models.DateTimeField(default=timezone.now)
