"""Background jobs, and model output that is worth keeping."""

import uuid

from django.contrib.auth.models import User
from django.db import models
from django.utils import timezone

from experiment_app.models.teams import Team
from models_engine import __version__


def engine_version() -> str:
    return __version__


class Job(models.Model):
    """Long work and its result. It never changes once it has ended."""

    class Status(models.TextChoices):
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    kind = models.CharField(max_length=30)
    # A job belongs to a team or, when it has none, to the person who started it.
    team = models.ForeignKey(Team, models.CASCADE, null=True, related_name="jobs")
    user = models.ForeignKey(User, models.SET_NULL, null=True, related_name="jobs")
    # Those whose answers or ids the result holds. Erasing any of them deletes the job.
    participants = models.ManyToManyField("Participant", related_name="jobs")
    inputs = models.JSONField()
    engine_version = models.CharField(max_length=20, default=engine_version)
    status = models.CharField(max_length=10, choices=Status.choices, default=Status.RUNNING)
    result = models.JSONField(null=True)
    error = models.TextField(blank=True)
    created_at = models.DateTimeField(default=timezone.now)
    served_at = models.DateTimeField(null=True)  # when a worker last took a piece of it


class JobPiece(models.Model):
    """One task of a job. The piece with the highest number is the job's final step."""

    job = models.ForeignKey(Job, models.CASCADE, related_name="pieces")
    number = models.PositiveIntegerField()
    inputs = models.JSONField(null=True)
    output = models.JSONField(null=True)
    progress = models.FloatField(default=0)
    attempts = models.PositiveSmallIntegerField(default=0)
    reported_at = models.DateTimeField(null=True)  # its worker's last heartbeat
    done = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["job", "number"], name="one_piece_a_number")]


class JobChunk(models.Model):
    """A piece of the file that a job made, which is too large for its result."""

    job = models.ForeignKey(Job, models.CASCADE, related_name="chunks")
    number = models.PositiveIntegerField()
    data = models.BinaryField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["job", "number"], name="one_job_chunk_a_number")
        ]


class Prediction(models.Model):
    """Model output, under a hash of the stimuli, parameters and engine version behind it."""

    key = models.CharField(max_length=64, primary_key=True)
    value = models.JSONField()
