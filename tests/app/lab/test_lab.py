"""Stimulus sets: saving, conflicts, files, searches, and their use in studies."""

import html
import json
import re
import subprocess
import sys

import pytest
from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from experiment_app.accounts.teams import set_role
from experiment_app.lab.sets import add_stimuli, create_set
from experiment_app.models import Job, LabSet, Role, Study
from experiment_app.studies.lifecycle import edit_protocol
from models_engine.planning import predict
from models_engine.stimuli import BUILTIN_SETS, builtin_stimuli, parse_stimuli, read_stimuli
from tests.people import SMALL_SET, Visitor, open_study

DRAWN = {
    "id": "mine",
    "maze": "hall",
    "rows": ["...", ".#.", "..."],
    "a": [[0, 0], [0, 1]],
    "b": [[2, 2], [2, 1]],
    "factors": {"zeta": "1", "gap": "<left>"},
}


@pytest.fixture
def lab_set(owner):
    return create_set("Doors", owner, parse_stimuli(SMALL_SET))


def upload(content):
    return SimpleUploadedFile("set.json", json.dumps(content).encode())


def save_over(client, entry, **changes):
    url = f"/api/lab/sets/{entry.lab_set.slug}/stimuli/{entry.pk}"
    return client.put(url, DRAWN | {"revision": entry.revision} | changes, "application/json")


def ids(lab_set):
    return [stimulus.id for stimulus in lab_set.stimulus_set()]


def test_a_drawn_stimulus_is_exported_as_it_was_saved(owner_client):
    reply = owner_client.post("/api/lab/sets", DRAWN | {"title": "New"}, "application/json")
    assert owner_client.get(reply.json()["page"]).status_code == 200

    [stimulus] = read_stimuli(owner_client.get("/lab/sets/new/stimuli.json").content)
    assert (stimulus.id, stimulus.maze.name) == ("mine", "hall")
    assert (stimulus.maze.rows, stimulus.b) == (("...", ".#.", "..."), ((2, 2), (2, 1)))
    assert list(stimulus.factors.items()) == [("zeta", "1"), ("gap", "<left>")]
    assert LabSet.objects.get().team.log.last().action == "exported the set"


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"a": [[0, 0], [1, 1]]}, "Red is inside the wall"),
        ({"a": [[0, 0], [0, 1], [0, 2]]}, "Red stops after step 2 and Green after step 1"),
        ({"b": [[2, 2], [0, 0]]}, "Green jumps from"),
        ({"a": []}, "Each path needs a start"),
        ({"id": ""}, "The stimulus id must be printable text"),
        ({"maze": "x" * 65}, "The maze name must be"),
        ({"factors": {"gap": ""}}, "The level of “gap” must be"),
        ({"factors": {f"f{n}": "1" for n in range(21)}}, "at most 20 factors"),
        ({"rows": ["..", "."]}, "same length"),
        ({"b": [[2, "x"]]}, "integer"),
    ],
)
def test_a_faulty_stimulus_is_refused_and_starts_no_set(owner_client, change, cause):
    reply = owner_client.post("/api/lab/sets", DRAWN | change | {"title": "T"}, "application/json")
    assert reply.status_code == 400
    assert cause in reply.text
    assert not LabSet.objects.exists()


def test_a_stale_tab_can_neither_overwrite_nor_remove(owner_client, lab_set):
    entry = lab_set.entries.first()
    assert save_over(owner_client, entry, id="first tab").json()["revision"] == 2
    assert save_over(owner_client, entry, id="second tab").status_code == 409
    removal = f"{entry.get_absolute_url()}remove/"
    assert "another tab" in owner_client.post(removal, {"revision": 1}, follow=True).text
    assert ids(lab_set) == ["first tab", "chase"]

    owner_client.post(removal, {"revision": 2})
    assert ids(lab_set) == ["chase"]
    assert "removed" in save_over(owner_client, entry).json()["detail"]


def test_a_taken_id_replaces_nothing(owner_client, lab_set):
    assert save_over(owner_client, lab_set.entries.first(), id="chase").status_code == 400
    meet = SMALL_SET["stimuli"][0]
    more = SMALL_SET | {"stimuli": [meet, meet | {"id": "meet-2"}]}
    page = owner_client.post("/lab/sets/doors/", {"file": upload(more)}, follow=True)
    assert "1 got a number" in page.text
    assert ids(lab_set) == ["meet", "chase", "meet-3", "meet-2"]


