"""`analyze`, on a study with every kind of question."""

from io import BytesIO

import pandas as pd
import polars as pl
import pytest
from django.core.management import CommandError

from experiment_app.predictions.study_models import predictions_for
from experiment_app.results.simulation import simulate
from models_engine.comparison import Judgments, report, summarise
from tests.app.results.any_study import EVERYTHING
from tests.people import Visitor, any_answer, open_protocol, open_study
from tests.results import analyze, command, crossed_set


@pytest.fixture
def study(owner):
    return open_protocol(owner, **EVERYTHING)


def test_the_main_question_is_compared_and_every_question_summarised(study):
    simulate(study, 24, seed=1)
    result = analyze(study, "--source=simulated")
    assert (result["question"], result["simulated"]) == ("chasing", True)
    assert "L2" in result["supported"]
    assert result["parameters"]["H1"]["gamma"] is None
    assert [each["level"] for each in result["by_factor"]][-2:] == ["plain", "warned"]
    summaries = result["summaries"]
    assert list(summaries) == list(study.protocol.all_questions)
    assert {(each["participants"], each["simulated"]) for each in summaries.values()} == {
        (24, True)
    }
    assert len(summaries["chasing"]["time_courses"]) == 6 * 2 * 3
    assert not any(c["differs"] for each in summaries.values() for c in each["contrasts"])
    assert "asked in different words" in summaries["sure"]["notes"][-1]

    text = command("analyze", study.slug, "--source=simulated")[0]
    assert text.index("== chasing") < text.index("== why") < text.index("== comments")
    assert result["verdict"] in text
    assert summaries["age"]["contrasts"][0]["text"] in text
    assert "paper" not in text


def test_one_question_and_one_condition(study):
    simulate(study, 12, seed=1)
    result = analyze(study, "--source=simulated", "--question=steps", "--condition=warned", "--fit")
    assert (result["question"], result["participants"], result["models"]) == ("steps", 6, {})
    assert (result["fit"]["question"], result["fit"]["best_model"]) == ("steps", None)
    assert not any(each["contrasts"] or each["notes"] for each in result["summaries"].values())
    assert "no score" in command("analyze", study.slug, "--source=simulated", "--question=why")[0]


def test_only_public_text_is_printed_and_only_as_text(study):
    def choose(widget, rng):
        if widget["kind"] != "text":
            return any_answer(widget, rng)
        return "open\x1b[2Jly" if "title" in widget["text"] else "a secret"

    Visitor(study).completed(choose)
    for options in ([], ["--json"], ["--question=why", "--json"]):
        output = command("analyze", study.slug, "--excluded", *options)[0]
        assert "[2Jly" in output
        assert "secret" not in output
        assert "\x1b" not in output


def test_a_study_of_free_text_alone(owner):
    study = open_protocol(owner, questions=[{"id": "why", "kind": "text", "text": "Why?"}])
    simulate(study, 2)
    assert analyze(study, "--source=simulated", "--fit")["judgments"] == 4
    assert "are private" in command("analyze", study.slug, "--source=simulated", "--fit")[0]


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("--question=age", "no question “age”"),
        ("--condition=other", "no condition “other”. Choose plain or warned"),
    ],
)
def test_an_unknown_question_or_condition_is_refused(study, option, message):
    with pytest.raises(CommandError, match=message):
        analyze(study, option)


@pytest.mark.parametrize("read", [pd.read_csv, pl.read_csv], ids=["pandas", "polars"])
@pytest.mark.parametrize("built_in", [True, False])
def test_the_downloads_give_a_notebook_the_same_numbers(owner, owner_client, read, built_in):
    study = open_study(owner, crossed_set()) if built_in else open_protocol(owner, **EVERYTHING)
    simulate(study, 16, dropout=0.3, seed=1)
    study.participants.filter(pk=study.participants.filter(status="finished")[0].pk).update(
        excluded=True
    )
    protocol, result = study.protocol, analyze(study, "--source=simulated")
    for table in ("judgments", "responses"):
        download = owner_client.get(f"/studies/{study.slug}/data/{table}.csv?source=simulated")
        frame = read(BytesIO(download.getvalue()))
        cells = protocol.cells[result["question"]]
        found = report(cells, Judgments.from_frame(frame, cells), predictions_for(study, cells))
        assert (found.participants, found.simulated) == (15, True)
        assert found.verdict == result["verdict"]
        assert [each.text for each in found.bias_checks] == [
            each["text"] for each in result["bias_checks"]
        ]
    for id, expected in result["summaries"].items():
        stimuli = None if expected["in_questionnaire"] else protocol.stimulus_set
        summary = summarise(frame, stimuli, protocol.all_questions[id]).to_dict()
        assert summary["distribution"] == expected["distribution"]
        assert [each["difference"] for each in summary["contrasts"]] == pytest.approx(
            [each["difference"] for each in expected["contrasts"]]
        )
