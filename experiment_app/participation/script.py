"""What the participant's browser is told to show. Clips arrive already flipped and coloured."""

from dataclasses import asdict
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from django.conf import settings

from experiment_app.models import Participant, Study
from experiment_app.participation.answering import COMPREHENSION_TRIES
from experiment_app.participation.exclusion import CHOPPY_GAP_MS
from experiment_app.protocol.counterbalance import (
    COUNTERBALANCE_GROUPS,
    attention_checks,
    trial_order,
)
from experiment_app.protocol.schema import Protocol
from experiment_app.protocol.texts import LABELS, to_html
from experiment_app.studies.recruiters import exit_url
from models_engine.planning import Stimulus, load_stimuli

EXAMPLE, PRACTICE = load_stimuli(Path(__file__).with_name("examples.json")).stimuli
_page_html = lru_cache(maxsize=1024)(to_html)


def wording(protocol: Protocol) -> dict[str, Any]:
    """The protocol's texts, filled in: pages as safe HTML, labels as plain text."""
    language = protocol.procedure.language
    return {
        "language": language,
        "direction": "rtl" if language.split("-")[0].lower() in settings.LANGUAGES_BIDI else "ltr",
        "pages": {name: _page_html(text) for name, text in protocol.pages().items()},
        "labels": {name: protocol.fill(protocol.texts[name]) for name in LABELS},
    }


def script(protocol: Protocol, group_number: int, seed: int) -> dict[str, Any]:
    """Everything that one person will see, in order."""
    group, procedure = COUNTERBALANCE_GROUPS[group_number], protocol.procedure
    stimuli = protocol.stimulus_set.stimuli
    mazes: dict[tuple[str, ...], int] = {}

    def clip(stimulus: Stimulus, a_is_red: bool) -> dict[str, Any]:
        red, green = (stimulus.a, stimulus.b) if a_is_red else (stimulus.b, stimulus.a)
        maze = mazes.setdefault(stimulus.maze.rows, len(mazes))
        return {"maze": maze, "red": red, "green": green}

    return {
        "wording": wording(protocol),
        "procedure": procedure.model_dump(
            include={"step_ms", "lead_in_ms", "max_replays", "midway_break"}
        ),
        "reports_webdriver": protocol.exclusion.automation,
        "choppy": _choppy_rule(protocol),
        "options": group.options,
        "questions": [asdict(question) for question in protocol.questions],
        "tries": COMPREHENSION_TRIES,
        "example": clip(EXAMPLE, a_is_red=True),
        "practice": clip(PRACTICE, group.a_is_red) if procedure.practice else None,
        "attention": [
            {"before": before, "answer": answer, "clip": clip(PRACTICE, group.a_is_red)}
            for before, answer in attention_checks(protocol.trial_count, procedure.attention_checks)
        ],
        "trials": [
            clip((protocol.flipped_stimuli if flipped else stimuli)[index], group.a_is_red)
            for index, flipped in trial_order(seed, len(stimuli))
        ],
        "mazes": list(mazes),
    }


def _choppy_rule(protocol: Protocol) -> dict[str, int] | None:
    """The rule that the playback check tries to spare people from breaking, if there is one."""
    percent = protocol.exclusion.max_choppy_percent
    return None if percent is None else {"gap_ms": CHOPPY_GAP_MS, "max_percent": percent}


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
