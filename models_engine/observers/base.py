"""The interface of a model: an observer who watches a stimulus and infers what is going on."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from models_engine.progress import Progress, silent
from models_engine.stimuli import AnyStimulus

Floats = NDArray[np.float64]

CLIP = ""
"""Stands in place of an agent, for a judgment of the whole clip."""

Posterior = Mapping[str, Floats]
"""By agent, or CLIP: the probability of each hypothesis, shaped (times, hypotheses).

For a stimulus that moves in steps, the times are the start and each step. For any other they are
evenly spaced from its start to its end. A single row is the end alone.
"""


@dataclass(frozen=True)
class Parameter:
    """A free parameter. Its prior is uniform between the bounds, on the given scale."""

    default: float
    low: float
    high: float
    meaning: str
    symbol: str = ""
    prior: Literal["uniform", "log-uniform"] = "uniform"


class Observer(ABC):
    """Subclass this to add a model. See docs/own-models.md."""

    name: str
    version: str = "1"
    family: str = ""
    """Models of one family differ only in detail. By default a model is its own family."""
    description: str = ""
    """What it assumes, in a sentence for someone who has not read its paper."""
    hypotheses: Sequence[str]
    parameters: Mapping[str, Parameter] = {}

    @abstractmethod
    def refusals(self, stimulus: AnyStimulus) -> list[str]:
        """Why it cannot read a stimulus, as clauses. Empty if it can."""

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
