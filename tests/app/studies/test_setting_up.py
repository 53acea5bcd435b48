"""The set-up pages offer, and say, only what is true of the study at hand."""

import pytest
from bs4 import BeautifulSoup
from django.core.files.uploadedfile import SimpleUploadedFile

from experiment_app.protocol.loading import changed
from experiment_app.results.simulation import simulate
from experiment_app.studies.lifecycle import create_study, edit_protocol
from experiment_app.studies.templates import TEMPLATES, template
from tests.media_files import image
from tests.pages import form_on
from tests.people import Visitor


@pytest.fixture
def images(owner, owner_client):
    swapped = changed(template("blank"), counterbalance={"colours": True})
    study = create_study("Images", swapped, owner)
    upload = {"file": SimpleUploadedFile("still.png", image()), "add": ""}
    assert owner_client.post("/studies/images/stimuli/", upload).status_code == 302
    study.refresh_from_db()
    return study


def still_to_do(client, study):
    html = BeautifulSoup(client.get(study.get_absolute_url()).text, "html.parser")
    return [link.text for link in html.select(".checklist .to-do a")]


@pytest.mark.parametrize(
    ("page", "for_mazes"),
    [
        ("design/", {"colours", "flip", "option_order"}),
        ("procedure/", {"step_ms", "lead_in_ms", "max_replays", "max_choppy_percent"}),
        ("texts/", {"red", "green", "animation"}),
        ("edit/question/?kind=slider", {"pauses", "at_end"}),
        ("edit/condition/", {"texts.red", "texts.green", "texts.animation"}),
    ],
)
def test_images_are_not_offered_what_suits_only_clips(owner_client, study, images, page, for_mazes):
    def offered(shown):
        return owner_client.get(f"/studies/{shown.slug}/{page}").context["form"].fields.keys()

    assert for_mazes <= offered(study)
    assert not for_mazes & offered(images)


def test_a_setting_that_is_not_offered_keeps_its_value(owner_client, images):
    before = images.protocol
    edits = {"design": {"example": "still"}, "procedure": {"target": 9}, "texts": {"next": "On"}}
    for page, typed in edits.items():
        assert form_on(owner_client, f"/studies/images/{page}/").send(**typed).status_code == 302
    images.refresh_from_db()
    assert (
        images.protocol.model_dump()
        == changed(
            before,
            example="still",
            procedure=before.procedure.model_dump() | {"target": 9},
            texts=before.texts | {"next": "On"},
        ).model_dump()
    )


def test_the_design_page_says_what_the_groups_are_made_of(owner, owner_client):
    sections = {"conditions": [{"id": "x"}, {"id": "y"}], "blocks": [{"id": "b", "each_sees": 4}]}
    create_study("Crossed", changed(template("social-goals"), **sections), owner)
    factors = "2 conditions × 2 colourings × 2 option orders × 7 subsets of the stimuli"
    assert f"56 groups ({factors})" in owner_client.get("/studies/crossed/design/").text


def test_a_draft_lists_what_it_still_needs(owner, owner_client, images):
    blank = create_study("Blank", template("blank"), owner)
    assert still_to_do(owner_client, blank) == ["Stimuli", "Questions", "Texts"]
    assert still_to_do(owner_client, images) == ["Questions", "Texts"]
    question = {"id": "alive", "kind": "scale", "text": "How alive is it?"}
    edit_protocol(images, owner, questions=[question], texts={"consent": "Approved wording."})
    assert still_to_do(owner_client, images) == []
    opened = owner_client.post("/studies/images/status/", {"status": "open"}, follow=True)
    assert "The study is open." in opened.text
    assert "Before you open" not in opened.text


def test_every_template_asks_for_an_approved_consent_text(owner, owner_client):
    for name in TEMPLATES:
        assert "Texts" in still_to_do(owner_client, create_study(name, template(name), owner))


@pytest.mark.parametrize("question", ["exit", "confidence"])
def test_a_catch_trial_is_previewed_before_its_answer_is_chosen(owner, owner_client, question):
    create_study("Paths", template("goal-ratings"), owner)
    address = f"/studies/paths/edit/catch-trial/?question={question}"
    form = form_on(owner_client, address)
    assert form.send(stimulus="open-top").context["form"].errors.keys() <= {"options", "min"}
    form.action = address.replace("/edit/", "/preview/")
    screens = form.send(stimulus="open-top", csrfmiddlewaretoken=None).json()["screens"]
    assert "Catch trial: open-top" in [screen["label"] for screen in screens]


def test_ones_own_studies_come_first_and_the_newest_first(owner, owner_client):
    create_study("Built in", template("social-goals"), owner, slug="social-goals")
    for title in ("Older", "Newer"):
        create_study(title, template("blank"), owner)
    cards = owner_client.get("/").context["cards"]
    assert [study.title for study, *_ in cards] == ["Newer", "Older", "Built in"]


def test_only_real_answers_bring_a_warning_before_an_edit(study, owner_client):
    simulate(study, 2, "H1", 0, 1)
    assert "This study has answers" not in owner_client.get("/studies/small/design/").text
    Visitor(study).finished()
    assert "This study has answers" in owner_client.get("/studies/small/design/").text
