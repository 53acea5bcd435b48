"""Leaving people out of the analysis. This never touches their answers or their payment."""

from collections import Counter
from statistics import median

from django.contrib.auth.models import User
from django.db import transaction

from experiment_app.models import Check, Participant, Trial
from experiment_app.operations.teams import log
from experiment_app.protocol import Protocol

CHOPPY_GAP_MS = 250


def broken_rules(participant_id: int, protocol: Protocol) -> list[str]:
    """The reasons that a finished participant's own protocol gives for excluding them."""
    rules = protocol.exclusion
    trials = Trial.objects.filter(participant=participant_id)
    a, b, times, gaps = zip(*trials.values_list("a", "b", "rt_ms", "longest_gap_ms"), strict=True)
    reasons = []

    checks = protocol.procedure.attention_checks
    if checks and rules.max_failed_attention is not None:
        passed = Check.objects.filter(
            participant=participant_id, kind=Check.Kind.ATTENTION, passed=True
        ).count()
        if checks - passed > rules.max_failed_attention:
            reasons.append(f"failed {checks - passed} of {checks} attention checks")

    choppy = 100 * sum((gap or 0) > CHOPPY_GAP_MS for gap in gaps) / len(gaps)
    if rules.max_choppy_percent is not None and choppy > rules.max_choppy_percent:
        reasons.append(f"{choppy:.0f}% of trials were choppy")

    same = 100 * max(Counter(a + b).values()) / len(a + b)
    if rules.max_same_answer_percent is not None and same > rules.max_same_answer_percent:
        reasons.append(f"gave the same answer {same:.0f}% of the time")

    timed = [time for time in times if time is not None]
    if rules.min_median_rt_ms and timed and median(timed) < rules.min_median_rt_ms:
        reasons.append(f"median response time was {median(timed):.0f} ms")
    return reasons


@transaction.atomic
def decide(participant: Participant, excluded: bool, reason: str, actor: User) -> None:
    """Exclude or reinstate someone, overruling the rules."""
    participant.excluded, participant.decision = excluded, reason
    participant.save(update_fields=["excluded", "decision"])
    verb = "excluded" if excluded else "reinstated"
    log(participant.study.team_id, actor, f"{verb} a participant", about=participant)
