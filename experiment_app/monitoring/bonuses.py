"""Lists of bonuses to paste into Prolific, which pays a list again if it is pasted again."""

from collections.abc import Collection
from decimal import Decimal

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import F

from experiment_app.accounts.teams import log
from experiment_app.models import RecruiterId, Study
from experiment_app.monitoring.payments import payments_for
from experiment_app.monitoring.prolific import prolific_ids
from experiment_app.studies.counts import to_be_paid


def due_a_bonus(study: Study, again: bool = False) -> list[RecruiterId]:
    """Each approvable id once, excluded or not. `again` includes those who have had a bonus."""
    finishers = list(to_be_paid(study).filter(recruiter_id__recruiter="prolific"))
    ids = (each.person.recruiter_id for each in payments_for(finishers) if each.is_approvable)
    return [own for own in ids if again or not own.bonus]


def bonus_lines(ids: Collection[RecruiterId], amount: Decimal) -> str:
    return "\n".join(f"{own.value},{amount:.2f}" for own in ids)


@transaction.atomic
def record_bonus(
    study: Study, participant_ids: Collection[int], amount: Decimal, actor: User
) -> int:
    """Note that these people were paid it, so that the next list leaves them out."""
    paid = prolific_ids(study).filter(participant__in=participant_ids)
    count = paid.update(bonus=F("bonus") + amount)
    log(study.team_id, actor, f"recorded a bonus of {amount:.2f} for {count:,} people")
    return count
