"""Every Python name, argument and result key in the docs of release 0.1.0 still exists."""

import ast
import inspect
import json
from operator import attrgetter

import numpy as np
import pytest

from models_engine import comparison, planning, playground
from models_engine.errors import InputError
from models_engine.playground import readers
from tests.people import SMALL_SET
from tests.releases.documented import FIT, REPORT, STORY, missing

ATTRIBUTES = {
    planning: "AGENTS BUILTIN_SETS GOALS MODELS MOVES PAPER_PARAMETERS Explanation",
    comparison: "AGENTS COUNTERBALANCED RESPONSES SCORES UNKNOWN",
    playground: "CONTROLS GAMES METHODS Trajectory",
}
# Each call as the docs give it: its first arguments in order, and the defaults that they state.
CALLS = {
    planning: """
        Parameters(alpha, beta, gamma)
        load_stimuli(path)
        read_stimuli(content)
        parse_stimuli(data)
        builtin_stimuli(name)
        StimulusSet.to_dict(self)
        Stimulus.flipped(self)
        IllegalStep(step, reason)
        illegal_steps(maze, path)
        predict(stimuli, model, parameters=None, progress)
        log_odds(stimuli, model, parameters=None, progress)
        explain(stimulus, model, parameters=None)
        design(first, second, count, rng, progress, anchors=0)
        clear_cache()""",
    comparison: """
        Judgments.from_answers()
        report(stimuli, judgments, predictions, seed)
        describe(stimuli, judgments)
        solve_grid(stimuli)
        grid_pieces(stimuli)
        Grid.from_pieces(stimuli, results)
        fit(grid, judgments, seed)
        fit_stimuli(stimuli, judgments, seed, progress)
        power(stimuli, sizes, runs=50, seed=0, response, grid=None, progress)
        ResponseModel(noise=0.8, band=0.7, lapse=0.06, shrug=0.02)
        simulate_answers(p_approach, participants, rng, response, spread=0.4)""",
    playground: """
        narrate(trajectory, method='default', progress)
        Story.to_dict(self, names=None)
        Story.belief_curves(self, names=None)
        Story.to_stored(self)
        Story.from_stored()
        compare(stories)
        Collection(stories, labels=None)
        Collection.most_similar(self, index, count=5)
        Collection.groups(self)
        Collection.suggest_label(self, index)
        Collection.table_three(self, index)
        Collection.pool_of(self, index)
        Collection.pooled_rules(self, index)
        simulate_game(game, rng, duration=180, rate=5, players=None, noise=0.03, dropout=0.02)""",
    readers: """
        read_trajectory()
        try_reading()""",
}


@pytest.mark.parametrize("module", ATTRIBUTES, ids=lambda module: module.__name__)
def test_constants_and_classes(module):
    assert [name for name in ATTRIBUTES[module].split() if not hasattr(module, name)] == []


@pytest.mark.parametrize(
    ("module", "call"),
    [(module, call.strip()) for module in CALLS for call in CALLS[module].strip().splitlines()],
)
def test_arguments(module, call):
    name, _, listed = call.removesuffix(")").partition("(")
    documented = [each.partition("=") for each in listed.split(", ") if each]
    parameters = list(inspect.signature(attrgetter(name)(module)).parameters.values())
    first, later = parameters[: len(documented)], parameters[len(documented) :]
    assert [each.name for each in first] == [name for name, _, _ in documented]
    for parameter, (_, _, default) in zip(first, documented, strict=True):
        assert not default or parameter.default == ast.literal_eval(default)
    assert not documented or all(each.default is not each.empty for each in later)


def test_reading_options():
    names = "fps format time_column id_column x_column y_column time_unit clip unit"
    assert inspect.signature(readers.ReadOptions).parameters.keys() >= set(names.split())


def test_planning_results():
    stimuli = planning.parse_stimuli(SMALL_SET)
    assert len(stimuli.digest) == 64
    assert set(planning.BUILTIN_SETS) >= {"social-goals", "first-or-second-order"}
    assert planning.builtin_stimuli("social-goals").stimuli[0].factors.keys() >= {
        "context",
        "movement",
    }
    [found] = planning.design("H1", "H2", 1, np.random.default_rng(1)).stimuli
    assert found.factors.keys() >= {"contrast", "maze", "key agent"}
    explanation = planning.explain(stimuli.stimuli[0], "L2")
    assert explanation.p_approach.shape == explanation.p_believes_approach.shape == (2, 2)
    assert explanation.move_probabilities.shape == (2, 2, 2, 8)
    assert explanation.values.shape == (2, 2, 2, 4, 5)
    with pytest.raises(InputError) as refusal:
        planning.read_stimuli("{}")
    assert refusal.value.problems


def test_comparison_results():
    rng = np.random.default_rng(0)

    def judged(stimuli):
        predictions = {model: planning.predict(stimuli, model) for model in planning.MODELS}
        answers = comparison.simulate_answers(predictions["L2"], 20, rng)
        return comparison.Judgments.from_answers(answers), predictions

    original = planning.builtin_stimuli("social-goals")
    assert missing(REPORT, comparison.report(original, *judged(original), seed=0).to_dict()) == []

    small = planning.parse_stimuli(SMALL_SET)
    grid = comparison.solve_grid(small)
    fitted = comparison.fit(grid, judged(small)[0], seed=0)
    assert missing(FIT, fitted.to_dict()) == []
    assert set(fitted.models) == set(planning.MODELS)
    [size] = comparison.power(small, sizes=[8], runs=2, grid=grid).to_dict()["sizes"]
    assert missing("told_apart.L1-L2 correct_family correct_model recovery.L1.L2", size) == []


def test_playground_results():
    assert playground.METHODS == ("default", "paper")
    assert set(playground.CONTROLS) >= {"whistle", "walkers", "drive"}
    rng = np.random.default_rng(1)
    stories = [playground.narrate(playground.simulate_game("tag", rng)[0]) for _ in range(2)]
    assert missing(STORY, stories[0].to_dict()) == []
    assert missing("times curves.label,values", stories[0].belief_curves()) == []
    stored = json.loads(json.dumps(stories[0].to_stored()))
    assert playground.Story.from_stored(stored).to_dict() == stories[0].to_dict()

    games = playground.Collection(stories, ["Tag", "Tag"])
    assert games.similarity.shape == (2, 2)
    assert missing("labels similarity", games.table_one()) == []
    assert missing("label recordings rate best chance", games.table_two()) == []
    assert missing("recordings unit pairs rows.from,to,count,distances", games.table_three(0)) == []
    assert (
        missing("kind text p_value support observed expected evidence", games.pooled_rules(0)) == []
    )