@pytest.mark.parametrize("name", BUILTIN_SETS)
def test_a_built_in_set_survives_copy_export_and_import(owner_client, name):
    copy = owner_client.post(f"/lab/built-in/{name}/").url
    exported = owner_client.get(f"{copy}stimuli.json").json()
    owner_client.post("/lab/new-set/", {"title": "Again", "file": upload(exported)})
    assert LabSet.objects.get(slug="again").stimulus_set() == builtin_stimuli(name)


def test_a_bad_file_is_named_and_starts_no_set(owner_client):
    page = owner_client.post("/lab/new-set/", {"title": "Bad", "file": upload({"mazes": {}})})
    assert "set.json: The set needs" in page.text
    assert not LabSet.objects.exists()


def test_a_study_keeps_its_copy_when_the_set_changes_or_goes(owner_client, lab_set):
    owner_client.post("/lab/sets/doors/use/", {"title": "Mine"})
    save_over(owner_client, lab_set.entries.first())
    owner_client.post("/lab/sets/doors/delete/")
    assert not LabSet.objects.exists()
    assert Study.objects.get(slug="mine").protocol.stimulus_set == parse_stimuli(SMALL_SET)


def test_a_running_study_takes_a_set_as_a_new_version(owner_client, study, lab_set):
    early = Visitor(study).enrolled()
    save_over(owner_client, lab_set.entries.first())
    owner_client.post("/lab/sets/doors/use/", {"study": study.slug})
    late = Visitor(study).enrolled()
    assert early.row.version.protocol.stimulus_set == parse_stimuli(SMALL_SET)
    assert late.row.version.protocol.stimulus_set == lab_set.stimulus_set()


@pytest.mark.parametrize("role", [None, Role.VIEWER])
def test_a_set_cannot_be_put_in_a_study_that_one_may_not_edit(owner_client, lab_set, role):
    other = User.objects.create_user("other")
    study = open_study(other, builtin_stimuli("social-goals"))
    set_role(study.team_id, "owner", role, other)
    page = owner_client.post("/lab/sets/doors/use/", {"study": study.slug})
    assert "Select a valid choice" in page.text
    assert Study.objects.get(pk=study.pk).protocol_json == study.protocol_json


def test_a_stale_page_does_not_replace_a_studys_newer_stimuli(owner_client, owner, study, lab_set):
    def replace(page):
        seen = html.unescape(re.search(r'name="seen" value="(.*?)"', page.text)[1])
        return owner_client.post("/lab/sets/doors/use/", {"study": study.slug, "seen": seen})

    stale = owner_client.get("/lab/sets/doors/use/")
    newer = builtin_stimuli("social-goals")
    edit_protocol(study, owner, stimuli=newer.to_dict())
    refusal = replace(stale)
    assert "changed after you opened this page" in refusal.text
    assert Study.objects.get().protocol.stimulus_set == newer
    replace(refusal)
    assert Study.objects.get().protocol.stimulus_set == lab_set.stimulus_set()


def test_saving_offers_the_set_in_use_and_no_second_my_stimuli(owner_client, owner):
    def offer(url="/lab/draw/"):
        context = owner_client.get(url).context
        return context["offered"], context["new_title"]

    colleague = User.objects.create_user("colleague")
    set_role(create_set("Shared", colleague).team_id, "owner", Role.EDITOR, colleague)
    assert offer() == (None, "My stimuli")
    mine, other = create_set("My stimuli", owner), create_set("Other", owner)
    assert offer() == (other, "")
    add_stimuli(mine, parse_stimuli(SMALL_SET), owner)
    assert offer() == offer("/lab/built-in/social-goals/?stimulus=c3-RL") == (mine, "")
    assert offer("/lab/draw/?set=other") == (other, "")


def test_a_viewer_explores_but_is_offered_no_way_to_change(client, owner, lab_set):
    viewer = User.objects.create_user("viewer")
    set_role(lab_set.team_id, "viewer", Role.VIEWER, owner)
    client.force_login(viewer, backend="django.contrib.auth.backends.ModelBackend")
    entry = lab_set.entries.first()
    page = client.get(entry.get_absolute_url())
    assert page.status_code == 200
    assert "/api/lab/sets/doors/" not in page.text
    assert save_over(client, entry).status_code == 403


def test_an_empty_set_makes_no_study_or_file(owner_client, owner):
    create_set("Empty", owner)
    assert "Create study" not in owner_client.get("/lab/sets/empty/use/").text
    assert "is empty" in owner_client.post("/lab/sets/empty/use/", {"title": "T"}).text
    assert owner_client.get("/lab/sets/empty/stimuli.json").status_code == 302
    assert not Study.objects.filter(title="T").exists()


