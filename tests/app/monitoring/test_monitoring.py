"""The pages that count, list, find and show participants."""

from datetime import timedelta

import pytest
from bs4 import BeautifulSoup
from django.contrib.auth.models import User
from django.db.models import F
from django.test import Client

from experiment_app.accounts.teams import set_role
from experiment_app.models import Participant, RecruiterId, Role
from experiment_app.monitoring.overview import monitor
from experiment_app.participation.exclusion import decide
from experiment_app.results.simulation import simulate
from experiment_app.studies.lifecycle import edit_protocol, freeze
from experiment_app.studies.recruitment import set_recruitment
from tests.pages import form_on
from tests.people import SMALL_SET, Visitor, go_quiet, open_study

OVERVIEW = "/studies/small/"
SEARCH = "/studies/small/participants/"


def texts(page, selector):
    found = BeautifulSoup(page.text, "html.parser").select(selector)
    return [" ".join(element.text.split()) for element in found]


def page_of(person):
    return f"{SEARCH}{person.pk}/"


def signed_in_as(role, study, owner):
    user, client = User.objects.create_user(role.label), Client()
    set_role(study.team_id, user.username, role, owner)
    client.force_login(user, backend="django.contrib.auth.backends.ModelBackend")
    return client


def finish_in(study, seconds):
    """A finisher whose consent is moved back, as if the run had taken that long."""
    visitor = Visitor(study).enrolled()
    earlier = F("consented_at") - timedelta(seconds=seconds)
    Participant.objects.filter(token=visitor.token).update(consented_at=earlier)
    for position in range(1, study.protocol.trial_count + 1):
        visitor.answer(position)
    return visitor.row


def add_people(study, labels, source="imported", **fields):
    version = freeze(study)
    return Participant.objects.bulk_create(
        Participant(study=study, version=version, source=source, label=label, **fields)
        for label in labels
    )


def test_the_monitor_counts_groups_and_where_people_left(study):
    finish_in(study, 60)
    for answered in (0, 2, 2):
        visitor = Visitor(study).enrolled()
        for position in range(1, answered + 1):
            visitor.answer(position)
        go_quiet(visitor)
    seen = monitor(study, "live")
    assert [(row.usable, row.abandoned) for row in seen.groups[:2]] == [(1, 0), (0, 3)]
    left = {stage: count for stage, count in seen.dropouts.items() if count}
    assert left == {"Instructions": 1, "Trial 3": 2}


def test_excluding_someone_mid_study_moves_the_counts_and_reinstating_moves_them_back(study, owner):
    person = Visitor(study).enrolled().row
    for excluded, expected in [(True, (0, 1)), (False, (1, 0))]:
        decide(person, excluded, "A reason", owner)
        total = monitor(study, "live").total
        assert (total.active, total.excluded) == expected


def test_the_median_duration_is_that_of_usable_people(study, owner):
    finish_in(study, 600)
    for _ in range(2):
        decide(finish_in(study, 20), True, "Rushed", owner)
    assert monitor(study, "live").median_duration.seconds == pytest.approx(600, abs=10)


@pytest.mark.parametrize("answered", [4, 9])
def test_someone_imported_as_active_may_have_every_trial(study, owner_client, answered):
    [person] = add_people(study, ["P1"], status="active", answered=answered, origin="old.csv")
    page = owner_client.get(f"{OVERVIEW}?source=imported")
    assert texts(page, ".bars > *")[-2:] == ["After the last trial", "1"]
    for url in (f"{SEARCH}?source=imported", page_of(person)):
        assert owner_client.get(url).status_code == 200


def test_a_script_that_holds_every_place_is_reported_and_can_be_cleared(owner, owner_client):
    study = open_study(owner, target=8)
    for _ in range(8):
        Visitor(study).enrolled()
    assert "a script may be enrolling" in owner_client.get(OVERVIEW).text
    owner_client.post(f"{SEARCH}release/")
    assert Visitor(study).join().status_code == 200


def test_held_places_raise_no_alarm_where_they_keep_no_one_out(owner):
    study = open_study(owner, target=4)
    set_recruitment(study, "prolific", {}, owner)
    for n in range(4):
        Visitor(study, recruiter_id=f"id{n}", recruiter_session=f"s{n}").enrolled()
    assert not monitor(study, "live").many_unstarted


