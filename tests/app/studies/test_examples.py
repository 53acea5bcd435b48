"""The example studies, the templates under New study, and the published schema."""

import json
import runpy
from pathlib import Path

import jsonschema
import pytest
from django.core.management import call_command
from django.urls import reverse

from experiment_app.models import Study
from experiment_app.studies.files.json_schema import protocol_schema
from experiment_app.studies.lifecycle import edit_protocol, set_status
from experiment_app.studies.templates import EXAMPLES, TEMPLATES, describe, template
from tests.pages import form_on
from tests.people import Visitor

ROOT = Path(__file__).parents[3]
FILES = sorted(ROOT.glob("examples/*/protocol.json"))


def test_the_published_schema_is_current(client):
    published = json.loads((ROOT / "docs/protocol.schema.json").read_text())
    assert published == client.get("/protocol.schema.json").json(), (
        "Run: python -m experiment_app.studies.files.json_schema > docs/protocol.schema.json"
    )


def test_the_schema_takes_every_example_and_download_but_no_stray_key():
    validator = jsonschema.Draft202012Validator(protocol_schema())
    written = [json.loads(path.read_text()) for path in FILES]
    stored = [template(name).to_dict() for name in ("helping-and-hindering", "framing", "blank")]
    for content in written + stored:
        validator.validate(content)
    content = written[0]
    assert not validator.is_valid(content | {"condition": []})
    assert not validator.is_valid(content | {"questions": [{"id": "q", "text": "Why?"}]})
    assert not validator.is_valid(content | {"stimuli": {"stimuli": [{"id": "s", "flie": "a"}]}})


def test_the_examples_together_use_every_feature():
    assert sorted(EXAMPLES) == [path.parent.name for path in FILES]
    examples = list(map(template, EXAMPLES))
    questions = [question for each in examples for question in each.questions]
    assert {each.kind for each in questions} == {"choice", "slider", "scale", "number", "text"}
    assert any(each.pauses for each in questions)
    assert any(each.conditions for each in examples)
    assert any(each.catch_trials and each.subset_count > 1 for each in examples)
    assert any(len(each.blocks) > 1 for each in examples)
    pages = {page.id for each in examples for page in each.before + each.after}
    assert pages >= {"demographics", "feedback"}


def test_every_template_makes_a_study_that_can_be_finished(owner, owner_client):
    page = owner_client.get("/new-study/")
    for name in TEMPLATES:
        assert all(text and text in page.text for text in describe(name))
        form_on(owner_client, "/new-study/", page=page).send(title=name, start=name)
        study = Study.objects.get(slug=name)
        edit_protocol(study, owner, exclusion={"automation": False})
        set_status(study, Study.Status.OPEN, owner)
        if name in ("goal-ratings", "chase-detection", "framing", "blank"):
            assert Visitor(study).completed().row.status == "finished"


def test_create_study_prints_the_studys_addresses(db, capsys):
    call_command("create_study", ROOT / "examples/framing/protocol.json")
    study, printed = Study.objects.get(), capsys.readouterr().out
    for address in (study.get_absolute_url(), reverse("participate", args=[study.link])):
        assert f":8000{address}\n" in printed


def test_the_psyanim_script_writes_a_study(db, tmp_path):
    tracks = [f"{clip},{n / 10},{n},9,{n + 30},9" for clip in ("c1", "c2") for n in range(20)]
    files = {
        "clips.csv": "stim,condition,subtlety,pred_color\nc1,chase,30,grey\nc2,wander,180,black",
        "tracks.csv": "\n".join(["stim,t,black_x,black_y,grey_x,grey_y", *tracks]),
        "ratings.csv": "participant,stimulus,question,value\nr1,c1,chase,90",
    }
    for name, content in files.items():
        (tmp_path / name).write_text(content)
    runpy.run_path(ROOT / "examples/psyanim/convert.py")["convert"](tmp_path, tmp_path / "out")
    call_command("create_study", tmp_path / "out/protocol.json")
    chase, wander = Study.objects.get().protocol.stimulus_set
    assert (chase.factors["chasing_dot"], wander.factors["chasing_dot"]) == ("grey", "none")
    assert (chase.length, chase.tracks[1][0][0] - chase.tracks[0][0][0]) == pytest.approx((1.9, 30))
