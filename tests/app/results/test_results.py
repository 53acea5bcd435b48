"""The results page and `analyze`, against sums done in plain Python."""

import json
import random
import re
from collections import defaultdict
from io import BytesIO
from statistics import correlation, fmean, stdev
from zipfile import ZipFile

import pytest
from django.core.management import CommandError
from django.db import connection
from django.test.utils import CaptureQueriesContext

from experiment_app.models import Job
from experiment_app.predictions.study_models import solve_protocol
from experiment_app.results.loading import load_sample_and_judgments
from experiment_app.results.reports import Filters
from experiment_app.results.simulation import simulate
from experiment_app.studies.lifecycle import edit_protocol
from models_engine.planning import MODELS, predict
from tests.people import SMALL_SET, Visitor, open_study
from tests.results import analyze, command, crossed_set
from tests.results import store as store_trials

SCORES = {0: 1, 1: 0, 2: 0.5}


@pytest.fixture
def study(owner):
    study = open_study(owner, crossed_set())
    solve_protocol(study.protocol)
    return study


def store(study, label, trials, *state, **fields):
    """Each trial gives the chosen options' places under "a" and "b"."""
    packed = [
        {name: value for name, value in trial.items() if name not in ("a", "b")}
        | {"numbers": ",".join("" if trial.get(x) is None else str(trial[x]) for x in "ab")}
        for trial in trials
    ]
    store_trials(study, label, packed, *state, **fields)


def page(client, study, query="source=imported"):
    response = client.get(f"/studies/{study.slug}/results/?{query}")
    assert response.status_code == 200
    return response.content.decode()


def embedded(html, name):
    return json.loads(re.search(f'id="{name}-data"[^>]*>(.*?)</script>', html)[1])


def ragged_answers(study):
    """Nine people with missing trials, missing agents and repeats. Nobody sees stimulus 5."""
    rng, given = random.Random(4), defaultdict(lambda: defaultdict(list))
    for person in range(9):
        trials = [
            {
                "stimulus": stimulus,
                "a": rng.choices([0, 1, 2, None], [6 - stimulus, 1 + stimulus, 1, 1])[0],
                "b": rng.choices([0, 1, 2, None], [1 + stimulus, 3, 1, 1])[0],
            }
            for stimulus in range(5)
            for _ in range(rng.choice([0, 0, 1, 2, 2, 3]))
        ]
        store(study, f"p{person}", trials)
        for trial in trials:
            for offset, agent in enumerate("ab"):
                if trial[agent] is not None:
                    given[2 * trial["stimulus"] + offset][person].append(trial[agent])
    return {cell: list(given[cell].values()) for cell in sorted(given)}


def test_the_page_and_the_command_agree_with_plain_python(study, owner_client):
    given = ragged_answers(study)
    assert len({len(people) for people in given.values()}) > 2
    scores = {
        cell: [fmean(map(SCORES.get, answers)) for answers in people]
        for cell, people in given.items()
    }
    means = [fmean(values) for values in scores.values()]
    result, html = analyze(study, "--source=imported"), page(owner_client, study)
    text = command("analyze", study.slug, "--source=imported")[0]

    assert result["participants"] == 9
    assert [cell["n"] for cell in result["cells"]] == [*map(len, scores.values()), 0, 0]
    drawn = {
        (stimulus, {"Red disc": "a", "Green diamond": "b"}[trace["name"]]): (mean, se)
        for trace in embedded(html, "means")[0]["data"]
        if "error_y" in trace
        for stimulus, mean, se in zip(
            trace["customdata"], trace["y"], trace["error_y"]["array"], strict=True
        )
    }
    for at, values in scores.items():
        cell, expected = result["cells"][at], (fmean(values), stdev(values) / len(values) ** 0.5)
        assert (cell["mean"], cell["se"]) == pytest.approx(expected)
        assert drawn[cell["stimulus"], cell["agent"]] == pytest.approx(expected)
        shares = [fmean(one.count(code) / len(one) for one in given[at]) for code in SCORES]
        assert list(cell["shares"].values()) == pytest.approx(shares)
    assert drawn["chase-split", "a"] == (None, None)

    for model in MODELS:
        predicted = predict(study.protocol.stimulus_set, model).ravel()[:10].tolist()
        r = correlation(means, predicted)
        rmse = fmean((m - p) ** 2 for m, p in zip(means, predicted, strict=True)) ** 0.5
        assert (result["models"][model]["r"], result["models"][model]["rmse"]) == pytest.approx(
            (r, rmse)
        )
        row = rf"{model}\W[^\n]*?{r:.3f} \[[^\n]*?{rmse:.3f} \["
        assert re.search(row, html)
        assert re.search(row, text)


