"""Adding, replacing and removing a model from a file, on the Models tab."""

import csv
import io

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from experiment_app.predictions.outside import outside_predictions
from experiment_app.predictions.study_models import solve_protocol
from experiment_app.results.simulation import simulate
from experiment_app.studies.lifecycle import edit_protocol
from tests.app.results.any_study import EVERYTHING
from tests.pages import form_on
from tests.people import SMALL_SET, open_protocol, open_study
from tests.results import crossed_set

SMALL = "stimulus,agent,prediction\nmeet,a,0.9\nmeet,b,0.8\nchase,a,0.7\nchase,b,0.1\n"


def file(text, name="model.csv"):
    return SimpleUploadedFile(name, text.encode())


def upload_form(client, study, query=""):
    address = f"/studies/{study.slug}/models/"
    return form_on(client, address + query, address + query + "#upload")


def filled_in(client, study, value):
    blank = client.get(f"/studies/{study.slug}/models/predictions.csv").getvalue().decode()
    rows, text = list(csv.DictReader(io.StringIO(blank))), io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]))
    writer.writeheader()
    writer.writerows(row | {"prediction": value(row)} for row in rows)
    return file(text.getvalue())


def test_the_blank_file_lists_every_cell_that_can_be_predicted(owner, owner_client):
    stimuli = crossed_set(lambda name: f"={name}" if name == "meet-open" else name).to_dict()
    study = open_protocol(owner, **EVERYTHING | {"stimuli": stimuli, "catch_trials": []})
    values = {"sure": 4, "chasing": 25, "leader": 1 / 3}
    filled = filled_in(owner_client, study, lambda row: values[row["question"]])
    html = upload_form(owner_client, study).send(name="Flat", file=filled, follow=True).text
    assert "sure: 6 of 6 cells · chasing: 24 of 24 cells · leader: 18 of 18 cells" in html
    for question, expected in {"sure": 0.5, "chasing": 0.25, "leader": 1 / 3}.items():
        found = outside_predictions(study, study.protocol.cells[question])["Flat"]
        assert found == pytest.approx(expected)


def test_a_model_from_a_file_joins_the_results_and_the_simulation(owner, owner_client):
    study = open_study(owner, crossed_set())
    solve_protocol(study.protocol)
    filled = filled_in(owner_client, study, lambda row: int("open" in row["stimulus"]))
    upload_form(owner_client, study).send(name="<Open>", file=filled)
    assert "The model &lt;Open&gt;" in owner_client.get(f"/studies/{study.slug}/results/").text
    simulate(study, 8, "<Open>")
    html = owner_client.get(f"/studies/{study.slug}/results/?source=simulated").text
    assert "&lt;Open&gt; follows the judgments most closely" in html
    assert "imported from the file model.csv" in html
    assert "<Open>" not in html


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (SMALL.replace("chase,a", "hunt,a"), "Row 4: the study has no stimulus"),
        (SMALL.replace("0.8", "80"), "Row 3: the prediction is 80"),
        (SMALL.replace("chase,b,0.1\n", ""), "no prediction for stimulus &quot;chase&quot;"),
        ("", "file is empty"),
    ],
)
def test_a_faulty_file_is_refused_by_its_row(study, owner_client, text, message):
    html = upload_form(owner_client, study).send(name="Mine", file=file(text)).text
    assert message in html
    assert "--partial" not in html
    assert 'value="Mine"' in html
    assert not study.outside_models.exists()


def test_a_partial_or_outdated_model_says_what_it_lacks(study, owner, owner_client):
    part = file(SMALL.replace("chase,b,0.1\n", ""))
    html = (
        upload_form(owner_client, study).send(name="M", file=part, partial="on", follow=True).text
    )
    assert "3 of 4 cells" in html
    assert "no prediction for stimulus &quot;chase&quot;" in html
    edit_protocol(study, owner, stimuli=SMALL_SET | {"stimuli": SMALL_SET["stimuli"][:1]})
    assert (
        "1 of its predictions is not used"
        in owner_client.get(f"/studies/{study.slug}/models/").text
    )


def test_a_stale_page_neither_replaces_nor_removes_a_colleagues_file(study, owner_client):
    address = f"/studies/{study.slug}/models/"
    upload_form(owner_client, study).send(name="M", file=file(SMALL, "first.csv"))
    again = upload_form(owner_client, study).send(name="m", file=file(SMALL))
    assert "already a model named m" in again.text
    stale_replace = upload_form(owner_client, study, "?replace=M")
    stale_remove = form_on(owner_client, address, address + "remove/")
    upload_form(owner_client, study, "?replace=M").send(file=file(SMALL, "second.csv"))

    assert "was replaced with second.csv" in stale_replace.send(file=file(SMALL, "third.csv")).text
    assert "is kept" in stale_remove.send(follow=True).text
    assert study.outside_models.get().file_name == "second.csv"
    form_on(owner_client, address, address + "remove/").send()
    assert not study.outside_models.exists()
