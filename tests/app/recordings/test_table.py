"""The table of behaviours, its groups and its scoring, through pages and endpoints.

Every mouse here is simulated.
"""

from dataclasses import replace

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from benchmarks.mice import mice
from experiment_app import models
from experiment_app.recordings.views import behaviours as views
from models_engine.playground.behaviours import ChaseDefinition, compare_groups, measure
from models_engine.playground.readers import read_trajectory
from tests.app.recordings.yard import API, JSON, PAGE, rows_of
from tests.tracks import as_csv, boris_csv, game_csv

CHASE = {"distance": 15, "speed": 15, "shortest": 0.5, "unit": "cm"}
TABLE, GROUPS, SCORING = (f"{PAGE}{tab}/" for tab in ("table", "groups", "scoring"))


def import_boris(client, observations, address=f"{SCORING}import/"):
    return client.post(address, {"file": SimpleUploadedFile("b.csv", boris_csv(observations))})


def seen(form):
    """The hidden field with which a page says what it showed."""
    return str(form.seen()).split('value="')[1][:-2].replace("&quot;", '"')


@pytest.mark.parametrize("extra", [3, 0], ids=["a difference", "none"])
def test_forty_files_in_two_groups(client, upload, settled, extra):
    for first, group, more in ((0, "saline", 0), (20, "drug", extra)):
        seeds = range(first, first + 20)
        upload({f"{group}{n}.csv": as_csv(mice(n, chases=1 + n % 4 + more)[0]) for n in seeds})
        client.post(f"{GROUPS}assign/", {"containing": group.upper(), "group": group})
    client.post(f"{PAGE}chase/", CHASE)
    page = settled(GROUPS)
    rows = rows_of(client.get(f"{TABLE}groups.csv"))
    if not extra:
        assert "No reliable difference between “drug” and “saline” (20 and 20" in page.text
        assert {row["reliable"] for row in rows} == {"False"}
        return
    assert "in “drug” than in “saline”" in page.text
    by_measure = {(row["behaviour"], row["measure"]): row for row in rows}
    # Three more chases of 3 s in a minute.
    bouts, seconds = by_measure["defined_chase", "bouts"], by_measure["pursuit", "seconds"]
    assert 0 < float(bouts["low"]) < 3 < float(bouts["high"])
    assert 0 < float(seconds["low"]) < 9


def test_page_csv_and_endpoint_give_the_engines_rows(client, upload, settled, tmp_path):
    (tmp_path / "a.csv").write_bytes(as_csv(mice(0, chases=4)[0]))
    [number] = upload({"a.csv": (tmp_path / "a.csv").read_bytes()}, group="=Control")
    assert client.patch(API, {"chase": CHASE}, JSON).json()["chase"] == CHASE
    client.patch(f"{API}/recordings/{number}", {"names": {"resident": "<b>Rex"}}, JSON)
    assert client.get(f"{API}/table").status_code == 409

    measures = measure(read_trajectory(tmp_path / "a.csv"), chase=ChaseDefinition(**CHASE))
    about = {"recording": number, "file": "a.csv", "source": "recorded", "group": "=Control"}
    expected = [about | row for row in measures.named({"resident": "<b>Rex"}).rows()]
    assert settled(f"{API}/table").json()["rows"] == expected
    page = client.get(f"{TABLE}?behaviour=pursuit")
    assert page.context["rows"] == [row for row in expected if row["behaviour"] == "pursuit"]
    assert "<b>Rex" not in page.text
    for address in (f"{TABLE}behaviours.csv", f"{API}/table/behaviours.csv"):
        rows = rows_of(client.get(address))
        assert [float(row["seconds"]) for row in rows] == [row["seconds"] for row in expected]
        assert rows[0]["group"] == "'=Control"


