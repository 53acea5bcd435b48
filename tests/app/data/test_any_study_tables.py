"""The tables of studies with any questions, conditions, blocks and questionnaires."""

import openpyxl
import pytest
from django.core.management import CommandError

from experiment_app.models import RecruiterId
from experiment_app.participation.erasure import erase
from experiment_app.predictions.study_models import predictions_for
from experiment_app.protocol.plans import plan
from experiment_app.results.simulation import simulate
from experiment_app.studies.lifecycle import edit_protocol
from experiment_app.studies.recruitment import set_recruitment
from tests.downloads import body, command, exported, rows_of
from tests.people import SMALL_SET, Visitor, any_answer, everything_stored, open_protocol

SLIDER = {"id": "liking", "kind": "slider", "text": "Like it?", "min": -50, "max": 50}
TEXT = {"id": "why", "kind": "text", "text": "Why?"}
OPTIONS = [{"id": "approach", "label": "Nearer"}, {"id": "avoid", "label": "Away"}]


def entered(visitor):
    """What the visitor sent, as (stimulus, question, agent, at, value) in the table's spelling."""
    person = visitor.row
    protocol = person.version.protocol
    run, rows = plan(protocol, person.cell, person.seed), []
    for position, trial in enumerate(run.trials, 1):
        stimulus = protocol.stimulus_set.stimuli[trial.stimulus].id
        for ask, value in zip(trial.asks, visitor.given[f"trials/{position}"], strict=True):
            at = "" if ask.at is None else f"{ask.at:g}"
            rows.append((stimulus, ask.question, ask.agent, at, str(value)))
    for page in run.questionnaires:
        given = zip(page.questions, visitor.given[f"pages/{page.id}"], strict=True)
        rows += [("", question.id, "", "", str(value)) for question, value in given]
    return sorted(rows)


def test_responses_are_exactly_what_was_entered_beside_the_design(everything, owner_client):
    visitors = [Visitor(everything).completed(seed=seed) for seed in range(3)]
    text = command("export", "any", "--table=responses")
    rows, protocol = rows_of(text), everything.protocol
    for visitor in visitors:
        own = [row for row in rows if row["participant"] == visitor.row.label]
        about = ("stimulus", "question", "agent", "at", "value")
        assert sorted(tuple(map(row.get, about)) for row in own) == entered(visitor)
        assert {row["condition"] for row in own} == {visitor.row.condition}
    assert {(row["question"], row["kind"]) for row in rows} == {
        (id, question.kind) for id, question in protocol.all_questions.items()
    }
    assert {row["block"] for row in rows} == {"main", "you", "end"}

    cells = protocol.cells["chasing"]
    predicted = dict(zip(cells.keys, predictions_for(everything, cells)["L2"], strict=True))
    for row in rows:
        assert row["number"] == ("" if row["kind"] in ("text", "choice") else row["value"])
        if row["question"] != "chasing":
            assert row["model_L2"] == ""
            continue
        index = protocol.stimulus_set.index[row["stimulus"]]
        key = (index, row["agent"], float(row["at"]) if row["at"] else None, "")
        assert float(row["model_L2"]) == pytest.approx(100 * predicted[key])
        factors = protocol.stimulus_set.stimuli[index].factors
        assert factors
        assert {name: row[f"factor_{name}"] for name in factors} == factors

    for address in ("/studies/any/data/responses.csv", "/api/v1/studies/any/tables/responses.csv"):
        assert body(owner_client.get(address)).decode() == text
    described = {(row["table"], row["column"]) for row in exported(everything, "codebook")}
    for table in ("responses", "judgments", "participants", "summary", "models", "contrasts"):
        header = command("export", "any", "--table", table).splitlines()[0].split(",")
        assert {(table, column) for column in header} <= described


