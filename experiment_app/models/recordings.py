"""Uploaded trajectory files, and what was worked out from them."""

from django.db import models
from django.urls import reverse
from django.utils import timezone

from experiment_app.models.jobs import Job
from experiment_app.models.teams import TeamOwned

MAX_LABEL_LENGTH = 60


class RecordingCollection(TeamOwned):
    """Recordings that are shared and compared together, so all are shown by one method."""

    class Method(models.TextChoices):
        DEFAULT = "default", "Default method"
        PAPER = "paper", "Crick and Scassellati’s method"

    method = models.CharField(max_length=10, choices=Method.choices, default=Method.DEFAULT)
    chase = models.JSONField(null=True)  # the fields of the lab's ChaseDefinition
    # The group that the others are compared with. If empty, the engine picks it.
    reference_group = models.CharField(max_length=MAX_LABEL_LENGTH, blank=True)

    class Meta:
        db_table = "experiment_app_collection"

    def get_absolute_url(self) -> str:
        return reverse("collection", args=[self.slug])


class Recording(models.Model):
    """One file, several that are joined, or a game that the simulator plays from `sample`."""

    collection = models.ForeignKey(RecordingCollection, models.CASCADE, related_name="recordings")
    name = models.CharField(max_length=255)
    size = models.PositiveIntegerField(default=0)
    joined = models.JSONField(default=list)  # the [name, size] of each file, if there are several
    # False while its chunks are being written or deleted. Nothing shows it then.
    complete = models.BooleanField(default=False)
    sample = models.JSONField(null=True)  # {"game", "seed"}
    options = models.JSONField(default=dict)  # fields of ReadOptions
    names = models.JSONField(default=dict)  # an object's id → what the researcher calls it
    label = models.CharField(max_length=MAX_LABEL_LENGTH, blank=True)  # which game or activity
    group = models.CharField(max_length=MAX_LABEL_LENGTH, blank=True)  # such as a treatment
    created_at = models.DateTimeField(default=timezone.now)

    def get_absolute_url(self) -> str:
        return reverse("recording", args=[self.collection.slug, self.pk])

    @property
    def simulated(self) -> bool:
        return self.sample is not None

    @property
    def files(self) -> list[tuple[str, int]]:
        """The name and size of each file, in the order of their chunks."""
        return [(name, size) for name, size in self.joined] or [(self.name, self.size)]


class Analysis(models.Model):
    """One attempt to read a recording and tell its story. A correction starts a new one."""

    class State(models.TextChoices):
        RUNNING = "running", "Analysing"
        DONE = "done", "Ready"
        QUESTION = "question", "Needs an answer"
        FAILED = "failed", "Failed"
        CANCELLED = "cancelled", "Cancelled"

    recording = models.ForeignKey(Recording, models.CASCADE, related_name="analyses")
    method = models.CharField(max_length=10, choices=RecordingCollection.Method.choices)
    job = models.OneToOneField(Job, models.SET_NULL, null=True)
    current = models.BooleanField(default=True)  # False while it is being deleted
    layout = models.JSONField(default=dict)  # the reader's Layout
    facts = models.JSONField(null=True)  # once the file is read: objects, duration, rate, ...
    needs = models.CharField(max_length=20, blank=True)  # the option that the reader asks for
    error = models.TextField(blank=True)
    finished = models.BooleanField(default=False)
    outdated = models.BooleanField(default=False)  # from release 0.1, with no test of chance

    class Meta:
        verbose_name_plural = "analyses"
        constraints = [
            models.UniqueConstraint(
                fields=["recording", "method"],
                condition=models.Q(current=True),
                name="one_analysis_a_method",
            )
        ]

    @property
    def state(self) -> "Analysis.State":
        if self.finished:
            return self.State.DONE
        if self.needs:
            return self.State.QUESTION
        if self.problem:
            return self.State.FAILED
        running = self.job and self.job.status == Job.Status.RUNNING
        return self.State.RUNNING if running else self.State.CANCELLED

    @property
    def problem(self) -> str:
        return self.error or (self.job.error if self.job else "")


class Scoring(models.Model):
    """The bouts that a person scored on one video: an observation imported from BORIS."""

    collection = models.ForeignKey(RecordingCollection, models.CASCADE, related_name="scorings")
    recording = models.OneToOneField(Recording, models.CASCADE, null=True, related_name="scoring")
    name = models.CharField(max_length=200)
    media = models.CharField(max_length=200, blank=True)
    bouts = models.JSONField()  # [subject, behaviour, start, end]
    bout_count = models.PositiveIntegerField()
    # Seconds into the video at which the tracks start. If null, the tracker's clock says.
    start = models.FloatField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["collection", "name"], name="one_scoring_a_name")
        ]


class FileChunk(models.Model):
    recording = models.ForeignKey(Recording, models.CASCADE, related_name="chunks")
    number = models.PositiveIntegerField()
    data = models.BinaryField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["recording", "number"], name="one_file_chunk_a_number")
        ]


class ResultChunk(models.Model):
    """A piece of one of an analysis's results, which `recordings/chunks.py` lists."""

    analysis = models.ForeignKey(Analysis, models.CASCADE, related_name="chunks")
    part = models.CharField(max_length=20)
    number = models.PositiveIntegerField()
    data = models.BinaryField()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["analysis", "part", "number"], name="one_result_chunk_a_number"
            )
        ]
