"""Choosing a study's recruiter and its exits, and replacing the pilot link."""

from itertools import combinations

from django.contrib.auth.models import User
from django.db import transaction

from experiment_app.accounts.teams import log
from experiment_app.models import Study
from experiment_app.models.participants import new_completion_code
from experiment_app.models.studies import new_key
from experiment_app.studies.lifecycle import lock
from experiment_app.studies.recruiters import (
    OUTCOMES,
    RECRUITERS,
    Exit,
    Exits,
    grants_sona_credit,
    link_parameter,
)
from models_engine.errors import InputError


@transaction.atomic
def set_recruitment(study: Study, recruiter: str, exits: Exits, actor: User | str) -> None:
    """Choose the recruiter, and its code and redirect for each outcome.

    Those of other recruiters are kept, for the participants whom they have already sent.
    """
    lock(study)
    exits = _checked_exits(recruiter, exits, study.exits.get(recruiter, {}))
    study.recruiter, study.exits = recruiter, study.exits | {recruiter: exits}
    study.save(update_fields=["recruiter", "exits"])
    log(study.team_id, actor, f"changed recruitment ({RECRUITERS[recruiter].label})")


@transaction.atomic
def replace_pilot_link(study: Study, actor: User) -> None:
    """The old link admits no one new. Pilots who have started can finish."""
    study.pilot_key = new_key()
    study.save(update_fields=["pilot_key"])
    log(study.team_id, actor, "replaced the pilot link")


def _checked_exits(recruiter: str, typed: Exits, stored: Exits) -> Exits:
    """An exit for every outcome, from what a researcher typed over those that were stored."""
    exits = {
        outcome: _with_code_from_url(outcome, typed.get(outcome, {}), stored.get(outcome, {}))
        for outcome in OUTCOMES
    }
    completed = exits["completed"]
    if recruiter == "prolific":
        # People who are turned away have begun nothing, so they need no code in order to return.
        for outcome in OUTCOMES.keys() - {"turned_away"}:
            exits[outcome]["code"] = exits[outcome]["code"] or new_completion_code()
    elif recruiter == "sona" and not grants_sona_credit(completed["url"]):
        raise InputError(
            "SONA grants credit through its client-side completion URL, which contains "
            "webstudy_credit.aspx. Paste it as the redirect for “Completed”."
        )
    elif recruiter == "connect" and not any(completed.values()):
        raise InputError("Paste Connect's completion code or redirect for “Completed”.")
    for first, second in combinations(OUTCOMES, 2):
        _check_distinct(first, second, exits)
    return exits


def _with_code_from_url(outcome: str, typed: Exit, stored: Exit) -> Exit:
    """Prolific's completion URL holds the code, and may have been pasted in either column."""
    code, url = typed.get("code", ""), typed.get("url", "")
    if code.lower().startswith(("https://", "http://")):
        code, url = "", code
    in_url = link_parameter(url, "cc") if "/submissions/complete" in url else ""
    if in_url and code not in ("", in_url, stored.get("code")):
        raise InputError(
            f"“{OUTCOMES[outcome]}” has the code {code}, but its redirect submits {in_url}. "
            "Clear the one that is wrong."
        )
    return {"code": in_url or code, "url": url}


def _check_distinct(first: str, second: str, exits: Exits) -> None:
    """Outcomes may share a page that proves nothing, but no code, and no way to be paid."""
    one, other = exits[first], exits[second]
    same_code = one["code"] and one["code"].casefold() == other["code"].casefold()
    same_url = one["url"] and _proof_in(one["url"]) == _proof_in(other["url"])
    if first == "completed" and (same_code or same_url):
        raise InputError(
            f"“{OUTCOMES[second]}” needs its own code and redirect. With those of "
            "“Completed”, people could claim payment without taking part."
        )
    if same_code:
        raise InputError(
            f"“{OUTCOMES[second]}” needs its own code. With that of “{OUTCOMES[first]}”, "
            "the recruiter could not tell the two apart."
        )


def _proof_in(url: str) -> str:
    """What a recruiter would take as proof of completion, however the address is spelt."""
    return link_parameter(url, "credit_token") or url.lower().partition("://")[2].rstrip("/")
