"""The protocols that a new study can start from."""

from functools import cache

from django.conf import settings

from experiment_app.protocol.format_1 import SOCIAL_GOALS
from experiment_app.protocol.loading import parse_protocol
from experiment_app.protocol.schema import Protocol
from experiment_app.studies.files.reading import file_reader
from models_engine.errors import InputError
from models_engine.stimuli import Stimulus, StimulusSet
from models_engine.stimuli.grids import Maze

BLANK = "blank"
PLACEHOLDER = Stimulus(
    "placeholder", Maze("room", (".......",) * 5), a=((2, 1), (2, 2), (2, 3), (2, 4), (2, 5))
)
"""A protocol needs a stimulus. This one gives way to the first that is added."""
PLACEHOLDER_QUESTION = "Write your question here"

MAZE_STUDIES = {
    "social-goals": (
        "Social goals",
        "Is each of two agents in a maze approaching or avoiding the other? After Baker, Goodman "
        "and Tenenbaum (2008), with stimuli reconstructed from their text.",
    ),
    "first-or-second-order": (
        "First or second order?",
        "The social-goals question, on mazes where it matters whether an agent expects the other "
        "to plan too.",
    ),
}
"""The title and description of each built-in set of mazes."""
EXAMPLES = ("helping-and-hindering", "goal-ratings", "chase-detection", "framing")
"""Folders of examples/, which the wheel holds too."""
TEMPLATES = (*MAZE_STUDIES, *EXAMPLES, BLANK)


@cache
def template(name: str) -> Protocol:
    if name in EXAMPLES:
        path = settings.ASSETS_DIR / "examples" / name / "protocol.json"
        with file_reader() as reader, path.open("rb") as file:
            return reader.protocol(file, str(path), beside=path.parent)
    if name in MAZE_STUDIES:
        return parse_protocol(SOCIAL_GOALS | {"stimuli": name})
    question = {"id": "rating", "kind": "slider", "text": PLACEHOLDER_QUESTION}
    stimuli = StimulusSet((PLACEHOLDER,)).to_dict()
    return parse_protocol({"questions": [question], "stimuli": stimuli})


def require_no_placeholders(protocol: Protocol) -> None:
    """Refuse to open a study in which people would meet what the blank one starts with."""
    missing = []
    if PLACEHOLDER in protocol.stimulus_set:
        missing.append("add your own stimuli under Stimuli")
    if any(question.text == PLACEHOLDER_QUESTION for question in protocol.questions):
        missing.append("write your question under Questions")
    if missing:
        raise InputError(f"Before you open the study, {' and '.join(missing)}.")


def describe(name: str) -> tuple[str, str]:
    """A template's title and description."""
    if name in EXAMPLES:
        return template(name).title, template(name).description
    blank = ("A blank study", "Bring your own videos, images, tracks or mazes, and ask anything.")
    return MAZE_STUDIES.get(name, blank)
