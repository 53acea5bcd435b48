"""Repeated writes, stale pages and erasures, case by case. test_every_write.py tries them all."""

import re
import sqlite3
import subprocess
from contextlib import closing

import pytest
from django import forms
from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test import Client
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.servers import wait_until
from experiment_app.jobs.queue import start_job
from experiment_app.lab.sets import create_set, delete_set
from experiment_app.models import Job, LabSet, Study, Submission
from experiment_app.participation.erasure import erase, record_use
from experiment_app.participation.exclusion import decide
from experiment_app.protocol.loading import changed
from experiment_app.results.jobs import simulate
from experiment_app.studies.recruitment import set_recruitment
from experiment_app.web.editing import EditForm
from models_engine.errors import InputError
from tests.pages import form_on
from tests.people import Visitor, at_once


def test_two_people_saving_texts_keep_both_edits(study, owner_client):
    first, second = (form_on(owner_client, f"/studies/{study.slug}/texts/") for _ in "12")
    first.send(consent="Approved by the board.")
    second.send(debrief="Thanks!")
    study.refresh_from_db()
    assert study.protocol.texts["consent"] == "Approved by the board."
    assert study.protocol.texts["debrief"] == "Thanks!"


def test_a_conflict_is_shown_with_nothing_typed_lost(study, owner_client):
    address = f"/studies/{study.slug}/procedure/"
    first, second = (form_on(owner_client, address) for _ in "12")
    first.send(step_ms="300", max_replays="9", practice=None)
    refused = second.send(step_ms="600", title="Renamed")
    study.refresh_from_db()
    assert "this was changed to “300”" in refused.text
    assert (study.title, study.protocol.procedure.step_ms) == ("Small", 300)

    form_on(owner_client, address, page=refused).send()
    study.refresh_from_db()
    procedure = study.protocol.procedure
    assert (study.title, procedure.step_ms) == ("Renamed", 600)
    assert (procedure.max_replays, procedure.practice) == (9, False)


class PairForm(EditForm):
    left = forms.CharField(required=False)
    right = forms.CharField(required=False)


PAIRS = st.fixed_dictionaries({name: st.sampled_from(["", "a", "b"]) for name in ("left", "right")})


@settings(derandomize=True)
@given(shown=PAIRS, stored=PAIRS, typed=PAIRS)
def test_no_edit_is_dropped_in_silence(shown, stored, typed):
    seen = re.search('value="(.*)"', PairForm(initial=shown).seen())[1].replace("&quot;", '"')
    form = PairForm({**typed, "seen": seen}, initial=stored)
    for name in shown:
        edits = {stored[name], typed[name]} - {shown[name]}
        assert (name in form.errors) == (len(edits) == 2)
        if name not in form.errors:
            assert {form.cleaned_data[name]} == (edits or {shown[name]})


def test_a_stale_pause_button_does_not_undo_closing(study, owner_client):
    address = f"/studies/{study.slug}/"
    first, second = (form_on(owner_client, address, f"{address}status/") for _ in "12")
    first.send(status="closed")
    assert "It stays closed" in second.send(status="paused", follow=True).text
    assert Study.objects.get().status == "closed"


@pytest.mark.django_db(transaction=True)
def test_a_double_click_creates_one_study_and_both_replies_lead_to_it(owner_client):
    form = form_on(owner_client, "/new-study/")

    def click():
        tab = Client()
        tab.cookies.update(owner_client.cookies)
        return form.send(tab, title="Twice")["Location"]

    assert at_once([click] * 4) == ["/studies/twice/"] * 4
    assert Study.objects.count() == 1


def test_the_same_values_from_a_fresh_page_are_a_new_write(owner_client):
    for _ in "12":
        form_on(owner_client, "/new-study/").send(title="Same")
    assert Study.objects.count() == 2


def test_another_file_from_the_same_page_is_a_new_write(study, owner_client):
    form = form_on(owner_client, "/new-study/")
    for step_ms in (400, 500):
        content = changed(study.protocol, procedure={"step_ms": step_ms}).to_json().encode()
        form.send(title="From a file", file=SimpleUploadedFile("protocol.json", content))
    assert Study.objects.filter(title="From a file").count() == 2