def test_text_stays_text_and_negative_numbers_stay_numbers(owner, tmp_path):
    study = open_protocol(owner, questions=[SLIDER, TEXT])
    Visitor(study).completed(lambda widget, rng: "=1+1" if widget["kind"] == "text" else -12)
    assert {row["value"] for row in exported(study, "responses")} == {"'=1+1", "-12"}
    assert {(r["response"], r["score"]) for r in exported(study, "judgments")} == {("-12", "0.38")}
    command("export", "any", "--workbook", tmp_path / "all.xlsx")
    book = openpyxl.load_workbook(tmp_path / "all.xlsx")
    assert book.sheetnames == ["summary", "participants", "responses", "questions", "codebook"]
    [values] = (column for column in book["responses"].columns if column[0].value == "value")
    assert {(cell.data_type, cell.value) for cell in values[1:]} == {("s", "=1+1"), ("n", -12)}


def test_a_choice_without_scores_has_the_chosen_option_s_probability(owner):
    choice = {"id": "goal", "kind": "choice", "text": "?", "about": "a", "options": OPTIONS}
    study = open_protocol(owner, questions=[choice])
    for option in ("approach", "avoid"):
        Visitor(study).completed(lambda widget, rng, option=option: option)
    rows = [row for row in exported(study, "responses") if row["stimulus"] == "meet"]
    shares = {r["option"]: r for r in exported(study, "summary") if r["stimulus"] == "meet"}
    assert [row["model_H1"] for row in rows] == [shares[id]["H1"] for id in ("approach", "avoid")]
    assert float(rows[0]["model_H1"]) == pytest.approx(1 - float(rows[1]["model_H1"]))
    assert float(rows[0]["model_H1"]) > 0.5
    assert {row["mean"] for row in shares.values()} == {"0.5"}


def test_names_that_users_chose_collide_with_nothing(owner, tmp_path):
    factors = {"value": "x", "Size": "big", "size": "small"}
    stimuli = SMALL_SET | {
        "stimuli": [each | {"factors": factors} for each in SMALL_SET["stimuli"]]
    }
    pages = [{"id": "end", "questions": [TEXT | {"id": "participant"}]}]
    study = open_protocol(owner, questions=[SLIDER], stimuli=stimuli, after=pages)
    for number, name in enumerate(["source", "factor_value"]):
        (tmp_path / "p.csv").write_text(f"stimulus,prediction\nmeet,{number}\nchase,-20")
        command("import_predictions", "any", tmp_path / "p.csv", "--name", name)
    Visitor(study).completed()
    for table in ("responses", "summary", "participants"):
        header = command("export", "any", "--table", table).splitlines()[0].lower().split(",")
        assert len(set(header)) == len(header)
    meet = exported(study, "summary")[0]
    assert (meet["source"], meet["factor_value"]) == ("live", "x")
    assert (float(meet["source_2"]), float(meet["factor_value_2"])) == pytest.approx((0, 1))
    assert (meet["factor_Size"], meet["factor_size_2"]) == ("big", "small")


def test_blocks_follow_their_rotation_and_old_versions_keep_their_own_questions(owner):
    blocks = [{"id": "one", "stimuli": {"ids": ["meet"]}}, {"id": "two"}]
    pages = [{"id": "end", "questions": [TEXT]}]
    design = {"blocks": blocks, "counterbalance": {"block_order": True}}
    study = open_protocol(owner, questions=[SLIDER], after=pages, **design)
    first, second = (Visitor(study).completed().row.label for _ in range(2))
    edit_protocol(study, owner, questions=[SLIDER | {"id": "other", "kind": "number"}], after=[])
    third = Visitor(study).completed().row.label
    rows = exported(study, "responses")
    blocks = {
        label: [r["block"] for r in rows if r["participant"] == label] for label in (first, second)
    }
    assert blocks == {first: ["one", "two", "two", "end"], second: ["two", "two", "one", "end"]}
    assert {r["question"] for r in rows if r["participant"] == third} == {"other"}
    assert {r["question"] for r in exported(study, "judgments")} == {"liking", "other"}
    people = exported(study, "participants")
    assert [(p["first_block"], bool(p["answer_why"])) for p in people[1:]] == [
        ("two", True),
        ("one", False),
    ]


