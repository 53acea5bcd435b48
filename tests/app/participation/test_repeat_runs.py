"""Several runs under one recruiter id: who is excluded, and what Payments offers."""

import pytest

from experiment_app.participation.exclusion import decide
from experiment_app.studies.recruitment import set_recruitment
from tests.people import Visitor, exclusion_reason

REPEAT = "took part before under the same recruiter id"


@pytest.fixture
def arrive(study, owner):
    set_recruitment(study, "prolific", {}, owner)
    return lambda session, person="p1": Visitor(
        study, recruiter_id=person, recruiter_session=session
    ).enrolled()


@pytest.fixture
def payments(study, owner_client):
    return lambda: owner_client.get(f"/studies/{study.slug}/payments/")


def fail_check(visitor):
    for number in (1, 2):
        visitor.send("put", f"run/comprehension/{number}", {"answers": [0, 0, 0]})


def test_an_ids_second_finish_is_excluded_and_the_id_is_paid_once(arrive, payments):
    second, first = arrive("a"), arrive("b")
    assert exclusion_reason(first.finished().row) == ""
    assert exclusion_reason(second.finished().row) == REPEAT
    page = payments()
    assert page.context["ids"] == {"Prolific": ["p1"]}
    assert [row.is_duplicate for row in page.context["payments"]] == [False, True]
    assert "Finished before" in page.text


@pytest.mark.parametrize("session", ["", "invented"])
def test_an_unfinished_run_excludes_no_one_but_is_shown(
    study, arrive, payments, owner_client, session
):
    stranger = arrive(session)
    stranger.answer(1)
    person = arrive("s1").finished().row
    assert not person.excluded
    page = payments()
    assert page.context["ids"] == {"Prolific": ["p1"]}
    assert ">2 runs<" in page.text
    own_page = owner_client.get(f"/studies/{study.slug}/participants/{person.pk}/")
    assert stranger.row.label in own_page.text


@pytest.mark.parametrize(
    ("failed", "finished", "reason"),
    [("s1", "s2", REPEAT), ("s1", "", REPEAT), ("", "", REPEAT), ("", "s1", "")],
)
def test_a_run_after_a_failed_check_is_kept_out_of_the_bulk_approval(
    arrive, payments, failed, finished, reason
):
    fail_check(arrive(failed))
    person = arrive(finished).finished().row
    assert exclusion_reason(person) == reason
    assert not arrive(finished, "p2").finished().row.excluded
    page = payments()
    assert (page.context["ids"], page.context["to_review"]) == ({"Prolific": ["p2"]}, [person])
    assert page.text.count("Failed the check before") == 1


def test_failing_in_a_later_tab_counts_too_until_a_researcher_reinstates(arrive, payments, owner):
    first = arrive("s1")
    fail_check(arrive("s2"))
    assert first.finished().row.excluded
    assert payments().context["ids"] == {}
    decide(first.row, False, "They wrote to explain", owner)
    assert payments().context["ids"] == {"Prolific": ["p1"]}


def test_a_later_failure_or_a_single_run_needs_no_review(arrive, payments):
    arrive("s1").finished()
    assert "badge warning" not in payments().text
    fail_check(arrive(""))
    page = payments()
    assert (page.context["ids"], page.context["to_review"]) == ({"Prolific": ["p1"]}, [])
