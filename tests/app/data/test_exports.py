import pytest
from django.contrib.auth.models import User
from django.core.management import CommandError
from django.utils.html import escape
from hypothesis import given, settings
from hypothesis import strategies as st

from experiment_app.data.exports.downloads import EXTENSIONS
from experiment_app.downloads.csv_files import csv_chunks
from experiment_app.models import Role
from experiment_app.participation.erasure import erase
from experiment_app.participation.exclusion import decide
from experiment_app.results.simulation import simulate
from experiment_app.studies.lifecycle import edit_protocol
from experiment_app.studies.recruitment import set_recruitment
from tests.downloads import TRICKY_TEXTS, body, command, exported, one_column, rows_of
from tests.people import MEASURES, SMALL_SET, Visitor, open_study


def test_judgments_are_what_was_clicked_under_the_right_roles(study):
    visitors = [Visitor(study).finished(red="approaching", green="cant_tell") for _ in range(4)]
    rows = exported(study, "judgments")
    assert len(rows) == 4 * 4 * 2
    assert {(r["colour"], r["response"], r["score"]) for r in rows} == {
        ("red", "approaching", "1"),
        ("green", "cant_tell", "0.5"),
    }
    assert all(row[name] == str(value) for row in rows for name, value in MEASURES.items())
    for visitor in visitors:
        own = [row for row in rows if row["participant"] == visitor.row.label]
        assert [row["position"] for row in own] == list("11223344")
        assert len({(row["stimulus"], row["orientation"], row["agent"]) for row in own}) == 8
        shown = visitor.script["questions"][0]["options"][0]["id"]
        first = "approach_first" if shown == "approaching" else "avoid_first"
        assert {row["option_order"] for row in own} == {first}
    assert len({(r["colour"], r["option_order"]) for r in rows if r["agent"] == "a"}) == 4


def test_raw_tables_hold_everyone_and_the_summary_only_the_usable(study, owner):
    kept = Visitor(study).finished(red="avoiding", green="avoiding")
    dropped = Visitor(study).finished(red="approaching", green="approaching")
    decide(dropped.row, True, "=asleep", owner)
    Visitor(study).enrolled().answer(1)
    Visitor(study).enrolled()
    simulate(study, 2)

    people = exported(study, "participants")
    assert [(p["status"], p["excluded"], p["trials"], p["decision"]) for p in people] == [
        ("finished", "False", "4", ""),
        ("finished", "True", "4", "'=asleep"),
        ("active", "False", "1", ""),
        ("active", "False", "0", ""),
    ]
    assert people[0]["participant"] == kept.row.label
    assert len(exported(study, "judgments")) == 8 + 8 + 2
    assert {(c["mean"], c["se"], c["n"]) for c in exported(study, "summary")} == {("0.0", "", "1")}
    both = exported(study, "summary", "live", "--excluded")
    assert [float(c[name]) for c in both for name in ("mean", "se")] == pytest.approx([0.5] * 8)


def test_each_version_names_its_own_stimuli(study, owner):
    Visitor(study).finished()
    renamed = [each | {"id": f"new-{each['id']}"} for each in SMALL_SET["stimuli"]]
    edit_protocol(study, owner, stimuli=SMALL_SET | {"stimuli": renamed})
    Visitor(study).finished()
    rows = exported(study, "judgments")
    assert {(r["version"], r["stimulus"][:4]) for r in rows} == {
        ("1", "meet"),
        ("1", "chas"),
        ("2", "new-"),
    }
    assert len({row["stimulus_set"] for row in rows}) == 2
    first = exported(study, "summary", "live", "--protocol-version=1")
    assert [(cell["stimulus"], cell["n"]) for cell in first[::2]] == [("meet", "1"), ("chase", "1")]


def test_an_empty_study_gives_headers_and_no_nan(study):
    assert exported(study, "judgments") == []
    assert {(cell["mean"], cell["n"]) for cell in exported(study, "summary")} == {("", "0")}
    assert {model["r"] for model in exported(study, "models")} == {""}


