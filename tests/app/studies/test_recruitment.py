"""The links that recruiters send people in by, and the codes that they leave with."""

from importlib import import_module

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from experiment_app.studies.lifecycle import set_status
from experiment_app.studies.recruiters import link_parameter
from experiment_app.studies.recruitment import set_recruitment
from models_engine.errors import InputError
from tests.pages import form_on
from tests.people import SONA_URL, Visitor

PROLIFIC_URL = "https://app.prolific.com/submissions/complete?cc="


def page_of(client, study, query):
    return client.get(f"/s/{study.link}/?{query}").context["page"]


@pytest.mark.parametrize(
    "query",
    [
        "PROLIFIC_PID=p1&STUDY_ID=x&SESSION_ID=s1",
        "lang=en?PROLIFIC_PID=p1&SESSION_ID=s1",
        "PROLIFIC_PID=p1?SESSION_ID=s1",
        "PROLIFIC_PID=p1&SESSION_ID=s1?PROLIFIC_PID=p1&SESSION_ID=s1",
        "?prolific_pid=p1&amp;session_id=s1%20",
        "PROLIFIC_PID={{%PROLIFIC_PID%}}&SESSION_ID={{%SESSION_ID%}}?PROLIFIC_PID=p1&SESSION_ID=s1",
        "PROLIFIC_PID=p1&SESSION_ID=s1&PROLIFIC_PID=&SESSION_ID={{%SESSION_ID%}}",
    ],
)
def test_both_ids_are_found_however_the_link_was_joined(client, study, owner, query):
    set_recruitment(study, "prolific", {}, owner)
    arrival = page_of(client, study, query)["arrival"]
    assert (arrival["recruiter_id"], arrival["recruiter_session"]) == ("p1", "s1")


@settings(derandomize=True, max_examples=50)
@given(st.permutations(["id=a1", "other=b", "xid=c", "id="]), st.text("?&", min_size=4, max_size=4))
def test_a_parameter_is_found_in_any_order_after_either_separator(parts, separators):
    query = "".join(map("".join, zip(separators, parts, strict=True)))
    assert link_parameter(query, "id") == "a1"


def test_a_pilot_link_stays_one_when_a_recruiter_appends_to_it(client, study, owner):
    set_recruitment(study, "prolific", {}, owner)
    arrival = page_of(client, study, f"pilot={study.pilot_key}?PROLIFIC_PID=p1")["arrival"]
    assert Visitor(study, **arrival).enrolled().row.source == "pilot"


@pytest.mark.parametrize("column", ["code", "url"])
@pytest.mark.parametrize("saved_before", [False, True])
def test_finishers_see_the_code_in_a_pasted_url(study, owner, column, saved_before):
    typed = {}
    if saved_before:  # the form then holds a code that Chaselab made
        set_recruitment(study, "prolific", {}, owner)
        typed = study.exit_for("prolific", "completed")
    pasted = typed | {column: PROLIFIC_URL + "C1REAL"}
    set_recruitment(study, "prolific", {"completed": pasted}, owner)
    ending = Visitor(study, recruiter_id="p1").finished().run["ending"]
    assert (ending["code"], ending["url"]) == ("C1REAL", PROLIFIC_URL + "C1REAL")


@pytest.mark.parametrize(
    ("recruiter", "first", "second"),
    [
        ("prolific", {"url": PROLIFIC_URL + "C1"}, {"url": PROLIFIC_URL + "C1"}),
        ("prolific", {"code": "C1"}, {"url": PROLIFIC_URL + "C1"}),
        ("prolific", {"url": PROLIFIC_URL + "C1"}, {"code": "c1"}),
        ("sona", {"url": SONA_URL}, {"url": SONA_URL + "&survey_code=XXXX"}),
        ("connect", {"url": "https://example.org/done"}, {"url": "http://Example.org/done/"}),
    ],
)
def test_no_other_outcome_may_prove_completion(study, owner, recruiter, first, second):
    with pytest.raises(InputError, match="“Did not consent” needs its own code and redirect"):
        set_recruitment(study, recruiter, {"completed": first, "no_consent": second}, owner)


