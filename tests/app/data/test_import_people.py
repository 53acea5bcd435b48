"""Who an import stores, what it says of them, and what it tells the researcher."""

import base64
import zlib
from functools import partial
from pathlib import Path

import pytest
from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError

from experiment_app.data.imports.storing import import_judgments
from experiment_app.jobs.queue import start_job
from experiment_app.models import Job, Role, Trial
from experiment_app.participation.erasure import erase, record_use
from experiment_app.participation.exclusion import decide
from experiment_app.predictions.study_models import solve_protocol
from models_engine.errors import InputError
from models_engine.planning import builtin_stimuli
from tests.downloads import command, exported
from tests.people import Visitor, everything_stored, open_study

FILES = Path(__file__).parents[2] / "judgments"
BARE = "participant,stimulus,agent,response"
PAGE = "/studies/small/data/?source=imported"


@pytest.fixture
def bring(study, bring_to):
    return partial(bring_to, study)


@pytest.fixture
def upload(study, owner_client):
    solve_protocol(study.protocol)

    def send(codes="", **rows_by_name):
        files = [
            SimpleUploadedFile(f"{name}.csv", f"{BARE}\n{rows}".encode())
            for name, rows in rows_by_name.items()
        ]
        owner_client.post("/studies/small/data/import/", {"file": files, "codes": codes})

    return send


@pytest.fixture
def paper_study(owner):
    return open_study(owner, builtin_stimuli("social-goals"))


def states(study):
    people = exported(study, "participants", "imported")
    return {p["participant"]: (p["status"], p["excluded"] == "True") for p in people}


@pytest.mark.parametrize(
    ("name", "judgments", "people", "note"),
    [
        ("two-sheets.xlsx", 280, 5, 'Read the sheets "Monday", "Tuesday".'),
        ("jspsych-long.csv", 8, 2, "Left out 2 rows without a trial (rows 2, 7)."),
        ("psychopy-long.csv", 4, 1, 'columns "trials.thisN", "welcome.started", "date".'),
        ("qualtrics-wide.csv", 8, 2, 'Ignored the column "StartDate".'),
    ],
)
def test_files_as_their_programs_saved_them(paper_study, name, judgments, people, note):
    assert note in command("import_judgments", paper_study.slug, FILES / name)
    assert len(exported(paper_study, "judgments", "imported")) == judgments
    assert list(states(paper_study).values()) == [("finished", False)] * people


def test_no_one_counts_whom_the_file_marks_otherwise(paper_study, tmp_path):
    with pytest.raises(CommandError, match=r'Row 14: status "withdrawn" .* Remove their rows'):
        command("import_judgments", paper_study.slug, FILES / "status.csv")
    assert states(paper_study) == {}
    rest = [line for line in (FILES / "status.csv").read_text().splitlines() if "S3" not in line]
    (tmp_path / "rest.csv").write_text("\n".join(rest))
    command("import_judgments", paper_study.slug, tmp_path / "rest.csv", FILES / "exclude.csv")
    assert states(paper_study) == {
        "S1": ("active", False),
        "S2": ("active", False),
        "S4": ("finished", True),
        "E1": ("finished", True),
    }


@pytest.mark.parametrize(
    ("column", "value", "state"),
    [
        ("Finished", "False", ("active", False)),
        ("Include", "no", ("finished", True)),
        ("status", "Completed", ("finished", False)),
        ("status", "pending", None),
        ("Exclude", "maybe", None),
        ("withdrawn", "yes", None),
    ],
)
def test_a_person_s_state_is_understood_or_refused(study, bring, column, value, state):
    lines = f"{BARE},{column}", f"ann,meet,a,avoiding,{value}"
    if state:
        bring(*lines)
        assert states(study) == {"ann": state}
    else:
        with pytest.raises(CommandError, match=f'Row 2: \\w+ "{value}"'):
            bring(*lines)


@pytest.mark.parametrize(
    ("column", "yes"), [("include", "yes"), ("finished", "1"), ("status", "complete")]
)
def test_someone_left_unticked_beside_ticked_people_is_not_assumed_in(study, bring, column, yes):
    ticked = f"{BARE},{column}", f"ann,meet,a,avoiding,{yes}", "ann,meet,b,avoiding,"
    with pytest.raises(CommandError, match=r'Row 4: \w+ is empty for participant "bob"'):
        bring(*ticked, "bob,meet,a,avoiding,")
    bring(*ticked)
    assert states(study) == {"ann": ("finished", False)}


