"""The converter, on a tiny made-up repository that is laid out like the real one."""

import json
import runpy
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from experiment_app.protocol.loading import parse_protocol
from tests.engine.boxes.drawing import drawn

SCRIPT = Path(__file__).parents[3] / "examples" / "wu2023" / "convert.py"
EAST, SOUTH = [1, 0], [0, 1]
STARTS = {"red_start": [0, 0], "blue_start": [0, 2]}
FILES = {
    "model/grids/experiment1/1.txt": " . . .g\n_. | . \n .x. ._\n",
    "model/grids/experiment2/9.txt": " . . . . . \n . . . . . \n .X. . . .g\n . . . . . \n",
    "model/experiments/experiment1/experiment1.json": json.dumps(
        [
            STARTS
            | {"num": 1, "red_path": [EAST] * 3, "blue_path": [[0, 0], EAST]}
            | {"box_changes": {"1": [[1, 2]], "3": [[2, 2]]}}
        ]
    ),
    "model/experiments/experiment2/experiment2.json": json.dumps(
        [
            STARTS
            | {"num": 9, "red_path": [SOUTH], "blue_path": [[2, 0], [0, 0], [2, 0], EAST, [3, 0]]}
        ]
    ),
    "model/experiments/experiment1/models.csv": "trial,numerical_intention\n1,12.5\n",
    "model/experiments/experiment2/models.csv": "trial,numerical_intention\n9,80\n",
    "data/experiment1/intention/trials.csv": "workerid,int,trial\r\n77,5,\r\n77,10,1\r\n31,20,1",
    "data/experiment2/intention/trials.csv": "workerid,int,trial\r\n77,90,9",
}


@pytest.fixture
def convert(tmp_path, monkeypatch):
    def run(files):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text)
        monkeypatch.setattr(sys, "argv", [str(SCRIPT), str(tmp_path), str(tmp_path / "study")])
        runpy.run_path(str(SCRIPT), run_name="__main__")
        return tmp_path / "study"

    return run


def test_it_writes_a_protocol_the_ratings_and_the_predictions(convert):
    folder = convert(FILES)
    protocol = parse_protocol((folder / "protocol.json").read_bytes())
    first = drawn(["a..*", "....", "bX.."], "EEE", "eE-", [((1, 0), (2, 0)), ((1, 1), (1, 2))])
    # Red takes the path of the pictures, and blue has no turn after red arrives.
    rows = ["a.....", "......", "bX...*", "......"]
    second = drawn(rows, "ESEEESE", "e-eE-", [((2, 1), (3, 1))], "alternating")
    assert protocol.stimulus_set.stimuli == (
        replace(first, id="e1-01", factors={"experiment": "1", "outcome": "success"}),
        replace(
            second,
            id="e2-09",
            frames=second.frames[:-1],
            factors={"experiment": "2", "outcome": "success", "pair": "5"},
        ),
    )
    [question] = protocol.questions
    assert (question.id, question.about, question.bounds) == ("intention", "b", (0, 100))
    assert (folder / "ratings.csv").read_text().split() == [
        "participant,stimulus,question,value",
        "r1001,e1-01,intention,10",
        "r1002,e1-01,intention,20",
        "r2001,e2-09,intention,90",
    ]
    assert (folder / "published-model.csv").read_text().split() == [
        "stimulus,question,prediction",
        "e1-01,intention,12.5",
        "e2-09,intention,80",
    ]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({}, "experiment1.json: No such file or directory"),
        (FILES | {"model/grids/experiment1/1.txt": " . \n"}, "1.txt: It is not laid out"),
        (FILES | {"model/grids/experiment1/1.txt": " | . .g\n \n .x\n"}, "Trial 1: a goes through"),
        (FILES | {"data/experiment2/intention/trials.csv": "a,b\n1,2"}, "trials.csv: It is not"),
    ],
)
def test_a_wrong_folder_gets_one_message_and_nothing_is_written(convert, tmp_path, files, message):
    with pytest.raises(SystemExit, match=message):
        convert(files)
    assert not (tmp_path / "study").exists()
