"""The judgments table: one row for each participant, trial and agent."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial

from django.db import connection

from experiment_app.data.exports import people
from experiment_app.downloads.tables import Column, OutputTable, Row
from experiment_app.models import Participant
from models_engine.comparison import RESPONSES, SCORES

# Few rows at a time, because a web process can save no answers while it formats them.
TRIALS_PER_BATCH = 250

ABOUT_THE_PERSON = [
    people.COLUMNS[name]
    for name in ("source", "simulated", "version", "stimulus_set", "status", "excluded", "late")
]
STIMULUS = Column("stimulus", "text", "The stimulus id.")
AGENT = Column("agent", "text", "a or b: the judged agent's role, whatever colour it had.")
ANSWER = [
    STIMULUS,
    AGENT,
    Column("response", "text", "approaching, avoiding or cant_tell."),
    Column("orientation", "text", "upright or flipped: how the stimulus was shown."),
    Column("position", "integer", "The trial's place in this person's order, from 1."),
    Column("colour", "text", "red or green: how this agent was shown."),
    people.COLUMNS["option_order"],
    Column("score", "number", "1 for approaching, 0 for avoiding, 0.5 for cant_tell."),
]
# Named as in the Trial model. Both rows of a trial repeat them.
EVIDENCE = [
    Column("rt_ms", "integer", "Milliseconds from the end of the first full play to the answer."),
    Column("replays", "integer", "How often the participant replayed the clip."),
    Column("shown_ms", "integer", "How long the first full play lasted, in milliseconds."),
    Column("frames", "integer", "Frames drawn during that play."),
    Column("longest_gap_ms", "integer", "The longest wait between two of those frames."),
    Column("hidden_ms", "integer", "Milliseconds for which the page was hidden in this trial."),
    Column("interruptions", "integer", "Plays that were cut short and began again."),
]
COLUMNS = [people.COLUMNS["participant"], *ANSWER, *EVIDENCE, *ABOUT_THE_PERSON]

# In SQL because building the query through the ORM would cost as much as running it.
TRIALS = f"""
    SELECT participant_id, stimulus, position, flipped, a_is_red, approach_first, a, b,
        {", ".join(column.name for column in EVIDENCE)}
    FROM experiment_app_trial WHERE participant_id IN ({{}})
    ORDER BY participant_id, position NULLS LAST, id
"""
ORIENTATIONS = {None: None, False: "upright", True: "flipped"}
COLOURS = {None: (None, None), True: ("red", "green"), False: ("green", "red")}
WRITTEN_SCORES = [int(score) if score.is_integer() else score for score in SCORES]


def judgments(roster: people.Roster) -> OutputTable:
    return OutputTable("judgments", COLUMNS, partial(_batches, roster))


def _batches(roster: people.Roster) -> Iterator[list[Row]]:
    for batch in roster.batches(Participant.objects.filter(answered__gt=0)):
        size = max(1, TRIALS_PER_BATCH // max((person.answered for person in batch), default=1))
        for start in range(0, len(batch), size):
            yield _rows(batch[start : start + size])


def _rows(batch: list[Participant]) -> list[Row]:
    trials = defaultdict(list)
    with connection.cursor() as cursor:
        cursor.execute(TRIALS.format(",".join(["%s"] * len(batch))), [p.pk for p in batch])
        for trial in cursor.fetchall():
            trials[trial[0]].append(trial)
    rows: list[Row] = []
    for person in batch:
        ids = [stimulus.id for stimulus in person.version.protocol.stimulus_set.stimuli]
        about = tuple(people.READERS[column](person) for column in ABOUT_THE_PERSON)
        for trial in trials[person.pk]:
            _, stimulus, position, flipped, a_is_red, approach_first, a, b = trial[:8]
            rest = trial[8:] + about
            colour_a, colour_b = COLOURS[a_is_red]
            for agent, answer, colour in (("a", a, colour_a), ("b", b, colour_b)):
                if answer is not None:
                    judgment = (
                        person.label,
                        ids[stimulus],
                        agent,
                        RESPONSES[answer],
                        ORIENTATIONS[flipped],
                        position,
                        colour,
                        people.OPTION_ORDERS[approach_first],
                        WRITTEN_SCORES[answer],
                    )
                    rows.append(judgment + rest)
    return rows
