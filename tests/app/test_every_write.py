"""Every researcher's write, sent twice and from a stale page.

The writes are those of `addresses.py`, which must list every address. A new one fails here until
`TYPED` holds values with which it really changes something.
"""

import json
from contextlib import contextmanager
from urllib.parse import urlsplit

import pytest
from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import transaction
from django.urls import reverse

from experiment_app.jobs.queue import start_job
from experiment_app.lab.sets import create_set
from experiment_app.models import (
    Analysis,
    Job,
    LabSet,
    LabStimulus,
    Participant,
    Recording,
    RecordingCollection,
    RecruiterId,
    Study,
    Team,
)
from experiment_app.recordings.analyses import cancel_all
from experiment_app.recordings.collections import create_collection
from experiment_app.recordings.uploads import upload
from experiment_app.studies.parts import add_ready_made
from models_engine.stimuli.reading import MAX_STIMULI
from tests.app.addresses import KINDS, LEAST, Who, build_world, chase, predictions_file
from tests.pages import PageForm, forms_on
from tests.people import SMALL_SET, everything_stored, open_study
from tests.tracks import boris_csv

WRITES = [write for write in LEAST if write[1] != "get"]
ONLY_READ = {
    "participants",
    "preview-texts",
    "preview-part",
    "lab-explain",
    "lab-check",
    "recordings",
    "video",
}
DRAWN = {"id": "new", "rows": ["...", "..."], "a": [[0, 0], [0, 1]], "b": [[1, 2], [1, 1]]}


def stimulus_file(text):
    stimuli = SMALL_SET | {"stimuli": [SMALL_SET["stimuli"][0] | {"id": text}]}
    return {"file": SimpleUploadedFile("set.json", json.dumps(stimuli).encode())}


def boris_file(text):
    return {"file": SimpleUploadedFile("boris.csv", boris_csv({text: [("A", "chase", 1, 2)]}))}


def title(text):
    return {"title": text}


def first_recording():
    return Recording.objects.earliest("pk").pk


def joinable():
    return list(Recording.objects.filter(name__startswith="mouse").values_list("pk", flat=True))


def upload_two_mice():
    for name in ("mouse1.csv", "mouse2.csv"):
        track = SimpleUploadedFile(name, b"time,x,y\n0,1,1\n0.5,2,2\n1,3,3")
        upload(RecordingCollection.objects.get(), [track], {}, User.objects.get(username="owner"))


def overfill_set():
    entry = LabStimulus.objects.first()
    LabStimulus.objects.bulk_create(
        LabStimulus(lab_set=entry.lab_set, name=f"s{n}", content=entry.content)
        for n in range(MAX_STIMULI)
    )


def recruit_from_prolific(status=""):
    person = Participant.objects.get()
    ids = {"recruiter": "prolific", "value": "p1", "session": "s1", "status": status}
    RecruiterId.objects.create(participant=person, study=person.study, **ids)


def submissions_file(text):
    rows = f"Submission id,Participant id,Status,Completion code\ns1,p1,APPROVED,{text}"
    return {"file": SimpleUploadedFile("prolific.csv", rows.encode())}


