"""Recruitment services: the ids in their links, and the exits that lead back to them."""

import re
from dataclasses import dataclass
from urllib.parse import parse_qsl, quote, urlencode, urlsplit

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
    if recruiter == "sona" and grants_sona_credit(url):
        if recruiter_id:
            parts = urlsplit(url)
            query = dict(parse_qsl(parts.query)) | {"survey_code": recruiter_id}
            return parts._replace(query=urlencode(query)).geturl()
    elif url:
        return url
    elif recruiter == "prolific" and code:
        return f"https://app.prolific.com/submissions/complete?cc={quote(code, safe='')}"
    # The service's own site records no completion, so it must not look like a finisher's redirect.
    return "" if outcome == "completed" else _home(recruiter, exits)


def _home(recruiter: str, exits: Exits) -> str:
    if recruiter == "sona" and "completed" in exits:  # each school has a site of its own
        return urlsplit(exits["completed"]["url"])._replace(path="/", query="").geturl()
    return RECRUITERS[recruiter].home if recruiter else ""


def grants_sona_credit(url: str) -> bool:
    return "webstudy_credit" in url.lower()
