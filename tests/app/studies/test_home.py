"""The home page, for a newcomer and for someone with studies."""

from experiment_app.models import Membership, Role, Study
from experiment_app.studies.built_in import install_built_in_studies
from tests.people import open_study

GUIDE = "What you can do here"


def test_a_newcomer_is_shown_where_to_start_and_later_their_studies_first(owner, owner_client):
    assert "You have no studies yet" in owner_client.get("/").text
    install_built_in_studies()
    for study in Study.objects.all():
        Membership.objects.create(team=study.team, user=owner, role=Role.OWNER)
    html = owner_client.get("/").text
    assert (
        html.index("Try a study as a participant") < html.index(GUIDE) < html.index("Social goals")
    )

    open_study(owner, title="My own")
    html = owner_client.get("/").text
    assert html.index("My own") < html.index(GUIDE)
    assert "Try a study as a participant" not in html
