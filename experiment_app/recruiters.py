"""How each recruitment service sends people in and takes them back."""

from dataclasses import dataclass
from urllib.parse import parse_qsl, quote, urlencode, urlsplit

OUTCOMES = {
    "completed": "Completed",
    "no_consent": "Did not consent",
    "failed_check": "Failed the comprehension check",
    "incompatible": "Incompatible device",
    "withdrawn": "Withdrew",
}
ID_PATTERN = r"\A[\w.@+=-]{1,100}\Z"


@dataclass(frozen=True)
class Recruiter:
    label: str
    setup: str
    advice: str
    id_parameter: str = ""
    session_parameter: str = ""
    link_query: str = ""
    id_is_guessable: bool = False


RECRUITERS = {
    "open": Recruiter(
        "Open link",
        setup="The table may stay empty: each finisher then gets a code of their own.",
        advice="Send this link to anyone.",
    ),
    "lab": Recruiter(
        "In the lab",
        setup="The table may stay empty. The last page lets the next person start.",
        advice="Open this link on the lab's computer.",
    ),
    "prolific": Recruiter(
        "Prolific",
        setup="Paste Prolific's completion codes, or leave them empty to have some made and enter "
        "those on Prolific. The redirects follow from the codes.",
        advice="Paste this as the study URL on Prolific, and record ids through URL parameters.",
        id_parameter="PROLIFIC_PID",
        session_parameter="SESSION_ID",
        link_query="PROLIFIC_PID={{%PROLIFIC_PID%}}&STUDY_ID={{%STUDY_ID%}}"
        "&SESSION_ID={{%SESSION_ID%}}",
    ),
    "sona": Recruiter(
        "SONA",
        setup="Paste SONA's client-side completion URL as the redirect for “Completed”.",
        advice="Paste this as the study URL in SONA.",
        id_parameter="survey_code",
        link_query="survey_code=%SURVEY_CODE%",
        id_is_guessable=True,
    ),
    "connect": Recruiter(
        "CloudResearch Connect",
        setup="Paste Connect's completion code or redirect in the row for “Completed”.",
        advice="Paste this as the project URL. Connect adds the participant's id.",
        id_parameter="participantId",
        session_parameter="assignmentId",
    ),
}


def exit_url(recruiter: str, code: str, url: str, recruiter_id: str) -> str:
    """Where to send someone who is leaving, or "" if nowhere."""
    if recruiter == "prolific" and code and not url:
        return f"https://app.prolific.com/submissions/complete?cc={quote(code, safe='')}"
    if recruiter == "sona" and "webstudy_credit" in url:
        parts = urlsplit(url)
        query = dict(parse_qsl(parts.query)) | {"survey_code": recruiter_id}
        return parts._replace(query=urlencode(query)).geturl()
    return url