def test_marking_only_those_who_do_not_count_leaves_the_others_in(study, bring):
    bring(f"{BARE},include,late", "ann,meet,a,avoiding,no,yes", "bob,meet,a,avoiding,,")
    assert states(study) == {"ann": ("finished", True), "bob": ("finished", False)}


def test_ignored_columns_are_named(bring):
    said = bring(f"{BARE},Dropped out,rt_ms,source", "ann,meet,a,avoiding,yes,900,MTurk")
    assert 'Ignored the columns "Dropped out", "rt_ms".' in said
    assert 'Ignored the column "source", which says "mturk".' in said


def test_short_runs_that_count_as_finished_are_named(bring):
    full = [f"{p},{s},{a},avoiding" for p in ("ann", "bo") for s in ("meet", "chase") for a in "ab"]
    assert "under half" not in bring(BARE, *full)
    assert 'others did: "cy".' in bring(BARE, *full, "cy,meet,a,avoiding")


def test_someone_unfinished_with_every_trial_shows_on_every_page(study, bring, owner_client):
    solve_protocol(study.protocol)
    rows = [f"ann,{s},{a},avoiding,active" for s in ("meet", "chase") for a in "aabb"]
    bring(f"{BARE},status", *rows)
    ann = study.participants.get()
    assert (ann.status, ann.answered) == ("active", study.protocol.trial_count)
    for page in ("", "participants/", f"participants/{ann.pk}/", "data/"):
        assert owner_client.get(f"/studies/small/{page}?source=imported").status_code == 200


@pytest.mark.parametrize(
    ("first", "second"),
    [("P01", "p01"), ("7", "007"), ("007", "7"), ("P01", "P1"), ("s 1", "S_1"), ("Émile", "émile")],
)
def test_ids_that_may_be_one_person_are_refused_by_name(study, bring, first, second):
    rows = [f"{first},meet,a,avoiding", f"{second},chase,a,avoiding"]
    with pytest.raises(CommandError, match=f'Row 3: .*"{second}" may be "{first}", in row 2'):
        bring(BARE, *rows)
    bring(BARE, rows[0])
    before = everything_stored()
    with pytest.raises(CommandError, match=f'Row 2: .*"{second}" may be "{first}", imported'):
        bring(BARE, rows[1])
    assert everything_stored() == before


def test_ids_that_merely_resemble_each_other_are_kept_apart(study, bring):
    ids = ["P1", "P10", "P100", "P11", "1-11", "11-1", "111", "1", "-1", "1.1", "0", "P"]
    bring(BARE, *(f"{each},meet,a,avoiding" for each in ids))
    assert len(states(study)) == len(ids)


def test_a_look_alike_who_arrives_during_an_import_stops_it(study, bring, tmp_path):
    def overtake(done, total):
        if Trial.objects.exists():
            bring(BARE, "p01,meet,a,avoiding")

    (tmp_path / "slow.csv").write_text(f"{BARE}\nP01,meet,a,avoiding")
    with pytest.raises(InputError, match="changed meanwhile"):
        import_judgments(study, tmp_path / "slow.csv", "me", progress=overtake)
    assert list(states(study)) == ["p01"]


def test_recruiter_ids_are_kept_apart_and_still_name_one_person(study, owner, bring):
    prolific = "5f3a9c0b2d4e6f7a8b9c0d1e"
    bring(BARE.replace("participant", "PROLIFIC_PID"), f"{prolific},meet,a,avoiding")
    assert "Updated 1 participant" in bring(BARE, f"{prolific},chase,a,avoiding")
    for table in ("judgments", "participants"):
        assert prolific not in command("export", "small", "--table", table, "--source=imported")
    [person] = exported(study, "participants", "imported", "--recruiter-ids")
    assert (person["recruiter_id"], person["trials"]) == (prolific, "2")
    erase(study.participants.get(), owner)
    assert prolific not in str(everything_stored())


