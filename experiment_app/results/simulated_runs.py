"""Simulated people's runs, which are placed, checked and judged by the same code as real ones."""

from dataclasses import dataclass

import numpy as np
from django.db import connection
from django.utils import timezone

from experiment_app.models import Check, Participant, Source, Version
from experiment_app.participation.answering import finish
from experiment_app.participation.checking import mark_attention, page_answers, trial_row
from experiment_app.participation.enrolment import idle_limit, take_place
from experiment_app.participation.records import Record
from experiment_app.predictions.cache import Predictions
from experiment_app.protocol.plans import Plan, plan
from experiment_app.protocol.schema import Protocol
from experiment_app.results.simulated_answers import Answers, simulated_answers

LABEL_PREFIX = "sim"
# People are drawn a few at a time. Changing these two changes whom a seed gives.
TRIALS_PER_DRAW = 1700
TRIALS_PER_ENTRY = 25
"""A person, a check and a questionnaire each count as this many trials."""
DRAWS_PER_BATCH = 5  # few enough that a real participant's save hardly waits while they are stored


@dataclass(frozen=True)
class Simulator:
    predictions: Predictions
    origin: str
    dropout: float
    seed: int

    def batch(self, version: Version, taken: list[int], last: int, wanted: int) -> list[Record]:
        """The people after the one numbered `last`, of whom at most `wanted` finish.

        `taken` counts the places in each group, and is kept up to date.
        """
        records: list[Record] = []
        for _ in range(DRAWS_PER_BATCH):
            if count := min(_draw_size(version.protocol), wanted):
                drawn = self._draw(version, taken, last + len(records), count)
                wanted -= sum(each.person.finished_at is not None for each in drawn)
                records += drawn
        return records

    def _draw(self, version: Version, taken: list[int], last: int, count: int) -> list[Record]:
        # With the number in the seed, a second run adds new people rather than copies of the first.
        protocol, rng = version.protocol, np.random.default_rng([self.seed, last])
        seeds = rng.integers(2**48, size=count).tolist()
        people = [take_place(version, Source.SIMULATED, taken, each) for each in seeds]
        for number, person in enumerate(people, last + 1):
            person.label, person.origin = f"{LABEL_PREFIX}{number:07}", self.origin
        plans = [
            plan(protocol, one.cell or 0, seed) for one, seed in zip(people, seeds, strict=True)
        ]
        given = simulated_answers(protocol, plans, self.predictions, rng)
        records = []
        for person, planned, answers in zip(people, plans, given, strict=True):
            person.answered = trials = len(planned.trials)
            if rng.random() < self.dropout:
                person.answered = int(rng.integers(min(1, trials - 1), trials))
            records.append(_record(person, protocol, planned, answers))
            if person.excluded or not person.finished_at:
                taken[person.cell or 0] -= 1
        return records


def _draw_size(protocol: Protocol) -> int:
    checks = protocol.procedure.attention_checks + len(protocol.catch_trials)
    entries = 1 + checks + len(protocol.before) + len(protocol.after)
    return max(1, TRIALS_PER_DRAW // (protocol.trial_count + TRIALS_PER_ENTRY * entries))


def _record(person: Participant, protocol: Protocol, planned: Plan, answers: Answers) -> Record:
    """All that someone gives who stays for as many trials as they have `answered`."""
    now, stays = timezone.now(), person.answered == len(planned.trials)
    saved_at = connection.ops.adapt_datetimefield_value(now)
    trials = [
        trial_row(protocol, planned, position, values, saved_at)
        for position, values in enumerate(answers.trials[: person.answered], 1)
    ]
    checks = []
    for number, (check, values) in enumerate(zip(planned.checks, answers.checks, strict=True), 1):
        if check.before <= person.answered:
            kept, passed = mark_attention(protocol, planned, number, values)
            checks.append(
                Check(kind=Check.Kind.ATTENTION, number=number, answers=kept, passed=passed)
            )
    pages = {
        page.id: page_answers(protocol, planned, page.id, answers.pages[page.id])
        for page in planned.questionnaires
        if stays or page in planned.before
    }
    person.holds_until = now + idle_limit(protocol, person.answered) if stays else now
    if stays:
        finish(person, protocol, trials, checks)
    return Record(person, trials, pages, checks)
