"""Joining files, and what the pages say of a story."""

from dataclasses import fields
from typing import get_args

from benchmarks.mice import mice
from experiment_app import models
from experiment_app.recordings.api.serializers import ReadOptionsSerializer
from experiment_app.recordings.forms import QUESTIONS, ReadingForm
from models_engine.playground.readers import Choice, ReadOptions
from tests.app.recordings.yard import API, JSON, PAGE, download, rows_of
from tests.tracks import as_csv, chase_csv, game_csv


def test_the_case_of_a_label_can_be_corrected(client, upload):
    first, second = upload({"a.csv": chase_csv(), "b.csv": chase_csv()}, wait=False)
    client.post(f"{PAGE}labels/", {f"label-{first}": "tag", f"label-{second}": "tag"})
    client.post(f"{PAGE}labels/", {f"label-{first}": "Tag", f"label-{second}": "tag"})
    assert [recording["label"] for recording in client.get(API).json()["recordings"]] == ["Tag"] * 2


def test_a_labelled_game_is_never_said_to_be_unlike_its_twin(client, upload, settled):
    first, _ = upload({"a.csv": game_csv(), "b.csv": game_csv()})
    client.post(f"{PAGE}{first}/label/", {"label": "Tag"})
    page = settled(f"{PAGE}compare/").text
    assert "(1.00)" in page
    assert "Like no labelled" not in page


def test_files_are_joined_as_they_are_uploaded_or_later(client, upload, run_jobs, monkeypatch):
    monkeypatch.setattr("experiment_app.recordings.chunks.CHUNK_BYTES", 4000)
    trajectory, _ = mice(0, chases=5)
    animals = [as_csv(trajectory, only=name) for name in trajectory.objects]
    upload({f"a_id{at}.csv": content for at, content in enumerate(animals)}, join=True)
    for trial in "bc":
        upload({f"{trial}_id{at}.csv": content for at, content in enumerate(animals)})
    page = client.get(PAGE)
    assert "4 files hold one animal each" in page.text
    by_page, by_api = ([member.pk for member in trial] for trial in page.context["trials"])
    client.post(f"{PAGE}join/", {"trial": " ".join(map(str, by_page))})
    assert client.post(f"{API}/join", {"recordings": by_api}, JSON).status_code == 200
    assert client.post(f"{API}/join", {"recordings": by_api}, JSON).status_code == 400
    run_jobs()

    joined = client.get(API).json()["recordings"]
    assert [r["name"] for r in joined] == [f"{trial}_id0.csv + id1" for trial in "abc"]
    assert models.Recording.objects.count() == models.Analysis.objects.count() == 3
    told = [client.get(f"{API}/recordings/{r['id']}/story").json()["pursuits"] for r in joined]
    assert told[0] == told[1] == told[2]
    assert [(p["agent"], p["target"]) for p in told[0]] == [("resident", "intruder")]


def test_a_joined_file_that_cannot_be_read_is_named(client, upload):
    upload({"good.csv": chase_csv(), "photo.csv": b"%PDF-1.7"}, join=True)
    assert client.get(API).json()["recordings"][0]["problem"].startswith("photo.csv: This is a PDF")


def test_every_question_of_the_readers_can_be_answered():
    options = {field.name for field in fields(ReadOptions)}
    assert set(QUESTIONS) == set(get_args(Choice))
    assert set(ReadingForm.base_fields) == set(ReadOptionsSerializer().fields) == options


