from collections import Counter

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from experiment_app.models import Participant, RecruiterId, Study
from experiment_app.participation.enrolment import places_taken
from experiment_app.participation.exclusion import decide
from experiment_app.results.simulation import simulate
from experiment_app.studies.counts import to_be_paid
from experiment_app.studies.lifecycle import edit_protocol, set_status
from experiment_app.studies.recruitment import set_recruitment
from tests.people import (
    SMALL_SET,
    SONA_URL,
    Visitor,
    at_once,
    everything_stored,
    go_quiet,
    open_study,
)


def group_sizes(study):
    return sorted(Counter(study.participants.values_list("cell", flat=True)).values())


@pytest.mark.django_db(transaction=True)
def test_forty_at_once_give_ten_per_group_and_the_rest_are_turned_away(owner):
    study = open_study(owner, target=40)
    responses = at_once([Visitor(Study.objects.get(pk=study.pk)).join for _ in range(44)])
    assert Counter(response.status_code for response in responses) == {200: 40, 409: 4}
    assert group_sizes(study) == [10, 10, 10, 10]


def test_a_visit_stores_nothing_before_consent(study):
    before = everything_stored()
    assert Visitor(study).join("visit").json() == {"run": None}
    assert everything_stored() == before


def test_a_repeated_enrolment_is_the_same_run(study):
    visitor = Visitor(study)
    assert visitor.join().json() == visitor.join().json()
    assert study.participants.count() == 1


def test_an_abandoned_place_reopens_and_a_late_finisher_is_kept_and_flagged(owner):
    study = open_study(owner, target=4)
    visitors = [Visitor(study).enrolled() for _ in range(4)]
    assert Visitor(study).join().json()["reason"] == "full"
    slow = visitors[2]
    go_quiet(slow)
    replacement = Visitor(study).finished()
    assert replacement.row.cell == slow.row.cell
    slow.finished()
    assert (slow.row.status, slow.row.late, replacement.row.late) == ("finished", True, False)
    assert slow.row in to_be_paid(study)


def test_an_overfull_group_does_not_leave_another_short(owner):
    study = open_study(owner, target=4)
    visitors = [Visitor(study).enrolled() for _ in range(4)]
    go_quiet(visitors[0])
    Visitor(study).finished()
    visitors[0].finished()
    go_quiet(visitors[3])
    assert Visitor(study).enrolled().row.cell == 3


def test_exclusion_reopens_the_place_and_leaves_payment_and_answers_alone(owner):
    study = open_study(owner, target=4)
    person = [Visitor(study).finished() for _ in range(4)][1].row
    paid, answers = list(to_be_paid(study)), list(person.trials.values())
    decide(person, True, "A duplicate", owner)
    assert Visitor(study).enrolled().row.cell == person.cell
    assert (list(to_be_paid(study)), list(person.trials.values())) == (paid, answers)


