"""The chain algorithms against enumeration of every path."""

from itertools import pairwise, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from models_engine.playground.inference import chains
from models_engine.playground.inference.chains import best_path, posterior

PATHS = list(product(range(3), repeat=4))


@settings(derandomize=True, deadline=None, max_examples=15)
@given(st.integers(0, 1000))
def test_posterior(seed):
    evidence = np.random.default_rng(seed).normal(size=(4, 3))
    prior = np.array([0.5, 0.3, 0.2])
    step = 0.8 * np.eye(3) + 0.2 * prior
    expected = np.zeros((4, 3))
    for path in PATHS:
        chance = prior[path[0]] * np.prod([step[pair] for pair in pairwise(path)])
        expected[range(4), path] += chance * np.exp(evidence[range(4), path].sum())
    found = posterior(evidence[:, None], prior, redraw=0.2)[:, 0]
    assert found == pytest.approx(expected / expected.sum(axis=1, keepdims=True))


@settings(derandomize=True, deadline=None, max_examples=15)
@given(st.integers(0, 1000))
def test_best_path(seed):
    rng = np.random.default_rng(seed)
    evidence, cost = rng.normal(size=(4, 3)), rng.random((3, 3))

    def score(path):
        return evidence[range(4), path].sum() - sum(cost[new, old] for old, new in pairwise(path))

    path, best = best_path(evidence, cost)
    assert tuple(path) == max(PATHS, key=score)
    assert best == pytest.approx(score(tuple(path)))


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("at_once", [18, 1000])
def test_best_path_with_costs_that_vary(seed, at_once, monkeypatch):
    monkeypatch.setattr(chains, "COSTS_AT_ONCE", at_once)
    rng = np.random.default_rng(seed)
    evidence, costs = rng.normal(size=(4, 3)), 3 * rng.random((4, 3, 3))

    def score(path):
        return evidence[range(4), path].sum() - costs[range(1, 4), path[1:], path[:-1]].sum()

    path, _ = best_path(evidence, lambda frames: costs[frames])
    assert tuple(path) == max(PATHS, key=score)
