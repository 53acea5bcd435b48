"""The stimulus sets that researchers build in the lab. Studies hold copies, never links."""

import json
from functools import cached_property

from django.db import models
from django.urls import reverse

from experiment_app.models.teams import TeamOwned
from models_engine.planning import Maze, Stimulus, StimulusSet
from models_engine.stimuli.grids import as_path
from models_engine.stimuli.values import MAX_NAME_LENGTH


class LabSet(TeamOwned):
    def get_absolute_url(self) -> str:
        return reverse("lab-set", args=[self.slug])

    def stimulus_set(self) -> StimulusSet:
        return StimulusSet(tuple(entry.stimulus for entry in self.entries.all()))


class LabStimulus(models.Model):
    """One legal stimulus. `revision` counts its saves, which shows when an editor is behind."""

    lab_set = models.ForeignKey(LabSet, models.CASCADE, related_name="entries")
    name = models.CharField(max_length=MAX_NAME_LENGTH)
    content = models.TextField()  # JSON as text, because PostgreSQL's JSON type reorders factors
    revision = models.PositiveIntegerField(default=1)

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(fields=["lab_set", "name"], name="one_stimulus_a_name")
        ]

    def get_absolute_url(self) -> str:
        return reverse("lab-stimulus", args=[self.lab_set.slug, self.pk])

    @cached_property
    def stimulus(self) -> Stimulus:
        saved = json.loads(self.content)
        a, b = (as_path(saved[agent]) for agent in "ab")
        return Stimulus(
            self.name, Maze(saved["maze"], tuple(saved["rows"])), a, b, saved["factors"]
        )


def content_of(stimulus: Stimulus) -> dict[str, object]:
    """All but the id, as it is stored and as the editor holds it."""
    return {
        "maze": stimulus.maze.name,
        "rows": stimulus.maze.rows,
        "a": stimulus.a,
        "b": stimulus.b,
        "factors": dict(stimulus.factors),
    }
