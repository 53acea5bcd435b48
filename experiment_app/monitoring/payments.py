"""Which finishers' ids can be approved in bulk, and which need a look first."""

from collections.abc import Sequence
from dataclasses import dataclass

from experiment_app.models import Participant, RecruiterId
from experiment_app.participation.repeat_runs import earlier_failures, other_runs
from experiment_app.studies.recruiters import RECRUITERS


@dataclass(frozen=True)
class Payment:
    person: Participant
    other_runs: list[Participant]  # with the same recruiter id

    @property
    def is_duplicate(self) -> bool:
        """An id is paid once, for the first of its runs to finish."""
        own = (self.person.finished_at, self.person.pk)
        return any(run.finished_at and (run.finished_at, run.pk) < own for run in self.other_runs)

    @property
    def follows_failed_check(self) -> bool:
        return bool(earlier_failures(self.person, self.other_runs))

    @property
    def needs_review(self) -> bool:
        """They may have got round the limit of two tries, and no researcher has reinstated them."""
        reinstated = self.person.decision and not self.person.excluded
        return self.follows_failed_check and not (reinstated or self.is_duplicate)

    @property
    def is_approvable(self) -> bool:
        """Whether their recruiter id belongs in a bulk approval or a bonus list."""
        own = getattr(self.person, "recruiter_id", None)
        ended = (RecruiterId.Status.RETURNED, RecruiterId.Status.REJECTED)
        return bool(own and own.status not in ended) and not (
            self.is_duplicate or self.needs_review
        )


def payments_for(finishers: Sequence[Participant]) -> list[Payment]:
    others = other_runs(finishers)
    return [Payment(person, others.get(person.pk, [])) for person in finishers]


def bulk_approval_ids(payments: list[Payment]) -> dict[str, list[str]]:
    """By the recruiter's name."""
    ids: dict[str, list[str]] = {}
    for payment in payments:
        if payment.is_approvable:
            own = payment.person.recruiter_id
            ids.setdefault(RECRUITERS[own.recruiter].label, []).append(own.value)
    return ids
