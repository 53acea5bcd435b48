"""What is stored. Each feature holds the rules for changing its part."""

from experiment_app.models.jobs import Job, JobChunk, JobPiece, Prediction
from experiment_app.models.lab import LabSet, LabStimulus
from experiment_app.models.media import Media, MediaChunk
from experiment_app.models.participants import (
    Check,
    PageAnswers,
    Participant,
    RecruiterId,
    Source,
    Trial,
    Withdrawal,
)
from experiment_app.models.recordings import (
    Analysis,
    FileChunk,
    Recording,
    RecordingCollection,
    ResultChunk,
    Scoring,
)
from experiment_app.models.studies import OutsideModel, Study, Version
from experiment_app.models.submissions import Submission
from experiment_app.models.teams import LogEntry, Membership, Role, Team, UsedSlug
from experiment_app.models.tokens import ApiToken

__all__ = [
    "Analysis",
    "ApiToken",
    "Check",
    "FileChunk",
    "Job",
    "JobChunk",
    "JobPiece",
    "LabSet",
    "LabStimulus",
    "LogEntry",
    "Media",
    "MediaChunk",
    "Membership",
    "OutsideModel",
    "PageAnswers",
    "Participant",
    "Prediction",
    "Recording",
    "RecordingCollection",
    "RecruiterId",
    "ResultChunk",
    "Role",
    "Scoring",
    "Source",
    "Study",
    "Submission",
    "Team",
    "Trial",
    "UsedSlug",
    "Version",
    "Withdrawal",
]
