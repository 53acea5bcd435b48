"""Small designs against which to read files of answers."""

from dataclasses import replace

from models_engine.comparison import GOAL_QUESTION
from models_engine.judgment_files import Design
from models_engine.stimuli import builtin_stimuli


def clips(*ids):
    """Clips of two agents, several steps long."""
    return [replace(builtin_stimuli("social-goals").stimuli[0], id=id) for id in ids]


def goal_design(*ids):
    return Design(clips(*ids), [GOAL_QUESTION], flips=True)