def test_groups_of_unequal_length_are_compared_as_the_engine_does(
    client, upload, settled, tmp_path
):
    measured = {}
    for group, duration in (("long", 90), ("short", 40)):
        (tmp_path / group).write_bytes(as_csv(mice(0, chases=5, duration=duration)[0]))
        upload({"a.csv": (tmp_path / group).read_bytes()}, group=group)
        measured[group] = [measure(read_trajectory(tmp_path / group))]
    assert settled(f"{API}/table").json()["groups"]["measures"] == compare_groups(measured).measures
    assert "each is cut to 40 s" in client.get(GROUPS).text


def test_rows_are_paged_across_recordings(client, upload, settled, monkeypatch):
    monkeypatch.setattr(views, "PAGE_SIZE", 5)
    upload({"a.csv": as_csv(mice(0)[0]), "b.csv": game_csv(), "c.csv": as_csv(mice(1)[0])})
    rows = [r for r in settled(f"{API}/table").json()["rows"] if r["behaviour"] == "pursuit"]
    pages = client.get(TABLE).context["page"].paginator.page_range
    assert [row for n in pages for row in client.get(f"{TABLE}?page={n}").context["rows"]] == rows


def test_only_what_a_new_definition_changes_is_measured_again(client, upload, settled):
    upload({"a.csv": as_csv(mice(0, chases=4)[0])})
    client.post(f"{PAGE}chase/", CHASE)
    upload({"b.csv": as_csv(mice(1, chases=4)[0])})
    assert client.get(TABLE).context["job"].pieces.count() == 2  # a.csv, and the summary
    assert any(row["bouts"] for row in settled(TABLE).context["rows"])
    client.post(f"{PAGE}chase/", CHASE | {"speed": 500})
    assert {row["bouts"] for row in settled(TABLE).context["rows"]} == {0}
    assert models.ResultChunk.objects.filter(part__startswith="measures").count() == 2
    client.post(f"{PAGE}chase/", {"remove": ""})
    assert "defined_chase" not in settled(TABLE).context["behaviours"]


def test_a_definition_is_converted_or_refused_by_unit(client, upload, settled):
    trajectory, _ = mice(0, chases=4)
    for unit, scale in (("cm", 1), ("mm", 10), ("px", 10)):
        scaled = replace(trajectory, positions=trajectory.positions * scale, unit=unit)
        upload({f"{unit}.csv": as_csv(scaled)})
    refused = client.patch(API, {"chase": {"distance": 15, "speed": 15}}, JSON)
    assert "Say which unit" in refused.json()["detail"]
    client.post(f"{PAGE}chase/", CHASE)
    page = settled(TABLE)
    in_cm, in_mm = (row for row in page.context["rows"] if row["bouts"] > 1)
    assert in_cm["seconds"] == pytest.approx(in_mm["seconds"], abs=0.3)
    assert "The chase is defined in cm, but its positions are in px." in page.text


def test_stale_pages_keep_a_colleagues_edits(client, upload, settled):
    first, second = upload({"a.csv": as_csv(mice(0)[0]), "b.csv": as_csv(mice(1)[0])})
    client.post(f"{PAGE}chase/", CHASE)
    groups = {"seen": seen(settled(GROUPS).context["form"])}
    client.post(f"{GROUPS}assign/", groups | {f"group-{first}": "A", f"group-{second}": ""})
    client.post(f"{GROUPS}assign/", groups | {f"group-{first}": "", f"group-{second}": "B"})
    chase = CHASE | {"seen": seen(settled(TABLE).context["form"])}
    client.post(f"{PAGE}chase/", chase | {"speed": 20})
    client.post(f"{PAGE}chase/", chase | {"distance": 9})
    client.post(f"{PAGE}chase/", chase | {"remove": ""})
    stored = client.get(API).json()
    assert [recording["group"] for recording in stored["recordings"]] == ["A", "B"]
    assert stored["chase"] == CHASE | {"speed": 20, "distance": 9}
    assert "Too few recordings to compare “B” with “A”: 1 and 1." in settled(GROUPS).text
    client.post(f"{GROUPS}reference/", {"reference": "B"})
    assert "compare “A” with “B”" in settled(GROUPS).text


