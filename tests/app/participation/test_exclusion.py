"""Evidence of automation, and researchers' decisions about exclusion."""

import random
from datetime import timedelta
from unittest.mock import patch

import pytest
from django.utils import timezone

from experiment_app.participation.exclusion import decide, undo_decision
from experiment_app.participation.script import wording
from experiment_app.results.simulation import simulate
from experiment_app.studies.counts import to_be_paid
from experiment_app.studies.lifecycle import edit_protocol
from experiment_app.studies.selection import select
from tests.people import Visitor, exclusion_reason, open_study

NOTICE = "whether your browser reports that it is automated"
CLIP_SECONDS = 3


@pytest.fixture
def guarded(owner):
    """Four trials of CLIP_SECONDS each, under the default rules."""
    return open_study(owner, automation=True, lead_in_ms=1000, step_ms=2000)


def answer_at(visitor, arrivals, **answer):
    """Have the answers reach the server these many seconds after consent."""
    consented = visitor.enrolled().row.consented_at
    for position, seconds in enumerate(arrivals, 1):
        with patch.object(timezone, "now", return_value=consented + timedelta(seconds=seconds)):
            assert visitor.answer(position, **answer).status_code == 200
    return visitor.row


def test_a_script_that_outruns_the_clips_is_excluded_but_paid(guarded):
    person = answer_at(Visitor(guarded), [0, 1, 1, 2])
    assert (person.automation, person.excluded) == (["too_fast"], True)
    assert exclusion_reason(person) == (
        "answered 4 trials within 2 s of consent, though the clips take 12 s to play"
    )
    assert not select(guarded).participants.exists()
    assert list(to_be_paid(guarded)) == [person]
    assert Visitor(guarded).enrolled().row.cell == person.cell


def test_holding_back_the_last_answer_does_not_hide_the_speed(guarded):
    person = answer_at(Visitor(guarded), [1, 1, 1, 600])
    assert exclusion_reason(person).startswith("answered 3 trials within 1 s")


@pytest.mark.parametrize("seed", range(10))
def test_no_one_who_watched_every_clip_is_flagged_however_the_answers_were_delayed(guarded, seed):
    rng = random.Random(seed)
    arrivals = []
    for position in range(1, 5):
        given = position * CLIP_SECONDS  # the very earliest
        arrivals.append(max([given + rng.choice([0, 0, 5, 900]), *arrivals]))
    person = answer_at(Visitor(guarded), arrivals)
    assert (person.automation, person.excluded) == ([], False)


def test_a_browser_that_reports_a_webdriver_is_excluded_until_overruled(guarded, owner):
    person = answer_at(Visitor(guarded), [60, 70, 80, 90], webdriver=True)
    assert person.automation == ["webdriver"]
    assert exclusion_reason(person) == "the browser reported that a program controlled it"
    decide(person, False, "Uses a screen reader", owner)
    assert select(guarded).participants.get().automation == ["webdriver"]


def test_evidence_is_stored_only_for_those_whose_consent_page_named_it(study, owner):
    earlier = Visitor(study).enrolled()
    assert NOTICE not in wording(study.protocol)["pages"]["consent"]
    assert not earlier.script["reports_webdriver"]
    edit_protocol(study, owner, exclusion={"automation": True}, texts={"consent": "Our own."})
    assert NOTICE in wording(study.protocol)["pages"]["consent"]
    person = earlier.finished(webdriver=True).row
    assert (person.automation, person.broken_rules, person.excluded) == ([], [], False)
    assert Visitor(study).finished(webdriver=True).row.automation == ["webdriver", "too_fast"]


def test_simulated_people_are_not_taken_for_scripts(guarded):
    simulate(guarded, 4)
    assert [p.automation for p in select(guarded, "simulated").participants] == [[]] * 4


@pytest.mark.parametrize("presses", [1, 2])
def test_the_rules_apply_to_someone_who_was_excluded_and_reinstated(owner, presses):
    visitor = Visitor(open_study(owner, attention_checks=1)).enrolled()
    before = vars(visitor.row) | {"_state": None}
    for excluded in [True] * presses + [False] * presses:
        decide(visitor.row, excluded, "Wrong person", owner)
    assert vars(visitor.row) | {"_state": None} == before
    visitor.send("put", "run/attention/1", {"answers": ["cant_tell", "cant_tell"]})
    assert exclusion_reason(visitor.finished().row) == "failed 1 of 1 attention checks"


def test_a_mid_study_reinstatement_stored_by_the_first_release_overrules_nothing(study):
    visitor = Visitor(study).enrolled()
    study.participants.update(decision="Wrong person")
    assert exclusion_reason(visitor.finished(longest_gap_ms=900).row).endswith("were choppy")


def test_an_exclusion_outlasts_finishing_and_undoing_it_leaves_the_rules(study, owner):
    careful, choppy = Visitor(study).enrolled(), Visitor(study).enrolled()
    stale = [careful.row, choppy.row]
    for person in stale:
        decide(person, True, "A colleague", owner)
    careful.finished()
    choppy.finished(longest_gap_ms=900)
    assert [exclusion_reason(careful.row), exclusion_reason(choppy.row)] == ["A colleague"] * 2
    for person in stale:
        undo_decision(person, owner)
    assert not careful.row.excluded
    assert exclusion_reason(choppy.row) == "100% of trials were choppy"