def test_other_outcomes_may_share_a_page_but_no_code(study, owner):
    page = {"url": "https://example.org/thanks"}
    set_recruitment(study, "open", {"no_consent": page, "withdrawn": page}, owner)
    exits = {"no_consent": {"code": "C2"}, "withdrawn": {"url": PROLIFIC_URL + "C2"}}
    with pytest.raises(InputError, match="“Withdrew” needs its own code"):
        set_recruitment(study, "prolific", exits, owner)


def test_an_upgrade_repairs_the_codes_that_the_first_release_made_up():
    exits = {
        "completed": {"code": "MADEUP1", "url": PROLIFIC_URL + "REAL"},
        "no_consent": {"code": "MADEUP2", "url": PROLIFIC_URL + "REAL&x"},
        "withdrawn": {"code": "TYPED", "url": ""},
    }
    import_module("experiment_app.migrations.0003_data").use_pasted_codes(exits)
    assert exits == {
        "completed": {"code": "REAL", "url": PROLIFIC_URL + "REAL"},
        "no_consent": {"code": "MADEUP2", "url": ""},
        "withdrawn": {"code": "TYPED", "url": ""},
    }


def test_another_sites_parameter_is_no_code_and_a_finisher_gets_no_false_redirect(study, owner):
    exits = {"completed": {"code": "DONE"}, "withdrawn": {"url": "https://example.org/?cc=us"}}
    set_recruitment(study, "connect", exits, owner)
    assert study.exit_for("connect", "withdrawn")["code"] == ""
    assert Visitor(study, recruiter_id="p1").finished().run["ending"]["url"] == ""


def test_a_code_that_contradicts_its_url_is_refused(study, owner):
    exits = {"completed": {"code": "ONE", "url": PROLIFIC_URL + "OTHER"}}
    with pytest.raises(InputError, match="has the code ONE, but its redirect submits OTHER"):
        set_recruitment(study, "prolific", exits, owner)


@pytest.mark.parametrize(
    ("recruiter", "completed", "query", "way_back"),
    [
        ("prolific", {}, "PROLIFIC_PID=p1", "https://app.prolific.com/submissions"),
        ("sona", {"url": SONA_URL}, "survey_code=12", "https://school.sona-systems.com/"),
        ("connect", {"code": "C1"}, "participantId=p1", "https://connect.cloudresearch.com/"),
        ("open", {}, "", ""),
    ],
)
def test_those_turned_away_have_a_way_back(
    client, study, owner, recruiter, completed, query, way_back
):
    set_recruitment(study, recruiter, {"completed": completed}, owner)
    set_status(study, study.Status.CLOSED, owner)
    page = page_of(client, study, query)
    assert page["exits"]["closed"] == page["exits"]["full"] == {"code": "", "url": way_back}
    assert page["recruited"] == bool(way_back)


def opened(client, study):
    address = f"/studies/{study.slug}/recruitment/"
    return form_on(client, address, f"{address}?recruiter={study.recruiter}").send


def test_edits_from_two_pages_are_both_kept(study, owner, owner_client):
    set_recruitment(study, "prolific", {}, owner)
    first, second = opened(owner_client, study), opened(owner_client, study)
    first(completed_code="DONE")
    second(withdrawn_code="LEFT")
    study.refresh_from_db()
    codes = [study.exit_for("prolific", outcome)["code"] for outcome in ("completed", "withdrawn")]
    assert codes == ["DONE", "LEFT"]


def test_a_stale_page_does_not_switch_the_recruiter_back(study, owner, owner_client):
    set_recruitment(study, "prolific", {}, owner)
    stale = opened(owner_client, study)
    set_recruitment(study, "sona", {"completed": {"url": SONA_URL}}, owner)
    before = study.exits
    page = stale(completed_code="TYPED").text
    study.refresh_from_db()
    assert (study.recruiter, study.exits) == ("sona", before)
    assert "the recruiter was changed to SONA" in page
    assert "TYPED" in page