def test_counterbalanced_factors_follow_the_judged_agent(study):
    shown = {"flipped": True, "a_is_red": False, "listed_order": True}
    store(study, "known", [{"stimulus": 4, "a": 2, "b": 0, **shown}])
    store(study, "unknown", [{"stimulus": 1, "b": 1}])
    _, judgments = load_sample_and_judgments(
        Filters("imported").select(study), study.protocol.cells["goal"]
    )
    assert judgments.cell.tolist() == [8, 9, 3]
    assert judgments.response.tolist() == [2, 0, 1]
    assert {name: codes.tolist() for name, codes in judgments.factors.items()} == {
        "orientation": [1, 1, -1],
        "colour": [1, 0, -1],
        "option_order": [0, 0, -1],
    }


def test_a_liking_for_red_shows_as_a_bias_and_not_in_the_means(owner):
    study = open_study(owner)
    for _ in range(8):
        Visitor(study).finished(red="approaching", green="avoiding")
    result = analyze(study)
    assert {cell["mean"] for cell in result["cells"]} == {0.5}
    assert {check["factor"]: check["difference"] for check in result["bias_checks"]} == (
        pytest.approx({"orientation": 0, "colour": 1, "option_order": 0})
    )


@pytest.mark.parametrize(
    ("query", "options", "people"),
    [
        ("", [], 1),
        ("excluded=1", ["--excluded"], 3),
        ("unfinished=1", ["--unfinished"], 2),
        ("excluded=1&unfinished=true", ["--excluded", "--unfinished"], 4),
        ("source=pilot", ["--source=pilot"], 5),
    ],
)
def test_filters(study, owner_client, query, options, people):
    trials = [{"stimulus": 0, "a": 0, "b": 1}]
    store(study, "usable", trials, "live")
    store(study, "left", trials, "live", "active")
    for n in range(2):
        store(study, f"excluded{n}", trials, "live", excluded=True)
    for n in range(5):
        store(study, f"pilot{n}", trials, "pilot")
    assert analyze(study, *options)["participants"] == people
    assert re.search(rf">{people} \w+ participants? ·", page(owner_client, study, query))


@pytest.mark.parametrize("query", ["source=x", "version=²", "version=7", "excluded=maybe"])
def test_unknown_filters_are_not_found(study, owner_client, query):
    assert owner_client.get(f"/studies/{study.slug}/results/?{query}").status_code == 404


def test_versions_with_other_stimuli_are_named_and_never_pooled(
    study, owner, owner_client, run_jobs
):
    store(study, "before", [{"stimulus": 5, "a": 0}])
    edit_protocol(study, owner, stimuli=SMALL_SET)
    store(study, "after", [{"stimulus": 1, "a": 1}])
    assert owner_client.get(f"/studies/{study.slug}/results/?source=imported").status_code == 202
    run_jobs()

    html = page(owner_client, study)
    assert "other stimuli are left out" in html
    assert 'href="?source=imported&amp;version=1"' in html
    assert "chase-split" not in html
    assert "chase-split" in page(owner_client, study, "source=imported&version=1")
    assert "--protocol-version 1" in command("analyze", study.slug, "--source=imported")[1]
    earlier = analyze(study, "--source=imported", "--protocol-version=1")
    assert [cell["stimulus"] for cell in earlier["cells"] if cell["n"]] == ["chase-split"]
    with pytest.raises(CommandError, match="has no version 9"):
        analyze(study, "--protocol-version=9")


def test_the_banner_describes_only_the_answers_shown(study, owner, owner_client):
    simulate(study, 3, "H1")
    edit_protocol(study, owner, stimuli=SMALL_SET)
    simulate(study, 2, "L2")
    for shown in (
        page(owner_client, study, "source=simulated"),
        command("analyze", study.slug, "--source=simulated")[0],
    ):
        assert "No person gave these answers (2 simulated from L2)." in shown
    assert "(3 simulated from H1)" in page(owner_client, study, "source=simulated&version=1")


