import csv
import hashlib
import io
import json
import re

import pytest
from django.core.management import CommandError

from experiment_app.participation.exclusion import decide
from experiment_app.protocol.loading import parse_protocol
from experiment_app.results.simulation import simulate
from experiment_app.studies.lifecycle import edit_protocol
from experiment_app.studies.recruitment import set_recruitment
from models_engine.planning import StimulusSet, builtin_stimuli
from tests.downloads import command, rows_of
from tests.people import Visitor, open_study


def test_the_script_reproduces_the_results(study, owner, owner_client, unpack, reproduce, tmp_path):
    simulate(study, 9, dropout=0.4, seed=3)
    finisher, other = study.participants.filter(status="finished")[:2]
    decide(finisher, True, "a test", owner)
    other.trials.filter(stimulus=0).delete()
    unpack(study, "simulated")
    page = owner_client.get("/api/v1/studies/small/results?source=simulated").json()

    done = reproduce()
    assert (done.returncode, done.stderr[:14]) == (0, "SIMULATED DATA")
    cells, models = map(rows_of, done.stdout.split("\n\n"))
    assert [cell["n"] for cell in cells] == ["7", "7", "8", "8"]
    for printed, shown in zip(cells, page["cells"], strict=True):
        assert (printed["stimulus"], printed["agent"]) == (shown["stimulus"], shown["agent"])
        assert [float(printed["mean"]), float(printed["se"])] == pytest.approx(
            [shown["mean"], shown["se"]], abs=1e-6
        )
    assert {m["model"]: (float(m["r"]), float(m["rmse"])) for m in models} == {
        model: pytest.approx((shown["r"], shown["rmse"]), abs=1e-6)
        for model, shown in page["models"].items()
    }

    [path] = tmp_path.glob("a/data/*judgments*")
    path.write_bytes(path.read_bytes().replace(b"approaching", b"avoiding"))
    done = reproduce()
    assert done.returncode == 1
    assert "does not match its checksum" in done.stderr
    assert "mean is" in done.stderr


def test_it_meets_the_psych_ds_rules_and_lists_every_file(study, unpack, reproduce):
    Visitor(study).finished(red="cant_tell", green="cant_tell")
    files = unpack(study)
    description = json.loads(files["dataset_description.json"])
    assert (description["@context"], description["@type"]) == ("https://schema.org/", "Dataset")
    assert description["name"] == "Small"
    assert description["description"] in files["methods.md"]
    variables = {variable["name"] for variable in description["variableMeasured"]}
    listing = json.loads(files.pop("checksums.json"))
    assert {name: entry["sha256"] for name, entry in listing.items()} == {
        name: hashlib.sha256(text.encode()).hexdigest() for name, text in files.items()
    }
    tables = [name for name in files if name.startswith("data/")]
    assert len(tables) == 5
    for name in tables:
        assert re.fullmatch(r"data/([a-z]+-[a-zA-Z0-9]+_)+data\.csv", name)
        header, *rows = csv.reader(io.StringIO(files[name]))
        assert set(header) <= variables  # which a byte-order mark would also break
        assert len(set(header)) == len(header)
        assert {len(row) for row in rows} == {len(header)}
        assert listing[name]["rows"] == len(rows)
    archived = parse_protocol(files["materials/protocol-v1.json"].encode())
    assert archived.digest == study.protocol.digest
    assert reproduce().returncode == 0


def test_it_identifies_no_one_and_is_the_same_each_time(study, owner, unpack, tmp_path):
    set_recruitment(study, "prolific", {}, owner)
    people = [Visitor(study, recruiter_id=f"prolific{n}").finished().row for n in range(3)]
    decide(people[0], True, "my cousin", owner)
    text = "".join(unpack(study).values())
    private = [
        "prolific",
        "my cousin",
        study.pilot_key,
        study.exit_for("prolific", "completed")["code"],
    ]
    private += [each for p in people for each in (p.label, p.token, p.receipt, p.completion_code)]
    assert [each for each in private if each in text] == []
    assert not re.search(r"\d{4}-\d\d-\d\d", text)
    assert set(re.findall(r"anon\d+", text)) == {"anon001", "anon002", "anon003"}
    first = (tmp_path / "a.zip").read_bytes()
    unpack(study)
    assert (tmp_path / "a.zip").read_bytes() == first


def test_the_methods_follow_the_study(study, owner, unpack):
    Visitor(study).finished()
    edit_protocol(study, owner, procedure={"step_ms": 300, "max_replays": 1})
    Visitor(study).finished()
    Visitor(study).enrolled()
    methods = unpack(study)["methods.md"]
    assert "16 judgments from 2 of 3 participants; 1 did not finish." in methods
    assert re.search("version 1: .*450 ms.*3 replays.*version 2: .*300 ms.*1 replay ", methods)
    assert "reconstruction" not in methods
    assert "simulated" not in methods


def test_simulated_data_and_reconstructed_stimuli_are_called_so(owner, unpack):
    study = open_study(owner, StimulusSet(builtin_stimuli("social-goals").stimuli[:2]))
    simulate(study, 2, "H2")
    files = unpack(study, "simulated")
    assert "simulated from H2. No person took part" in files["methods.md"]
    assert "They are a reconstruction" in files["methods.md"]
    assert "**Simulated data.**" in files["README.md"]
    assert all("source-simulated" in name for name in files if name.startswith("data/"))


def test_there_is_no_archive_of_no_one(study, tmp_path):
    with pytest.raises(CommandError, match="nothing to archive"):
        command("export", "small", "--archive", tmp_path / "a.zip")
    assert list(tmp_path.iterdir()) == []
