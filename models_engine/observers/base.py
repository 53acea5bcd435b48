"""The interface of a model: an observer who watches a stimulus and infers what is going on."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from models_engine.errors import InputError
from models_engine.observers.parameters import Floats, Parameter
from models_engine.observers.space import ParameterSpace
from models_engine.progress import Progress, silent
from models_engine.stimuli import AnyStimulus

__all__ = ["CLIP", "Floats", "Observer", "ObserverError", "Parameter", "Posterior"]

STIMULI_PER_GROUP = 100

CLIP = ""
"""Stands in place of an agent, for a judgment of the whole clip."""

Posterior = Mapping[str, Floats]
"""By agent, or CLIP: the probability of each hypothesis, shaped (times, hypotheses).

For a stimulus that moves in steps, the times are the start and each step. For any other they are
evenly spaced from its start to its end. A single row is the end alone.
"""


class ObserverError(InputError):
    """A model's own code is at fault. Whoever runs several models goes on without it."""


def cause_of(error: BaseException) -> str:
    """What a model's code raised, for a message. A refusal is a sentence already."""
    return str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"


class Observer(ABC):
    """Subclass this to add a model. See docs/own-models.md.

    A model needs a `name`, its `kinds` and `hypotheses`, and `posterior`. The rest has defaults.
    """

    name: str
    version: str = "1"
    family: str = ""
    """Models of one family differ only in detail. By default a model is its own family."""
    description: str = ""
    """What it assumes, in a sentence for someone who has not read its paper."""
    source: str = ""
    """Whom to cite for it."""
    kinds: Sequence[str] = ()
    """The kinds of stimulus that it is meant for, such as mazes, boxes or tracks."""
    hypotheses: Sequence[str]
    parameters: Mapping[str, Parameter] = {}

    def refusals(self, stimulus: AnyStimulus) -> list[str]:
        """Why it cannot read a stimulus, as clauses. Empty if it can."""
        if not self.kinds or stimulus.kind in self.kinds:
            return []
        return [
            f"it is of the kind {stimulus.kind}, and this model reads {' or '.join(self.kinds)}."
        ]

    @abstractmethod
    def posterior(self, stimulus: AnyStimulus, parameters: Mapping[str, float]) -> Posterior:
        """What it infers from a stimulus that it can read. `parameters` has every parameter."""

    def posteriors(
        self,
        stimuli: Sequence[AnyStimulus],
        parameters: Mapping[str, float],
        progress: Progress = silent,
    ) -> list[Posterior]:
        """The same for many. Override it where stimuli can share work."""
        results = []
        for done, stimulus in enumerate(stimuli):
            progress(done, len(stimuli))
            results.append(self.posterior(stimulus, parameters))
        return results

    def log_posteriors(
        self,
        stimuli: Sequence[AnyStimulus],
        parameters: Mapping[str, float],
        progress: Progress = silent,
    ) -> list[Posterior]:
        """Their logarithms. Override it if the odds can be too extreme for a probability."""
        results = self.posteriors(stimuli, parameters, progress)
        with np.errstate(divide="ignore", invalid="ignore"):
            return [
                {agent: np.log(np.asarray(p, dtype=np.float64)) for agent, p in result.items()}
                for result in results
            ]

    def judges(self, stimulus: AnyStimulus) -> Sequence[str]:
        """The keys that its posterior may have."""
        return (CLIP, *stimulus.agents)

    def until(self, stimulus: AnyStimulus, at: float) -> AnyStimulus | None:
        """For a model that gives the end alone: the stimulus up to a pause, to judge afresh."""
        return None

    def groups(self, stimuli: Sequence[AnyStimulus]) -> list[tuple[int, ...]]:
        """The indices of stimuli that are best solved together, a few seconds' work at most."""
        indices = tuple(range(len(stimuli)))
        return [indices[n : n + STIMULI_PER_GROUP] for n in indices[::STIMULI_PER_GROUP]]

    def space(self, for_power: bool = False) -> ParameterSpace:
        """Where a fit searches. A power analysis fits thousands of times, so it may hold some."""
        return ParameterSpace(self.parameters)

    def for_search(self) -> "Observer":
        """A quicker, less exact version, if it has one, for the dozens of settings a fit tries."""
        return self

    def check(self, parameters: Mapping[str, float]) -> None:
        """Refuse values that it cannot be run at. By default, those outside the bounds."""
        if problems := [
            f"{name} is {parameters[name]}; for {self.name} it must be a number from "
            f"{each.low:g} to {each.high:g}."
            for name, each in self.parameters.items()
            if not each.allows(parameters[name])
        ]:
            raise InputError(*problems)


def packed(parts: Iterable[tuple[Sequence[int], int]], capacity: int) -> list[tuple[int, ...]]:
    """For `groups`: join consecutive parts, each some indices and their size, up to a capacity."""
    groups: list[tuple[int, ...]] = []
    room = 0
    for indices, size in parts:
        if size > room:
            groups.append(())
            room = capacity
        groups[-1] += tuple(indices)
        room -= size
    return groups
