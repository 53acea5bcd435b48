"""A run as its browser needs it: the script, what is stored already, and the way out."""

from functools import partial
from typing import Any

from experiment_app.models import Participant, Study
from experiment_app.participation.script import script
from experiment_app.studies.recruiters import exit_url


def exit_to_show(
    study: Study, recruiter: str, outcome: str, recruiter_id: str, code: str | None = None
) -> dict[str, str]:
    """The code to show and the address to offer. Pilots have no recruiter, and so get neither."""
    code = study.exit_for(recruiter, outcome)["code"] if code is None else code
    exits = study.exits.get(recruiter, {})
    return {"code": code, "url": exit_url(recruiter, exits, outcome, code, recruiter_id)}


def describe_run(participant: Participant) -> dict[str, Any]:
    """A run as its browser needs it. The code and redirect come only once it has ended."""
    assert participant.cell is not None
    assert participant.seed is not None
    trials = participant.trials.values_list("position", flat=True) if participant.answered else []
    stored: dict[str, Any] = {f"trials/{position}": {} for position in trials}
    stored |= {f"pages/{id}": {} for id in participant.pages.values_list("page", flat=True)}
    for check in participant.checks.all():
        stored[f"{check.kind}/{check.number}"] = {"answers": check.answers}
    return {
        "token": participant.token,
        "receipt": "-".join(participant.receipt[n : n + 4] for n in range(0, 16, 4)),
        "script": script(participant.version.protocol, participant.cell, participant.seed),
        "stored": stored,
        "ending": _ending(participant),
    }


def _ending(participant: Participant) -> dict[str, str] | None:
    if participant.status == Participant.Status.ACTIVE:
        return None
    known = getattr(participant, "recruiter_id", None)
    recruiter_id = known.value if known else ""
    leave = partial(
        exit_to_show, participant.study, participant.recruiter, recruiter_id=recruiter_id
    )
    if participant.status == Participant.Status.FINISHED:
        return {"page": "debrief", **leave("completed", code=participant.completion_code)}
    return {"page": "failed_check", **leave("failed_check")}
