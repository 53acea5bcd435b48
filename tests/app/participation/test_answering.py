from functools import partial

import pytest

from experiment_app.models import Trial
from experiment_app.studies.lifecycle import edit_protocol
from experiment_app.studies.recruitment import set_recruitment
from tests.people import MEASURES, Visitor, at_once, everything_stored, exclusion_reason, open_study

RIGHT, WRONG = {"answers": [1, 2, 1]}, {"answers": [1, 2, 0]}


def test_colours_are_stored_as_roles_in_every_cell(study):
    stimuli = study.protocol.stimulus_set.stimuli
    for _ in range(4):
        visitor = Visitor(study).finished(red="approaching", green="cant_tell")
        first_option = visitor.script["questions"][0]["options"][0]
        for trial in visitor.row.trials.all():
            stimulus = (
                stimuli[trial.stimulus].flipped() if trial.flipped else stimuli[trial.stimulus]
            )
            drawn = visitor.script["trials"][trial.position - 1]["scene"]["paths"]
            paths = {"a": stimulus.a, "b": stimulus.b}
            red = next(role for role in paths if [list(p) for p in paths[role]] == drawn[0])
            assert trial.numbers == ("0,2" if red == "a" else "2,0")
            assert trial.a_is_red == (red == "a")
            assert trial.listed_order == (first_option["id"] == "approaching")


def test_answers_that_the_first_release_left_in_a_browser_are_stored(study):
    visitor = Visitor(study).enrolled()
    body = {"red": "cant_tell", "green": "avoiding", **MEASURES}
    assert visitor.send("put", "run/trials/1", body).json() == {"stored": True}
    assert Trial.objects.get().numbers == "2,1"


def test_the_first_answer_stands(study):
    visitor = Visitor(study).enrolled()
    assert visitor.answer(1, red="avoiding").json() == {"stored": True}
    before = everything_stored()
    assert visitor.answer(1, red="cant_tell").json() == {"stored": False}
    assert everything_stored() == before
    assert Trial.objects.values(*MEASURES).get() == MEASURES


def test_no_completion_code_is_sent_until_every_trial_is_stored(study, owner, client):
    set_recruitment(study, "prolific", {"completed": {"code": "SECRET42"}}, owner)
    visitor = Visitor(study, recruiter_id="p1")
    seen = [client.get(f"/s/{study.link}/?PROLIFIC_PID=p1"), visitor.join()]
    seen += [visitor.answer(position) for position in (1, 3, 4)]
    seen += [visitor.send("get", "run"), visitor.join("visit")]
    assert not any(b"SECRET42" in response.content for response in seen)
    visitor.answer(2)
    assert visitor.run["ending"]["code"] == "SECRET42"


@pytest.mark.django_db(transaction=True)
def test_ten_simultaneous_finishes_give_one_completion(study):
    visitor = Visitor(study).enrolled()
    for position in (1, 2, 3):
        visitor.answer(position)
    tabs = [Visitor(study) for _ in range(10)]
    for tab in tabs:
        tab.token = visitor.token
    responses = at_once([partial(tab.answer, 4) for tab in tabs])
    assert sorted(response.json()["stored"] for response in responses) == [False] * 9 + [True]
    assert (visitor.row.status, visitor.row.answered, Trial.objects.count()) == ("finished", 4, 4)


@pytest.mark.django_db(transaction=True)
def test_different_trials_saved_at_once_still_finish_the_run(study):
    visitor = Visitor(study).enrolled()
    tabs = [Visitor(study) for _ in range(4)]
    for tab in tabs:
        tab.token = visitor.token
    at_once([partial(tab.answer, position) for position, tab in enumerate(tabs, 1)])
    assert visitor.row.status == "finished"


GOOD = {"red": "avoiding", "green": "avoiding", **MEASURES}


@pytest.mark.parametrize(
    ("path", "body", "status"),
    [
        ("trials/0", GOOD, 400),
        ("trials/5", GOOD, 400),
        ("trials/1", GOOD | {"red": "Avoiding"}, 400),
        ("trials/1", GOOD | {"rt_ms": -1}, 400),
        ("trials/1", GOOD | {"rt_ms": 2**40}, 400),
        ("trials/1", {"red": "avoiding"}, 400),
        ("trials/1", "{not json", 400),
        ("trials/1", "null", 400),
        ("trials/1", "[" * 10_000, 400),
        ("trials/1", GOOD | {"padding": "x" * 260_000}, 413),
        ("attention/1", {"answers": ["avoiding", "avoiding"]}, 400),
        ("comprehension/3", RIGHT, 400),
        ("comprehension/1", {"answers": [1]}, 400),
    ],
    ids=lambda value: str(value)[:30],
)
def test_bad_answers_are_refused_and_change_nothing(study, path, body, status):
    visitor = Visitor(study).enrolled()
    before = everything_stored()
    assert visitor.send("put", f"run/{path}", body).status_code == status
    assert everything_stored() == before


def test_an_unknown_token_is_refused(study):
    assert Visitor(study).answer(1).status_code == 401


def test_the_comprehension_check_allows_two_tries(study):
    passing, failing = Visitor(study).enrolled(), Visitor(study).enrolled()
    for visitor, second in [(passing, RIGHT), (failing, WRONG)]:
        visitor.send("put", "run/comprehension/1", WRONG)
        assert visitor.run["ending"] is None
        visitor.send("put", "run/comprehension/2", second)
    assert passing.answer(1).status_code == 200
    assert (failing.run["ending"]["page"], failing.answer(1).status_code) == ("failed_check", 400)
    assert Visitor(study).enrolled().row.cell == failing.row.cell


def test_a_failed_attention_check_excludes_with_a_reason(owner):
    study = open_study(owner, attention_checks=1)
    people = []
    for answer in ("avoiding", "approaching"):
        visitor = Visitor(study).enrolled()
        visitor.send("put", "run/attention/1", {"answers": ["avoiding", answer]})
        people.append(visitor.finished().row)
    assert [exclusion_reason(person) for person in people] == ["", "failed 1 of 1 attention checks"]


@pytest.mark.parametrize(
    ("rules", "answer", "reason"),
    [
        ({}, {"longest_gap_ms": 900}, "100% of trials were choppy"),
        ({"min_median_rt_ms": 300}, {"rt_ms": 120}, "median response time was 120 ms"),
        (
            {"max_same_answer_percent": 90},
            {"red": "avoiding"},
            "gave the same answer 100% of the time",
        ),
    ],
)
def test_people_are_judged_by_the_rules_of_their_own_version(study, owner, rules, answer, reason):
    edit_protocol(study, owner, exclusion=rules | {"automation": False})
    careless, careful = Visitor(study).enrolled(), Visitor(study).enrolled()
    edit_protocol(study, owner, exclusion={"max_choppy_percent": None, "automation": False})
    assert exclusion_reason(careless.finished(**answer).row) == reason
    assert not careful.finished().row.excluded
    assert not Visitor(study).finished(**answer).row.excluded