def test_the_page_and_the_command_give_the_same_labelled_bytes(study, owner_client):
    simulate(study, 3)
    codebook = {(c["table"], c["column"]) for c in exported(study, "codebook", "simulated")}
    for table in ("judgments", "responses", "participants", "summary", "models"):
        response = owner_client.get(f"/studies/small/data/{table}.csv?source=simulated")
        text = body(response).decode()
        assert f'filename="small-simulated-{table}.csv"' in response["Content-Disposition"]
        assert text == command("export", "small", "--table", table, "--source=simulated")
        assert {row["simulated"] for row in rows_of(text)} == {"True"}
        assert {(table, column) for column in rows_of(text)[0]} <= codebook
    assert study.team.log.filter(actor="owner", action__startswith="exported").count() == 5


def test_recruiter_ids_leave_only_when_an_editor_asks(study, owner, owner_client, client):
    set_recruitment(study, "prolific", {}, owner)
    visitor = Visitor(study, recruiter_id="73928e05aa").finished()
    decide(visitor.row, True, "too quick", owner)
    for table in ("judgments", "participants"):
        text = body(owner_client.get(f"/studies/small/data/{table}.csv")).decode()
        assert not any(s in text for s in ("73928e05aa", visitor.token, visitor.row.receipt))

    asked = "/studies/small/data/participants.csv?recruiter_ids=1"
    assert rows_of(body(owner_client.get(asked)).decode())[0]["recruiter_id"] == "73928e05aa"
    [paid] = rows_of(body(owner_client.get("/studies/small/data/payments.csv")).decode())
    assert (paid["recruiter_id"], paid["completion_code"]) == (
        "73928e05aa",
        visitor.run["ending"]["code"],
    )
    viewer = User.objects.create_user("viewer")
    study.team.memberships.create(user=viewer, role=Role.VIEWER)
    client.force_login(viewer, backend="django.contrib.auth.backends.ModelBackend")
    assert client.get(asked).status_code == 403
    assert client.get("/studies/small/data/payments.csv").status_code == 403
    with pytest.raises(CommandError, match="only into the participants"):
        command("export", "small", "--archive=unused.zip", "--recruiter-ids")

    erase(visitor.row, owner)
    assert rows_of(body(owner_client.get(asked)).decode()) == []


def test_downloads_wait_for_the_worker_to_solve_the_mazes(study, owner_client, run_jobs):
    Visitor(study).finished()
    assert owner_client.get("/studies/small/data/summary.csv").status_code == 202
    run_jobs()
    for name in EXTENSIONS.keys() - {"contrasts", "fit"}:
        assert body(owner_client.get(f"/studies/small/data/{name}.{EXTENSIONS[name]}"))


@pytest.mark.parametrize(
    ("address", "status"),
    [
        ("judgments.csv?source=nobody", 400),
        ("judgments.csv?version=9", 400),
        ("archive.zip?excluded=1", 400),
        ("judgments.xlsx", 404),
        ("?version=9", 404),
    ],
)
def test_bad_addresses_are_refused(study, owner_client, address, status):
    assert owner_client.get(f"/studies/small/data/{address}").status_code == status


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.lists(st.sampled_from(TRICKY_TEXTS) | st.text(min_size=1), min_size=1, max_size=8))
def test_text_stays_text(texts):
    table = one_column([(text, -1) for text in texts])
    written = rows_of(b"".join(csv_chunks(table)).decode())
    for text, row in zip(texts, written, strict=True):
        is_risky = text.lstrip("'").startswith(tuple("=+-@\t\r"))
        assert row == {"x": f"'{text}" if is_risky else text, "n": "-1"}


def test_the_token_page_s_examples_read_the_study_that_led_there(study, owner, owner_client):
    open_study(owner, title="Another")
    link = "/account/api/?study=small&source=pilot"
    assert escape(link) in owner_client.get("/studies/small/data/?source=pilot").text
    for page in (owner_client.get(link), owner_client.post(link, {"name": "R"}, follow=True)):
        assert page.text.count("/studies/small/tables/judgments.csv?source=pilot") == 2
    theirs = open_study(User.objects.create_user("other"), title="Theirs")
    for query in ("", f"?study={theirs.slug}"):
        assert "/studies/STUDY/tables/" in owner_client.get(f"/account/api/{query}").text
