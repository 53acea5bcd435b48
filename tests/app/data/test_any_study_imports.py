"""Importing answers to studies with any questions, conditions, blocks and questionnaires."""

import html
import json
import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError

from experiment_app.models import Job
from tests.app.data.studies import EVERYTHING
from tests.downloads import TRICKY_TEXTS, command, exported
from tests.people import Visitor, any_answer, everything_stored, open_protocol

INTENTION = {"id": "intention", "kind": "slider", "text": "What did it intend?", "about": "b"}
BLAME = {"id": "blame", "kind": "slider", "text": "Is it to blame?", "about": "b"}
AGE = {"id": "you", "questions": [{"id": "age", "kind": "number", "text": "Age", "min": 18}]}
BY_STIMULUS = [
    {"id": "one", "stimuli": {"ids": ["meet"]}},
    {"id": "two", "stimuli": {"ids": ["chase"]}},
]
BY_QUESTION = [{"id": "one", "questions": ["intention"]}, {"id": "two", "questions": ["blame"]}]
LONG = "participant,stimulus,question,value"
TYPED = [
    *map(str.strip, TRICKY_TEXTS),
    "none",
    "NA",
    "'=1",
    'He said, "no", twice',
    "two\nlines",
    '{"a": 1}',
]


def conditions(study):
    return {p["participant"]: p["condition"] for p in exported(study, "participants", "imported")}


def answers(study, source="imported"):
    about = ("participant", "stimulus", "question", "agent", "value")
    return sorted(
        " ".join(filter(None, map(r.get, about))) for r in exported(study, "responses", source)
    )


@pytest.mark.parametrize("saved_as", ["--table=responses", "--workbook"])
def test_a_download_imports_back_to_the_same_data_and_results(owner, bring_to, tmp_path, saved_as):
    design = {"counterbalance": {"colours": True, "option_order": True}}
    design["blocks"] = [{"id": "training", "each_sees": 3}]
    study, texts = open_protocol(owner, **EVERYTHING | design), iter(TYPED * 3)

    def choose(widget, rng):
        return next(texts) if widget["kind"] == "text" else any_answer(widget, rng)

    for seed in range(4):
        Visitor(study).completed(choose, seed)
    Visitor(study).enrolled().send("put", "run/pages/you", {"answers": [44.5]})
    for said in ("Added 117 answers", "Added 0 answers"):
        if saved_as == "--workbook":
            command("export", "any", saved_as, tmp_path / "all.xlsx")
            assert said in command("import_judgments", "any", tmp_path / "all.xlsx")
        else:
            assert said in bring_to(study, command("export", "any", saved_as))
    live, back = (
        sorted(str(row | {"source": ""}) for row in exported(study, "responses", source))
        for source in ("live", "imported")
    )
    assert back == live
    live, back = (
        json.loads(command("analyze", "any", "--json", f"--source={source}"))
        for source in ("live", "imported")
    )
    assert back["participants"] == live["participants"] == 4
    for id, summary in live["summaries"].items():
        assert back["summaries"][id]["distribution"] == summary["distribution"]
    assert [c["mean"] for c in back["cells"]] == pytest.approx([c["mean"] for c in live["cells"]])


def test_what_can_have_only_one_value_may_be_left_out(owner, bring_to):
    study = open_protocol(owner, questions=[INTENTION])
    bring_to(study, LONG, "ann,meet,intention,54")
    bring_to(study, "participant;stimulus;rating", "ann;meet;54", "bo;chase;12,5")
    assert answers(study) == ["ann meet intention b 54", "bo chase intention b 12.5"]
    with pytest.raises(CommandError, match=r"Row 2: .*contradicts the response .* answer is 54\)"):
        bring_to(study, LONG, "ann,meet,intention,55")


@pytest.mark.parametrize("design", [BY_STIMULUS, BY_QUESTION])
def test_a_condition_that_follows_from_the_answers_is_inferred(owner, bring_to, design):
    study = open_protocol(owner, questions=[INTENTION, BLAME], conditions=design)
    bring_to(study, LONG, "ann,meet,intention,1", "bo,chase,blame,2")
    assert conditions(study) == {"ann": "one", "bo": "two"}
    before = everything_stored()
    with pytest.raises(CommandError, match=r'Row 3: participant "cy" answers blame .* row 2 puts'):
        bring_to(study, LONG, "cy,meet,intention,1", "cy,chase,blame,2")
    with pytest.raises(CommandError, match="an earlier import puts them in the condition one"):
        bring_to(study, LONG, "ann,chase,blame,2")
    with pytest.raises(CommandError, match="Row 2: the condition one does not ask blame"):
        bring_to(study, f"{LONG},condition", "cy,chase,blame,2,One")
    assert everything_stored() == before


def test_any_other_condition_must_be_given_once(owner, bring_to):
    design = [{"id": "none"}, {"id": "warned"}]
    study = open_protocol(owner, questions=[INTENTION], conditions=design, before=[AGE])
    with pytest.raises(CommandError, match=r'Row 2: the condition of participant "ann" is not giv'):
        bring_to(study, LONG, "ann,meet,intention,1")
    with pytest.raises(CommandError, match=r'Row 3: participant "ann" is in warned, but row 2'):
        bring_to(study, f"{LONG},condition", "ann,meet,,1,none", "ann,chase,,1,warned")
    bring_to(study, f"{LONG},condition", "ann,meet,intention,1,None", "ann,chase,intention,2,")
    assert "1 questionnaire answer" in bring_to(study, "participant,age", "ann,31")
    assert conditions(study) == {"ann": "none"}
    assert answers(study) == ["ann age 31", "ann chase intention b 2", "ann meet intention b 1"]


def test_a_stimulus_may_be_answered_once_for_each_block_that_shows_it(owner, bring_to):
    blocks = [{"id": name} for name in ("first", "second", "third")]
    study = open_protocol(owner, questions=[INTENTION], blocks=blocks)
    header, rows = (
        "participant,stimulus,value,position",
        [f"ann,meet,{n},{n}" for n in (1, 3, 5, 6)],
    )
    bring_to(study, header, rows[1])
    assert "Added 2 judgments; 1 had" in bring_to(study, header, *rows[:3])
    with pytest.raises(CommandError, match=r"Row 2: .*contradicts"):
        bring_to(study, header, rows[3])
    with pytest.raises(CommandError, match=r"Row 5: .* 3 times, which is all that the study asks"):
        bring_to(study, header, *rows)
    assert [(r["value"], r["block"]) for r in exported(study, "responses", "imported")] == [
        (value, "") for value in "135"
    ]


def test_a_refusal_quotes_no_private_answer(owner, bring_to, owner_client, run_jobs):
    study = open_protocol(owner, questions=[INTENTION], before=[AGE])
    bring_to(study, "participant,age", "ann,31.25")
    for row in ("ann,17.25", "ann,44.25"):
        file = SimpleUploadedFile("ages.csv", f"participant,age\n{row}".encode())
        owner_client.post("/studies/any/data/import/", {"file": file})
        run_jobs()
    errors = " ".join(Job.objects.values_list("error", flat=True))
    assert "is no answer to age, which takes a number from 18" in errors
    assert 'this answer by "ann" to age contradicts' in errors
    assert ".25" not in errors


def test_the_page_s_example_imports_as_it_stands(everything, owner_client, bring_to):
    page = owner_client.get("/studies/any/data/").text
    [example] = re.findall(r'(?s)<pre class="example[^>]*>(.*?)</pre>', page)
    said = bring_to(everything, html.unescape(example))
    assert said.startswith(
        "The file holds 3 judgments and 1 questionnaire answer by 1 participant."
    )
