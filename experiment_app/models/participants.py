"""Participants and their raw data."""

import secrets

from django.db import models
from django.utils import timezone

from experiment_app.models.studies import Study, Version

# No look-alikes, and no E, which spreadsheets read as an exponent.
ALPHABET = "ACDFGHJKMNPQRTVWXY34679"


def random_code(length: int) -> str:
    return "".join(secrets.SystemRandom().choices(ALPHABET, k=length))


def new_label() -> str:
    return "P" + random_code(9)


def new_completion_code() -> str:
    return "C" + random_code(7)


def new_receipt() -> str:
    return random_code(16)


def new_token() -> str:
    return secrets.token_hex(16)


class Source(models.TextChoices):
    LIVE = "live"
    PILOT = "pilot"
    SIMULATED = "simulated"
    IMPORTED = "imported"


class Participant(models.Model):
    class Status(models.TextChoices):
        ACTIVE = "active"
        FINISHED = "finished"
        FAILED_CHECK = "failed_check"

    study = models.ForeignKey(Study, models.CASCADE, related_name="participants")
    version = models.ForeignKey(Version, models.CASCADE, related_name="participants")
    source = models.CharField(max_length=10, choices=Source.choices)
    label = models.CharField(max_length=120, default=new_label)  # the id in pages and downloads
    origin = models.CharField(max_length=200, blank=True)  # the simulating model, or the file

    token = models.CharField(max_length=32, unique=True, default=new_token)
    receipt = models.CharField(max_length=16, unique=True, default=new_receipt)
    recruiter = models.CharField(max_length=10, blank=True)  # the study's, when a live run began
    completion_code = models.CharField(max_length=100, default=new_completion_code)  # as shown

    cell = models.PositiveSmallIntegerField(null=True)  # indexes Protocol.groups; null if imported
    condition = models.CharField(max_length=40, blank=True)
    seed = models.BigIntegerField(null=True)

    status = models.CharField(max_length=12, choices=Status.choices, default=Status.ACTIVE)
    answered = models.PositiveIntegerField(default=0)
    consented_at = models.DateTimeField(default=timezone.now)  # to `version`'s consent text
    holds_until = models.DateTimeField(default=timezone.now)  # when an idle person's place reopens
    finished_at = models.DateTimeField(null=True)
    late = models.BooleanField(default=False)  # carried on after their place had reopened

    # Evidence that a program answered: "webdriver" and "too_fast". See automation.py.
    automation = models.JSONField(default=list)
    excluded = models.BooleanField(default=False)
    broken_rules = models.JSONField(default=list)
    decision = models.CharField(max_length=300, blank=True)  # a researcher's reason to overrule

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["study", "source", "label"], name="one_label_each")
        ]

    @property
    def state(self) -> str:
        """The status, except that an active run that has timed out is "abandoned"."""
        idle = self.status == self.Status.ACTIVE and self.holds_until <= timezone.now()
        return "abandoned" if idle else self.status

    @property
    def seconds(self) -> float | None:
        """From consent to the last answer."""
        return (self.finished_at - self.consented_at).total_seconds() if self.finished_at else None


class RecruiterId(models.Model):
    """The only table that can identify a participant."""

    class Status(models.TextChoices):
        ACTIVE = "active"
        AWAITING_REVIEW = "awaiting_review", "Awaiting review"
        APPROVED = "approved"
        PARTIALLY_APPROVED = "partially_approved", "Partially approved"
        RETURNED = "returned"
        REJECTED = "rejected"
        TIMED_OUT = "timed_out", "Timed out"
        SCREENED_OUT = "screened_out", "Screened out"

    participant = models.OneToOneField(Participant, models.CASCADE, related_name="recruiter_id")
    study = models.ForeignKey(Study, models.CASCADE, related_name="+")
    recruiter = models.CharField(max_length=10)
    value = models.CharField(max_length=100)
    session = models.CharField(max_length=100, blank=True)

    # From Prolific's own file, once a researcher has uploaded it.
    status = models.CharField(max_length=20, choices=Status.choices, blank=True, default="")
    entered_code = models.CharField(max_length=100, blank=True, default="")
    demographics = models.JSONField(default=dict)  # by the file's headings
    bonus = models.DecimalField(max_digits=9, decimal_places=2, default=0)  # recorded as paid

    class Meta:
        # Not unique: refusing an id's second run would show that it has a first.
        indexes = [models.Index(fields=["study", "recruiter", "value"], name="runs_of_an_id")]


class Withdrawal(models.Model):
    """All that is left of a run that its participant erased: no answer, id or time.

    The hashes of its random token and receipt let a repeated request get the same reply.
    """

    study = models.ForeignKey(Study, models.CASCADE, related_name="withdrawals")
    token_hash = models.CharField(max_length=64, unique=True)
    receipt_hash = models.CharField(max_length=64, unique=True)
    # Only after failing the comprehension check, and only until the study is closed.
    submission_hash = models.CharField(max_length=64, blank=True)
    recruiter = models.CharField(max_length=10, blank=True)
    outcome = models.CharField(max_length=12)  # with `recruiter`, it says which code to show


class Trial(models.Model):
    """One clip's answers, as shown and as given. Null means that an import did not say."""

    participant = models.ForeignKey(
        Participant, models.CASCADE, related_name="trials", db_index=False
    )
    position = models.PositiveIntegerField(null=True)
    stimulus = models.PositiveSmallIntegerField()  # an index into the version's stimuli
    flipped = models.BooleanField(null=True)
    a_is_red = models.BooleanField(null=True)
    listed_order = models.BooleanField(null=True)  # false if the options were reversed
    numbers = models.TextField()  # participation/slots.py packs and unpacks these two
    texts = models.JSONField(null=True)

    rt_ms = models.PositiveIntegerField(null=True)
    replays = models.PositiveIntegerField(null=True)
    shown_ms = models.PositiveIntegerField(null=True)
    frames = models.PositiveIntegerField(null=True)
    longest_gap_ms = models.PositiveIntegerField(null=True)
    hidden_ms = models.PositiveIntegerField(null=True)
    interruptions = models.PositiveIntegerField(null=True)
    saved_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["participant", "position"], name="first_answer_stands")
        ]


class PageAnswers(models.Model):
    """One person's answers to one questionnaire."""

    participant = models.ForeignKey(
        Participant, models.CASCADE, related_name="pages", db_index=False
    )
    page = models.CharField(max_length=40)
    answers = models.JSONField()  # by question id: an option's id, a number or a text

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["participant", "page"], name="first_page_stands")
        ]


class Check(models.Model):
    """One try at the comprehension questions, or one attention check or catch trial."""

    class Kind(models.TextChoices):
        COMPREHENSION = "comprehension"
        ATTENTION = "attention"

    participant = models.ForeignKey(
        Participant, models.CASCADE, related_name="checks", db_index=False
    )
    kind = models.CharField(max_length=13, choices=Kind.choices)
    number = models.PositiveSmallIntegerField()
    answers = models.JSONField()
    passed = models.BooleanField()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["participant", "kind", "number"], name="first_check_stands"
            )
        ]
