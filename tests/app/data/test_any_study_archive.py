"""The archive, its methods and the preregistration draft, for any study."""

import json
import re

import pytest
from django.core.management import CommandError

from experiment_app.models import RecruiterId, Study
from experiment_app.results.jobs import plan
from experiment_app.results.simulation import simulate
from experiment_app.studies.lifecycle import edit_protocol
from experiment_app.studies.recruitment import set_recruitment
from tests.downloads import body, command, exported, rows_of
from tests.media_files import image, study_from, video
from tests.people import Visitor, any_answer, open_protocol

SLIDER = {"id": "liking", "kind": "slider", "text": "Like it?", "min": -50, "max": 50}


def table(files, name):
    [text] = (text for path, text in files.items() if f"table-{name}_" in path)
    return rows_of(text)


def add_model(study, folder, name, rows, *options):
    (folder / "secret-name.csv").write_text("\n".join(["stimulus,question,prediction", *rows]))
    command("import_predictions", study.slug, folder / "secret-name.csv", "--name", name, *options)


def test_the_script_checks_every_question_condition_and_model(
    everything, unpack, reproduce, tmp_path
):
    ids = [stimulus.id for stimulus in everything.protocol.stimulus_set]
    add_model(everything, tmp_path, "GPT (4)", [f"{id},sure,{n + 1}" for n, id in enumerate(ids)])
    add_model(everything, tmp_path, "few", [f"{ids[0]},sure,2"], "--partial")
    simulate(everything, 14)
    files = unpack(everything, "simulated")
    done = reproduce()
    assert done.returncode == 0, done.stderr
    cells, models = map(rows_of, done.stdout.split("\n\n"))
    assert {cell["question"] for cell in cells} == {"sure", "chasing", "leader", "steps"}
    assert {cell["condition"] for cell in cells} == {"", "plain", "warned"}
    assert [model["model"] for model in models] == ["GPT (4)", "few", "L1", "L2", "H1", "H2"]
    own = [float(r["prediction"]) for r in table(files, "predictions") if r["model"] == "GPT (4)"]
    assert own == pytest.approx(range(1, len(ids) + 1))
    described = json.loads(files["materials/models.json"])
    assert (described["few"]["from_file"], described["L2"]["version"]) == (True, "1")
    assert "secret-name" not in "".join(files.values())

    [path] = tmp_path.glob("a/data/*responses*")
    path.write_text(re.sub(",scale,,,[1-6],", ",scale,,,7,", path.read_text()))
    assert "sure" in reproduce().stderr.partition("mean is")[0]


def test_private_answers_enter_the_archive_only_on_request(
    everything, owner, owner_client, unpack, reproduce
):
    def choose(widget, rng):
        secrets = {
            "Why?": "SECRET",
            "Comments?": "SECRET",
            "Age": 7654321,
            "Give it a title.": "Tag",
        }
        return secrets.get(widget["text"]) or any_answer(widget, rng)

    set_recruitment(everything, "prolific", {}, owner)
    for seed in range(3):
        Visitor(everything, recruiter_id=f"prolific{seed}").completed(choose, seed)
    RecruiterId.objects.update(status="approved", demographics={"Language": "Klingon"})
    RecruiterId.objects.filter(value="prolific2").update(status="returned")
    # It was not private when they answered, but the researcher has since thought better.
    questions = [each.model_dump() for each in everything.protocol.questions]
    questions[2]["private"] = True
    edit_protocol(everything, owner, questions=questions)

    files = unpack(everything)
    assert not re.search("SECRET|7654321|7,654,321|Klingon", "".join(files.values()))
    public = {"sure", "leader", "steps", "title"}
    assert {row["question"] for row in table(files, "responses")} == public
    assert set(json.loads(files["results/analysis.json"])["summaries"]) == public
    assert "left out: age, chasing, comments, why." in files["README.md"]
    assert not any("models" in name for name in files)
    assert "At least 1 more withdrew" in files["methods.md"]
    assert reproduce().returncode == 0

    people = table(unpack(everything, "live", "--private"), "participants")
    assert [(p["answer_age"], p["answer_comments"], p["prolific_language"]) for p in people] == [
        ("7654321", "SECRET", "Klingon")
    ] * 2
    assert 'name="private"' in owner_client.get("/studies/any/data/").text
    response = owner_client.get("/studies/any/data/archive.zip?private=1")
    assert "with-private-answers" in response["Content-Disposition"]


def test_a_study_with_media_runs_again_from_its_archive(owner, tmp_path, unpack, reproduce):
    files = {"clips/one.mp4": video(), "two.png": image()}
    entries = [{"id": f"s{n}", "file": name} for n, name in enumerate(files)]
    why = {"id": "why", "kind": "text", "text": "Why?"}
    study = study_from(tmp_path / "source", entries, files, questions=[why])
    simulate(study, 1)
    methods = unpack(study, "simulated")["methods.md"]
    assert "The stimuli were 1 video and 1 image." in methods
    assert reproduce().returncode == 0
    protocol = study.protocol
    study.team.delete()
    command("create_study", tmp_path / "a/materials/protocol-v1.json", "--slug=again")
    again = Study.objects.get(slug="again")
    assert again.protocol.digest == protocol.digest
    assert {each.sha256 for each in again.media.all()} == set(protocol.media)


