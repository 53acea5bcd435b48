"""Prolific's submissions file, withdrawals and bonuses."""

import pytest
from bs4 import BeautifulSoup
from django.core.files.uploadedfile import SimpleUploadedFile

from experiment_app.models import Participant, RecruiterId
from experiment_app.studies.recruitment import set_recruitment
from tests.pages import form_on
from tests.people import Visitor, everything_stored

FILE = """Submission id,Participant id,Status,Started at,Time taken,Completion code,Age,Sex
s-good,good,AWAITING REVIEW,2026-01-05T10:00:00Z,600,DONE1,34,Female
s-nocode,nocode,AWAITING REVIEW,2026-01-05T10:00:00Z,610,NOCODE,51,DATA_EXPIRED
s-slow,slow,TIMED-OUT,2026-01-05T10:00:00Z,,,29,Male
s-left,left,RETURNED,2026-01-05T10:00:00Z,,,CONSENT_REVOKED,CONSENT_REVOKED
s-early,early,AWAITING REVIEW,2026-01-05T10:00:00Z,40,DONE1,22,Male
s-absent,absent,AWAITING REVIEW,2026-01-05T10:00:00Z,20,DONE1,40,Male
"""


@pytest.fixture
def base(study, owner):
    set_recruitment(study, "prolific", {"completed": {"code": "DONE1"}}, owner)
    for name in ("good", "nocode", "slow", "left"):
        Visitor(study, recruiter_id=name, recruiter_session=f"s-{name}").finished()
    Visitor(study, recruiter_id="early", recruiter_session="s-early").enrolled().answer(1)
    return f"/studies/{study.slug}/payments/"


def upload(client, base, text):
    file = SimpleUploadedFile("export.csv", text.encode())
    return form_on(client, f"{base}prolific/").send(file=file, follow=True)


def run_of(name):
    return Participant.objects.get(recruiter_id__value=name)


def pasted(client, address):
    box = BeautifulSoup(client.get(address).text, "html.parser").select_one("textarea")
    return box.text.split() if box else []


@pytest.mark.parametrize("text", [FILE, "Export\n\n" + FILE.replace(",", ";").upper()])
def test_each_disagreement_is_shown_and_demographics_are_joined(base, owner_client, text):
    page = upload(owner_client, base, text)
    assert {own.value: text for own, text in page.context["record"].discrepancies} == {
        "nocode": "Entered no code, but finished.",
        "slow": "Timed out, but finished: approve by hand.",
        "left": "Returned it after finishing.",
        "early": "Submitted without finishing.",
    }
    assert "absent" in page.text
    assert "absent" not in str(everything_stored())
    joined = {own.value: len(own.demographics) for own in RecruiterId.objects.all()}
    assert joined == {"good": 2, "nocode": 1, "slow": 2, "left": 0, "early": 2}


def test_a_file_that_agrees_with_every_run_announces_nothing(base, owner_client):
    page = upload(owner_client, base, "\n".join(FILE.splitlines()[:2]))
    assert "agrees with every run" in page.text
    assert not Participant.objects.filter(excluded=True).exists()


def test_a_return_leaves_the_analysis_at_once_and_is_erased_on_request(base, owner_client):
    upload(owner_client, base, FILE)
    assert run_of("left").excluded
    assert pasted(owner_client, base) == ["good", "nocode", "slow"]
    erase = form_on(owner_client, f"{base}prolific/", f"{base}prolific/erase/")

    upload(owner_client, base, FILE.replace("TIMED-OUT", "RETURNED"))
    erase.send()
    assert not RecruiterId.objects.filter(value="left").exists()
    assert run_of("slow").excluded  # the page that was sent did not name them

    upload(owner_client, base, FILE.replace("TIMED-OUT", "APPROVED"))
    assert not run_of("slow").excluded
    assert "s-left" not in str(everything_stored())


def test_a_strangers_return_touches_no_one_with_the_same_id(base, owner_client):
    upload(owner_client, base, FILE + "s-other,good,RETURNED,,,,,\n")
    assert (run_of("good").excluded, run_of("good").recruiter_id.status) == (
        False,
        "awaiting_review",
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (FILE.replace("TIMED-OUT", "LATE"), "Row 4: the status"),
        (FILE.replace("s-", "t-"), "another study"),
        (FILE.replace("Status", "State"), "has the columns"),
        (FILE + "s-good,good,RETURNED,,,,,\n", "Row 8 contradicts"),
    ],
)
def test_a_faulty_file_stores_nothing(base, owner_client, text, cause):
    assert cause in upload(owner_client, base, text).text
    assert not RecruiterId.objects.exclude(status="").exists()


def test_a_bonus_list_leaves_out_those_who_were_paid(base, study, owner_client):
    upload(owner_client, base, FILE)
    address = f"{base}bonuses/?amount=1.5"
    assert pasted(owner_client, address) == ["good,1.50", "nocode,1.50", "slow,1.50"]
    paid = form_on(owner_client, address, f"{base}bonuses/")
    Visitor(study, recruiter_id="later", recruiter_session="s-later").finished()
    paid.send()
    assert pasted(owner_client, address) == ["later,1.50"]
    assert len(pasted(owner_client, f"{address}&again=on")) == 4
    assert pasted(owner_client, f"{base}bonuses/?amount=1.505") == []
