"""What a gallery shows of the models, for stimuli that need not be in a study."""

from dataclasses import dataclass, field

import numpy as np

from experiment_app.predictions.cache import default_predictions
from models_engine.observers import installed
from models_engine.questions import Cells, Slider
from models_engine.stimuli import StimulusSet


def gallery_cells(stimuli: StimulusSet) -> list[Cells]:
    """Each model's first hypothesis, such as approach, asked of each agent."""
    hypotheses = dict.fromkeys(model.hypotheses[0] for model in installed().values())
    return [
        Cells(stimuli, Slider(id="goal", text="Goal", about="each_agent", hypothesis=each))
        for each in hypotheses
    ]


@dataclass
class CardPredictions:
    """The probability of one hypothesis in one stimulus, by model and then by agent."""

    hypothesis: str
    by_model: dict[str, dict[str, float]] = field(default_factory=dict)

    @property
    def agents(self) -> list[str]:
        return sorted({agent for own in self.by_model.values() for agent in own})

    @property
    def rows(self) -> list[tuple[str, list[float | None]]]:
        return [(name, list(map(own.get, self.agents))) for name, own in self.by_model.items()]


def gallery_predictions(stimuli: StimulusSet) -> list[list[CardPredictions]]:
    """For each stimulus, the `predictions` of templates/predictions/stimulus.html."""
    cards: list[dict[str, CardPredictions]] = [{} for _ in stimuli]
    for cells in gallery_cells(stimuli):
        hypothesis = cells.question.hypothesis
        for name, values in default_predictions(cells).items():
            for key, p in zip(cells.keys, values.tolist(), strict=True):
                if not np.isnan(p):
                    card = cards[key.stimulus].setdefault(hypothesis, CardPredictions(hypothesis))
                    card.by_model.setdefault(name, {})[key.agent] = p
    return [list(card.values()) for card in cards]
