"""Turning stored trials and questionnaires into a row for each answer, a few people at a time.

A row is joined from three parts: what holds for the person, for the trial and for the answer.
"""

import json
import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, lru_cache
from operator import itemgetter
from typing import Any

from django.db import connection

from experiment_app.data.exports import people
from experiment_app.data.exports.columns import on_own_scale
from experiment_app.data.exports.roster import Roster
from experiment_app.downloads.tables import Column, Row
from experiment_app.models import PageAnswers, Participant
from experiment_app.participation.slots import unpack
from experiment_app.predictions.cache import Predictions
from experiment_app.protocol.plans import plan
from experiment_app.protocol.schema import Protocol
from experiment_app.protocol.texts import LOOKS
from models_engine.comparison.coding import order_names
from models_engine.questions import Ask, CellKey, Choice, Question, Value
from models_engine.questions.kinds import Numeric
from models_engine.stimuli import AGENT_IDS
from models_engine.wording import plain

# Few rows at a time, because a web process can save no answers while it formats them.
ANSWERS_PER_BATCH = 500
CACHED_TRIALS = 2048

# Named as in the Trial model. Each row of a trial repeats them.
EVIDENCE = [
    Column(
        "rt_ms",
        "integer",
        "Milliseconds from the end of the first full play to the answer. Where a clip pauses to "
        "ask, this, shown_ms and frames are sums over its stretches.",
    ),
    Column("replays", "integer", "How often the participant replayed the clip."),
    Column("shown_ms", "integer", "How long the first full play lasted, in milliseconds."),
    Column("frames", "integer", "Frames drawn during that play."),
    Column("longest_gap_ms", "integer", "The longest wait between two of those frames."),
    Column("hidden_ms", "integer", "Milliseconds for which the page was hidden in this trial."),
    Column("interruptions", "integer", "Plays that were cut short and began again."),
]
OF_TRIAL = ("block", "orientation", "position", *(column.name for column in EVIDENCE))
OF_ANSWER = ("value", "number", "score")
OF_CELL = ("stimulus", "question", "kind", "agent", "at", "colour", "option_order")

# In SQL because building the query through the ORM would cost as much as running it.
TRIALS = f"""
    SELECT participant_id, stimulus, numbers, CAST(texts AS text), a_is_red, listed_order, flipped,
        {", ".join(OF_TRIAL[2:])}
    FROM experiment_app_trial WHERE participant_id IN ({{}})
    ORDER BY participant_id, position NULLS LAST, id
"""
ORIENTATIONS = {None: None, False: "upright", True: "flipped"}

Field = str | tuple[str, str]
"""A column's name, or ("factor", name) or ("model", name)."""