def test_simulated_games_are_marked_and_never_pooled_with_real_ones(owner_client, run_jobs):
    page = owner_client.post(reverse("sample-games")).url
    models.Recording.objects.exclude(name__in=["Simulated tag 1", "Simulated smear 1"]).delete()
    models.Job.objects.filter(analysis=None).delete()

    def settled(address):
        for _ in range(2):
            run_jobs()
            response = owner_client.get(page + address)
        return response

    assert all("Simulated data" in settled(tab).text for tab in ("table/", "groups/", "scoring/"))
    for name in ("behaviours", "groups"):
        assert {row["source"] for row in rows_of(settled(f"table/{name}.csv"))} == {"simulated"}
    address = f"/api/v1/collections/{models.RecordingCollection.objects.get().slug}/recordings"
    owner_client.post(address, {"file": SimpleUploadedFile("a.csv", game_csv()), "group": "Real"})
    assert "at least two groups" in settled("groups/").text
    assert "2 simulated" in owner_client.get("/recordings/").text


def test_scored_bouts_line_up_with_tracks_that_start_late(client, upload, settled):
    trajectory, bouts = mice(0, chases=4)
    scored = [("Resident", "chase", start + 100, end + 100) for start, end in bouts]
    import_boris(client, {"pair 1": scored, "pair 2": scored})
    [number] = upload({"Pair_01DLC_resnet50.csv": as_csv(trajectory, start=100)})
    client.post(f"{PAGE}chase/", CHASE)
    page = settled(SCORING)
    chosen = page.context["chosen"]
    assert (page.context["unmatched"], chosen["scored_bouts_found"]) == (1, 4)
    assert chosen["kappa"] > 0.6
    assert float(rows_of(client.get(f"{TABLE}agreement.csv"))[0]["kappa"]) == chosen["kappa"]
    lanes = client.get(f"{PAGE}{number}/").context["player"]["lanes"]
    assert lanes[-1] == {"kind": "scored", "name": "Resident: chase", "bouts": [*map(list, bouts)]}

    first, second = client.get(f"{API}/scorings").json()
    client.post(f"{SCORING}{second['id']}/", {"recording": number, "start": 0})
    assert [s["recording"] for s in client.get(f"{API}/scorings").json()] == [None, number]
    assert "4 of 4 scored bouts lie outside the tracks" in settled(SCORING).text
    assert client.patch(f"{API}/scorings/{second['id']}", {"start": "nan"}, JSON).status_code == 400
    client.patch(f"{API}/scorings/{second['id']}", {"start": None}, JSON)
    assert settled(SCORING).context["chosen"] == chosen
    assert client.patch(f"{API}/scorings/{first['id']}", {"recording": 99}, JSON).status_code == 400


def test_an_import_replaces_its_observation_and_goes_with_the_recording(client, upload, settled):
    [number] = upload({"a.csv": as_csv(mice(0)[0])})
    import_boris(client, {"a": [("", "secret", 1, 2)]})
    settled(SCORING)
    stored = import_boris(client, {"a": [("", "other", 1, 2)] * 2}, f"{API}/scorings").json()
    assert [(s["name"], s["bouts"], s["recording"]) for s in stored] == [("a", 2, number)]
    assert settled(SCORING).context["scored_names"] == ["other"]
    refused = import_boris(
        client, {"a": [("", "x", 1, 2)], "b": [("", "x", 3, 2)]}, f"{API}/scorings"
    )
    assert refused.json()["detail"] == "b.csv: Row 3: it stops at 2 s, before it starts."
    assert models.Scoring.objects.get().bout_count == 2
    client.delete(f"{API}/recordings/{number}")
    assert (models.Scoring.objects.count(), models.Job.objects.count()) == (0, 0)
