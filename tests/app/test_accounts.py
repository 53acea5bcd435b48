from django.contrib.auth.models import User

from experiment_app.models import Role
from experiment_app.operations.accounts import setup_key
from experiment_app.operations.studies import create_study, default_protocol
from experiment_app.operations.teams import role_of
from models_engine.planning import parse_stimuli
from tests.people import SMALL_SET, everything_stored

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