def test_page_and_downloads_tell_the_same_pursuits(client, upload):
    [number] = upload({"a.csv": as_csv(mice(0, chases=5)[0])})
    [pursuit] = client.get(f"{API}/recordings/{number}/story").json()["pursuits"]
    rows = rows_of(client.get(f"{PAGE}{number}/download/bouts.csv"))
    listed = [[r["behaviour"], float(r["start"]), float(r["end"])] for r in rows if r["target"]]
    drawn = client.get(f"{PAGE}{number}/windows/0").json()["pursuits"]
    told = [[bout["kind"], bout["start"], bout["end"]] for bout in pursuit["intervals"]]
    assert listed == [bout[2:] for bout in drawn] == told
    chance = f"{pursuit['chance_seconds']:.1f}"
    assert f"chance gives {chance} s" in download(client, number, "narrative.txt")[1]
    assert client.get(f"{PAGE}{number}/").context["pursuits"][0]["agent"] == "resident"


def test_a_games_p_value_is_given_once_and_a_lone_pairs_beside_it(client, upload):
    game, pair = upload({"a.csv": game_csv("tag"), "b.csv": as_csv(mice(0, chases=5)[0])})
    for number, is_game in ((game, True), (pair, False)):
        page, text = (
            client.get(f"{PAGE}{number}/").text,
            download(client, number, "narrative.txt")[1],
        )
        lines = [line for line in text.splitlines() if line.startswith("Pursuit:")]
        assert page.count("tested as a whole (p ") == text.count("tested as a whole (p ") == is_game
        assert (">Test</th>" in page) != is_game
        assert {"(p " in line for line in lines} == {not is_game}


def test_an_outdated_story_says_so_until_it_is_analysed_again(client, upload, run_jobs):
    [number] = upload({"a.csv": chase_csv()})
    models.Analysis.objects.update(outdated=True)
    pages = [PAGE, f"{PAGE}{number}/", f"{PAGE}table/", f"{PAGE}compare/"]
    assert all("not tested against chance" in client.get(page).text for page in pages)
    assert "did not test it against chance" in download(client, number, "narrative.txt")[1]
    assert client.get(f"{API}/table").status_code == 400
    client.post(f"{PAGE}resume/")
    run_jobs()
    assert not any("tested against chance" in client.get(page).text for page in pages)


def test_the_papers_pages_say_what_to_expect(client, upload, settled):
    client.patch(API, {"method": "paper"}, JSON)
    number, _ = upload({"a.csv": chase_csv(), "b.csv": game_csv()})
    assert "no test against chance" in client.get(f"{PAGE}{number}/").text
    assert "several players, expect values near 0" in settled(f"{PAGE}compare/").text
    assert settled(f"{API}/table").json()["behaviours"] == ["approach", "avoid"]


def test_names_from_a_stale_page_never_reach_other_objects(client, upload, run_jobs):
    clips = {b"7": chase_csv(), b"8": chase_csv("fox", "hen")}
    rows = [row + b"," + clip for clip, table in clips.items() for row in table.splitlines()[1:]]
    [number] = upload({"all.csv": b"\n".join([b"t,id,x,y,trial", *rows])}, clip="7")
    form = {"ids": client.get(f"{PAGE}{number}/").context["ids_digest"]}
    client.post(f"{PAGE}{number}/names/", form | {"name-0": "Tom"})
    client.post(f"{PAGE}{number}/correct/", {"clip": "8"})
    run_jobs()
    page = client.post(f"{PAGE}{number}/names/", form | {"name-1": "Jerry"}, follow=True)
    assert "No name changed" in page.text
    assert models.Recording.objects.get().names == {"cat": "Tom"}


def test_the_upward_axis_is_asked_for_and_answered(client, upload, run_jobs):
    steps = [(n / 10, who, n + lead) for n in range(50) for who, lead in (("a", 0), ("b", 9))]
    rows = [f"{t},{who},{far},{far},{1.2 * far}" for t, who, far in steps]
    [number] = upload({"a.csv": "\n".join(["t,id,x,y,z", *rows]).encode()})
    assert "Which axis points up?" in client.get(PAGE).text
    client.post(f"{PAGE}{number}/answer/", {"up_axis": "y"})
    run_jobs()
    assert "with y as height" in client.get(f"{PAGE}{number}/").text
