"""Recordings through their endpoints and pages. test_access.py covers who may use each."""

import csv
import io
import json
import random
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import timezone

from experiment_app import models
from experiment_app.jobs.queue import Cancelled
from experiment_app.recordings.collections import create_collection
from experiment_app.recordings.jobs import narrate as narrate_job
from experiment_app.recordings.uploads import MAX_RECORDINGS, store_upload
from experiment_app.storage.chunks import CHUNK_BYTES, read_chunks
from models_engine.errors import InputError
from models_engine.file_limits import MAX_BYTES
from models_engine.playground import compare, narrate
from models_engine.playground.readers import read_trajectory
from tests.app.recordings.yard import API, JSON, PAGE, download, states
from tests.tracks import chase_csv, game_csv


def test_stories_and_similarity_are_the_engines(client, upload, run_jobs, tmp_path):
    games = {"1.csv": game_csv("tag", 1), "2.csv": game_csv("tag", 2), "3.csv": game_csv("catch")}
    first, *_ = upload(games, wait=False)
    assert client.get(f"{API}/recordings/{first}/story").status_code == 409
    assert client.get(f"{API}/comparison").status_code == 409
    run_jobs()
    for name, content in games.items():
        (tmp_path / name).write_bytes(content)
    stories = [narrate(read_trajectory(tmp_path / name)) for name in games]
    about = {"file": "1.csv", "simulated": False, "label": None, "outdated": False}
    assert client.get(f"{API}/recordings/{first}/story").json() == about | stories[0].to_dict()

    client.patch(f"{API}/recordings/{first}", {"label": "Tag"}, JSON)
    assert client.get(f"{API}/comparison").status_code == 409
    run_jobs()
    result = client.get(f"{API}/comparison").json()
    assert result["similarity"] == pytest.approx(compare(stories), abs=1e-4)
    assert [entry["suggested_label"] for entry in result["recordings"]] == [None, "Tag", None]
    assert "Like no labelled one" in client.get(f"{PAGE}compare/").text


def test_bad_files_do_not_lose_the_others(client, run_jobs):
    files = {"empty.csv": b"", "photo.csv": b"%PDF-1.7", "good.csv": chase_csv()}
    sent = [SimpleUploadedFile(name, content) for name, content in files.items()]
    response = client.post(f"{API}/recordings", {"file": sent})
    assert response.json()["refused"] == ["empty.csv: The file is empty."]
    run_jobs()
    assert states(client) == ["failed", "done"]
    assert "This is a PDF" in client.get(response.json()["recordings"][0]["page"]).text


@pytest.mark.parametrize(
    "given", [{"fps": "0"}, {"fps": "nan"}, {"format": "gif"}, {"unit": "\0"}, {"file": "text"}]
)
def test_bad_options_store_nothing(client, given):
    sent = {"file": SimpleUploadedFile("a.csv", chase_csv()), **given}
    assert client.post(f"{API}/recordings", sent).status_code == 400
    assert not models.Recording.objects.exists()


def test_limits(client):
    collection = models.RecordingCollection.objects.get()
    file = SimpleUploadedFile("a.csv", b"x")
    file.size = MAX_BYTES + 1
    with pytest.raises(InputError, match="limit of 256 MB"):
        store_upload(collection, [file], {})
    many = [models.Recording(collection=collection) for _ in range(MAX_RECORDINGS)]
    models.Recording.objects.bulk_create(many)
    response = client.post(f"{API}/recordings", {"file": SimpleUploadedFile("a.csv", b"x")})
    assert "at most 500 recordings" in response.json()["detail"]


def test_a_file_is_kept_in_chunks_and_abandoned_ones_are_swept(client, upload):
    content = random.Random(0).randbytes(2 * CHUNK_BYTES + 5)
    collection = models.RecordingCollection.objects.get()
    stopped = store_upload(collection, [SimpleUploadedFile("a", content)], {})
    chunks = list(read_chunks(stopped.chunks.all()))
    assert (len(chunks), b"".join(chunks), states(client)) == (3, content, [])
    models.Recording.objects.update(created_at=timezone.now() - timedelta(hours=2))
    upload({"b.csv": chase_csv()}, wait=False)
    assert (models.Recording.objects.get().name, models.FileChunk.objects.count()) == ("b.csv", 1)