@settings(
    derandomize=True,
    deadline=None,
    max_examples=10,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(st.integers(1, 9), st.lists(st.booleans(), max_size=12))
def test_whoever_drops_out_the_target_ends_evenly_covered(owner, target, quits):
    study = open_study(owner, target=target)
    quits = iter(quits)
    while (visitor := Visitor(study)).join().status_code == 200:
        if next(quits, False):
            go_quiet(visitor)
    taken = places_taken(study, "live")
    assert sum(taken) == target
    assert max(taken) - min(taken) <= 1


def test_preview_pilot_and_simulation_leave_live_allocation_alone(study, owner_client):
    assert owner_client.get(f"/studies/{study.slug}/preview/").status_code == 200
    Visitor(study, pilot_key=study.pilot_key).finished()
    simulate(study, 3)
    assert [Visitor(study).enrolled().row.cell for _ in range(4)] == [0, 1, 2, 3]
    assert not to_be_paid(study)


def test_running_participants_stay_on_their_version(study, owner):
    early = Visitor(study).enrolled()
    edit_protocol(study, owner, stimuli=SMALL_SET | {"stimuli": SMALL_SET["stimuli"][:1]})
    late = Visitor(study).enrolled()
    assert (early.row.version.number, len(early.run["script"]["trials"])) == (1, 4)
    assert (late.row.version.number, len(late.run["script"]["trials"])) == (2, 2)
    assert late.row.cell == 0  # other stimuli are balanced afresh
    assert early.finished().row.status == "finished"


def test_consent_to_an_outdated_text_is_not_recorded(study, owner):
    visitor, digest = Visitor(study), study.protocol.digest
    edit_protocol(study, owner, texts={"consent": "# New terms"})
    body = {"token": visitor.token, "consented_to": digest}
    assert visitor.send("post", f"join/{study.link}/enrol", body).json()["reason"] == "outdated"
    assert not study.participants.exists()


@pytest.mark.parametrize("status", [Study.Status.PAUSED, Study.Status.CLOSED])
def test_only_pilots_and_those_who_began_get_into_a_study_that_is_not_open(study, owner, status):
    began = Visitor(study).enrolled()
    set_status(study, status, owner)
    assert Visitor(study).join().json()["reason"] == "closed"
    assert Visitor(study, pilot_key="a guess").join().json()["reason"] == "closed"
    assert Visitor(study, pilot_key=study.pilot_key).enrolled().row.source == "pilot"
    assert began.finished().row.status == "finished"


def test_a_prolific_submission_resumes_its_run_and_then_sees_the_same_code(study, owner):
    set_recruitment(study, "prolific", {"completed": {"code": "C1DONE"}}, owner)
    first = Visitor(study, recruiter_id="73928e05", recruiter_session="s1").enrolled()
    first.answer(1)
    again = Visitor(study, **first.arrival)
    assert list(again.join("visit").json()["run"]["stored"]) == ["trials/1"]
    again.finished()
    assert Visitor(study, **first.arrival).join().json()["run"]["ending"] == {
        "page": "debrief",
        "code": "C1DONE",
        "url": "https://app.prolific.com/submissions/complete?cc=C1DONE",
    }
    assert (Participant.objects.count(), RecruiterId.objects.get().session) == (1, "s1")


@pytest.mark.parametrize("recruiter", ["prolific", "connect"])
@pytest.mark.parametrize(("stored", "sent"), [("s1", ""), ("s1", "s2"), ("", "")])
def test_an_id_alone_is_treated_as_a_newcomers_is(study, owner, recruiter, stored, sent):
    set_recruitment(study, recruiter, {"completed": {"code": "DONE"}}, owner)
    person = Visitor(study, recruiter_id="known", recruiter_session=stored).finished()
    before = person.run

    def replies(recruiter_id):
        visitor = Visitor(study, recruiter_id=recruiter_id, recruiter_session=sent)
        own_token, greeting = visitor.token, visitor.join("visit").json()
        reply = visitor.join().json()
        visitor.send("delete", "run")
        run = reply.pop("run", {})
        return greeting, reply, run.get("token") == own_token, run.get("stored"), run.get("ending")

    assert replies("known") == replies("unknown") == ({"run": None}, {}, True, {}, None)
    set_status(study, Study.Status.CLOSED, owner)
    assert replies("known") == replies("unknown")
    assert person.run == before


def test_a_returned_place_goes_to_its_replacement(owner):
    study = open_study(owner, target=4)
    set_recruitment(study, "prolific", {}, owner)
    visitors = [Visitor(study, recruiter_id=f"p{n}").enrolled() for n in range(4)]
    returned = visitors.pop(2)
    returned.answer(1)
    visitors[0].finished()
    for visitor in visitors[1:]:
        visitor.answer(1)
    replacement = Visitor(study, recruiter_id="p4").enrolled()
    assert replacement.row.cell == returned.row.cell
    for visitor in [replacement, *visitors[1:]]:
        visitor.finished()
    assert Visitor(study, recruiter_id="p5").join().json()["reason"] == "full"


def test_a_departure_frees_the_place_and_keeps_the_run(owner):
    study = open_study(owner, target=1)
    leaver = Visitor(study).enrolled()
    leaver.send("put", "run/departure", {})
    assert Visitor(study).join().status_code == 200
    assert leaver.finished().row.late


def test_a_sona_student_who_left_before_any_trial_can_start_on_another_device(study, owner):
    set_recruitment(study, "sona", {"completed": {"url": SONA_URL}}, owner)
    first = Visitor(study, recruiter_id="4711").enrolled()
    assert Visitor(study, recruiter_id="4711").join().json()["reason"] == "id_in_use"
    first.send("put", "run/departure", {})
    second = Visitor(study, recruiter_id="4711").finished()
    assert (second.token != first.token, second.row.excluded) == (True, False)


def test_a_guessed_sona_code_cannot_take_over_a_run(study, owner):
    set_recruitment(study, "sona", {"completed": {"url": f"{SONA_URL}&survey_code=XXXX"}}, owner)
    student = Visitor(study, recruiter_id="4711").finished()
    assert student.run["ending"]["url"] == f"{SONA_URL}&survey_code=4711"
    assert Visitor(study, recruiter_id="4711").join().json()["reason"] == "id_in_use"


def test_connect_ids_are_case_sensitive(study, owner):
    set_recruitment(study, "connect", {"completed": {"code": "DONE"}}, owner)
    tokens = {Visitor(study, recruiter_id=value).enrolled().token for value in ("ab12", "AB12")}
    assert len(tokens) == 2


def test_a_missing_id_or_a_foreign_token_changes_nothing(study, owner, client):
    elsewhere = Visitor(open_study(owner)).enrolled()
    set_recruitment(study, "prolific", {}, owner)
    before = everything_stored()
    assert Visitor(study).join().json()["reason"] == "missing_id"
    unfilled = client.get(f"/s/{study.link}/", {"PROLIFIC_PID": "{{%PROLIFIC_PID%}}"})
    assert unfilled.context["page"]["arrival"]["recruiter_id"] == ""
    elsewhere.study = study
    assert elsewhere.join().json()["reason"] == "unknown_run"
    assert everything_stored() == before


def test_people_keep_their_own_exits_after_a_change_of_recruiter(study, owner, client):
    set_recruitment(study, "prolific", {"completed": {"code": "FIRST"}}, owner)
    done = Visitor(study, recruiter_id="p1").finished()
    Visitor(study, recruiter_id="p2", recruiter_session="s2").enrolled()
    set_recruitment(study, "prolific", {"completed": {"code": "SECOND"}}, owner)
    set_recruitment(study, "sona", {"completed": {"url": SONA_URL}}, owner)

    def by_link(query):
        return Visitor(study, **client.get(f"/s/{study.link}/?{query}").context["page"]["arrival"])

    returned = by_link("PROLIFIC_PID=p2&SESSION_ID=s2").finished()
    assert returned.run["ending"]["url"].endswith("?cc=SECOND")
    assert by_link("PROLIFIC_PID=p3").join().json()["reason"] == "closed"
    assert by_link("survey_code=99").finished().run["ending"]["url"] == f"{SONA_URL}&survey_code=99"
    assert done.run["ending"]["code"] == "FIRST"
    assert [person.completion_code for person in to_be_paid(study)] == ["FIRST", "SECOND", ""]


def test_a_pilot_never_sees_the_live_completion_code(study, owner):
    set_recruitment(study, "prolific", {"completed": {"code": "LIVE"}}, owner)
    ending = Visitor(study, pilot_key=study.pilot_key).finished().run["ending"]
    assert (ending["code"] != "LIVE", ending["url"]) == (True, "")
