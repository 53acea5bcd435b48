"""Uploading, labelling and removing a study's stimuli, and taking clips from Recordings."""

import json

import pytest
from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from experiment_app.models import Media, Study
from experiment_app.recordings.collections import create_collection
from experiment_app.recordings.uploads import upload as upload_recording
from experiment_app.studies.lifecycle import create_study, edit_protocol
from experiment_app.studies.templates import template
from tests.app.addresses import chase
from tests.media_files import image, video
from tests.pages import form_on
from tests.people import SMALL_SET, open_study

PAGE = "/studies/mine/stimuli/"


@pytest.fixture
def blank(owner):
    return create_study("Mine", template("blank"), owner)


def upload(client, *files, add="", page=PAGE):
    uploads = [SimpleUploadedFile(name, content) for name, content in files]
    return client.post(page, {"file": uploads} | ({} if add is None else {"add": add}), follow=True)


def stimuli(slug="mine"):
    return {each.id: each for each in Study.objects.get(slug=slug).protocol.stimulus_set}


def test_files_of_several_kinds_take_the_placeholders_place(blank, owner_client, client):
    reply = upload(owner_client, ("run.MOV", video(format="mov")), ("still.png", image()))
    assert {id: each.kind for id, each in stimuli().items()} == {"run": "video", "still": "image"}
    address = reverse("media", args=[blank.link, stimuli()["run"].sha256])
    assert address in reply.text
    assert client.get(address)["Content-Type"] == "video/mp4"
    assert 'class="predictions"' not in reply.text

    odd = SMALL_SET | {"stimuli": [SMALL_SET["stimuli"][0] | {"speed": 2}]}
    reply = upload(
        owner_client, ("still.png", image(shade=9)), ("s.json", json.dumps(odd).encode())
    )
    assert list(stimuli()) == ["run", "still", "still-2", "meet"]
    assert stimuli()["still"].file != stimuli()["still-2"].file
    assert "the new stimulus is “still-2”" in reply.text
    assert "s.json: The key &#x27;speed&#x27; of stimulus" in reply.text


def test_one_bad_file_stores_none_and_each_is_named(blank, owner_client):
    files = [("good.png", image()), ("cut.mp4", video()[:900]), ("empty.png", b"")]
    errors = upload(owner_client, *files).context["form"].errors["file"]
    assert [error.split(":")[0] for error in errors] == ["cut.mp4", "empty.png"]
    assert (list(stimuli()), Media.objects.count()) == (["placeholder"], 0)


def test_a_video_that_does_not_fit_the_design_says_where_to_look(study, owner_client):
    reply = upload(owner_client, ("a.png", image()), page="/studies/small/stimuli/")
    assert "cannot be shown upside down. See the Design tab." in reply.text
    assert Media.objects.count() == 0


def test_a_set_may_name_the_media_that_the_study_has(blank, owner_client):
    upload(owner_client, ("a.png", image()), ("b.png", image(shade=9)))
    content = Study.objects.get().protocol.stimuli
    edited = content | {"stimuli": [content["stimuli"][1] | {"id": "renamed"}]}
    upload(owner_client, ("set.json", json.dumps(edited).encode()), add=None)
    assert [each.sha256 for each in blank.media.all()] == [stimuli()["renamed"].sha256]


def test_a_row_of_factors_that_fits_two_stimuli_is_refused(blank, owner_client):
    upload(owner_client, ("Run.png", image()), ("run.png", image(shade=9)))
    reply = upload(owner_client, ("f.csv", b"stimulus,speed\nRUN,fast"))
    assert reply.context["form"].errors["file"] == [
        'f.csv: Row 2: "RUN" could be "Run", "run". Give its id.'
    ]


def test_factors_are_set_by_ticking_or_from_a_spreadsheet(blank, owner_client):
    upload(owner_client, *[(f"{name}.png", image()) for name in "abc"])

    def ticked(*ids, **typed):
        return form_on(owner_client, PAGE, PAGE + "ticked/").send(
            stimulus=ids, follow=True, **typed
        )

    ticked("a", "b", action="label", factor="speed", level="fast")
    table = "My clips\n\nFile;Speed;Size\nB.png;;big\nc;FAST;1,5\n"
    upload(owner_client, ("factors.csv", table.encode("utf-16")), add=None)
    assert [each.factors for each in stimuli().values()] == [
        {"speed": "fast"},
        {"Size": "big"},
        {"speed": "fast", "Size": "1,5"},
    ]
    reply = upload(owner_client, ("f.csv", b"stimulus,speed\na,x\nd,y\na,z"))
    assert reply.context["form"].errors["file"] == [
        'f.csv: Row 3: the trials have no stimulus "d".',
        'f.csv: Row 4: "a" has a row already.',
    ]
    assert "needs a stimulus" in ticked("a", "b", "c", action="remove").text
    ticked("a", "c", action="remove")
    assert list(stimuli()) == ["b"]


