"""How each recruitment service sends people in and takes them back."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations
from urllib.parse import parse_qsl, quote, urlencode, urlsplit

from models_engine.errors import InputError

OUTCOMES = {
    "completed": "Completed",
    "no_consent": "Did not consent",
    "failed_check": "Failed the comprehension check",
    "incompatible": "Incompatible device",
    "withdrawn": "Withdrew",
    "turned_away": "Study full or closed",
}
ID_PATTERN = r"\A[\w.@+=-]{1,100}\Z"

Exit = dict[str, str]  # a "code" to show and a "url" to go to; either may be empty
Exits = dict[str, Exit]  # by outcome


@dataclass(frozen=True)
class Recruiter:
    label: str
    setup: str
    advice: str
    id_parameter: str = ""
    session_parameter: str = ""  # the submission's id, where the other id names the person
    link_query: str = ""
    home: str = ""  # where people can return a submission


RECRUITERS = {
    "open": Recruiter(
        "Open link",
        setup="The table may stay empty: each finisher then gets a code of their own.",
        advice="Send this link to anyone.",
    ),
    "lab": Recruiter(
        "In the lab",
        setup="The table may stay empty. Opening the link again starts the next person.",
        advice="Open this link on the lab's computer.",
    ),
    "prolific": Recruiter(
        "Prolific",
        setup="Paste each of Prolific's completion codes, or its URL. Those that you leave empty "
        "are made for you, to enter on Prolific; there, set every code but “Completed” to request "
        "a return. The last row may stay empty.",
        advice="Paste this as the study URL on Prolific, and record ids through URL parameters.",
        id_parameter="PROLIFIC_PID",
        session_parameter="SESSION_ID",
        link_query="PROLIFIC_PID={{%PROLIFIC_PID%}}&STUDY_ID={{%STUDY_ID%}}"
        "&SESSION_ID={{%SESSION_ID%}}",
        home="https://app.prolific.com/submissions",
    ),
    "sona": Recruiter(
        "SONA",
        setup="Paste SONA's client-side completion URL as the redirect for “Completed”. "
        "With the other rows empty, everyone else goes back to your SONA site without credit.",
        advice="Paste this as the study URL in SONA.",
        id_parameter="survey_code",
        link_query="survey_code=%SURVEY_CODE%",
    ),
    "connect": Recruiter(
        "CloudResearch Connect",
        setup="Paste Connect's completion code or redirect in the row for “Completed”. "
        "With the other rows empty, everyone else goes back to Connect to return the project.",
        advice="Paste this as the project URL. Connect adds the participant's id.",
        id_parameter="participantId",
        session_parameter="assignmentId",
        home="https://connect.cloudresearch.com/",
    ),
}


def is_service(recruiter: str) -> bool:
    """Whether it sends people with ids and takes them back. Pilots have no recruiter."""
    return bool(recruiter and RECRUITERS[recruiter].id_parameter)


def link_parameter(query: str, name: str) -> str:
    """The first usable value of a parameter, in any letter case, or "".

    Services that append their parameters to a link may begin with a second "?", and may leave a
    placeholder unfilled.
    """
    pairs = parse_qsl(re.sub(r"\?|&amp;", "&", query))
    values = (value.strip() for key, value in pairs if name and key.lower() == name.lower())
    return next((value for value in values if re.match(ID_PATTERN, value)), "")


def exit_url(recruiter: str, exits: Exits, outcome: str, code: str, recruiter_id: str) -> str:
    """Where to send someone who is leaving, or "" if nowhere."""
    url = exits.get(outcome, {}).get("url", "")
    if recruiter == "sona" and _grants_sona_credit(url):
        if recruiter_id:
            parts = urlsplit(url)
            query = dict(parse_qsl(parts.query)) | {"survey_code": recruiter_id}
            return parts._replace(query=urlencode(query)).geturl()
    elif url:
        return url
    elif recruiter == "prolific" and code:
        return f"https://app.prolific.com/submissions/complete?cc={quote(code, safe='')}"
    # The service's own site records no completion, so it must not look like a finisher's way out.
    return "" if outcome == "completed" else _home(recruiter, exits)


def _home(recruiter: str, exits: Exits) -> str:
    if recruiter == "sona" and "completed" in exits:  # each school has a site of its own
        return urlsplit(exits["completed"]["url"])._replace(path="/", query="").geturl()
    return RECRUITERS[recruiter].home if recruiter else ""


def _grants_sona_credit(url: str) -> bool:
    return "webstudy_credit" in url.lower()


def checked_exits(
    recruiter: str, typed: Exits, stored: Exits, new_code: Callable[[], str]
) -> Exits:
    """An exit for every outcome, from what a researcher typed over those that were stored."""
    exits = {
        outcome: _with_code_from_url(outcome, typed.get(outcome, {}), stored.get(outcome, {}))
        for outcome in OUTCOMES
    }
    completed = exits["completed"]
    if recruiter == "prolific":
        # People who are turned away have begun nothing, so they need no code in order to return.
        for outcome in OUTCOMES.keys() - {"turned_away"}:
            exits[outcome]["code"] = exits[outcome]["code"] or new_code()
    elif recruiter == "sona" and not _grants_sona_credit(completed["url"]):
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
