"""Every address, tried by a stranger, by another team's owner, and in each role."""

import pytest
from django.db import transaction
from django.urls import reverse

from tests.app.addresses import KINDS, LEAST, PUBLIC, Who, addresses, build_world
from tests.people import everything_stored


@pytest.fixture
def world(owner, owner_client, study, run_jobs):
    return build_world(owner, owner_client, study, run_jobs)


def test_no_address_escapes_this_file():
    assert set(addresses()) == PUBLIC | set(KINDS)


def is_refusal(response):
    to_sign_in = response.headers.get("Location", "").startswith(reverse("login"))
    return to_sign_in or response.status_code in (401, 403, 404)


@pytest.mark.parametrize("who", Who, ids=lambda who: who.name.lower())
def test_each_person_may_do_exactly_what_their_role_allows(world, who):
    clients, url_of = world
    before, wrong = everything_stored(), []
    for name in KINDS:
        lowest = min(least for (other, _), least in LEAST.items() if other == name)
        for method in ("get", "post", "put", "patch", "delete"):
            least = LEAST.get((name, method))
            if least is None and who >= max(lowest, Who.EDITOR):
                continue
            with transaction.atomic():
                response = getattr(clients[who], method)(url_of(name))
                if least is not None and who >= least:
                    right = not is_refusal(response) and response.status_code != 405
                else:
                    # A method with no rule may show a page to those who can see it, but not write.
                    harmless = least is None and (who >= lowest or response.status_code == 405)
                    right = (harmless or is_refusal(response)) and everything_stored() == before
                transaction.set_rollback(True)
            if not right:
                wrong.append((name, method, response.status_code))
    assert wrong == []


@pytest.mark.parametrize("who", [Who.STRANGER, Who.OWNER], ids=["stranger", "researcher"])
def test_only_administrators_manage_accounts(client, owner_client, who):
    response = (owner_client if who == Who.OWNER else client).get("/admin/auth/user/")
    assert response.url.startswith(("/sign-in/", "/admin/login/"))


def test_lists_show_only_what_the_team_owns(world):
    clients, _ = world
    lists = {"home": "Small", "api-studies": "Small", "lab": "Drawn", "recordings": "Tracked"}
    for name, title in (lists | {"api-collections": "Tracked"}).items():
        seen = [title in clients[who].get(reverse(name)).text for who in (Who.VIEWER, Who.OUTSIDER)]
        assert seen == [True, False], name