def test_the_simulated_banner_describes_the_people_on_the_page(study, owner, owner_client):
    simulate(study, 3, "H1", 0, 1)
    edit_protocol(study, owner, stimuli=SMALL_SET | {"stimuli": SMALL_SET["stimuli"][:1]})
    simulate(study, 2, "H2", 0, 1)
    assert "(2 simulated from H2)" in owner_client.get(f"{OVERVIEW}?source=simulated").text
    assert "(1 simulated from H1)" in owner_client.get(page_of(study.participants.first())).text


def test_home_the_overview_and_the_versions_count_alike(study, owner, owner_client):
    finish_in(study, 60)
    edit_protocol(study, owner, stimuli=SMALL_SET | {"stimuli": SMALL_SET["stimuli"][:1]})
    finish_in(study, 60)
    decide(finish_in(study, 60), True, "Distracted", owner)
    Visitor(study).enrolled()
    Visitor(study, pilot_key=study.pilot_key).enrolled()
    simulate(study, 5, "H1", 0, 1)
    add_people(study, ["P1", "P2"], status="finished")

    assert texts(owner_client.get("/"), ".card .hint") == ["small · 1 usable participant"]
    assert texts(owner_client.get(OVERVIEW), ".figures dd")[:4] == ["1", "1", "0", "1"]
    cells = texts(owner_client.get(f"{OVERVIEW}procedure/"), "tbody td:nth-child(-n+4)")
    assert cells == [
        *("Version 2 Current", "3", "1", "2 imported 1 pilot 5 simulated"),
        *("Version 1", "1", "1", "–"),
    ]


def named_in_warning(client):
    return texts(client.get(OVERVIEW), ".alert a")


def test_the_warning_judges_people_by_their_own_timing_until_they_are_excluded(owner, owner_client):
    study = open_study(owner, automation=False)
    finish_in(study, 10)  # the clips take 4.6 s
    edit_protocol(study, owner, procedure={"lead_in_ms": 10_000})
    assert texts(owner_client.get(OVERVIEW), ".alert") == []

    rushed = finish_in(study, 10)
    edit_protocol(study, owner, procedure={"lead_in_ms": 0})
    assert named_in_warning(owner_client) == [rushed.label]
    assert "though the clips take 42 s to play" in owner_client.get(page_of(rushed)).text
    form_on(owner_client, page_of(rushed)).send(excluded="true", reason="Too fast")
    assert texts(owner_client.get(OVERVIEW), ".alert") == []


def test_the_rule_excludes_a_program_shows_why_and_can_be_overruled(owner, owner_client):
    study = open_study(owner, automation=True, lead_in_ms=10_000)
    visitor = Visitor(study).enrolled()
    visitor.answer(1, webdriver=True)
    assert named_in_warning(owner_client) == [visitor.row.label]
    for position in (2, 3, 4):
        visitor.answer(position)
    assert (visitor.row.excluded, named_in_warning(owner_client)) == (True, [])
    assert "Automated?" in owner_client.get(SEARCH).text
    assert "Automated?" in owner_client.get(f"{OVERVIEW}payments/").text

    address = page_of(visitor.row)
    page = owner_client.get(address)
    assert "This is evidence, not proof" in page.text
    assert page.text.count("a program controlled it") == page.text.count("the clips take") == 1
    form_on(owner_client, address).send(reason="A screen reader")
    assert (visitor.row.excluded, named_in_warning(owner_client)) == (False, [])
    form_on(owner_client, address).send(undo="true")
    assert (visitor.row.excluded, visitor.row.decision) == (True, "")


def test_nothing_is_said_of_people_who_took_their_time(owner, owner_client):
    study = open_study(owner, automation=True)
    person = finish_in(study, 60)
    simulate(study, 3, "H1", 0, 1)
    for url in (OVERVIEW, f"{OVERVIEW}?source=simulated", page_of(person)):
        page = owner_client.get(url)
        assert (texts(page, ".alert"), "Automated?" in page.text) == ([], False)


def test_a_stale_page_does_not_overrule_a_newer_decision(study, owner, owner_client):
    person = finish_in(study, 60)
    decide(person, True, "Distracted", owner)
    stale = form_on(owner_client, page_of(person))
    decide(person, False, "A mistake", owner)
    decide(person, True, "Took part twice", owner)
    assert "you typed was “Seems fine”" in stale.send(reason="Seems fine", follow=True).text
    person.refresh_from_db()
    assert (person.excluded, person.decision) == (True, "Took part twice")


