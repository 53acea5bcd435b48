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
    advice: str
    id_parameter: str = ""
    session_parameter: str = ""
    link_query: str = ""
    id_is_guessable: bool = False


RECRUITERS = {
    "open": Recruiter(
        "Open link",
        "Send this link to anyone. Each finisher gets a code of their own, unless you set one.",
    ),
    "lab": Recruiter(
        "In the lab",
        "Open this link on the lab's computer. The last page lets the next person start.",
    ),
    "prolific": Recruiter(
        "Prolific",
        "Paste this as the study URL on Prolific, choose to record ids through URL parameters, "
        "and give Prolific and this page the same completion codes.",
        id_parameter="PROLIFIC_PID",
        session_parameter="SESSION_ID",
        link_query="PROLIFIC_PID={{%PROLIFIC_PID%}}&STUDY_ID={{%STUDY_ID%}}"
        "&SESSION_ID={{%SESSION_ID%}}",
    ),
    "sona": Recruiter(
        "SONA",
        "Paste this as the study URL in SONA, then paste SONA's client-side completion URL as "
        "the redirect for “Completed”.",
        id_parameter="survey_code",
        link_query="survey_code=%SURVEY_CODE%",
        id_is_guessable=True,
    ),
    "connect": Recruiter(
        "CloudResearch Connect",
        "Paste this as the project URL; Connect adds the participant's id. Then paste Connect's "
        "completion code or redirect for “Completed”.",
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