def test_a_current_fit_is_in_the_downloads_under_the_archive_s_ids(study, unpack):
    simulate(study, 8)
    fit = json.loads(command("analyze", "small", "--source=simulated", "--fit", "--json"))["fit"]
    rows = exported(study, "fit", "simulated")
    assert {(r["model"], r["parameter"]): float(r["estimate"]) for r in rows} == {
        (model, each["name"]): each["estimate"]
        for model in fit["models"]
        for each in fit[model]["parameters"]
    }
    files = unpack(study, "simulated")
    assert table(files, "fit") == rows
    *_, analysis, findings = files["methods.md"].split("\n\n")
    assert "wild bootstrap" in analysis
    assert findings.endswith(f"fitted by likelihood. {fit['verdict']}\n")
    archived = json.loads(files["results/fit.json"])["fits"]["goal"]
    assert archived["verdict"] == fit["verdict"]
    assert [p["participant"] for p in archived["by_participant"]] == [
        f"anon00{n}" for n in range(1, 9)
    ]
    assert not re.search(r"sim0|\d{4}-\d\d-\d\d", "".join(files.values()))
    simulate(study, 1)
    assert not any("fit" in name for name in unpack(study, "simulated"))


def test_the_methods_describe_this_design_and_no_other(everything, unpack):
    for seed in range(2):
        Visitor(everything).completed(seed=seed)
    methods = unpack(everything)["methods.md"]
    for told in (
        "answers to 6 questions from 2 of 2 participants",
        "those analysed were 1 in plain and 1 in warned",
        "one of 2 between-subject conditions",
        "In the condition warned, the wording of sure was “Are you really sure?”",
        "shown 3 trials, in a random order of their own, on a balanced subset of 3",
        "about each agent at a pause after 1 step and at the end, and answered on a slider from 0",
        "by choosing “Red”, “Green” or “Neither”",
        "Before the trials there was a questionnaire on age.",
        "Besides the trials there were 1 attention check, 1 catch trial",
        "more than 2 failed attention checks or catch trials",
    ):
        assert told in methods
    assert "L2 [Baker, Goodman and Tenenbaum (2008)]: " in methods  # its only link to their study
    assert not re.search(
        "reconstruct|paper|flipped|counterbalanced|practice|comprehension", methods
    )
    assert not re.search("t test|bootstrap", methods)  # two people are too few for either


def test_the_preregistration_says_what_the_protocol_says_and_uses_no_answers(
    study, owner, owner_client, tmp_path
):
    draft = command("export", "small", "--preregistration")
    assert f"version 1, with the SHA-256 hash `{study.protocol.digest}`" in draft
    assert "Each person will be shown 4 trials, with each stimulus upright and flipped" in draft
    assert "the study held no data from people" in draft
    assert "The protocol sets no target" in draft
    assert "more than 25% of trials" in draft
    assert "power analysis" not in draft
    assert "passed a paired t test (p < .05), and their predictions differed by 25%" in draft
    cell = exported(study, "summary")[0]
    figures = " | ".join(f"{float(cell[model]):.3f}" for model in ("L1", "L2", "H1", "H2"))
    assert f"| meet | a | {figures} |" in draft

    edit_protocol(study, owner, procedure={"target": 24})
    Visitor(study).finished()
    draft = body(owner_client.get("/studies/small/data/preregistration.md")).decode()
    assert "The target is 24 usable participants" in draft
    assert "the study held data from 1 live participant" in draft
    command("export", "small", "--preregistration", tmp_path / "draft.md")
    assert (tmp_path / "draft.md").read_text() == draft
    with pytest.raises(CommandError, match="Name another file"):
        command("export", "small", "--preregistration", tmp_path / "draft.md")


def test_a_preregistration_without_models_claims_none_and_keeps_wording_as_text(owner):
    open_protocol(owner, questions=[SLIDER | {"text": "<b>Nice</b>?\n# Or *not*"}])
    draft = command("export", "any", "--preregistration")
    assert r"“\<b>Nice\</b>? # Or \*not\*”" in draft
    assert not re.search("prediction|RMSE|Baker|condition", draft)


def test_a_preregistration_has_the_power_analysis_of_its_present_models(
    everything, owner, run_jobs, tmp_path
):
    ids = [stimulus.id for stimulus in everything.protocol.stimulus_set]
    for name, order in {"up": ids, "down": ids[::-1]}.items():
        add_model(everything, tmp_path, name, [f"{id},sure,{n + 1}" for n, id in enumerate(order)])
    job = plan.start(everything, owner, [12], runs=2, seed=0, noise=1, lapse=0.1, question="sure")
    run_jobs()
    job.refresh_from_db()
    draft = command("export", "any", "--preregistration")
    assert "A power analysis for “sure” simulated 2 studies" in draft
    assert (
        f"| The fit picks the right model | {job.result['study'][0]['correct_model']:.0%} |"
        in draft
    )
    assert re.search(r"\| Tells (up from down|down from up) \|", draft)
    add_model(everything, tmp_path, "up", [f"{id},sure,3" for id in ids])
    assert "power analysis" not in command("export", "any", "--preregistration")


def test_a_preregistration_calls_agents_and_options_what_participants_see(owner):
    options = [
        {"id": "a_won", "label": "The {a}", "score": 1},
        {"id": "b_won", "label": "The {b}", "score": 0},
    ]
    question = {"id": "won", "kind": "choice", "text": "Did the {a} win?", "options": options}
    open_protocol(owner, questions=[question], counterbalance={"colours": True})
    draft = command("export", "any", "--preregistration")
    assert "“Red disc” (a) and “Green diamond” (b), with the looks of a and b swapped" in draft
    assert "“Did the red disc win?”" in draft
    assert "1 for “The red disc”, 0 for “The green diamond”" in draft


def test_a_preregistration_of_images_has_no_rule_about_playback(db, tmp_path):
    study = study_from(
        tmp_path, [{"id": "one", "kind": "image", "file": "1.png"}], {"1.png": image()}
    )
    draft = command("export", study.slug, "--preregistration")
    assert "controlled by a program)" in draft
    assert not re.search("clip|frozen for|play|agent", draft)
