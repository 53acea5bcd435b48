"""How a trial's answers are stored: one row, with a slot for each thing that could be asked.

A stimulus's slots are `Protocol.slots`. `Trial.numbers` has a comma-separated entry for each: the
number, the chosen option's index, or nothing. `Trial.texts` has the free text, by slot. One row for
each trial keeps a save to one insert, and lets the database join a study's numbers into one text.
"""

import json
from collections.abc import Mapping

from experiment_app.protocol.schema import Protocol
from models_engine.questions import Ask, Choice, Text, Value


def pack(protocol: Protocol, stimulus: int, answers: Mapping[Ask, Value]) -> tuple[str, str | None]:
    """`numbers`, and `texts` as JSON, from answers that their questions have checked."""
    numbers, texts = [], {}
    for slot, ask in enumerate(protocol.slots[stimulus]):
        value, question = answers.get(ask), protocol.all_questions[ask.question]
        if value is None:
            numbers.append("")
        elif isinstance(question, Text):
            numbers.append("")
            texts[str(slot)] = str(value)
        elif isinstance(question, Choice):
            numbers.append(str(question.codes[str(value)]))
        else:
            numbers.append(str(value))
    return ",".join(numbers), json.dumps(texts) if texts else None


def unpack(
    protocol: Protocol, stimulus: int, numbers: str, texts: Mapping[str, str] | None
) -> dict[Ask, Value]:
    """The answers that were given, in the order of the slots."""
    answers: dict[Ask, Value] = {}
    entries = zip(protocol.slots[stimulus], numbers.split(","), strict=True)
    for slot, (ask, number) in enumerate(entries):
        question = protocol.all_questions[ask.question]
        if number and isinstance(question, Choice):
            answers[ask] = question.options[int(number)].id
        elif number:
            answers[ask] = question.check(float(number))
        elif texts and str(slot) in texts:
            answers[ask] = texts[str(slot)]
    return answers