def test_tabs_keep_the_source(study, owner_client):
    html = page(owner_client, study, "source=pilot")
    for tab in ("", "participants/", "data/"):
        assert f'href="/studies/{study.slug}/{tab}?source=pilot" aria-current' in html
    assert f'href="/studies/{study.slug}/texts/" aria-current' in html
    assert f'href="/studies/{study.slug}/data/" aria-current' in page(owner_client, study, "")


def test_guessers_get_no_model_on_the_page_in_the_command_or_in_the_archive(study, owner_client):
    rng = random.Random(0)
    for person in range(20):
        answers = [rng.choices([0, 1, 2], [6, 3, 1], k=2) for _ in range(12)]
        store(
            study,
            f"p{person}",
            [{"stimulus": n % 6, "a": a, "b": b} for n, (a, b) in enumerate(answers)],
        )
    text = command("analyze", study.slug, "--source=imported", "--fit")[0]
    download = owner_client.get(f"/studies/{study.slug}/data/archive.zip?source=imported")
    archive = ZipFile(BytesIO(download.getvalue()))
    summary = archive.read("results/analysis.json").decode()
    for shown in (text, page(owner_client, study), summary):
        assert "cannot be told from guessing" in shown
    for shown in (text, page(owner_client, study), summary, archive.read("methods.md").decode()):
        assert not re.search(
            "most closely|beats no|participants best|reliably counts|judged differently", shown
        )


def test_an_empty_source_points_to_those_with_answers(study, owner_client):
    assert "Try it with simulated participants" in page(owner_client, study, "")
    simulate(study, 3)
    html = page(owner_client, study, "")
    assert "No live answers yet" in html
    assert 'href="?source=simulated">See 3 simulated participants' in html
    out, err = command("analyze", study.slug)
    assert "no judgments yet" in out
    assert "--source simulated" in err
    assert analyze(study, "--fit")["fit"]["best_model"] is None

    store(study, "left", [{"stimulus": 0, "a": 0}], "live", "active")
    assert "No one passes these filters" in page(owner_client, study, "")


@pytest.mark.parametrize(
    ("people", "answer", "explanation"),
    [
        (1, lambda stimulus: stimulus % 3, "at least 6 participants"),
        (8, lambda stimulus: 0, "never varies"),
        (8, lambda stimulus: 2, "never varies"),
    ],
)
def test_thin_data_are_explained(study, owner_client, people, answer, explanation):
    for person in range(people):
        store(
            study, f"p{person}", [{"stimulus": n, "a": answer(n), "b": answer(n)} for n in range(6)]
        )
    text = command("analyze", study.slug, "--source=imported", "--fit")[0]
    assert analyze(study, "--source=imported", "--fit")["fit"]["best_model"] is None
    html = page(owner_client, study)
    people_page = owner_client.get(f"/studies/{study.slug}/results/fit/?source=imported")
    assert 'id="fit-verdict"' in html
    for shown in (text, html, people_page.content.decode()):
        assert not re.search(r"\b(nan|NaN|inf|Infinity|None(?! found))\b", shown)
    assert explanation in text
    assert explanation in html


def test_every_figure_of_simulated_data_says_so(study, owner_client):
    simulate(study, 8)
    for person in range(8):
        store(study, f"p{person}", [{"stimulus": n, "a": n % 2, "b": n % 3} for n in range(6)])
    for source, labelled in (("simulated", True), ("imported", False)):
        analyze(study, f"--source={source}", "--fit")
        html = page(owner_client, study, f"source={source}")
        names = re.findall(r'<figure class="[^"]+" id="([\w-]+)"', html)
        assert {"same-paths", "means", "scatter", "likelihood", "shares"} <= set(names)
        for view in (view for name in names for view in embedded(html, name)):
            assert ("Simulated data" in view["layout"]["title"]["text"]) == labelled
        assert ("SIMULATED" in command("analyze", study.slug, f"--source={source}")[0]) == labelled


def test_the_page_makes_as_many_queries_for_many_people_as_for_few(study, owner_client):
    counts = []
    for people in (2, 30):
        simulate(study, people)
        with CaptureQueriesContext(connection) as queries:
            page(owner_client, study, "source=simulated")
        counts.append(len(queries))
    assert counts[0] == counts[1]
    assert not Job.objects.exists()


def test_the_page_claims_no_counterbalancing_of_imported_answers(study, owner_client):
    ragged_answers(study)
    simulate(study, 2)
    for claim in ("see the two swapped", "looks are counterbalanced", "two orientations"):
        assert claim in page(owner_client, study, "source=simulated")
        assert claim not in page(owner_client, study)