def found(client, typed):
    return texts(client.post(SEARCH, {"query": typed}), "tbody a")


def test_a_search_ignores_case_and_takes_what_is_typed_literally(study, owner, owner_client):
    set_recruitment(study, "prolific", {}, owner)
    person = Visitor(study, recruiter_id="5f8eAB", recruiter_session="6a1bCD").enrolled().row
    add_people(study, ["Émile (1)", "P.1", "Px1"])
    for typed in ["5F8Eab", " 6A1Bcd ", person.label.lower(), person.receipt.lower()]:
        assert found(owner_client, typed) == [person.label]
    assert found(owner_client, "éMILE (1)") == ["Émile (1)"]
    assert found(owner_client, "p.1") == ["P.1"]
    assert found(owner_client, ".*") == found(owner_client, "[") == []
    assert found(signed_in_as(Role.VIEWER, study, owner), "5f8eAB") == []


def test_a_blank_search_claims_no_matches(study, owner_client):
    Visitor(study).enrolled()
    assert texts(owner_client.post(SEARCH, {"query": " "}), "h2") == ["1 live participant"]


@pytest.mark.parametrize("recruiter", ["prolific", "imported"])
def test_the_person_page_shows_the_recruiter_id_to_all_but_viewers(
    study, owner, owner_client, recruiter
):
    [person] = add_people(study, ["P1"])
    RecruiterId.objects.create(participant=person, study=study, recruiter=recruiter, value="5f8e05")
    assert "Erase P1 (5f8e05) for good?" in owner_client.get(page_of(person)).text
    assert "5f8e05" in signed_in_as(Role.EDITOR, study, owner).get(page_of(person)).text
    assert "5f8e05" not in signed_in_as(Role.VIEWER, study, owner).get(page_of(person)).text
    assert owner_client.post(f"{page_of(person)}erase/").url == f"{SEARCH}?source=imported"


def test_an_owner_who_erases_is_told_of_other_runs_with_that_id(study, owner, owner_client):
    set_recruitment(study, "prolific", {}, owner)
    first = Visitor(study, recruiter_id="5f8e05", recruiter_session="one").enrolled().row
    assert "other run" not in owner_client.get(page_of(first)).text
    Visitor(study, recruiter_id="5f8e05", recruiter_session="two").enrolled()
    assert "That id has 1 other run" in owner_client.get(page_of(first)).text


@pytest.mark.parametrize(
    ("colours", "groups"),
    [(False, ["told", "untold"]), (True, ["told: as written", "untold: as written"])],
)
def test_groups_are_named_by_what_varies(study, owner, owner_client, colours, groups):
    balance = {"colours": colours, "option_order": False}
    conditions = [{"id": "told"}, {"id": "untold"}]
    edit_protocol(study, owner, conditions=conditions, counterbalance=balance)
    person = Visitor(study).enrolled().row
    assert [each.label for each in monitor(study, "live").groups][:2] == groups
    assert groups[0] in texts(owner_client.get(SEARCH), "td")
    assert groups[0] in texts(owner_client.get(page_of(person)), "dd")


def test_the_models_that_can_be_simulated_are_explained(study, owner_client):
    page = owner_client.get(OVERVIEW)
    assert texts(page, ".simulated-models dt") == ["L2", "L1", "H1", "H2"]
    assert "plans ahead" in texts(page, ".simulated-models dd")[0]


@pytest.mark.parametrize("url", [OVERVIEW, SEARCH])
def test_an_empty_list_leads_to_the_people_of_another_source(study, owner_client, url):
    assert texts(owner_client.get(url), ".message a") == []
    simulate(study, 3, "H1", 0, 1)
    assert texts(owner_client.get(url), ".message a") == ["the simulated ones"]
    Visitor(study).enrolled()
    assert texts(owner_client.get(url), ".message a") == []
    assert "In progress" in texts(owner_client.get(url), "td .badge")


def test_the_counts_come_before_the_links_once_people_answer(study, owner_client):
    assert texts(owner_client.get(OVERVIEW), "h2")[0] == "Study link"
    Visitor(study).finished()
    headings = texts(owner_client.get(OVERVIEW), "h2")
    assert headings.index("Latest participants") < headings.index("Study link")
