"""Joining Prolific's record of each submission to the runs here.

Only what belongs to a run is stored, beside its recruiter id, so that erasing the run erases that
too. Nothing is kept of people who never consented, or who have withdrawn.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from django.contrib.auth.models import User
from django.db.models import QuerySet

from experiment_app.accounts.teams import log
from experiment_app.models import Participant, RecruiterId, Study
from experiment_app.monitoring.prolific_files import ProlificSubmission
from experiment_app.participation.exclusion import decide, undo_decision
from experiment_app.participation.withdrawal import withdraw
from experiment_app.storage.transactions import short_transaction
from models_engine.errors import InputError

Status = RecruiterId.Status

RETURNED_REASON = "returned their submission on Prolific"
CLAIMS_PAYMENT = (Status.AWAITING_REVIEW, Status.APPROVED, Status.PARTIALLY_APPROVED)
PEOPLE_PER_TRANSACTION = 200


@dataclass(frozen=True)
class Joined:
    matched: int
    without_run: list[ProlificSubmission]
    """Those that ask to be paid, or were, though there is no run for them here."""


def prolific_ids(study: Study) -> QuerySet[RecruiterId]:
    ids = RecruiterId.objects.filter(study=study, recruiter="prolific")
    return ids.select_related("participant").order_by("pk")


def join_submissions(
    study: Study, submissions: Sequence[ProlificSubmission], actor: User
) -> Joined:
    """Store each run's status, code and demographics. Safe to repeat, also with a newer file.

    Returning a submission is how Prolific's participants withdraw, so they leave the analysis at
    once. `erase_returned` cannot be undone, and is a separate step.
    """
    pairs = list(_matches(study, submissions))
    if not pairs:
        raise InputError(
            f"None of the file’s {len(submissions):,} submissions has a run in this study. "
            "Is it another study’s file?"
        )
    for first in range(0, len(pairs), PEOPLE_PER_TRANSACTION):
        with short_transaction():
            for own, submission in pairs[first : first + PEOPLE_PER_TRANSACTION]:
                _store(own, submission, actor)
    log(study.team_id, actor, f"joined Prolific’s record of {len(pairs):,} submissions")
    matched = {submission.session for _, submission in pairs}
    unmatched = (each for each in submissions if each.session not in matched)
    return Joined(len(pairs), [each for each in unmatched if each.status in CLAIMS_PAYMENT])


def _matches(
    study: Study, submissions: Sequence[ProlificSubmission]
) -> Iterator[tuple[RecruiterId, ProlificSubmission]]:
    """By both ids. A link without the submission's id matches if the person has no other run."""
    by_person = defaultdict(list)
    for submission in submissions:
        by_person[submission.person].append(submission)
    ids = list(prolific_ids(study))
    with_session = {own.value.lower() for own in ids if own.session}
    for own in ids:
        person, session = own.value.lower(), own.session.lower()
        theirs = by_person.get(person, [])
        if session:
            yield from ((own, each) for each in theirs if each.session == session)
        elif len(theirs) == 1 and person not in with_session:
            yield own, theirs[0]


def _store(own: RecruiterId, submission: ProlificSubmission, actor: User) -> None:
    returned = submission.status == Status.RETURNED
    still_here = RecruiterId.objects.filter(pk=own.pk).update(
        status=submission.status,
        entered_code=submission.code,
        # A later file withholds what has expired, which is no reason to lose it.
        demographics={} if returned else own.demographics | submission.demographics,
    )
    if still_here and returned and own.status != Status.RETURNED:
        decide(own.participant, excluded=True, reason=RETURNED_REASON, actor=actor)
    elif still_here and not returned and own.participant.decision == RETURNED_REASON:
        undo_decision(own.participant, actor)


def erase_returned(study: Study, participant_ids: Collection[int]) -> int:
    """Erase those of these people whose submission is still known to be returned."""
    wanted = set(participant_ids)
    returned = prolific_ids(study).filter(status=Status.RETURNED)
    people = [own.participant for own in returned if own.participant_id in wanted]
    for person in people:
        withdraw(person)
    return len(people)


def discrepancy(own: RecruiterId) -> str:
    """Where Prolific's record and the run here disagree, what a researcher should know."""
    person, status = own.participant, own.status
    finished = person.status == Participant.Status.FINISHED
    if status == Status.RETURNED:
        return "Returned it after finishing." if finished else "Returned it without finishing."
    if status == Status.TIMED_OUT:
        return "Timed out, but finished: approve by hand." if finished else "Timed out."
    if status in (Status.REJECTED, Status.SCREENED_OUT) and finished:
        return f"{Status(status).label}, though they finished."
    if status not in CLAIMS_PAYMENT:
        return ""
    if not finished:
        failed = person.status == Participant.Status.FAILED_CHECK
        return "Failed the comprehension check." if failed else "Submitted without finishing."
    if not own.entered_code:
        return "Entered no code, but finished."
    if person.completion_code and own.entered_code.upper() != person.completion_code.upper():
        return "Entered another code, but finished."
    return ""


@dataclass(frozen=True)
class Reconciliation:
    statuses: dict[str, int]
    discrepancies: list[tuple[RecruiterId, str]]
    returned: list[int]
    """The participants' primary keys."""
    not_in_file: int


def reconcile(study: Study) -> Reconciliation:
    ids = list(prolific_ids(study).defer("demographics"))
    known = [own for own in ids if own.status]
    return Reconciliation(
        dict(Counter(Status(own.status).label for own in known).most_common()),
        [(own, text) for own in known if (text := discrepancy(own))],
        [own.participant_id for own in known if own.status == Status.RETURNED],
        len(ids) - len(known),
    )
