"""Belief curves over time, thinned for a plot like the paper's Figure 1."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from models_engine.playground.inference.relations import Attitude, Relation, State, time_held
from models_engine.playground.motion.arrays import Floats, spaced

MOST_POINTS = 400
MOST_CURVES = 8


@dataclass(frozen=True)
class Beliefs:
    """`values[k]` is the belief in `states[k]` at each of `times`."""

    times: tuple[float, ...] = ()
    states: tuple[State, ...] = ()
    values: tuple[tuple[float, ...], ...] = ()


def beliefs_in(
    relations: Iterable[Relation], curves: Mapping[Attitude, Floats], times: Floats
) -> Beliefs:
    """The curves of the longest-held relations. `times` are those of every frame."""
    longest = list(time_held(relations))[:MOST_CURVES]
    return Beliefs(
        times=tuple(times[spaced(times.size, MOST_POINTS)].round(3).tolist()),
        states=tuple((key,) for key in longest),
        values=tuple(tuple(curves[key].round(3).tolist()) for key in longest),
    )
