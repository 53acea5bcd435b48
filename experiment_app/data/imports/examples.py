"""A few rows in the layout that a study's imports take, for its Data page."""

import csv
import io
from itertools import islice

from experiment_app.protocol.plans import plan
from experiment_app.protocol.schema import Protocol
from models_engine.questions import Choice, Question, Text
from models_engine.wording import plain

TRIAL_ROWS = 3


def example_file(protocol: Protocol) -> str:
    run, stimuli = plan(protocol, 0, seed=0), protocol.stimulus_set.stimuli
    upright = (trial for trial in run.trials if not trial.flipped)
    asked = ((stimuli[trial.stimulus].id, *ask) for trial in upright for ask in trial.asks)
    about = [*islice(asked, TRIAL_ROWS)]
    about += [("", page.questions[0].id, "", None) for page in run.questionnaires[:1]]
    rows = [
        {
            "participant": "p01",
            "condition": run.group.condition,
            "stimulus": stimulus,
            "question": question,
            "agent": agent,
            "at": plain(at),
            "value": _an_answer(protocol.all_questions[question], number),
        }
        for number, (stimulus, question, agent, at) in enumerate(about)
    ]
    unused = {
        "condition": not protocol.conditions,
        "agent": all(question.about == "clip" for question in protocol.questions),
        "at": not any(question.pauses for question in protocol.questions),
    }
    text, header = io.StringIO(), [name for name in rows[0] if not unused.get(name)]
    writer = csv.DictWriter(text, header, extrasaction="ignore", lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def _an_answer(question: Question, number: int) -> object:
    if isinstance(question, Choice):
        return question.options[number % len(question.options)].id
    if isinstance(question, Text):
        return "Any text"[: question.max_length]
    low, high = question.bounds
    return plain(min(max((30, 5, 70)[number % 3], low), high))
