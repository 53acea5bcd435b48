"""Models that are a file of predictions."""

import numpy as np
import pytest
from django.core.management import CommandError, call_command

from experiment_app.models import OutsideModel
from experiment_app.predictions.outside import outside_predictions
from experiment_app.predictions.study_models import main_question, predictions_for
from experiment_app.studies.lifecycle import edit_protocol
from tests.people import SMALL_SET, open_protocol

GOALS = "stimulus,agent,prediction\nmeet,a,0.9\nmeet,b,0.8\nchase,a,0.7\nchase,b,0.1\n"
OPTIONS = [{"id": id, "label": id} for id in ("play", "fight", "ignore")]
QUESTIONS = [
    {"id": "kind", "kind": "choice", "text": "What is it?", "options": OPTIONS},
    {"id": "keen", "kind": "slider", "text": "How keen?", "about": "b", "pauses": [0]},
]


@pytest.fixture
def add(tmp_path):
    def add(study, text, *options, name="GPT"):
        (tmp_path / "model.csv").write_text(text)
        call_command("import_predictions", study.slug, tmp_path / "model.csv", *options, name=name)

    return add


def stored(study, question="goal"):
    found = outside_predictions(study, study.protocol.cells[question])
    return {name: values.round(3).tolist() for name, values in found.items()}


@pytest.mark.parametrize(
    "text",
    [
        GOALS,
        "My model\n\nPrediction;Agent;STIMULUS\n0,1;B;Chase\n0,7;A;chase\n\n0,8;b;meet\n0,9;a;meet",
        GOALS + "meet,a,0.9\n",
        GOALS.replace("meet", "clips/Meet.mp4"),
    ],
)
def test_a_file_joins_the_installed_models(study, add, text):
    add(study, text)
    assert stored(study) == {"GPT": [0.9, 0.8, 0.7, 0.1]}
    assert list(predictions_for(study, study.protocol.cells["goal"]))[-2:] == ["H2", "GPT"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (GOALS.replace("chase,b,0.1\n", ""), 'no prediction for stimulus "chase", .* agent b'),
        (GOALS.replace("0.1", ""), 'no prediction for stimulus "chase", .* agent b'),
        (GOALS + "flee,a,0.5\n", 'Row 6: the study has no stimulus "flee"'),
        (GOALS + "meet,a,0.5\n", "Row 6: .* has another prediction above"),
        (GOALS.replace("0.7", "70"), "Row 4: the prediction is 70, but must be from 0 to 1"),
        (GOALS.replace("0.7", "high"), "Row 4, .* is not a number"),
        ("stimulus,prediction\nmeet,0.5\n", "Row 2: it needs the agent"),
        ("clip name,p\nmeet,0.5\n", "needs the columns stimulus and prediction"),
    ],
)
def test_a_faulty_file_is_named_and_replaces_nothing(study, add, text, message):
    add(study, GOALS)
    with pytest.raises(CommandError, match=f"model.csv: .*{message}"):
        add(study, text)
    assert stored(study) == {"GPT": [0.9, 0.8, 0.7, 0.1]}


@pytest.mark.parametrize("name", ["l2", "verdict", "", "gpt"])
def test_a_name_cannot_be_mistaken_for_another(study, add, name):
    add(study, GOALS)
    with pytest.raises(CommandError, match="name"):
        add(study, GOALS, name=name)
    assert OutsideModel.objects.count() == 1


def test_a_partial_model_names_its_gaps(study, add, capsys):
    add(study, GOALS.replace("chase,b,0.1\n", ""), "--partial")
    assert 'stimulus "chase"' in capsys.readouterr().err
    assert np.isnan(stored(study)["GPT"]).tolist() == [False, False, False, True]


def test_sliders_keep_their_own_scale_and_choices_name_their_options(owner, add):
    study = open_protocol(owner, questions=QUESTIONS)
    header = "question,stimulus,at,option,prediction\n"
    ratings = "keen,meet,0,,{}\nkeen,meet,,,{}\nkeen,chase,0,,{}\nkeen,chase,end,,{}\n"
    with pytest.raises(CommandError, match="as a probability would be"):
        add(study, header + ratings.format(0.5, 0.9, 0.5, 0.2))
    add(study, header + ratings.format(50, 90, 50, 20))
    assert stored(study, "keen") == {"GPT": [0.5, 0.9, 0.5, 0.2]}
    assert main_question(study, study.protocol).id == "keen"

    kinds = "kind,meet,,play,0.5\nkind,meet,,fight,0.2\nkind,chase,,play,0\nkind,chase,,ignore,{}\n"
    add(study, header + kinds.format(1))
    assert stored(study, "kind") == {"GPT": [0.5, 0.2, 0.3, 0, 0, 1]}
    assert stored(study, "keen") == {}


def test_a_stimulus_that_has_changed_loses_its_prediction(study, owner, add):
    add(study, GOALS)
    meet, chase = SMALL_SET["stimuli"]
    redrawn = [chase | {"factors": {"new": "label"}}, meet | {"a": [[0, 0], [0, 1]]}]
    edit_protocol(study, owner, stimuli=SMALL_SET | {"stimuli": redrawn})
    assert np.nan_to_num(stored(study)["GPT"], nan=-1).tolist() == [0.7, 0.1, -1, -1]
