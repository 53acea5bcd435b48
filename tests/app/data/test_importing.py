import itertools
import json
from datetime import timedelta
from functools import partial

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError
from django.utils import timezone
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from experiment_app.data.imports.storing import import_judgments
from experiment_app.models import JobPiece, Participant, Trial
from experiment_app.participation.erasure import erase
from experiment_app.participation.exclusion import decide
from experiment_app.results.reports import people_by_source
from experiment_app.results.simulation import simulate
from experiment_app.studies.lifecycle import edit_protocol
from models_engine.errors import InputError
from tests.downloads import command, exported
from tests.people import MEASURES, SMALL_SET, Visitor, everything_stored

BARE = "participant,stimulus,agent,response"
FULL = f"{BARE},orientation,position,colour,option_order"


@pytest.fixture
def bring(study, bring_to):
    return partial(bring_to, study)


def stored(study, header=BARE):
    rows = exported(study, "judgments", "imported")
    return sorted(",".join(row[name] for name in header.split(",")) for row in rows)


def crowd(count):
    return [f"p{n},meet,a,avoiding" for n in range(count)]


def test_all_that_a_file_says_is_kept(study, bring):
    lines = [
        "ann,chase,b,cant_tell,,,,",
        "ann,meet,a,approaching,upright,2,green,avoid_first",
        "ann,meet,a,avoiding,flipped,,,",
        "ann,meet,b,avoiding,upright,2,red,avoid_first",
        "bo,meet,a,avoiding,,,red,",
        "bo,meet,a,avoiding,,,red,",
    ]
    assert (
        bring(FULL, *lines) == "The file holds 6 judgments by 2 participants. Added 6 judgments.\n"
    )
    assert stored(study, FULL) == lines
    people = exported(study, "participants", "imported")
    assert [(p["status"], p["trials"]) for p in people] == [("finished", "3"), ("finished", "2")]
    assert exported(study, "judgments") == []


def test_ids_start_with_a_letter_and_never_merge(study, bring):
    ids = ["007", "8", "73928e05", "=1+1", "id_007", "P007", "NA", "Émile"]
    bring(BARE, *(f"{each},meet,a,avoiding" for each in ids))
    labels = [person["participant"] for person in exported(study, "participants", "imported")]
    assert len(set(labels)) == len(ids)
    assert all(label[0].isascii() and label[0].isalpha() for label in labels)
    assert all(any(each in label for label in labels) for each in ids)
    own_export = command("export", "small", "--table=judgments", "--source=imported")
    assert "Added 0 judgments" in bring(own_export)


JUDGMENTS = st.dictionaries(
    st.sampled_from(list(itertools.product("xy", ["meet", "chase"], "ab", ["upright", "flipped"]))),
    st.sampled_from(["approaching", "avoiding", "cant_tell"]),
    min_size=1,
)


@settings(
    derandomize=True,
    deadline=None,
    max_examples=15,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(JUDGMENTS, st.data())
def test_overlapping_files_in_any_order_store_each_judgment_once(study, bring, judgments, data):
    study.participants.all().delete()
    header = f"{BARE},orientation"
    lines = [f"{p},{s},{a},{answer},{o}" for (p, s, a, o), answer in judgments.items()]
    part = data.draw(st.lists(st.sampled_from(lines), min_size=1, unique=True))
    if data.draw(st.booleans()):
        bring(BARE, *(line.rpartition(",")[0] for line in part))
    else:
        bring(header, *part)
    assert f"Added {len(lines) - len(part)} judgment" in bring(header, *lines)
    before = everything_stored()
    bring(header, *data.draw(st.permutations(lines)))
    bring(header, *part)
    bring(BARE, *(line.rpartition(",")[0] for line in part))
    assert everything_stored() == before
    assert stored(study, header) == sorted(lines)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("ann,meet,a,avoiding,upright,,,", "Row 3: .*ann.* contradicts the response"),
        ("ann,meet,a,avoiding,,,,", "Row 3: .*contradicts the response"),
        ("ann,meet,a,approaching,upright,2,,", "Row 3: .*contradicts the position"),
        ("ann,meet,a,approaching,upright,1,green,", "Row 3: .*contradicts the colour"),
        ("ann,meet,b,avoiding,upright,1,red,", "Row 3 and a stored row .* the same colour"),
        ("ann,chase,b,avoiding,upright,1,,", "Row 3 and a stored row .* differ in stimulus"),
        ("bo,meet,b,avoiding,flipped,1,,", "Rows 2 and 3 .* differ in orientation"),
        ("ann,nowhere,a,avoiding,,,,", "Row 3: stimulus"),
    ],
)
def test_a_bad_row_is_named_and_nothing_is_stored(study, bring, line, message):
    bring(FULL, "ann,meet,a,approaching,upright,1,red,")
    before = everything_stored()
    with pytest.raises(CommandError, match=f"in.csv: {message}"):
        bring(FULL, "bo,meet,a,avoiding,upright,1,,", line)
    assert everything_stored() == before


def test_an_export_imports_back_to_the_same_data_and_summary(study, owner, bring):
    for answer in ("approaching", "avoiding", "cant_tell"):
        last = Visitor(study).finished(red=answer)
    decide(last.row, True, "asleep", owner)
    slow = Visitor(study).enrolled()
    slow.answer(1)
    for _ in range(2):
        bring(command("export", "small", "--table=judgments"))
        for table in ("judgments", "summary"):
            live, back = (
                sorted(str(row | {"source": ""}) for row in exported(study, table, source))
                for source in ("live", "imported")
            )
            assert back == live
        for position in (2, 3, 4):
            slow.answer(position)


