"""A set holds any kind of stimulus that needs no media, wherever it goes."""

import json
from dataclasses import replace

import pytest

from experiment_app.lab.sets import create_set
from experiment_app.models import LabSet, LabStimulus, Study
from experiment_app.studies.lifecycle import create_study
from experiment_app.studies.templates import template
from models_engine.errors import InputError
from models_engine.stimuli import (
    StimulusSet,
    TrackClip,
    builtin_stimuli,
    parse_stimuli,
    read_stimuli,
)
from tests.app.lab.test_lab import upload
from tests.people import SMALL_SET

MAZE = parse_stimuli(SMALL_SET).stimuli[0]
ALONE = replace(MAZE, id="alone", b=())
WAITING = replace(MAZE, id="waiting", a=(MAZE.a[0],) * len(MAZE.a))
EPISODE = builtin_stimuli("helping-and-hindering").stimuli[0]
TRACKS = TrackClip("tracks", 10, (4, 3), (((0.5, 1), None, (2, 2.25)),), {"z": "1", "a": "2"})
MIXED = StimulusSet((EPISODE, ALONE, TRACKS, WAITING, MAZE))


def test_a_mixed_set_is_imported_shown_predicted_and_exported_whole(owner_client, run_jobs):
    url = owner_client.post("/lab/new-set/", {"title": "Mix", "file": upload(MIXED.to_dict())}).url
    owner_client.post(url, {"file": upload(MIXED.to_dict())})
    owner_client.post(f"{url}predict/")
    run_jobs()
    page = owner_client.get(url)
    shown = [[each.hypothesis for each in card["predictions"]] for card in page.context["cards"]]
    assert shown == [["help"], [], [], [], ["approach"]] * 2
    assert page.text.count("No model applies") == 6
    assert [f"<dt>{each.name}<" in page.text for each in page.context["observers"]] == [True] * 7
    for entry in LabStimulus.objects.all():
        assert entry.name in owner_client.get(entry.get_absolute_url(), follow=True).text

    exported = read_stimuli(owner_client.get(f"{url}stimuli.json").content)
    assert list(exported) == [*MIXED, *(replace(each, id=f"{each.id}-2") for each in MIXED)]
    assert list(exported.stimuli[2].factors) == ["z", "a"]


def test_what_the_release_stored_opens(owner):
    content = {"maze": "m", "rows": ["..."], "a": [[0, 0], [0, 1]], "b": [[0, 2], [0, 1]]}
    lab_set = create_set("Old", owner)
    lab_set.entries.create(name="old", content=json.dumps(content | {"factors": {"f": "1"}}))
    [entry] = lab_set.stimulus_set().to_dict()["stimuli"]
    assert entry | {"rows": ["..."]} == content | {"id": "old", "factors": {"f": "1"}}


@pytest.mark.parametrize("url", ["/lab/new-set/", "/lab/sets/mine/"])
def test_an_upload_names_unread_keys_and_refuses_media_whole(owner_client, owner, url):
    create_set("Mine", owner)
    image = {"id": "photo", "kind": "image", "file": "photo.png", "sha256": "0" * 64}
    with_image = SMALL_SET | {"stimuli": [*SMALL_SET["stimuli"], image]}
    page = owner_client.post(url, {"title": "New", "file": upload(with_image)})
    assert "photo&#x27; is of the kind image" in page.text
    assert (LabSet.objects.count(), LabStimulus.objects.count()) == (1, 0)

    noted = upload(MIXED.to_dict() | {"author": "me"})
    page = owner_client.post(url, {"title": "New", "file": noted}, follow=True)
    assert "author&#x27; is not read" in page.text


@pytest.mark.parametrize(
    ("stimuli", "question"),
    [
        ((MAZE, WAITING), "goal"),
        ((replace(EPISODE, world=replace(EPISODE.world, steps_allowed=17)),), "intention"),
        ((ALONE,), "rating"),
        ((TRACKS,), "rating"),
        (MIXED.stimuli, "rating"),
    ],
)
def test_a_new_study_shows_every_stimulus_with_a_question_that_suits(
    owner_client, owner, stimuli, question
):
    create_set("Mine", owner, stimuli)
    page = owner_client.post("/lab/sets/mine/use/", {"title": "Run"}, follow=True)
    protocol = Study.objects.get(slug="run").protocol
    assert protocol.stimulus_set.stimuli == stimuli
    assert len(protocol.stimuli_in("", protocol.blocks[0])) == len(stimuli)
    assert [each.id for each in protocol.questions] == [question]
    assert ("Write its question" in page.text) == (question == "rating")
    assert "12 steps" not in protocol.texts["story"]


def test_an_existing_study_says_what_does_not_suit_it(owner_client, owner):
    def use(title, stimuli):
        url = f"{create_set(title, owner, stimuli).get_absolute_url()}use/"
        return owner_client.post(url, {"study": study.slug}, follow=True).text

    study = create_study("Helping", template("helping-and-hindering"), owner)
    warnings = ["applies to “alone” and 1 more", "other kinds of stimuli"]
    quiet, warned = use("Same", [EPISODE]), use("Mixed", MIXED)
    assert [(each in quiet, each in warned) for each in warnings] == [(False, True)] * 2
    assert Study.objects.get().protocol.stimulus_set == MIXED


def test_a_set_holds_no_more_positions_than_a_study_can(owner, monkeypatch):
    monkeypatch.setattr("experiment_app.lab.set_limits.MAX_POSITIONS", 5)
    with pytest.raises(InputError, match="6 positions in its tracks, above the limit of 5"):
        create_set("Long", owner, [TRACKS, replace(TRACKS, id="more")])


def test_no_page_of_the_lab_speaks_of_the_paper(owner_client):
    gallery = "/lab/built-in/social-goals/"
    pages = ["/lab/", "/lab/draw/", "/lab/draw/episode/", "/lab/search/", gallery]
    for url in [*pages, f"{gallery}?stimulus=c3-RL"]:
        page = owner_client.get(url)
        assert (page.status_code, "the paper" in page.text) == (200, False), url
