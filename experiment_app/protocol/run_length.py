"""How many trials a condition has, and roughly how long it takes, as participants are told."""

import math
from typing import TYPE_CHECKING, NamedTuple

from models_engine.questions import asks

if TYPE_CHECKING:
    from experiment_app.protocol.schema import Protocol

READING_MINUTES = 3
ANSWERING_SECONDS = {"choice": 2, "slider": 4, "scale": 3, "number": 5, "text": 30}


class RunLength(NamedTuple):
    trials: int
    announced_trials: int
    """Catch trials are among these, or the count would give them away."""
    minutes: int


def run_length(protocol: "Protocol", condition: str) -> RunLength:
    answering = {id: ANSWERING_SECONDS[each.kind] for id, each in protocol.all_questions.items()}
    pages = (page for page in protocol.before + protocol.after if page.is_shown_in(condition))
    seconds: float = sum(answering[each.id] for page in pages for each in page.questions)
    stimuli, trials, asked = protocol.stimulus_set.stimuli, 0, set[str]()
    for block in protocol.blocks:
        if not (indices := protocol.stimuli_in(condition, block)):
            continue
        questions = protocol.questions_in(condition, block)
        seen = min(block.each_sees or len(indices), len(indices))
        seen *= 2 if protocol.counterbalance.flip else 1
        playing = math.fsum(protocol.clip_seconds[n] for n in indices)
        answers = (ask.question for n in indices for ask in asks(questions, stimuli[n]))
        seconds += (playing + sum(answering[id] for id in answers)) * seen / len(indices)
        trials += seen
        asked.update(question.id for question in questions)
    catches = sum(catch.question in asked for catch in protocol.catch_trials)
    return RunLength(trials, trials + catches, READING_MINUTES + math.ceil(seconds / 60))
