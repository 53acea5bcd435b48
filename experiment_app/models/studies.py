"""Studies, and the frozen versions of their protocols."""

import secrets
from contextlib import suppress
from functools import cached_property, lru_cache

from django.db import models
from django.urls import reverse
from django.utils import timezone

from experiment_app.models.teams import TeamOwned
from experiment_app.protocol.loading import stored_protocol
from experiment_app.protocol.schema import Protocol


def new_key() -> str:
    return secrets.token_hex(8)


class Study(TeamOwned):
    class Status(models.TextChoices):
        DRAFT = "draft"
        OPEN = "open"
        PAUSED = "paused"
        CLOSED = "closed"

    status = models.CharField(max_length=10, choices=Status.choices, default=Status.DRAFT)
    # Protocols are JSON in text columns, because PostgreSQL's JSON type reorders keys.
    protocol_json = models.TextField()
    recruiter = models.CharField(max_length=10, default="open")
    exits = models.JSONField(default=dict)  # recruiter -> outcome -> {"code": ..., "url": ...}
    # The name in participants' addresses. The slug would tell them the title.
    link = models.SlugField(max_length=60, unique=True, default=new_key)
    pilot_key = models.CharField(max_length=16, default=new_key)

    def get_absolute_url(self) -> str:
        return reverse("study", args=[self.slug])

    def exit_for(self, recruiter: str, outcome: str) -> dict[str, str]:
        """The code and redirect that are set for an outcome. Either may be empty."""
        return dict(self.exits.get(recruiter, {}).get(outcome, {"code": "", "url": ""}))

    @property
    def protocol(self) -> Protocol:
        """What the next participant gets."""
        return _parse(self.protocol_json)

    def present_version(self) -> "Version | None":
        """The frozen version of the present protocol, if there is one yet."""
        with suppress(Version.DoesNotExist):
            return self.versions.get(digest=self.protocol.digest)
        return None

    @property
    def stimuli_digest(self) -> str:
        """What `Version.stimuli_digest` is, or will be, for the present protocol."""
        if frozen := self.present_version():
            return frozen.stimuli_digest
        protocol = self.protocol
        for version in self.versions.order_by("-number").iterator(chunk_size=1):
            if version.protocol.pooling_key == protocol.pooling_key:
                return version.stimuli_digest
        # The same stimuli under other questions or conditions need a name of their own.
        taken = self.versions.filter(stimuli_digest=protocol.stimulus_set.digest).exists()
        return protocol.pooling_key if taken else protocol.stimulus_set.digest


class Version(models.Model):
    """A protocol as participants met it. It never changes."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="versions")
    number = models.PositiveIntegerField()
    digest = models.CharField(max_length=64)
    # Of the stimuli as this study first froze them. Versions with one `pooling_key` share it.
    stimuli_digest = models.CharField(max_length=64)
    protocol_json = models.TextField()
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["study", "number"], name="one_version_a_number"),
            models.UniqueConstraint(fields=["study", "digest"], name="one_version_a_protocol"),
        ]

    @cached_property
    def protocol(self) -> Protocol:
        return _parse(self.protocol_json)


class OutsideModel(models.Model):
    """A model that is only a file of predictions. See predictions/outside.py."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="outside_models")
    name = models.CharField(max_length=40)
    file_name = models.CharField(max_length=255)
    # Rows of question, stimulus id, agent, pause, option, and a prediction from 0 to 1.
    rows = models.JSONField()
    scenes = models.JSONField()  # a checksum of each stimulus as it was then, by id
    imported_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "name"], name="one_model_a_name")]


_parse = lru_cache(maxsize=64)(stored_protocol)
