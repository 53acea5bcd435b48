"""The videos and images that studies show."""

from django.db import models
from django.utils import timezone

from experiment_app.models.studies import Study


class Media(models.Model):
    """One checked file, without its name or metadata. Copies of a study share it."""

    # Empty while its chunks are being written or deleted. Nothing serves it then.
    studies = models.ManyToManyField(Study, related_name="media")
    sha256 = models.CharField(max_length=64)
    content_type = models.CharField(max_length=20)
    size = models.PositiveIntegerField()
    seconds = models.FloatField()  # 0 for an image
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        verbose_name_plural = "media"


class MediaChunk(models.Model):
    media = models.ForeignKey(Media, models.CASCADE, related_name="chunks")
    number = models.PositiveIntegerField()
    data = models.BinaryField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["media", "number"], name="one_media_chunk_a_number")
        ]