def test_a_refused_form_is_not_remembered(study, owner_client):
    form = form_on(owner_client, f"/studies/{study.slug}/team/")
    assert "no account named" in form.send(username="newcomer").text
    assert not Submission.objects.exists()
    User.objects.create_user("newcomer")
    form.send(username="newcomer")
    assert study.team.memberships.count() == 2


def test_an_old_tab_cannot_delete_a_new_set_of_the_same_title(owner, owner_client):
    old = create_set("Mine", owner, ())
    tab = form_on(owner_client, old.get_absolute_url(), f"{old.get_absolute_url()}delete/")
    delete_set(old)
    new = create_set("Mine", owner, ())
    assert tab.send().status_code == 404
    assert list(LabSet.objects.all()) == [new]


@pytest.mark.parametrize(("replace", "models"), [(False, {"L2", "H2"}), (True, {"H2"})])
def test_simulations_that_wait_together_act_as_if_in_turn(study, owner, run_jobs, replace, models):
    for model in ("L2", "H2"):
        simulate.start(study, owner, 5, model, replace)
    run_jobs()
    origins = [person.origin for person in study.participants.all()]
    assert sorted(origins) == sorted([f"simulated from {model}" for model in models] * 5)


def test_a_simulation_that_is_run_again_adds_nobody(study, owner):
    job = simulate.start(study, owner, 5, "H1")
    for _ in "12":
        simulate.finish(job, [], lambda done, total: None)
    assert study.participants.count() == 5


def test_an_erasure_deletes_only_the_jobs_that_used_that_person(study, owner):
    stayer, leaver, passer_by = (Visitor(study).finished() for _ in range(3))
    kept, used, waiting = (start_job("fit", owner, {}, team_id=study.team_id) for _ in range(3))
    record_use(kept, [stayer.row.pk])
    record_use(used, [stayer.row.pk, leaver.row.pk])
    gone = passer_by.row.pk
    passer_by.send("delete", "run")
    assert Job.objects.count() == 3
    leaver.send("delete", "run")
    assert set(Job.objects.all()) == {kept, waiting}
    with pytest.raises(InputError, match="erased meanwhile"):
        record_use(waiting, [stayer.row.pk, gone])


def test_a_job_that_is_run_again_records_each_person_once(study, owner):
    first, second = (Visitor(study).finished().row.pk for _ in range(2))
    job = start_job("fit", owner, {}, team_id=study.team_id)
    for used in ([first], [first, second, second], [second], []):
        record_use(job, used)
    assert sorted(job.participants.values_list("pk", flat=True)) == [first, second]


def test_an_erasure_leaves_the_rest_of_the_log_alone(study, owner, owner_client):
    person = Visitor(study).finished().row
    person.label = "study"
    person.save()
    decide(person, True, "Distracted", owner)
    log = f"/studies/{study.slug}/team/"
    assert "excluded a participant (study)" in owner_client.get(log).text
    erase(person, owner)
    page = owner_client.get(log).text
    assert "created the study" in page
    assert "excluded a participant<" in page


@pytest.mark.django_db(transaction=True)
def test_an_id_erased_during_a_backup_leaves_the_files_when_the_backup_ends(study, owner):
    set_recruitment(study, "prolific", {}, owner)
    person = Visitor(study, recruiter_id="5e9f00d1e2a7", recruiter_session="s1").finished().row
    if connection.vendor != "sqlite":
        erase(person, owner)  # PostgreSQL keeps old rows until its vacuum, as the docs say
        assert not study.participants.exists()
        return
    database = connection.settings_dict["NAME"]

    def is_gone():
        # Read by another process: closing the file here would drop SQLite's locks.
        return b"5e9f00d1e2a7" not in subprocess.check_output(["cat", database, f"{database}-wal"])

    with closing(sqlite3.connect(database)) as backup:
        backup.execute("BEGIN")
        backup.execute("SELECT * FROM experiment_app_recruiterid").fetchall()
        erase(person, owner)
        assert not is_gone()
    wait_until(is_gone, "the id to leave the files", 10)
