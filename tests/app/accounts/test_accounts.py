import pytest
from django.contrib.admin.models import LogEntry
from django.contrib.auth.models import User
from django.test import Client

from experiment_app.accounts.administrators import setup_key
from experiment_app.accounts.teams import role_of
from experiment_app.models import Role
from experiment_app.studies.lifecycle import create_study
from models_engine.planning import parse_stimuli
from tests.people import SMALL_SET, at_once, default_protocol, everything_stored

ACCOUNT = {
    "username": "first",
    "password1": "ten or more letters",
    "password2": "ten or more letters",
}


def test_the_printed_link_makes_one_account_which_owns_the_built_in_studies(db, client):
    study = create_study("Built in", default_protocol(parse_stimuli(SMALL_SET)), None)
    link = f"/setup/?key={setup_key()}"
    client.post("/setup/?key=guess", ACCOUNT)
    assert not User.objects.exists()
    assert client.post(link, ACCOUNT).url == "/"
    client.post(link, ACCOUNT | {"username": "second"})
    first = User.objects.get()
    assert (first.is_superuser, role_of(first, study.team_id)) == (True, Role.OWNER)


def test_an_administrator_does_not_see_other_peoples_studies(study):
    assert role_of(User.objects.create_superuser("admin"), study.team_id) is None


def test_failed_sign_ins_are_throttled_without_storing_an_address(owner, client):
    def sign_in(password):
        form = {"username": "owner", "password": password}
        return client.post("/sign-in/", form, REMOTE_ADDR="203.0.113.9").status_code

    assert [sign_in("wrong") for _ in range(5)] == [200, 200, 200, 200, 429]
    assert sign_in("a long test password") == 429
    assert "203.0.113.9" not in str(everything_stored())


@pytest.mark.parametrize("url", ["/", "/lab/", "/lab/draw/", "/studies/small/", "/admin/"])
def test_no_page_of_an_account_is_kept_for_the_back_button(owner_client, study, url):
    assert "no-store" in owner_client.get(url)["Cache-Control"]


def signed_in_administrator(name):
    user, client = User.objects.create_superuser(name, password="a long password"), Client()
    client.force_login(user, backend="django.contrib.auth.backends.ModelBackend")
    return user, client


def remove_rights(client, user, route):
    """Each of the admin's ways to stop someone from being an administrator."""
    page = f"/admin/auth/user/{user.pk}"
    account = {"username": user.username, "date_joined_0": "2026-01-01", "date_joined_1": "09:00"}
    flags = {flag: "on" for flag in ("is_active", "is_staff", "is_superuser") if flag != route}
    selected = {"action": "delete_selected", "_selected_action": user.pk, "post": "yes"}
    url, data = {
        "delete": (f"{page}/delete/", {"post": "yes"}),
        "delete selected": ("/admin/auth/user/", selected),
        "password": (f"{page}/password/", {"usable_password": "false", "unset-password": "1"}),
    }.get(route, (f"{page}/change/", account | flags))
    return client.post(url, data, follow=True)


def administrators():
    flagged = User.objects.filter(is_active=True, is_staff=True, is_superuser=True)
    return [user.username for user in flagged if user.has_usable_password()]


ROUTES = ["is_active", "is_staff", "is_superuser", "delete", "delete selected", "password"]


@pytest.mark.parametrize("route", ROUTES)
def test_the_only_administrator_cannot_lock_themselves_out(db, route):
    only, client = signed_in_administrator("only")
    User.objects.create_superuser("inactive", password="a long password", is_active=False)
    User.objects.create_superuser("no password")
    assert "would leave no administrator" in remove_rights(client, only, route).text
    assert administrators() == ["only"]
    assert not LogEntry.objects.exists()
    assert client.get("/admin/auth/user/").status_code == 200


@pytest.mark.parametrize("route", ROUTES)
def test_one_of_two_administrators_can_be_removed(db, route):
    (_, client), (second, _) = map(signed_in_administrator, ["first", "second"])
    remove_rights(client, second, route)
    assert administrators() == ["first"]


def test_all_administrators_cannot_be_deleted_together(db):
    (first, client), (second, _) = map(signed_in_administrator, ["first", "second"])
    both = {"action": "delete_selected", "_selected_action": [first.pk, second.pk], "post": "yes"}
    assert (
        "would leave no administrator" in client.post("/admin/auth/user/", both, follow=True).text
    )
    assert User.objects.count() == 2


def test_two_administrators_cannot_step_down_at_once(transactional_db):
    both = map(signed_in_administrator, ["first", "second"])
    at_once([lambda u=user, c=client: remove_rights(c, u, "is_staff") for user, client in both])
    assert len(administrators()) == 1


def test_an_administrator_adds_a_colleague_who_can_then_sign_in(db, client):
    _, administrator = signed_in_administrator("first")
    assert "<h1>Accounts</h1>" in administrator.get("/admin/auth/user/").text
    assert "<h1>Failed sign-ins</h1>" in administrator.get("/admin/axes/accessattempt/").text
    password = "ten or more letters"
    typed = {"username": "new", "password1": password, "password2": password}
    assert administrator.post("/admin/auth/user/add/", typed).status_code == 302
    assert client.post("/sign-in/", {"username": "new", "password": password}).status_code == 302
    assert administrators() == ["first"]
