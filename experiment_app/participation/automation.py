"""Evidence that a program gave the answers. It is no proof, so a researcher can overrule it.

None is recorded unless the participant's own version has the rule, because only then did
their consent page name it.
"""

from experiment_app.models import Participant, Source
from experiment_app.protocol.schema import Protocol

WEBDRIVER, TOO_FAST = "webdriver", "too_fast"
CLOCK_TOLERANCE_SECONDS = 1  # for rounding, and for small corrections of the server's clock


def record_webdriver(participant_id: int, protocol: Protocol) -> None:
    if protocol.exclusion.automation:
        Participant.objects.filter(pk=participant_id).update(automation=[WEBDRIVER])


def signs_of_automation(person: Participant, protocol: Protocol) -> dict[str, str]:
    """Each kind of evidence so far, with the reason that researchers are shown. Stores nothing."""
    if person.source not in (Source.LIVE, Source.PILOT):
        return {}
    evidence = {}
    if WEBDRIVER in person.automation:
        evidence[WEBDRIVER] = "the browser reported that a program controlled it"
    if reason := _too_fast(person, protocol):
        evidence[TOO_FAST] = reason
    return evidence


def _too_fast(person: Participant, protocol: Protocol) -> str:
    """Describe the moment at which the answers were furthest ahead of the clips, if they ever were.

    Times are the server's, and count from consent, not from the answer before: answers that waited
    offline arrive together, but none can arrive before its clip and all earlier ones have played.
    """
    arrivals = person.trials.order_by("saved_at", "position").values_list("saved_at", "stimulus")
    playing, lead, reason = 0.0, float(CLOCK_TOLERANCE_SECONDS), ""
    for count, (saved_at, stimulus) in enumerate(arrivals, 1):
        assert saved_at is not None
        playing += protocol.clip_seconds[stimulus]
        elapsed = (saved_at - person.consented_at).total_seconds()
        if playing - elapsed > lead:
            lead = playing - elapsed
            reason = (
                f"answered {count} {'trial' if count == 1 else 'trials'} within {elapsed:.0f} s "
                f"of consent, though the clips take {playing:.0f} s to play"
            )
    return reason
