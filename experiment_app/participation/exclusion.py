"""Leaving people out of the analysis. This never touches their answers or their payment."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from statistics import median

from django.contrib.auth.models import User
from django.db import transaction

from experiment_app.accounts.teams import log
from experiment_app.models import Check, Participant
from experiment_app.participation.automation import signs_of_automation
from experiment_app.participation.checking import TrialRow
from experiment_app.participation.repeat_runs import repeats_earlier_run
from experiment_app.participation.slots import unpack
from experiment_app.protocol.plans import plan
from experiment_app.protocol.schema import Protocol
from models_engine.questions import Value

CHOPPY_GAP_MS = 250


def apply_rules(
    person: Participant, protocol: Protocol, trials: Sequence[TrialRow], checks: Iterable[Check]
) -> None:
    """Judge someone who has just finished, by their own version's rules. The caller saves them."""
    evidence = signs_of_automation(person, protocol) if protocol.exclusion.automation else {}
    person.automation = list(evidence)
    person.broken_rules = [*evidence.values(), *_broken_rules(person, protocol, trials, checks)]
    # An exclusion by hand stands. A reinstatement made before now overruled no rule.
    if not (person.decision and person.excluded):
        person.excluded, person.decision = bool(person.broken_rules), ""


def _broken_rules(
    person: Participant, protocol: Protocol, trials: Sequence[TrialRow], checks: Iterable[Check]
) -> list[str]:
    rules, reasons = protocol.exclusion, []

    if repeats_earlier_run(person):
        reasons.append("took part before under the same recruiter id")

    assert person.cell is not None
    assert person.seed is not None
    asked = len(plan(protocol, person.cell, person.seed).checks)
    if asked and rules.max_failed_attention is not None:
        passed = sum(check.kind == Check.Kind.ATTENTION and check.passed for check in checks)
        if asked - passed > rules.max_failed_attention:
            reasons.append(f"failed {asked - passed} of {asked} attention checks")

    gaps = [trial.longest_gap_ms or 0 for trial in trials]
    choppy = 100 * sum(gap > CHOPPY_GAP_MS for gap in gaps) / len(gaps)
    if rules.max_choppy_percent is not None and choppy > rules.max_choppy_percent:
        reasons.append(f"{choppy:.0f}% of trials were choppy")

    if rules.max_same_answer_percent is not None:
        same = _same_answer_percent(protocol, trials)
        if same > rules.max_same_answer_percent:
            reasons.append(f"gave the same answer {same:.0f}% of the time")

    timed = [trial.rt_ms for trial in trials if trial.rt_ms is not None]
    if rules.min_median_rt_ms and timed and median(timed) < rules.min_median_rt_ms:
        reasons.append(f"median response time was {median(timed):.0f} ms")
    return reasons


def _same_answer_percent(protocol: Protocol, trials: Iterable[TrialRow]) -> float:
    """The share of someone's answers that are their commonest to the question. Text is left out."""
    given: dict[str, Counter[Value]] = defaultdict(Counter)
    for trial in trials:
        for ask, value in unpack(protocol, trial.stimulus, trial.numbers, texts=None).items():
            given[ask.question][value] += 1
    repeated = [counts for counts in given.values() if counts.total() > 1]
    total = sum(counts.total() for counts in repeated)
    return 100 * sum(max(counts.values()) for counts in repeated) / max(total, 1)


@transaction.atomic
def decide(participant: Participant, excluded: bool, reason: str, actor: User) -> None:
    """Exclude or reinstate someone. Safe to repeat.

    A decision is kept only while it overrules the rules, so reversing one restores the state
    before it, and the rules apply again.
    """
    _lock(participant)
    if excluded == participant.excluded:
        return
    overrules = excluded != bool(participant.broken_rules)
    participant.excluded, participant.decision = excluded, reason if overrules else ""
    participant.save(update_fields=["excluded", "decision"])
    verb = "excluded" if excluded else "reinstated"
    log(participant.study.team_id, actor, f"{verb} a participant", about=participant)


@transaction.atomic
def undo_decision(participant: Participant, actor: User) -> None:
    """Leave someone to the rules again, which may have excluded them since. Safe to repeat."""
    _lock(participant)
    if not participant.decision:
        return
    participant.excluded, participant.decision = bool(participant.broken_rules), ""
    participant.save(update_fields=["excluded", "decision"])
    log(
        participant.study.team_id,
        actor,
        "undid the decision about a participant",
        about=participant,
    )


def _lock(participant: Participant) -> None:
    """Reload someone, who may be finishing at this moment."""
    participant.refresh_from_db(from_queryset=Participant.objects.select_for_update(no_key=True))
