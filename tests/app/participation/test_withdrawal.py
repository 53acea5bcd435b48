"""Participants who erase their own data, and who ask again or come back."""

import json
from hashlib import sha256

import pytest

from experiment_app.models import Participant, Study, Withdrawal
from experiment_app.studies.lifecycle import edit_protocol, set_status
from experiment_app.studies.recruitment import set_recruitment
from tests.people import SONA_URL, Visitor, at_once, everything_stored

CODES = {"completed": "DONE", "withdrawn": "LEFT", "failed_check": "FAILED"}
SUBMISSION = {"recruiter_id": "5e9f00d1e2a7", "recruiter_session": "session77aa"}
WRONG, RIGHT = [0, 0, 0], [1, 2, 1]


@pytest.fixture
def study(study, owner):
    set_recruitment(study, "prolific", {name: {"code": CODES[name]} for name in CODES}, owner)
    return study


def after_tries(study, tries, **arrival):
    visitor = Visitor(study, **arrival).enrolled()
    for number, answers in enumerate(tries, 1):
        visitor.send("put", f"run/comprehension/{number}", {"answers": answers})
    return visitor


def erase_page(client, study, receipt):
    return client.post(f"/s/{study.link}/erase/", {"receipt": receipt})


@pytest.mark.parametrize("outcome", CODES)
def test_the_erase_page_repeats_its_confirmation_and_code(client, study, outcome):
    visitor = after_tries(study, [WRONG] * 2 * (outcome == "failed_check"), **SUBMISSION)
    receipt = (visitor.finished() if outcome == "completed" else visitor).run["receipt"]
    first, second = (erase_page(client, study, typed) for typed in (receipt, receipt.lower()))
    assert (first.status_code, first.text) == (second.status_code, second.text)
    assert "Your data have been erased" in first.text
    assert [code for code in CODES.values() if code in first.text] == [CODES[outcome]]
    assert not Participant.objects.exists()
    assert erase_page(client, study, "AAAA-AAAA-AAAA-AAAA").status_code == 404


@pytest.mark.django_db(transaction=True)
def test_erasures_at_once_are_all_confirmed_and_logged_once(study):
    visitor = Visitor(study, **SUBMISSION).enrolled()
    receipt = visitor.run["receipt"]
    clients = [Visitor(study).client for _ in range(6)]
    pages = at_once([lambda one=one: erase_page(one, study, receipt) for one in clients])
    assert [page.status_code for page in pages] == [200] * 6
    assert study.team.log.filter(action__startswith="erased").count() == 1


def test_requests_that_arrive_after_a_withdrawal_say_so_and_store_nothing(study):
    visitor = Visitor(study, **SUBMISSION).enrolled()
    visitor.send("delete", "run")
    before = everything_stored()
    late = [visitor.answer(1), visitor.send("delete", "run"), visitor.join()]
    assert [reply.json()["reason"] for reply in late] == ["withdrawn"] * 3
    assert everything_stored() == before
    assert Visitor(study).answer(1).json()["reason"] == "unknown_run"


@pytest.mark.parametrize(
    ("tries", "reason"),
    [([WRONG, WRONG], "failed_check"), ([WRONG], "withdrawn"), ([WRONG, RIGHT], None), ([], None)],
)
def test_erasing_gives_a_submission_no_further_tries(study, tries, reason):
    after_tries(study, tries, **SUBMISSION).send("delete", "run")
    assert bool(Withdrawal.objects.get().submission_hash) == bool(reason)
    assert Visitor(study, **SUBMISSION).join().json().get("reason") == reason


def test_the_limit_holds_for_a_sona_sign_up(study, owner):
    set_recruitment(study, "sona", {"completed": {"url": SONA_URL}}, owner)
    after_tries(study, [WRONG, WRONG], recruiter_id="4711").send("delete", "run")
    assert Visitor(study, recruiter_id="4711").join().json()["reason"] == "failed_check"


@pytest.mark.parametrize("session", ["", "session77aa"])
def test_an_id_alone_does_not_show_that_its_owner_failed_and_erased(study, session):
    failed = SUBMISSION | {"recruiter_session": session}
    after_tries(study, [WRONG, WRONG], **failed).send("delete", "run")
    assert Visitor(study, recruiter_id=failed["recruiter_id"]).join("visit").json() == {"run": None}


def test_the_consent_page_names_the_hash_wherever_one_can_be_kept(study, owner, client):
    def names_it():
        page = client.get(f"/s/{study.link}/").context["page"]
        return "scrambled code" in page["wording"]["pages"]["consent"]

    edit_protocol(study, owner, texts=study.protocol.texts | {"consent": "Our own words."})
    assert names_it()
    set_recruitment(study, "open", {}, owner)
    assert not names_it()


def test_a_protocol_from_before_the_hash_neither_names_nor_keeps_one(study, owner, client):
    content = {name: study.protocol.to_dict()[name] for name in ("procedure", "stimuli")}
    content |= {"format": 1, "exclusion": {}, "texts": {}}
    del content["procedure"]["remember_failed_check"]
    study.protocol_json = json.dumps(content)
    study.save()
    page = client.get(f"/s/{study.link}/").context["page"]
    assert "scrambled code" not in page["wording"]["pages"]["consent"]
    earlier = after_tries(study, [WRONG, WRONG], **SUBMISSION)
    edit_protocol(study, owner, procedure={"remember_failed_check": True})
    earlier.send("delete", "run")
    assert Withdrawal.objects.get().submission_hash == ""
    after_tries(study, [WRONG, WRONG], **SUBMISSION).send("delete", "run")
    assert Visitor(study, **SUBMISSION).join().json()["reason"] == "failed_check"


def test_what_is_kept_needs_the_key_and_goes_when_the_study_closes(study, owner, settings):
    visitor = after_tries(study, [WRONG, WRONG], **SUBMISSION)
    ids = [*SUBMISSION.values(), *(sha256(id_.encode()).hexdigest() for id_ in SUBMISSION.values())]
    traces = [*ids, visitor.token, visitor.row.receipt]
    visitor.send("delete", "run")
    assert [trace for trace in traces if trace in str(everything_stored())] == []
    settings.SECRET_KEY = "another installation's key"
    assert Visitor(study, **SUBMISSION).join("visit").json() == {"run": None}
    set_status(study, Study.Status.CLOSED, owner)
    assert Withdrawal.objects.get().submission_hash == ""
