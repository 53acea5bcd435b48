"""What a protocol asks in each condition, and which condition each person in a file was in."""

from collections import Counter
from collections.abc import Mapping

import polars as pl

from experiment_app.data.imports.ids import as_given
from experiment_app.protocol.schema import Protocol
from models_engine.judgment_files import Design
from models_engine.judgment_files.design import Topic, describe
from models_engine.judgment_files.places import Places, refuse
from models_engine.questions import asks
from models_engine.tables import ROW, listed, quoted


def design_of(protocol: Protocol) -> Design:
    pages, stimuli = protocol.before + protocol.after, protocol.stimulus_set.stimuli
    asked: dict[str, Counter[Topic]] = {
        condition: Counter() for condition in protocol.condition_ids
    }
    for condition, topics in asked.items():
        for block in protocol.blocks:
            questions = protocol.questions_in(condition, block)
            for stimulus in (stimuli[index] for index in protocol.stimuli_in(condition, block)):
                topics.update({(stimulus.id, ask.question) for ask in asks(questions, stimulus)})
        for page in pages:
            if not page.conditions or condition in page.conditions:
                topics.update((None, question.id) for question in page.questions)
    return Design(
        stimuli,
        protocol.questions,
        [question for page in pages for question in page.questions],
        protocol.counterbalance.flip,
        asked,
        [block.id for block in protocol.blocks] + [page.id for page in pages],
    )


def conditions_of(
    rows: pl.DataFrame, design: Design, stored: Mapping[str, str], places: Places
) -> dict[str, str]:
    """By label: as the file says, as was `stored`, or else the only one that fits their answers.

    `rows` is what `read_judgments` gives, with a `label`.
    """
    if list(design.conditions) == [""]:
        return dict.fromkeys(rows["label"].unique(), "")
    topics = rows.select("stimulus", "question").unique()
    asking = [" ".join(design.conditions_asking(topic)) for topic in topics.iter_rows()]
    clues = (
        rows.select("label", ROW, "condition", "stimulus", "question")
        .join(topics.with_columns(fits=pl.Series(asking)), topics.columns, nulls_equal=True)
        .with_columns(fits=pl.coalesce("condition", "fits"))
        .sort(ROW)
        .unique(["label", "fits"], keep="first", maintain_order=True)
    )
    possible = {label: [condition] for label, condition in stored.items()}
    since: dict[str, int] = {}  # the row that last narrowed someone's conditions
    problems = {}
    for label, row, given, stimulus, question, fits in clues.iter_rows():
        before = possible.get(label)
        left = [name for name in fits.split() if before is None or name in before]
        if left and left != before:
            possible[label], since[label] = left, row
        elif not left and label not in problems:
            said = f"is in {given}" if given else f"answers {describe((stimulus, question))}"
            reason = places[since[label]] if label in since else "an earlier import"
            problems[label] = places.problem(
                row,
                f"participant {quoted(as_given(label))} {said}, but {reason} puts them in the "
                f"condition {' or '.join(before or ())}. Each person is in one condition; give "
                "different people different ids.",
            )
    unclear = [
        places.problem(
            since[label],
            f"the condition of participant {quoted(as_given(label))} is not given, and their "
            f'answers fit {listed(names)} alike. Give it in a column "condition".',
        )
        for label, names in possible.items()
        if len(names) > 1
    ]
    refuse(list(problems.values()) or unclear, "participant")
    return {label: names[0] for label, names in possible.items()}
