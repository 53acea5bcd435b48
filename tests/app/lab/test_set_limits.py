"""A lab set never outgrows what can be exported, imported and run."""

import json
from dataclasses import replace

import pytest
from django.contrib.auth.models import User

from experiment_app.accounts.teams import role_of, set_role
from experiment_app.lab.sets import add_stimuli, create_set
from experiment_app.models import Job, LabSet, LabStimulus, Role, Study
from experiment_app.models.lab import content_of
from models_engine.errors import InputError
from models_engine.planning import Maze, Stimulus, StimulusSet, read_stimuli
from tests.app.hosting.test_commands import FAULTY_SET
from tests.app.lab.test_lab import DRAWN, ids, save_over, upload


def on_own_mazes(numbers):
    """Stimuli whose mazes share a name, and differ in their last row."""
    rows = (f"{n:011b}".replace("0", ".").replace("1", "#") for n in numbers)
    return [
        Stimulus(f"s{n}", Maze("maze", ("." * 11, row)), ((0, 0), (0, 1)), ((0, 5), (0, 6)))
        for n, row in zip(numbers, rows, strict=True)
    ]


def as_upload(stimuli):
    return upload(StimulusSet(tuple(stimuli)).to_dict())


def test_three_hundred_mazes_are_not_added_to_three_hundred(owner_client, owner):
    lab_set = create_set("Big", owner, on_own_mazes(range(300)))
    page = owner_client.post("/lab/sets/big/", {"file": as_upload(on_own_mazes(range(300, 600)))})
    assert "The set would have 600 mazes, above the limit of 500." in page.text
    assert lab_set.entries.count() == 300


def test_the_editor_cannot_pass_the_limit_and_a_full_set_still_works(owner_client, owner):
    stimuli = on_own_mazes(range(500))
    lab_set = create_set("Full", owner, [*stimuli, replace(stimuli[0], id="same maze")])
    added = owner_client.post("/api/lab/sets/full/stimuli", DRAWN, "application/json")
    for refusal in (added, save_over(owner_client, lab_set.entries.last())):
        assert "would have 501 mazes" in refusal.json()["detail"]
    assert save_over(owner_client, lab_set.entries.get(name="s1")).status_code == 200

    assert len(read_stimuli(owner_client.get("/lab/sets/full/stimuli.json").content)) == 501
    assert owner_client.post("/lab/sets/full/use/", {"title": "Run"}).status_code == 302


def test_the_number_of_stimuli_and_the_files_size_are_limited(owner):
    [one] = on_own_mazes([0])
    lab_set = create_set("Long", owner, [replace(one, id=f"s{n}") for n in range(2000)])
    with pytest.raises(InputError, match="2,001 stimuli, above the limit of 2,000"):
        add_stimuli(lab_set, [one], owner)

    wordy = replace(one, factors={f"{n}" + "因" * 60: "子" * 64 for n in range(20)})
    half = [replace(wordy, id=f"s{n}") for n in range(700)]
    with pytest.raises(InputError, match="above the limit of 20 MB"):
        add_stimuli(create_set("Wordy", owner, half), half, owner)


@pytest.fixture
def oversized(owner):
    """As version 0.1.0 let a set become."""
    lab_set = create_set("Big", owner)
    LabStimulus.objects.bulk_create(
        LabStimulus(lab_set=lab_set, name=one.id, content=json.dumps(content_of(one)))
        for one in on_own_mazes(range(1100))
    )
    return lab_set


def test_a_set_that_is_too_large_already_says_so_everywhere(owner_client, study, oversized):
    url = oversized.get_absolute_url()
    assert "Split this set" in owner_client.get(url).text
    for page in [
        owner_client.post(f"{url}use/", {"title": "Run"}),
        owner_client.post(f"{url}use/", {"study": study.slug}),
        owner_client.post(f"{url}predict/", follow=True),
        owner_client.get(f"{url}stimuli.json", follow=True),
    ]:
        assert "This set has 1,100 mazes, above the limit of 500. Split it first" in page.text
    assert (Study.objects.count(), Job.objects.count()) == (1, 0)
    assert save_over(owner_client, oversized.entries.first()).status_code == 200


def test_splitting_keeps_every_stimulus_and_the_team(owner_client, owner, oversized):
    viewer = User.objects.create_user("viewer")
    set_role(oversized.team_id, "viewer", Role.VIEWER, owner)
    before = ids(oversized)
    for _ in range(2):
        page = owner_client.post("/lab/sets/big/split/", follow=True)
    assert "Split this set" not in page.text

    parts = LabSet.objects.order_by("pk")
    files = [owner_client.get(f"{part.get_absolute_url()}stimuli.json").content for part in parts]
    assert [len(read_stimuli(file)) for file in files] == [500, 500, 100]
    assert [name for part in parts for name in ids(part)] == before
    assert {role_of(viewer, part.team_id) for part in parts} == {Role.VIEWER}


def test_a_page_does_not_list_three_hundred_problems(owner_client):
    page = owner_client.post("/lab/new-set/", {"title": "Bad", "file": upload(FAULTY_SET)})
    assert page.text.count("must be a list of") == 20
    assert "and at least 280 more" in page.text


def test_a_reply_does_not_list_three_hundred_problems(owner_client):
    walled_in = {"a": [[1, 1]] * 150, "b": [[1, 1]] * 150, "title": "T"}
    reply = owner_client.post("/api/lab/sets", DRAWN | walled_in, "application/json").json()
    assert reply["problems"][20:] == ["…and at least 280 more."]
    assert reply["detail"].count("inside the wall") == 20
