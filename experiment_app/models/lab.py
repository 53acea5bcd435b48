"""The stimulus sets that researchers build in the lab. Studies hold copies, never links."""

import json
from functools import cached_property

from django.db import models
from django.urls import reverse

from experiment_app.models.teams import TeamOwned
from models_engine.stimuli import KINDS, AnyStimulus, Stimulus, StimulusSet
from models_engine.stimuli.base import Json
from models_engine.stimuli.grids import Maze, as_path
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
    def stimulus(self) -> AnyStimulus:
        saved = json.loads(self.content)
        if "kind" not in saved:
            a, b = (as_path(saved[agent]) for agent in "ab")
            maze = Maze(saved["maze"], tuple(saved["rows"]))
            return Stimulus(self.name, maze, a, b, saved["factors"])
        problems: list[str] = []
        found = KINDS[saved["kind"]].from_entry(self.name, saved["factors"], saved, None, problems)
        assert found, problems
        return found


def content_of(stimulus: AnyStimulus) -> Json:
    """All but the id, as it is stored and as the editors send it.

    This is its entry in a set's file. A maze also holds its rows, which a file keeps apart, and
    names no kind.
    """
    factors = {"factors": dict(stimulus.factors)}
    if isinstance(stimulus, Stimulus):
        maze = stimulus.maze
        return {"maze": maze.name, "rows": maze.rows, "a": stimulus.a, "b": stimulus.b, **factors}
    return {"kind": stimulus.kind, **stimulus.to_entry({}), **factors}
