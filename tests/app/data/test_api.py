import json
import re

import pytest
from django.contrib.auth.models import User
from django.test import Client
from drf_spectacular.drainage import GENERATOR_STATS
from drf_spectacular.validation import validate_schema

from experiment_app.accounts.tokens import MAX_TOKENS, issue_token
from experiment_app.results.simulation import simulate
from experiment_app.studies.recruitment import set_recruitment
from tests.downloads import body, command
from tests.people import Visitor, everything_stored, open_study

ADDRESSES = ["studies", "studies/small", "studies/small/tables/judgments.csv", "schema"]


def client_with(token):
    return Client(headers={"Authorization": f"Bearer {token}"})


@pytest.fixture
def api(owner):
    return client_with(issue_token(owner, "tests"))


def test_a_token_is_shown_once_stored_hashed_and_revocable(study, owner, owner_client):
    page = owner_client.post("/account/api/", {"name": "laptop"}, follow=True).text
    [token] = re.findall(r"chaselab_\w+", page)
    assert token not in owner_client.get("/account/api/").text
    assert token.removeprefix("chaselab_") not in str(everything_stored())
    api = client_with(token)
    assert [api.get(f"/api/v1/{address}").status_code for address in ADDRESSES] == [200] * 4

    others = User.objects.create_user("other")
    issue_token(others, "theirs")
    assert (
        owner_client.post(f"/account/api/{others.api_tokens.get().pk}/revoke/").status_code == 404
    )
    owner_client.post(f"/account/api/{owner.api_tokens.get().pk}/revoke/")
    for caller in (api, Client()):
        assert [caller.get(f"/api/v1/{address}").status_code for address in ADDRESSES] == [401] * 4


def test_a_deactivated_account_loses_its_tokens(api, owner):
    User.objects.update(is_active=False)
    assert api.get("/api/v1/studies").status_code == 401


def test_tokens_are_limited(owner, owner_client):
    for _ in range(MAX_TOKENS + 1):
        page = owner_client.post("/account/api/", {"name": "another"})
    assert "Revoke one first" in page.text
    assert owner.api_tokens.count() == MAX_TOKENS


def test_a_token_writes_nothing_and_opens_nothing_else(study, api):
    assert api.get("/api/v1/studies/small/results").status_code == 409
    job = study.team.jobs.get()
    before = everything_stored()
    for method in (api.post, api.put, api.patch, api.delete):
        assert {method(f"/api/v1/{address}").status_code for address in ADDRESSES} == {403}
    assert api.delete(f"/api/jobs/{job.pk}").status_code == 403
    assert api.post("/studies/small/status/", {"status": "closed"}).status_code == 302
    assert api.post("/account/api/", {"name": "more"}).status_code == 302
    assert api.get("/studies/small/data/payments.csv").status_code == 302
    assert everything_stored() == before


def test_it_shows_only_ones_own_studies_and_no_recruiter_ids(study, owner, api):
    open_study(User.objects.create_user("other"), title="Theirs")
    set_recruitment(study, "prolific", {}, owner)
    Visitor(study, recruiter_id="prolific1").finished()
    assert [each["slug"] for each in api.get("/api/v1/studies").json()] == ["small"]
    for address in ("theirs", "theirs/results", "theirs/tables/judgments.csv"):
        assert api.get(f"/api/v1/studies/{address}").status_code == 404
    detail = api.get("/api/v1/studies/small")
    assert detail.json()["participants"] == {"live": 1, "pilot": 0, "simulated": 0, "imported": 0}
    assert study.pilot_key not in detail.text
    table = api.get("/api/v1/studies/small/tables/participants.csv?recruiter_ids=1")
    assert b"prolific" not in body(table)
    assert api.get("/api/v1/studies/small/tables/payments.csv").status_code == 404


def test_it_gives_what_the_commands_give(study, api):
    simulate(study, 7)
    for table in ("judgments", "summary"):
        address = f"/api/v1/studies/small/tables/{table}.csv?source=simulated"
        sent = body(api.get(address, headers={"Accept": "text/csv"})).decode()
        assert sent == command("export", "small", "--table", table, "--source=simulated")
    printed = json.loads(command("analyze", "small", "--source=simulated", "--json"))
    assert api.get("/api/v1/studies/small/results?source=simulated").json() == printed | {
        "fit": None
    }
    assert study.team.log.filter(actor="owner (API)").count() == 2


@pytest.mark.parametrize("query", ["source=all", "version=x", "version=7", "excluded=perhaps"])
def test_bad_filters_are_named(study, api, query):
    for address in ("results", "tables/judgments.csv"):
        response = api.get(f"/api/v1/studies/small/{address}?{query}")
        assert response.status_code == 400
        assert query.partition("=")[0] in response.json()["detail"]


def test_the_schema_is_valid_and_raises_no_warning(api):
    GENERATOR_STATS.reset()
    schema = json.loads(api.get("/api/v1/schema").content)
    assert not GENERATOR_STATS
    validate_schema(schema)
    saving = schema["paths"]["/api/run/trials/{position}"]["put"]
    assert saving["security"] == [{"runToken": []}]
    assert "requestBody" in saving
    assert {"apiToken": []} in schema["paths"]["/api/v1/studies"]["get"]["security"]
