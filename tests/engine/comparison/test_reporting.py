import json
import math
import statistics
import subprocess
import sys
from collections import defaultdict

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from models_engine.comparison import RESPONSES, SCORES, Judgments, report, simulate_answers
from models_engine.comparison.agreement import Comparison
from models_engine.comparison.context import context_test
from models_engine.comparison.verdicts import verdict
from models_engine.errors import InputError
from models_engine.planning import StimulusSet


def simulated(p_approach, people, rng):
    return Judgments.from_answers(simulate_answers(p_approach, people, rng))


def test_agrees_with_plain_python_given_gaps_and_repeats(paper, predictions, rng):
    answers = simulate_answers(predictions["L2"], 12, rng)
    rows = [
        (1000 - 7 * person, stimulus, agent, int(code))
        for (person, stimulus, _, agent), code in np.ndenumerate(answers)
        for _ in range(rng.choice([0, 0, 1, 1, 2]))
        if stimulus != 5 and (stimulus != 6 or person == 0)
    ]
    result = report(paper, Judgments.from_arrays(28, *rng.permutation(rows).T), predictions)

    given = defaultdict(lambda: defaultdict(list))
    for person, stimulus, agent, code in rows:
        given[2 * stimulus + agent][person].append(code)
    means = {}
    for index, cell in enumerate(result.cells):
        people = list(given[index].values())
        scores = [statistics.mean(SCORES[code] for code in codes) for codes in people]
        assert (cell.stimulus, cell.agent) == (paper.stimuli[index // 2].id, "ab"[index % 2])
        assert (cell.n, cell.answers) == (len(people), sum(map(len, people)))
        se = statistics.stdev(scores) / math.sqrt(len(scores)) if len(scores) > 1 else None
        assert cell.se == pytest.approx(se)
        if not people:
            assert cell.mean is None
            continue
        means[index] = statistics.mean(scores)
        assert cell.mean == pytest.approx(means[index])
        for code, name in enumerate(RESPONSES):
            share = statistics.mean(codes.count(code) / len(codes) for codes in people)
            assert cell.shares[name] == pytest.approx(share)
    for model, p in predictions.items():
        x, y = list(means.values()), [p.flat[index] for index in means]
        assert result.models[model].r == pytest.approx(statistics.correlation(x, y))
        assert result.models[model].rmse == pytest.approx(math.dist(x, y) / math.sqrt(len(x)))
    assert result.participants == 12
    assert "without a judgment" in result.notes[0]


@pytest.mark.parametrize("missing", [0, 0.4])
def test_intervals_cover_the_populations_values(paper, predictions, rng, missing):
    crowd = simulate_answers(predictions["L2"], 20_000, rng)
    means = np.take(SCORES, crowd).mean(axis=(0, 2)).ravel()
    hits = []
    for seed, answers in enumerate(crowd.reshape(-1, 20, 28, 2, 2)[:120]):
        judgments = Judgments.from_answers(
            np.where(rng.random(answers.shape) < missing, -1, answers)
        )
        models = Comparison(judgments, {m: predictions[m] for m in ("L1", "H2")}, seed).models
        for model in ("L1", "H2"):
            p = predictions[model].ravel()
            truths = np.corrcoef(means, p)[0, 1], np.sqrt(np.mean((means - p) ** 2))
            intervals = models[model].r_interval, models[model].rmse_interval
            hits += [low <= x <= high for x, (low, high) in zip(truths, intervals, strict=True)]
    assert 0.90 <= np.mean(hits) <= 0.98


def test_the_ceiling_is_what_the_true_means_would_score(paper, predictions, rng):
    crowd = simulate_answers(0.4 + 0.2 * predictions["L2"], 8000, rng)
    truth = {"truth": np.take(SCORES, crowd).mean(axis=(0, 2))}
    results = [report(paper, Judgments.from_answers(crowd[i::800]), truth) for i in range(30)]
    results = [result for result in results if result.signal.found]
    assert len(results) >= 25
    scored = np.mean([result.models["truth"].r for result in results])
    assert scored < 0.9
    assert np.mean([result.noise_ceiling for result in results]) == pytest.approx(scored, abs=0.02)


@pytest.mark.parametrize("people", [20, 1000])
def test_planners_are_told_from_heuristics_but_not_from_each_other(paper, predictions, rng, people):
    result = report(paper, simulated(predictions["L2"], people, rng), predictions)
    assert sorted(result.supported) == ["L1", "L2"]
    assert "These data cannot tell L1 from L2" in result.verdict
    assert {(cell.stimulus, cell.agent) for cell in result.separating_cells} == {
        ("c3-RL", "a"),
        ("c3-RR", "a"),
        ("c5-RL", "b"),
        ("c5-LL", "b"),
    }
    assert result.context_test.differs
    flagged = [group for group in result.context_test.groups if group.p_value < 0.05]
    assert len(flagged) == 4
    assert {name[:2] for name in flagged[0].stimuli} >= {"c3", "c4", "c5"}


def test_a_model_that_beats_no_other_is_not_called_the_closest(paper, predictions, rng):
    planners = {model: predictions[model] for model in ("L1", "L2")}
    result = report(paper, simulated(predictions["L2"], 20, rng), planners)
    assert "but beats no other model" in result.verdict
    assert "most closely" not in result.verdict


def test_the_context_test_rarely_fires_when_the_maze_is_ignored(paper, predictions, rng):
    studies = (simulated(predictions["H1"], 20, rng).about(paper) for _ in range(60))
    results = [Comparison(judgments, predictions) for judgments in studies]
    assert sum(context_test(result).differs for result in results) <= 7
    assert all(verdict(result).supported[0] in ("H1", "H2") for result in results)


def test_the_context_test_works_between_people(paper, predictions, rng):
    answers = simulate_answers(predictions["L2"], 140, rng)
    contexts = np.array([int(stimulus.factors["context"]) for stimulus in paper])
    answers[np.arange(140)[:, None] % 7 + 1 != contexts] = -1
    assert report(paper, Judgments.from_answers(answers), predictions).context_test.differs


def test_the_context_test_needs_matching_paths(paper, predictions, rng):
    one = {model: p[:1] for model, p in predictions.items()}
    result = report(StimulusSet(paper.stimuli[:1]), simulated(one["L2"], 9, rng), one)
    assert result.context_test.differs is None
    assert "does not apply" in result.context_test.text
    assert "at least 3 cells" in result.verdict


@pytest.mark.parametrize("biased", ["orientation", "colour", "option_order"])
def test_a_planted_bias_is_found_in_its_own_factor(paper, predictions, rng, biased):
    answers = simulate_answers(predictions["L2"], 40, rng)
    person, stimulus, orientation, agent = np.indices(answers.shape).reshape(4, -1)
    shown = {"orientation": orientation, "colour": (person + agent) % 2}
    shown["option_order"] = person // 2 % 2
    response = np.where((shown[biased] == 0) & (rng.random(answers.size) < 0.2), 0, answers.ravel())
    shown["orientation"] = np.where(stimulus == 0, -1, orientation)
    judgments = Judgments.from_arrays(28, person, stimulus, agent, response, **shown)
    checks = {check.factor: check for check in report(paper, judgments, predictions).bias_checks}
    assert checks[biased].biased
    for factor, check in checks.items():
        assert check.difference == pytest.approx(0.1 * (factor == biased), abs=0.03)


def test_a_factor_that_is_unrecorded_or_confounded_is_not_checked(paper, predictions, rng):
    answers = simulate_answers(predictions["L2"], 10, rng)
    person, stimulus, _, agent = np.indices(answers.shape).reshape(4, -1)
    judgments = Judgments.from_arrays(28, person, stimulus, agent, answers.ravel(), colour=agent)
    assert report(paper, judgments, predictions).bias_checks == []


@pytest.mark.parametrize(
    ("answers", "message"),
    [
        (np.zeros((0, 28, 2, 2), int), "no judgments yet"),
        (np.arange(112).reshape(1, 28, 2, 2) % 3, "there is 1"),
        (np.full((30, 28, 2, 2), 2), "never varies"),
        (np.tile(np.arange(112).reshape(1, 28, 2, 2) % 3, (3, 1, 1, 1)), "at least 6 participants"),
        (np.random.default_rng(1).integers(0, 3, (30, 28, 2, 2)), "cannot be told from guessing"),
    ],
)
def test_says_what_is_missing(paper, predictions, answers, message):
    result = report(paper, Judgments.from_answers(answers), predictions)
    assert message in result.verdict
    assert result.supported == []
    assert len(result.to_dict()["cells"]) == 56


answer = st.tuples(*(st.integers(0, top) for top in (8, 5, 1, 2)), st.integers(-1, 1))


@pytest.mark.filterwarnings("error")
@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(answer, max_size=80))
def test_any_data_give_strict_json_whatever_the_row_order(paper, predictions, rows):
    def run(ordered):
        *columns, level = np.array(ordered, int).reshape(-1, 5).T
        judgments = Judgments.from_arrays(28, *columns, orientation=level)
        return report(paper, judgments, predictions, seed=3).to_dict()

    result, reordered = run(rows), run(rows[::-1])
    assert json.loads(json.dumps(result, allow_nan=False)) == result
    assert (result["cells"], result["models"]) == (reordered["cells"], reordered["models"])
    for model in result["models"].values():
        for name, least in (("r", -1), ("rmse", 0)):
            if interval := model[f"{name}_interval"]:
                assert least <= interval[0] <= model[name] <= interval[1] <= 1


def test_mismatched_inputs_are_refused(paper, predictions, rng):
    with pytest.raises(InputError, match="of 3 stimuli, but the set has 28"):
        report(paper, simulated(predictions["L2"][:3], 2, rng), predictions)
    with pytest.raises(InputError, match="L2's predictions must be probabilities"):
        report(paper, simulated(predictions["L2"], 2, rng), {"L2": predictions["L2"] + 1})


def test_importing_loads_nothing_slow():
    slow = {"numba", "scipy", "pandas", "polars"}
    code = f"import sys, models_engine.comparison; print({slow} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