def test_the_summary_has_each_condition_on_the_question_s_own_scale(owner):
    study = open_protocol(owner, questions=[SLIDER], conditions=[{"id": "x"}, {"id": "y"}])
    for value in (-40, 10, -20, 30):
        Visitor(study).completed(lambda widget, rng, value=value: value)
    means = {row["condition"]: float(row["mean"]) for row in exported(study, "summary")}
    assert means == pytest.approx({"": -5, "x": -30, "y": 20})
    only_x = exported(study, "summary", "live", "--condition=x")
    assert [float(row["mean"]) for row in only_x] == pytest.approx([-30, -30])
    [contrast] = exported(study, "contrasts")
    assert (float(contrast["difference"]), contrast["p_corrected"]) == (pytest.approx(-50), "")


def test_a_table_that_does_not_apply_is_not_offered(owner, owner_client):
    study = open_protocol(owner, questions=[TEXT])
    Visitor(study).completed()
    page = owner_client.get("/studies/any/data/").text
    assert "responses.csv" in page
    for table in ("judgments", "summary", "models", "contrasts", "fit"):
        assert f"{table}.csv" not in page
        assert owner_client.get(f"/api/v1/studies/any/tables/{table}.csv").status_code == 400
        with pytest.raises(CommandError, match=f"any has no {table} table"):
            exported(study, table)
    tables = {row["table"] for row in exported(study, "codebook")}
    assert tables == {"participants", "responses", "questions"}


def test_the_built_in_question_keeps_the_released_columns(study):
    simulate(study, 1)
    evidence = "rt_ms replays shown_ms frames longest_gap_ms hidden_ms interruptions"
    person = "source simulated version stimulus_set status excluded late"
    released = {
        "judgments": "participant stimulus agent response orientation position colour "
        f"option_order score {evidence} {person}",
        "participants": f"participant {person} broken_rules automation decision colour_of_a "
        "option_order trials comprehension_tries attention_failures duration_s consented_at "
        "finished_at origin",
        "summary": "stimulus agent mean se n share_approaching share_avoiding share_cant_tell "
        "L1 L2 H1 H2 source simulated",
        "models": "model alpha beta gamma r r_low r_high rmse rmse_low rmse_high source "
        "simulated model_version",
    }
    for table, columns in released.items():
        assert list(exported(study, table, "simulated")[0]) == columns.split()


def test_prolific_s_details_join_the_participants_and_the_payments(study, owner, owner_client):
    set_recruitment(study, "prolific", {}, owner)
    for number in range(2):
        Visitor(study, recruiter_id=f"prolific{number}").finished()
    joined = RecruiterId.objects.filter(value="prolific1")
    joined.update(status="approved", demographics={"Country of birth": "Peru"}, bonus="1.50")
    people = exported(study, "participants")
    assert [(p["prolific_status"], p["prolific_country_of_birth"]) for p in people] == [
        ("", ""),
        ("approved", "Peru"),
    ]
    paid = rows_of(body(owner_client.get("/studies/small/data/payments.csv")).decode())
    assert (paid[1]["prolific_status"], paid[1]["bonus"]) == ("approved", "1.50")


def test_erasure_takes_text_and_questionnaires_from_all_that_is_stored(
    everything, owner, owner_client, run_jobs, monkeypatch
):
    def choose(widget, rng):
        return "my own words" if widget["kind"] == "text" else any_answer(widget, rng)

    monkeypatch.setattr("experiment_app.data.jobs.workbook.SLOW_FROM_ROWS", 1)
    person = Visitor(everything).completed(choose).row
    exported(everything, "summary")
    owner_client.get("/studies/any/data/workbook.xlsx", headers={"Accept": "text/html"})
    run_jobs()
    stored = everything_stored()
    assert "my own words" in str(stored)
    assert stored["experiment_app_jobchunk"]
    erase(person, owner)
    stored = everything_stored()
    assert "my own words" not in str(stored)
    assert stored["experiment_app_jobchunk"] == stored["experiment_app_pageanswers"] == []