def test_predictions_are_shown_only_for_the_present_stimuli(owner_client, lab_set, run_jobs):
    def shown():
        return [card["predictions"] for card in owner_client.get(url).context["cards"]]

    url = lab_set.get_absolute_url()
    assert "are solving" in owner_client.post(f"{url}predict/", follow=True).text
    run_jobs()
    bars = [list(approach.by_model["L2"].values()) for [approach] in shown()]
    assert bars == predict(lab_set.stimulus_set(), "L2").tolist()
    save_over(owner_client, lab_set.entries.first())
    assert shown() == [[], []]


def test_anyone_can_have_the_models_run_on_a_built_in_set(owner_client, client, run_jobs):
    url = "/lab/built-in/helping-and-hindering/"
    client.force_login(
        User.objects.create_user("other"), "django.contrib.auth.backends.ModelBackend"
    )
    for each in (owner_client, owner_client, client):
        job = each.post(url, {"predict": ""}, follow=True).context["job"]
        assert each.get(reverse("job", args=[job.pk])).status_code == 200
    assert Job.objects.count() == 2
    assert not LabSet.objects.exists()
    run_jobs()
    page = client.get(url)
    assert all(card["predictions"] for card in page.context["cards"])
    assert "Show predictions" not in page.text


def test_models_that_the_factors_name_are_explained_before_any_is_run(owner_client):
    page = owner_client.get("/lab/built-in/first-or-second-order/")
    assert "L1 says approach" in page.text
    assert [model.name for model in page.context["observers"]] == ["L1", "L2"]
    assert "Bars give" not in page.text


def test_queries_do_not_grow_with_sets_or_stimuli(owner_client, owner, lab_set):
    def count():
        with CaptureQueriesContext(connection) as queries:
            for url in ["/lab/", "/lab/draw/", "/lab/sets/doors/"]:
                assert owner_client.get(url).status_code == 200
        return len(queries)

    few = count()
    add_stimuli(lab_set, builtin_stimuli("social-goals"), owner)
    create_set("More", owner)
    assert count() == few


def run_design(*arguments):
    command = [sys.executable, "-m", "experiment_app", "design", *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def test_a_search_finds_what_the_command_prints_and_is_private(owner_client, client, run_jobs):
    asked = {"first": "L2", "second": "H2", "count": 2, "anchors": 1, "seed": 5}
    url = owner_client.post("/lab/search/", asked).url
    assert owner_client.get(url).status_code == 202
    run_jobs()
    assert all(card["predictions"] for card in owner_client.get(url).context["cards"])
    owner_client.post(url)
    found = LabSet.objects.get().stimulus_set()
    assert abs(predict(found, "L2") - predict(found, "H2"))[:2].max(1).min() >= 0.7

    printed = run_design("--separate", "l2", "h2", "--count=2", "--anchors=1", "--seed=5")
    assert read_stimuli(printed.stdout) == found
    stranger = User.objects.create_user("stranger")
    client.force_login(stranger, backend="django.contrib.auth.backends.ModelBackend")
    assert client.get(url).status_code == 404


def test_a_graded_search_is_listed_and_gives_the_command_that_repeats_it(owner_client, run_jobs):
    search = "/lab/search/?aim=graded"
    assert "valid choice" in owner_client.post(search, {"model": "pursuit", "count": 2}).text
    url = owner_client.post(search, {"model": "H2", "count": 2, "anchors": 0, "seed": 3}).url
    run_jobs()
    assert "H2, graded" in owner_client.get("/lab/search/").text
    arguments = re.search(r"<code>chaselab design (.*?)</code>", owner_client.get(url).text)[1]
    owner_client.post(url)

    found = LabSet.objects.get().stimulus_set()
    assert predict(found, "H2")[:, 0] == pytest.approx([0.25, 0.75], abs=0.02)
    assert read_stimuli(run_design(*arguments.split()).stdout) == found


def test_a_model_is_not_searched_against_itself(owner_client):
    page = owner_client.post("/lab/search/", {"first": "L1", "second": "L1", "count": 2})
    assert "cannot disagree with itself" in page.text
    assert not Job.objects.exists()
    refused = run_design("--separate", "L1", "L1", "--count=2")
    assert (refused.returncode, refused.stdout, refused.stderr.count("\n")) == (1, "", 1)