# Some writes act only in a particular state.
PREPARE = {
    **dict.fromkeys(["collection-join", "api-join", "collection-cancel"], upload_two_mice),
    "collection-resume": lambda: (upload_two_mice(), cancel_all(RecordingCollection.objects.get())),
    "recording-answer": lambda: Analysis.objects.update(needs="fps", finished=False),
    "collection-reference": lambda: Recording.objects.update(group="mine"),
    **dict.fromkeys(["submissions", "bonuses"], recruit_from_prolific),
    "erase-returned": lambda: recruit_from_prolific("returned"),
    "arrange-part": lambda: add_ready_made(Study.objects.earliest("pk"), "feedback", "owner"),
    "lab-split": overfill_set,
    "lab-found": lambda: Job.objects.filter(kind="design").update(
        status="done", result=json.dumps(SMALL_SET)
    ),
    "study-delete": lambda: Participant.objects.all().delete(),
}
# What someone enters, given a text that marks it as theirs.
TYPED = {
    **dict.fromkeys(["new-study", "lab-new-set", "procedure"], title),
    **dict.fromkeys(["lab-rename", "collection-rename"], title),
    **dict.fromkeys(["api-collections", "api-collection"], title),
    **dict.fromkeys(["stimuli", "lab-set"], stimulus_file),
    **dict.fromkeys(["scorings-import", "api-scorings"], boris_file),
    **dict.fromkeys(["recording-label", "api-recording"], lambda text: {"label": text}),
    **dict.fromkeys(["scoring", "api-scoring"], lambda text: {"start": len(text)}),
    **dict.fromkeys(
        ["team", "lab-team", "collection-team"], lambda text: {"username": "outsider", "role": 1}
    ),
    "password": lambda text: {
        "old_password": "a long test password",
        "new_password1": f"{text} and some more",
        "new_password2": f"{text} and some more",
    },
    "models": lambda text: {"name": text, "file": predictions_file(), "partial": "on"},
    "api-tokens": lambda text: {"name": text},
    "texts": lambda text: {"consent": text},
    "questions": lambda text: {"ready_made": "demographics"},
    "design": lambda text: {"flip": None},
    "edit-part": lambda text: {"text": text, "options_label": ["Yes", "No"]},
    "arrange-part": lambda text: {"id": "strategy", "action": "up", "seen": None},
    "ticked-stimuli": lambda text: {"stimulus": "meet", "action": "remove"},
    "recruitment": lambda text: {"completed_code": text},
    "study-status": lambda text: {"status": "paused"},
    "participant": lambda text: {"excluded": "on", "reason": text},
    "import": lambda text: {"file": SimpleUploadedFile("answers.csv", text.encode())},
    "submissions": submissions_file,
    "bonuses": lambda text: {"people": Participant.objects.get().pk, "amount": len(text)},
    "erase-returned": lambda text: {"people": getattr(Participant.objects.first(), "pk", 0)},
    "lab-start-set": lambda text: DRAWN | title(text),
    "lab-use": lambda text: {"study": "small"},
    "lab-remove": lambda text: {"revision": 1},
    "lab-add": lambda text: DRAWN | {"id": text},
    "lab-replace": lambda text: DRAWN | {"id": text, "revision": 1},
    "api-upload": lambda text: {"file": chase(f"{text}.csv")},
    "collection-method": lambda text: {"method": "paper"},
    "collection-chase": lambda text: {"distance": len(text), "speed": 1, "shortest": 1},
    "collection-labels": lambda text: {f"label-{first_recording()}": text},
    "collection-groups": lambda text: {f"group-{first_recording()}": text},
    "collection-reference": lambda text: {"reference": text},
    "recording-answer": lambda text: {"fps": 30},
    "collection-join": lambda text: {"recording": joinable()},
    "api-join": lambda text: {"recordings": joinable()},
    "recording-names": lambda text: {"name-0": text},
    "recording-correct": lambda text: {"unit": text},
}
# Forms that overwrite a stored text. A colleague's newer text must survive a stale copy of each.
EDITS = """procedure texts stimuli recruitment participant lab-rename lab-replace collection-rename
    recording-label recording-names recording-correct collection-groups""".split()  # noqa: SIM905
# A stale page that says to delete something does delete it.
DELETES = {
    "erase-returned",
    "erase",
    "clear-source",
    "lab-delete",
    "collection-delete",
    "recording-delete",
}


@pytest.fixture
def site(owner, owner_client, study, run_jobs):
    clients, url_of = build_world(owner, owner_client, study, run_jobs)
    start_job("importing", owner, {"file": "bad.csv"}, team_id=study.team_id)
    Job.objects.filter(kind="importing").update(status="failed", error="It is empty.")
    return clients, url_of