class AnswerRows:
    """Iterates over batches of rows. `predictions` are by `stimuli_digest`, then by question."""

    def __init__(
        self,
        roster: Roster,
        fields: Sequence[Field],
        is_wanted: Callable[[Question], bool],
        predictions: Mapping[str, Mapping[str, Predictions]],
        with_questionnaires: bool = True,
    ) -> None:
        self._roster, self._is_wanted, self._predictions = roster, is_wanted, predictions
        self._with_pages = with_questionnaires and bool(roster.questionnaire)
        self._added = [each for each in fields if isinstance(each, tuple)]
        known = [*OF_TRIAL, *OF_ANSWER, *OF_CELL, *self._added]
        personal = [str(each) for each in fields if each not in known]
        self._readers = [people.READERS[people.COLUMNS[name]] for name in personal]
        self._pick = itemgetter(*map([*personal, *known].index, fields))
        # People often give the same answers to a stimulus, so each such trial is unpacked once.
        self._answers = lru_cache(CACHED_TRIALS)(self._unpacked)
        self._cell = lru_cache(16 * CACHED_TRIALS)(self._described)
        self._blocks = cache(self._find_blocks)

    def __iter__(self) -> Iterator[list[Row]]:
        protocols = self._roster.protocols.values()
        slots = max(len(asks) for protocol in protocols for asks in protocol.slots)
        for batch in self._roster.batches(Participant.objects.all()):
            most = slots * max((person.answered for person in batch), default=0)
            size = max(1, ANSWERS_PER_BATCH // max(most + len(self._roster.questionnaire), 1))
            for start in range(0, len(batch), size):
                yield self._rows(batch[start : start + size])

    def _rows(self, batch: list[Participant]) -> list[Row]:
        trials, pages = defaultdict(list), defaultdict(list)
        with connection.cursor() as cursor:
            cursor.execute(TRIALS.format(",".join(["%s"] * len(batch))), [p.pk for p in batch])
            for trial in cursor.fetchall():
                trials[trial[0]].append(trial)
        if self._with_pages:
            for page in PageAnswers.objects.filter(participant__in=batch):
                pages[page.participant_id].append(page)
        rows: list[Row] = []
        for person in batch:
            personal = tuple(read(person) for read in self._readers)
            rows += self._trial_rows(person, personal, trials[person.pk])
            rows += self._page_rows(person, personal, pages[person.pk])
        return rows

    def _trial_rows(self, person: Participant, personal: Row, trials: list[Any]) -> list[Row]:
        digest, pick = person.version.stimuli_digest, self._pick
        by_position, by_stimulus = self._blocks(
            person.version.protocol, person.cell, person.condition
        )
        rows = []
        for trial in trials:
            block = by_position[trial[7] - 1] if by_position else by_stimulus.get(trial[1])
            shared = (*personal, block, ORIENTATIONS[trial[6]], *trial[7:])
            for answer in self._answers(digest, *trial[1:6]):
                rows.append(pick(shared + answer))
        return rows

    def _find_blocks(
        self, protocol: Protocol, group: int | None, condition: str
    ) -> tuple[list[str], dict[int, str | None]]:
        """By position, which the shuffle leaves alone; for imported people, by stimulus."""
        if group is not None:
            return [trial.block for trial in plan(protocol, group, seed=0).trials], {}
        found: dict[int, str | None] = {}
        for block in protocol.blocks:
            for index in protocol.stimuli_in(condition, block):
                found[index] = None if index in found else block.id
        return [], found

    def _unpacked(
        self, digest: str, stimulus: int, numbers: str, texts: str | None, *shown: bool | None
    ) -> list[tuple[Any, ...]]:
        protocol, answers = self._roster.protocols[digest], []
        by_slot = json.loads(texts) if texts else None
        for ask, value in unpack(protocol, stimulus, numbers, by_slot).items():
            question = protocol.all_questions[ask.question]
            if self._is_wanted(question):
                option = value if isinstance(question, Choice) and not question.is_scored else ""
                cell = self._cell(digest, stimulus, ask, option, *shown)
                answers.append(_as_numbers(question, value) + cell)
        return answers

    def _described(
        self,
        digest: str,
        index: int,
        ask: Ask,
        option: str,
        a_is_red: bool | None,
        listed_order: bool | None,
    ) -> tuple[Any, ...]:
        """OF_CELL, then the factors and the predictions."""
        protocol = self._roster.protocols[digest]
        stimulus, question = protocol.stimulus_set.stimuli[index], protocol.all_questions[ask[0]]
        added: dict[Field, object] = {("factor", k): v for k, v in stimulus.factors.items()}
        for model, values in self._predictions.get(digest, {}).get(question.id, {}).items():
            cell = protocol.cells[question.id].index[CellKey(index, ask.agent, ask.at, option)]
            if not math.isnan(score := float(values[cell])):
                added["model", model] = on_own_scale(question, score)
        colour = order = None
        if ask.agent and not stimulus.agent_names and a_is_red is not None:
            place = AGENT_IDS.index(ask.agent)
            colour = LOOKS[place if a_is_red or place > 1 else 1 - place]
        if isinstance(question, Choice) and listed_order is not None:
            order = order_names(question)[not listed_order]
        about = (stimulus.id, question.id, question.kind, ask.agent, plain(ask.at), colour, order)
        return (*about, *map(added.get, self._added))

    def _page_rows(self, person: Participant, personal: Row, pages: list[PageAnswers]) -> list[Row]:
        given = {id: (page.page, value) for page in pages for id, value in page.answers.items()}
        rows = []
        for id, newest in self._roster.questionnaire.items() if given else ():
            question = person.version.protocol.all_questions.get(id, newest)
            if id in given and self._is_wanted(question):
                page, value = given[id]
                trial = (page, *[None] * (len(OF_TRIAL) - 1))
                cell = (None, id, question.kind, *[None] * (len(OF_CELL) - 3 + len(self._added)))
                rows.append(self._pick((*personal, *trial, *_as_numbers(question, value), *cell)))
        return rows


def _as_numbers(question: Question, value: Value) -> tuple[Value, float | None, float | None]:
    """OF_ANSWER."""
    if isinstance(question, Choice) and value in question.codes:
        score = plain(question.options[question.codes[str(value)]].score)
        return value, score, score
    if isinstance(question, Numeric) and isinstance(value, int | float):
        low, high = question.bounds
        return value, value, plain((value - low) / (high - low)) if question.is_scored else None
    return value, None, None