def test_an_answer_applies_to_the_chosen_files(client, upload, run_jobs):
    first, second, _ = upload({f"{n}.csv": chase_csv(time="frame") for n in range(3)})
    assert client.get(PAGE).text.count("How many frames a second") == 1
    client.post(f"{PAGE}{first}/answer/", {"fps": 20, "also": [second, "junk"]})
    run_jobs()
    assert states(client) == ["done", "done", "question"]

    client.post(f"{PAGE}{first}/correct/", {"fps": 50, "unit": "cm"})
    run_jobs()
    facts = client.get(f"{API}/recordings/{first}").json()["facts"]
    assert (facts["duration"], facts["unit"]) == (2, "cm")
    assert models.Analysis.objects.count() == models.Job.objects.count() == 3


def test_columns_can_be_chosen(client, upload, run_jobs):
    [number] = upload({"odd.csv": chase_csv().replace(b"t,id,x,y", b"t,id,foo,bar")})
    assert client.get(f"{API}/recordings/{number}").json()["needs"] == "x_column"
    assert client.get(f"{API}/recordings/{number}/story").status_code == 400
    options = {"x_column": "foo", "y_column": "bar"}
    client.patch(f"{API}/recordings/{number}", {"options": options}, JSON)
    run_jobs()
    assert states(client) == ["done"]


def test_one_of_several_clips_can_be_chosen(client, upload, run_jobs):
    clips = {b"7": chase_csv(), b"8": chase_csv("fox", "hen")}
    rows = [row + b"," + clip for clip, table in clips.items() for row in table.splitlines()[1:]]
    [number] = upload({"all.csv": b"\n".join([b"t,id,x,y,trial", *rows])}, clip="9")
    asked = client.get(f"{API}/recordings/{number}").json()
    assert (asked["needs"], asked["layout"]["clips"]) == ("clip", ["7", "8"])
    client.post(f"{PAGE}{number}/answer/", {"clip": "8"})
    run_jobs()
    assert client.get(f"{API}/recordings/{number}/story").json()["objects"] == ["fox", "hen"]


def test_cancelling_and_changing_method(client, upload, run_jobs):
    [number] = upload({"a.csv": chase_csv()}, wait=False)
    client.post(f"{PAGE}cancel/")
    run_jobs()
    assert states(client) == ["cancelled"]
    client.post(f"{PAGE}resume/")
    run_jobs()
    client.post(f"{PAGE}method/", {"method": "paper"})
    assert states(client) == ["running"]
    run_jobs()
    assert client.get(f"{API}/recordings/{number}/story").json()["method"] == "paper"
    assert client.get(f"{PAGE}{number}/").status_code == 200
    client.patch(API, {"method": "default"}, JSON)
    assert states(client) == ["done"]


def test_names_stay_text(client, upload):
    [number] = upload({'ü "x".csv': chase_csv("=cmd()", "{0}")})
    address = f"{API}/recordings/{number}"
    for names in ({"dog": "Rex"}, {"{0}": "=cmd()"}, {"{0}": "x" * 61}):
        assert client.patch(address, {"names": names}, JSON).status_code == 400
    assert client.patch(address, {"names": {"{0}": "<b>Jerry"}}, JSON).status_code == 200
    page = client.get(f"{PAGE}{number}/").text
    assert "&lt;b&gt;Jerry" in page
    assert "<b>Jerry" not in page
    disposition, table = download(client, number, "intervals.csv")
    assert disposition == 'attachment; filename="u-x-intervals.csv"'
    row = next(r for r in csv.DictReader(io.StringIO(table)) if r["relation"] == "approach")
    assert (row["agent"], row["target"], row["target_name"]) == ("'=cmd()", "{0}", "<b>Jerry")