def open_pages(client, url_of):
    """Opens every page. Returns a function that sends a write as those pages would."""
    forms = {}
    for name, method in LEAST:
        if method == "get" and not name.startswith("api-"):
            page = client.get(url_of(name))
            if page["Content-Type"].startswith("text/html"):
                for form in forms_on(client, url_of(name), page):
                    path = urlsplit(form.action).path
                    if path not in forms or "seen" in dict(form.fields):  # prefer an editing form
                        forms[path] = form
    token = forms[reverse("logout")].fields
    opened = token[0][1]
    prepared = {write: url_of(write[0]) for write in WRITES}

    def send(name, method, text):
        url, typed = prepared[name, method], TYPED.get(name, lambda text: {})(text) if text else {}
        if not url.startswith("/api/"):
            if name == "clear-source":
                url += "?source=pilot"
            return forms.get(url, PageForm(client, url, token)).send(**typed)
        content = {} if "file" in typed else {"content_type": "application/json"}
        return getattr(client, method)(url, typed, headers={"Idempotency-Key": opened}, **content)

    return send


@contextmanager
def undone(client):
    session = client.cookies["sessionid"].value
    with transaction.atomic():
        yield
        transaction.set_rollback(True)
    client.cookies["sessionid"] = session


def stored(*without):
    left_out = ("django_session", "submission", *without)
    return {name: rows for name, rows in everything_stored().items() if not name.endswith(left_out)}


def test_a_write_that_is_sent_twice_is_done_once(site):
    clients, url_of = site
    client, wrong = clients[Who.OWNER], []
    send = open_pages(client, url_of)
    for name, method in WRITES:
        with undone(client):
            PREPARE.get(name, lambda: None)()
            before = stored()
            first = send(name, method, "mine")
            once = stored()
            second = send(name, method, "mine")
            if (once == before) != (name in ONLY_READ):
                wrong.append((name, method, "this test does not exercise it", first.status_code))
            replies = [(reply.status_code, reply.get("Location")) for reply in (first, second)]
            if stored() != once or replies[0] != replies[1]:
                wrong.append((name, method, replies))
    assert not wrong, wrong


@pytest.mark.parametrize("text", ["", "mine"], ids=["untouched", "edited"])
def test_a_stale_page_does_not_undo_a_colleagues_edits(site, text):
    clients, url_of = site
    client, wrong = clients[Who.OWNER], []
    send = open_pages(client, url_of)
    marks = {name: f"theirs-{number}." for number, name in enumerate(EDITS)}
    colleague = open_pages(clients[Who.EDITOR], url_of)
    for name, mark in marks.items():
        colleague(name, "put" if name == "lab-replace" else "post", mark)

    def lost():
        present = str(stored("logentry", "version", "job", "jobpiece"))
        return {name for name, mark in marks.items() if mark not in present}

    assert lost() == set()
    for name, method in WRITES:
        # A program's PATCH names the one value that it means to replace.
        if name not in DELETES and method not in ("patch", "delete"):
            with undone(client):
                send(name, method, text)
                wrong += [(name, "undid", edit) for edit in lost()]
    assert not wrong, wrong


def test_a_stale_page_cannot_reach_what_took_the_place_of_its_subject(site, owner, study):
    clients, url_of = site
    send = open_pages(clients[Who.OWNER], url_of)
    titles = {
        model: model.objects.earliest("pk").title for model in (Study, LabSet, RecordingCollection)
    }
    Team.objects.all().delete()
    open_study(owner, title=titles[Study])
    create_set(titles[LabSet], owner, study.protocol.stimulus_set.stimuli)
    create_collection(titles[RecordingCollection], owner)
    before = stored()
    for name, method in WRITES:
        if KINDS[name] in ("study", "set", "collection"):
            assert send(name, method, "").status_code == 404, name
    assert stored() == before