def test_a_video_gets_agents_and_is_kept_for_practice(blank, owner_client):
    upload(owner_client, ("a.mp4", video()), ("b.mp4", video(shade=9)))
    edit = "/studies/mine/edit/stimulus/?id=b&use=trials"
    form_on(owner_client, edit).send(names="the ball\r\nthe box", use="apart", description="Shapes")
    form_on(owner_client, "/studies/mine/design/").send(practice_1="b")
    protocol = Study.objects.get().protocol
    [kept] = protocol.extra_set
    form_on(owner_client, edit.replace("id=b", "id=a")).send(description="Only wording")
    assert Study.objects.get().protocol.stimulus_set.stimuli[0].description == "Only wording"
    assert Study.objects.get().protocol.pooling_key == protocol.pooling_key
    assert (kept.agent_names, kept.description) == ({"a": "the ball", "b": "the box"}, "Shapes")
    assert (protocol.practice_trials, list(stimuli()), blank.media.count()) == (["b"], ["a"], 2)
    owner_client.post(PAGE + "ticked/", {"apart": "b"})
    assert (Study.objects.get().protocol.practice_trials, blank.media.count()) == ([], 1)


def test_clips_of_a_recording_go_into_a_study(owner, owner_client, run_jobs):
    collection = create_collection("Yard", owner)
    recording = upload_recording(collection, [chase("day 1.csv")], {}, owner)
    theirs = open_study(User.objects.create_user("other"))
    run_jobs()
    page = recording.get_absolute_url()
    form = form_on(owner_client, page, page + "clip/")
    for typed in [{"stop": "99"}, {"b": "A"}, {"study": theirs.slug}]:
        assert list(form.send(**typed).context["clip_form"].errors) == list(typed)

    assert form.send(start=1, stop=3, follow=True).status_code == 202
    form.send(study="clips-of-yard", start=5, stop=6, a="B", b="", name="alone")
    run_jobs()
    first, alone = stimuli("clips-of-yard").values()
    assert (first.id, first.length, first.agents) == ("day 1 1-3 s", 2, ("a", "b"))
    assert (alone.id, alone.agents, alone.size) == ("alone", ("a",), first.size)
    assert alone.tracks[0][0][0] - first.tracks[0][0][0] == pytest.approx(9 + 20, abs=0.1)


def test_the_lab_names_unread_keys_and_keeps_any_kind(owner_client):
    def new_set(content):
        file = SimpleUploadedFile("set.json", json.dumps(content).encode())
        return owner_client.post(
            reverse("lab-new-set"), {"title": "Set", "file": file}, follow=True
        )

    assert "is not read" in new_set(SMALL_SET | {"author": "me"}).text
    assert "chase0-1" in new_set(template("chase-detection").stimuli).text


def test_a_blank_study_opens_only_once_its_placeholders_are_gone(blank, owner, owner_client):
    def try_opening():
        form = form_on(owner_client, PAGE, "/studies/mine/status/")
        return form.send(status="open", follow=True).text, Study.objects.get().status

    page, status = try_opening()
    assert status == "draft"
    assert "add your own stimuli under Stimuli and write your question" in page
    upload(owner_client, ("a.png", image()))
    page, status = try_opening()
    assert status == "draft"
    assert "Before you open the study, write your question under Questions." in page
    edit_protocol(blank, owner, questions=[{"id": "rating", "kind": "slider", "text": "Alive?"}])
    assert try_opening()[1] == "open"


def test_a_study_of_images_speaks_of_no_clips_or_steps(blank, owner, owner_client):
    edit_protocol(blank, owner, texts={"ready": "My clips."}, procedure={"step_ms": 99})
    assert "Click one to play" not in upload(owner_client, ("a.png", image())).text
    texts = Study.objects.get().protocol.texts
    assert [name for name, text in texts.items() if "clip" in text] == ["ready"]

    procedure = "/studies/mine/procedure/"
    assert "one step" not in owner_client.get(procedure).text
    form_on(owner_client, procedure).send(idle_minutes="1")
    saved = Study.objects.get().protocol.procedure
    assert (saved.idle_minutes, saved.step_ms) == (1, 99)
