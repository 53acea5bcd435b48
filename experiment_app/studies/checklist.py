"""What a draft has so far, step by step, and what it still needs before it opens."""

from dataclasses import dataclass
from itertools import chain

from experiment_app.models import Study
from experiment_app.protocol.texts import DEFAULT_TEXTS, worded_for_images
from experiment_app.studies.recruiters import RECRUITERS
from experiment_app.studies.templates import PLACEHOLDER, PLACEHOLDER_QUESTION, TEMPLATES, template
from models_engine.wording import counted


@dataclass(frozen=True)
class Step:
    title: str
    view: str
    has: str
    needs: str = ""
    """Shown in place of `has`."""


def checklist(study: Study) -> list[Step]:
    protocol = study.protocol
    count, questions = len(protocol.stimulus_set), [each.text for each in protocol.questions]
    more = f" and {len(questions) - 1} more" if questions[1:] else ""
    conditions = len(protocol.conditions)
    target = protocol.procedure.target
    return [
        Step(
            "Stimuli",
            "stimuli",
            "1 stimulus" if count == 1 else f"{count} stimuli",
            "Add your stimuli." if PLACEHOLDER in protocol.stimulus_set else "",
        ),
        Step(
            "Questions",
            "questions",
            f"“{questions[0]}”{more}",
            "Write your question." if PLACEHOLDER_QUESTION in questions else "",
        ),
        Step(
            "Design",
            "design",
            f"{counted(protocol.trial_count, 'trial')} in about {protocol.minutes} minutes"
            + (f", in {conditions} conditions" if conditions > 1 else ""),
        ),
        Step("Procedure", "procedure", f"Stops at N = {target}" if target else "No target N"),
        Step(
            "Texts",
            "texts",
            "Consent, instructions and debrief",
            "Replace the sample consent text with the one that your ethics board approved."
            if _is_sample(protocol.texts["consent"])
            else "",
        ),
        Step("Recruitment", "recruitment", RECRUITERS[study.recruiter].label),
    ]


def _is_sample(consent: str) -> bool:
    samples = chain([worded_for_images(DEFAULT_TEXTS)], (template(n).texts for n in TEMPLATES))
    return any(consent == texts["consent"] for texts in samples)
