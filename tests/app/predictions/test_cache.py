"""What a web process may ask about predictions, without doing a model's work itself."""

import pytest

from experiment_app.models import Prediction
from experiment_app.predictions.cache import default_predictions, has_predictions, predicting_models
from experiment_app.predictions.galleries import gallery_cells
from models_engine.boxes.arrangements import GRAPHS
from models_engine.questions import Cells, Slider
from models_engine.stimuli import StimulusSet, builtin_stimuli

pytestmark = pytest.mark.django_db
EPISODES = StimulusSet(builtin_stimuli("helping-and-hindering").stimuli[:1])
MODELS = ["depth-1", "depth-2", "box-cue"]


def test_no_box_world_is_explored_before_or_after_it_is_solved():
    cells = Cells(EPISODES, Slider(id="q", text="?", about="b", hypothesis="help"))
    GRAPHS.clear()
    assert not has_predictions(cells)
    assert not has_predictions(*gallery_cells(EPISODES))
    assert not GRAPHS
    default_predictions(cells)
    GRAPHS.clear()
    assert has_predictions(cells)
    assert list(default_predictions(cells)) == MODELS
    assert [model.name for model in predicting_models(cells)] == MODELS
    assert not GRAPHS


def test_nothing_is_stored_for_a_question_that_no_model_predicts():
    cells = Cells(EPISODES, Slider(id="q", text="?"))
    assert has_predictions(cells)
    assert (default_predictions(cells), predicting_models(cells)) == ({}, [])
    assert not Prediction.objects.exists()