def test_what_used_someone_still_goes_with_them_after_a_later_import(study, owner, bring):
    bring(BARE, "ann,meet,a,avoiding", "bo,meet,a,avoiding")
    fit = start_job("fit", owner, {}, team_id=study.team_id)
    record_use(fit, [study.participants.get(label="ann").pk])
    decide(study.participants.get(label="ann"), True, "asleep", owner)
    bring(BARE, "ann,chase,a,avoiding", "bo,chase,a,avoiding")
    ann = study.participants.get(label="ann")
    assert (ann.excluded, ann.decision, ann.broken_rules) == (True, "asleep", [])
    assert study.team.log.filter(participant=ann).count() == 1
    erase(study.participants.get(label="bo"), owner)
    assert Job.objects.exists()
    erase(ann, owner)
    assert not Job.objects.exists()


def test_the_command_goes_through_every_file_and_names_those_refused(study, tmp_path):
    for name, response in {"a": "9", "b": "1", "c": "8"}.items():
        (tmp_path / f"{name}.csv").write_text(f"{BARE}\n{name},meet,a,{response}")
    with pytest.raises(CommandError, match=r"(?s)from 2 files.*a\.csv: Row 2.*c\.csv: Row 2"):
        command("import_judgments", "small", *sorted(tmp_path.iterdir()), "--codes=1=avoiding")
    assert list(states(study)) == ["b"]


def test_a_refusal_stays_on_the_page_until_it_is_dismissed(upload, owner_client, run_jobs):
    upload(bad="\n".join(f"p{n},nowhere{n},a,avoiding" for n in range(300)))
    upload("1=avoiding", first="ann,meet,a,1", second="bo,meet,a,1")
    assert "with 2 more to follow" in owner_client.get(PAGE).text
    run_jobs()
    page = owner_client.get(PAGE).text
    assert "bad.csv" in owner_client.get("/studies/small/data/").text
    assert page.count("Added 1 judgment.") == 2
    assert page.count("is not in this study") == 3
    assert "Likewise 297 more rows." in page

    shown = Job.objects.get(status="failed").pk
    upload(worse="ann,meet,c,avoiding")
    run_jobs()
    owner_client.post("/studies/small/data/import/dismiss/", {"job": shown})
    page = owner_client.get(PAGE).text
    assert ("bad.csv" in page, "worse.csv" in page) == (False, True)


def test_viewers_do_not_see_what_a_refusal_quotes(study, upload, client, run_jobs):
    upload(bad="ann,meet,a,my secret")
    run_jobs()
    viewer = User.objects.create_user("viewer")
    study.team.memberships.create(user=viewer, role=Role.VIEWER)
    client.force_login(viewer, backend="django.contrib.auth.backends.ModelBackend")
    assert "my secret" not in client.get(PAGE).text


def test_a_waiting_import_survives_the_erasure_of_anyone_else(
    study, owner, bring, upload, run_jobs
):
    bring(BARE, "ann,meet,a,avoiding", "bo,meet,a,avoiding")
    upload(others="bo,chase,a,avoiding\ncy,meet,a,avoiding", hers="ann,chase,a,avoiding")
    erase(Visitor(study).enrolled().row, owner)
    erase(study.participants.get(label="ann"), owner)
    run_jobs()
    assert list(states(study)) == ["bo", "cy"]
    assert "was erased while it waited" in Job.objects.get(status="failed").error


def test_a_report_goes_with_anyone_whom_it_names(study, owner, bring, upload, run_jobs):
    twice = "annabel,meet,a,avoiding\n" * 3
    upload(before=twice, annabel_session="annabel,meet,a,avoiding", other="bo,meet,a,avoiding")
    run_jobs()
    upload(after="annabel,meet,a,approaching")
    run_jobs()
    assert Job.objects.filter(error__contains="annabel").count() == 2
    erase(study.participants.get(label="annabel"), owner)
    assert "annabel" not in str(everything_stored())
    assert [job.inputs["file"] for job in Job.objects.all()] == ["other.csv"]


def test_an_import_that_the_first_release_queued_still_runs(study, owner, run_jobs):
    content = base64.b64encode(zlib.compress(f"{BARE}\nann,meet,a,avoiding".encode())).decode()
    start_job("importing", owner, {"file": "old.csv"}, [content], study.team_id)
    run_jobs()
    assert list(states(study)) == ["ann"]
