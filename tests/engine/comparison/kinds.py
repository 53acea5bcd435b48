"""A question of each kind, stimuli to ask them about, and people who give them nothing."""

import numpy as np
import polars as pl

from models_engine.comparison import GOAL_QUESTION, simulate_table
from models_engine.questions import Cells, Choice, Number, Option, Scale, Slider, Text
from models_engine.stimuli import StimulusSet, Video


def options(*scores):
    return [Option(id=id, label=id.upper(), score=s) for id, s in zip("xyzw", scores, strict=False)]


SLIDER = Slider(id="slider", text="How much?")
QUESTIONS = {
    question.id: question
    for question in (
        GOAL_QUESTION,
        Choice(id="yes-no", text="Is it?", options=options(1, 0)),
        Choice(id="unscored", text="Which?", options=options(None, None, None)),
        SLIDER,
        Slider(id="pauses", text="And now?", min=-1, max=1, step=0.05, about="b", pauses=[1, 2.5]),
        Scale(id="scale", text="How sure?", labels=["Not", "Very"]),
        Number(id="bounded", text="What share?", min=0, max=1),
        Number(id="unbounded", text="How many?", whole=True),
    )
}
TEXT = Text(id="why", text="Why?")


def clips(count):
    """Half have the factor `half` at "first"."""
    return StimulusSet(
        tuple(
            Video(f"s{n}", "", "", 4, names=("A", "B"), factors={"half": level})
            for n in range(count)
            for level in ["first" if 2 * n < count else "second"]
        )
    )


def in_conditions(table, *sizes):
    """The first `sizes[0]` people are in condition c0, and so on."""
    names = pl.Series(np.repeat([f"c{n}" for n in range(len(sizes))], sizes))
    return table.with_columns(condition=names.gather(table["participant"]).cast(pl.Categorical))


def seeing(table, stimuli, each, rng=None):
    """Each person keeps `each` stimuli: at random, or else in blocks that take turns."""
    people = table["participant"].max() + 1
    order = (np.arange(stimuli) - each * np.arange(people)[:, None]) % stimuli
    kept = (order if rng is None else rng.permuted(order, axis=1)) < each
    return table.filter(kept[table["participant"].to_numpy(), table["stimulus"].to_numpy()])


def answers(question, stimuli, people, rng, structured=True):
    """Cells, a table, and the predictions that the people followed, if the kind can have any."""
    cells = Cells(stimuli, question)
    p = None
    if structured and (question.is_scored or question.kind == "choice"):
        p = rng.random(len(cells))
    return cells, simulate_table(cells, p, people, rng), p
