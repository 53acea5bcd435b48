"""Which addresses admit people, and what they give away."""

import pytest
from django.core.management import call_command

from experiment_app.models import Study
from experiment_app.studies.built_in import install_built_in_studies
from experiment_app.studies.lifecycle import edit_protocol, set_status
from experiment_app.studies.recruitment import set_recruitment
from tests.people import Visitor, open_study

PUBLIC = "https://lab.example.org"


def test_nothing_that_a_participant_gets_holds_the_title(owner, owner_client, client):
    study = open_study(owner, title="Deception pilot")
    overview = owner_client.get("/studies/deception-pilot/").context
    visitor = Visitor(study).finished()
    seen = [
        overview["link"],
        overview["pilot_link"],
        client.get(overview["link"]).text,
        client.get(f"{overview['link']}erase/").text,
        str(visitor.run),
    ]
    assert [text for text in seen if "deception" in text.lower()] == []
    assert study.protocol.digest in seen[2]
    assert client.get("/s/deception-pilot/").status_code == 404


def test_a_replaced_pilot_link_admits_no_one_new(study, owner_client):
    old = study.pilot_key
    began = Visitor(study, pilot_key=old).enrolled()
    owner_client.post(f"/studies/{study.slug}/pilot-link/")
    assert Visitor(study, pilot_key=old).join().json()["reason"] == "closed"
    assert Visitor(study, pilot_key=study.pilot_key).enrolled().row.source == "pilot"
    assert began.finished().row.status == "finished"
    assert study.team.log.last().action == "replaced the pilot link"


@pytest.mark.parametrize(
    ("address", "status"), [("", "open"), ("http://localhost:8000", "open"), (PUBLIC, "draft")]
)
def test_the_built_in_study_starts_open_unless_the_site_is_public(
    db, client, settings, address, status
):
    settings.PUBLIC_URL = address
    install_built_in_studies()
    assert dict(Study.objects.values_list("link", "status")) == {
        "social-goals": status,
        "first-or-second-order": "draft",
        "helping-and-hindering": "draft",
    }
    assert client.get("/s/social-goals/").status_code == 200


def reopen(study, owner):
    set_status(study, Study.Status.PAUSED, owner)
    set_status(study, Study.Status.OPEN, owner)


CHANGES = {
    "none": (lambda study, owner: None, "draft"),
    "tried": (lambda study, owner: Visitor(study).enrolled(), "draft"),
    "timing": (
        lambda study, owner: edit_protocol(study, owner, procedure={"step_ms": 99}),
        "draft",
    ),
    "consent": (lambda study, owner: edit_protocol(study, owner, texts={"consent": "OK"}), "open"),
    "recruiter": (lambda study, owner: set_recruitment(study, "prolific", {}, owner), "open"),
    "opened": (reopen, "open"),
}


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize(("change", "status"), CHANGES.values(), ids=CHANGES)
def test_a_local_site_made_public_keeps_open_only_what_someone_meant_to_run(
    owner, settings, change, status
):
    install_built_in_studies()
    study = Study.objects.get(slug="social-goals")
    change(study, owner)
    settings.PUBLIC_URL = PUBLIC
    call_command("migrate", verbosity=0)
    study.refresh_from_db()
    assert study.status == status