def test_an_exported_workbook_imports_back(study, tmp_path):
    Visitor(study).finished()
    command("export", "small", "--workbook", tmp_path / "all.xlsx")
    command("import_judgments", "small", tmp_path / "all.xlsx")
    back = exported(study, "judgments", "imported")
    assert [row | {"source": "live"} for row in back] == exported(study, "judgments")


@pytest.mark.parametrize("typed", ["1200", "1200.0", '"1,200"', "1.200", "1 200"])
def test_times_are_read_as_spreadsheets_write_them(study, bring, typed):
    bring(f"{BARE},{','.join(MEASURES)}", f"ann,meet,a,avoiding,{typed},0,0,0,0,0,0")
    assert stored(study, "rt_ms") == ["1200"]


def test_a_researchers_decision_outlasts_later_imports(study, owner, bring):
    bring(f"{BARE},excluded", "ann,meet,a,avoiding,yes", "bo,meet,a,avoiding,no")
    decide(study.participants.get(label="ann"), False, "she was fine", owner)
    bring(f"{BARE},excluded", "ann,meet,b,avoiding,yes", "bo,meet,a,avoiding,yes")
    people = exported(study, "participants", "imported")
    assert [(p["excluded"], p["decision"]) for p in people] == [
        ("False", "she was fine"),
        ("True", ""),
    ]
    with pytest.raises(CommandError, match="Row 3: excluded differs from row 2"):
        bring(f"{BARE},excluded", "cy,meet,a,avoiding,1", "cy,meet,b,avoiding,0")


def test_simulated_rows_never_pass_as_peoples(study, bring, owner_client):
    with pytest.raises(CommandError, match="Row 3 is marked as simulated and row 2 is not"):
        bring(f"{BARE},source", "ann,meet,a,avoiding,live", "bo,meet,a,avoiding,Simulated")
    simulate(study, 3)
    assert "simulated" in bring(
        command("export", "small", "--table=judgments", "--source=simulated")
    )
    for table in ("judgments", "participants", "summary"):
        assert {row["simulated"] for row in exported(study, table, "imported")} == {"True"}
    assert json.loads(command("analyze", "small", "--source=imported", "--json"))["simulated"]
    for page in ("", "data/", "results/", "participants/"):
        assert "Simulated data." in owner_client.get(f"/studies/small/{page}?source=imported").text
    response = owner_client.get("/studies/small/data/archive.zip?source=imported")
    assert "imported-simulated" in response["Content-Disposition"]
    with pytest.raises(CommandError, match="never pooled"):
        bring(BARE, "ann,meet,a,avoiding")


def test_answers_to_other_stimuli_are_refused(study, owner, bring):
    Visitor(study).finished()
    bring(BARE, "ann,meet,a,avoiding")
    edit_protocol(study, owner, stimuli=SMALL_SET | {"stimuli": SMALL_SET["stimuli"][::-1]})
    with pytest.raises(CommandError, match="Row 2: stimulus_set"):
        bring(command("export", "small", "--table=judgments"))
    with pytest.raises(CommandError, match="version 1, which has other stimuli"):
        bring(BARE, "ann,chase,a,avoiding")


def test_an_import_is_invisible_until_whole_and_leaves_nothing_if_stopped(study, tmp_path):
    def stop_midway(done, total):
        if Trial.objects.exists():
            assert Trial.objects.count() < 300
            assert (people_by_source(study), stored(study)) == ({}, [])
            raise KeyboardInterrupt

    (tmp_path / "in.csv").write_text("\n".join([BARE, *crowd(300)]))
    with pytest.raises(KeyboardInterrupt):
        import_judgments(study, tmp_path / "in.csv", "me", progress=stop_midway)
    assert not Participant.objects.exists()


def test_two_imports_at_once_do_not_double(study, bring, tmp_path):
    def overtake(done, total):
        if Trial.objects.exists():
            bring(BARE, "p0,meet,a,avoiding")

    (tmp_path / "slow.csv").write_text("\n".join([BARE, *crowd(2)]))
    with pytest.raises(InputError, match="changed meanwhile"):
        import_judgments(study, tmp_path / "slow.csv", "me", progress=overtake)
    assert Trial.objects.count() == 1


def test_what_a_killed_import_left_is_cleared_by_erasure_or_the_next(study, owner, bring):
    bring(BARE, *crowd(2))
    study.participants.update(source="~killed", consented_at=timezone.now() - timedelta(minutes=5))
    bring(BARE, *crowd(1))
    erase(study.participants.get(source="imported"), owner)
    assert [person.label for person in study.participants.all()] == ["p1"]
    study.participants.update(consented_at=timezone.now() - timedelta(days=1))
    bring(BARE, "ann,meet,a,avoiding")
    assert [person.label for person in study.participants.all()] == ["ann"]


def test_the_dashboard_imports_in_the_worker_and_keeps_no_upload(study, owner_client, run_jobs):
    def upload(*lines):
        file = SimpleUploadedFile("mine.csv", "\n".join(lines).encode())
        page = owner_client.post("/studies/small/data/import/", {"file": file})["Location"]
        run_jobs()
        owner_client.get(page)
        run_jobs()
        return owner_client.get(page).text

    assert "mine.csv: Row 2: agent" in upload(BARE, "ann,meet,red,avoiding")
    assert "mine.csv: The file is empty" in upload()
    assert "Added 1 judgment." in upload(BARE, "ann,meet,a,avoiding")
    assert stored(study) == ["ann,meet,a,avoiding"]
    assert not JobPiece.objects.exists()
