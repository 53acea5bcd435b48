"""Participants erasing their own data, and recognising those who come back afterwards."""

from hashlib import sha256

from django.utils.crypto import salted_hmac

from experiment_app.models import Check, Participant, RecruiterId, Study, Withdrawal
from experiment_app.participation.erasure import WITHDRAWAL, erase, find_by_receipt, plain_receipt
from experiment_app.studies.recruiters import RECRUITERS

OUTCOME_OF_STATUS: dict[str, str] = {
    Participant.Status.ACTIVE: "withdrawn",
    Participant.Status.FINISHED: "completed",
    Participant.Status.FAILED_CHECK: "failed_check",
}


def withdraw(participant: Participant) -> Withdrawal:
    """Erase a run at its participant's request. Safe to repeat."""
    # The record comes first: a second request that no longer finds the run must find this.
    withdrawal, _ = Withdrawal.objects.get_or_create(
        token_hash=_hash(participant.token),
        defaults={
            "study": participant.study,
            "receipt_hash": _hash(participant.receipt),
            "submission_hash": _submission_to_bar(participant),
            "recruiter": participant.recruiter,
            "outcome": OUTCOME_OF_STATUS[participant.status],
        },
    )
    erase(participant, WITHDRAWAL)
    return withdrawal


def withdraw_by_receipt(study: Study, typed: str) -> Withdrawal | None:
    """The withdrawal, new or earlier, of the run with that receipt."""
    if participant := find_by_receipt(study, typed):
        return withdraw(participant)
    return study.withdrawals.filter(receipt_hash=_hash(plain_receipt(typed))).first()


def has_withdrawn(token: str) -> bool:
    return Withdrawal.objects.filter(token_hash=_hash(token)).exists()


def barred_outcome(study: Study, recruiter: str, recruiter_id: str, session: str) -> str | None:
    """How a submission's erased run ended, if starting again would give it more tries."""
    digest = _submission_hash(study, recruiter, recruiter_id, session)
    if not digest:
        return None
    outcomes = Withdrawal.objects.filter(study=study.pk, submission_hash=digest)
    return next(iter(outcomes.values_list("outcome", flat=True)), None)


def _submission_to_bar(participant: Participant) -> str:
    """The hash to keep, if they only ever failed the check and their consent page named it."""
    if not participant.version.protocol.keeps_submission_hash:
        return ""
    tries = participant.checks.filter(kind=Check.Kind.COMPREHENSION)
    only_failed = set(tries.values_list("passed", flat=True)) == {False}
    ids = RecruiterId.objects.filter(participant=participant).first()
    if not (only_failed and ids) or participant.study.status == Study.Status.CLOSED:
        return ""
    return _submission_hash(participant.study, ids.recruiter, ids.value, ids.session)


def _submission_hash(study: Study, recruiter: str, recruiter_id: str, session: str) -> str:
    """Keyed, because ids can be listed or guessed; backups and downloads do not hold the key.

    It is empty for an id that only names a person: a refusal would tell anyone who knows that
    id that they had taken part.
    """
    if RECRUITERS[recruiter].session_parameter and not session:
        return ""
    submission = f"{study.link}/{recruiter}/{recruiter_id}/{session}"
    return salted_hmac("submission", submission, algorithm="sha256").hexdigest()


def _hash(random_secret: str) -> str:
    return sha256(random_secret.encode()).hexdigest()
