"""Researchers' recent writes, remembered so that sending one again does nothing more."""

from django.db import models
from django.utils import timezone


class Submission(models.Model):
    key = models.CharField(max_length=64, primary_key=True)
    created_at = models.DateTimeField(default=timezone.now, db_index=True)
    status = models.PositiveSmallIntegerField(null=True)  # of the reply; null while under way
    location = models.TextField(blank=True)
    json = models.TextField(blank=True)
