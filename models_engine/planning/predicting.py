"""Any model's prediction for each agent at the end of each stimulus, with no question at hand."""

from collections.abc import Mapping
from dataclasses import asdict

import numpy as np

from models_engine.errors import InputError
from models_engine.observers import CLIP, Observer, observer
from models_engine.observers.base import Floats
from models_engine.observers.predicting import complete, log_odds_of, logistic, refusals
from models_engine.planning.parameters import Parameters
from models_engine.progress import Progress, silent
from models_engine.stimuli import StimulusSet


def predict(
    stimuli: StimulusSet,
    model: str | Observer,
    parameters: Parameters | Mapping[str, float] | None = None,
    progress: Progress = silent,
) -> Floats:
    """The probability of the model's first hypothesis, such as approach: (stimuli, agents).

    It is NaN for an agent that the model does not judge. A model that judges only whole clips
    gives one column.
    """
    return logistic(log_odds(stimuli, model, parameters, progress))


def log_odds(
    stimuli: StimulusSet,
    model: str | Observer,
    parameters: Parameters | Mapping[str, float] | None = None,
    progress: Progress = silent,
) -> Floats:
    """The same as log odds. Unlike a probability, they never saturate."""
    if not isinstance(stimuli, StimulusSet):
        raise InputError(
            f"stimuli must be a StimulusSet, not a {type(stimuli).__name__}. Make one with "
            "StimulusSet([…]), StimulusSet.from_frame, load_stimuli or builtin_stimuli."
        )
    model = observer(model)
    if isinstance(parameters, Parameters):  # It holds a gamma even for a model that has none.
        parameters = {name: v for name, v in asdict(parameters).items() if name in model.parameters}
    settings = complete(model, parameters)
    if problems := [f"Stimulus {s.id!r}: {why}" for s in stimuli for why in refusals(model, s)]:
        raise InputError(*problems)
    results = log_odds_of(model, stimuli.stimuli, settings, progress)
    agents = max((stimulus.agents for stimulus in stimuli), key=len, default=("a", "b"))
    if results and all(result.keys() <= {CLIP} for result in results):
        agents = (CLIP,)
    ends = [[each[a][-1, 0] if a in each else np.nan for a in agents] for each in results]
    return np.reshape(ends, (len(stimuli), len(agents)))