def test_labels_are_saved_together_and_share_a_spelling(client, upload):
    first, second = upload({"a.csv": chase_csv(), "b.csv": chase_csv()}, wait=False)
    client.post(f"{PAGE}labels/", {f"label-{first}": " Tag", f"label-{second}": ["", "TAG"]})
    assert [recording["label"] for recording in client.get(API).json()["recordings"]] == ["Tag"] * 2


def test_samples_are_marked_simulated_in_every_download(owner_client):
    page = owner_client.post(reverse("sample-games")).url
    analysis = models.Analysis.objects.earliest("pk")
    narrate_job.finish(analysis.job, [], lambda done, total: None)
    assert "Simulated data" in owner_client.get(f"{page}{analysis.recording_id}/").text
    for file, mark in (
        ("intervals.csv", ",simulated,"),
        ("bouts.csv", ",simulated,"),
        ("narrative.txt", "Simulated data"),
        ("story.json", '"simulated": true'),
    ):
        response = owner_client.get(f"{page}{analysis.recording_id}/download/{file}")
        assert "simulated" in response["Content-Disposition"]
        assert mark in b"".join(response.streaming_content).decode()


def everything_stored():
    with connection.cursor() as cursor:
        for table in connection.introspection.table_names():
            cursor.execute(f'SELECT * FROM "{table}"')
            for row in cursor.fetchall():
                yield from (str(bytes(c) if isinstance(c, memoryview) else c) for c in row)


def test_deleting_leaves_nothing_behind(client, upload, run_jobs):
    number, _ = upload({"secret.csv": chase_csv("secret-child"), "other.csv": chase_csv()})
    client.post(f"{PAGE}{number}/label/", {"label": "secret game"})
    client.get(f"{API}/comparison")
    run_jobs()
    assert json.loads(download(client, number, "story.json")[1])[0]["label"] == "secret game"
    client.post(f"{PAGE}method/", {"method": "paper"})
    assert any("secret-child" in cell for cell in everything_stored())
    assert client.delete(f"{API}/recordings/{number}").status_code == 204
    run_jobs()
    assert not any("secret" in cell for cell in everything_stored())
    assert states(client) == ["done"]
    assert models.Job.objects.count() == 2

    assert client.delete(API).status_code == 204
    kinds = (models.Recording, models.Analysis, models.FileChunk, models.ResultChunk, models.Job)
    assert [kind.objects.count() for kind in kinds] == [0] * len(kinds)


@pytest.mark.django_db(transaction=True)
def test_a_recording_may_be_deleted_while_it_is_analysed(client, upload):
    [number] = upload({"a.csv": chase_csv()}, wait=False)

    def delete_midway(done, total):
        if done >= 25:
            client.delete(f"{API}/recordings/{number}")

    with pytest.raises(Cancelled):
        narrate_job.finish(models.Job.objects.get(), [], delete_midway)
    assert not models.ResultChunk.objects.exists()


def test_queries_do_not_grow_with_recordings(client, upload):
    def queries():
        with CaptureQueriesContext(connection) as captured:
            assert [client.get(page).status_code for page in (PAGE, API)] == [200, 200]
        return len(captured)

    files = {"a.csv": chase_csv(), "b.csv": chase_csv(time="frame")}
    upload(files)
    few = queries()
    upload(files)
    upload(files, wait=False)
    assert queries() == few


def test_a_session_needs_the_csrf_token_to_upload(client):
    strict = Client(enforce_csrf_checks=True)
    strict.cookies = client.cookies
    response = strict.post(f"{API}/recordings", {"file": SimpleUploadedFile("a", chase_csv())})
    assert response.status_code == 403


def test_an_address_reserved_under_the_stored_key_is_not_given_out_again(django_user_model):
    models.UsedSlug.objects.create(model="collection", slug="mice")
    owner = django_user_model.objects.create(username="maker")
    assert create_collection("Mice", owner).slug == "mice-2"
