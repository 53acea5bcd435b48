"""Belief curves over time, thinned for a plot like the paper's Figure 1."""

from dataclasses import dataclass

from models_engine.playground.relations import State

MOST_POINTS = 400
MOST_CURVES = 8


@dataclass(frozen=True)
class Beliefs:
    """`values[k]` is the belief in `states[k]` at each of `times`."""

    times: tuple[float, ...] = ()
    states: tuple[State, ...] = ()
    values: tuple[tuple[float, ...], ...] = ()
