"""The verb model's weights fit only the measures as they are, and only clips like its own."""

import numpy as np
import pytest

from models_engine.playground import compare, narrate
from models_engine.playground.similarity.verbs import VERBS, describe, fitted_models, views
from tests.engine.playground.scenes import FOLLOWER, LEADER, TIMES, scene


def test_the_measures_and_the_weights_give_what_they_gave_when_fitted():
    """If this fails, refit the model with `benchmarks/narratives_verbs.py`, then update it."""
    times = np.arange(0, 4, 1 / 30)
    paths = np.exp(1j * times) * (1 + 0.2 * times), 2 + 0.3 * np.sin(3 * times) + 0.5j * times
    measures = views(scene(*paths, times=times).positions)
    assert [view.size for view in measures] == [221, 769]
    checksums = [view @ np.cos(np.arange(view.size)) for view in measures]
    assert checksums == pytest.approx([7.4502, -1.2946], abs=1e-3)
    described = describe(fitted_models(), [view[None] for view in measures])[0]
    assert np.argsort(-described[:VERBS])[:3].tolist() == [19, 10, 21]
    pinned = [0.1777, 0.1077, 0.1044, 0.4098, -0.0858, 0.0102, -0.0969]
    assert described[[19, 10, 21, 32, 33, -2, -1]] == pytest.approx(pinned, abs=1e-3)


def circling(seconds, rate=0.5):
    times = np.arange(0, seconds, 0.1)
    return scene(3 * np.exp(rate * 1j * (times - 1)), 3 * np.exp(rate * 1j * times), times=times)


def test_only_short_clips_of_two_are_described_by_verbs():
    assert narrate(circling(10)).verbs
    assert not narrate(circling(60)).verbs
    assert not narrate(scene(np.where(TIMES > 4, np.nan, FOLLOWER), LEADER)).verbs
    assert not narrate(scene(FOLLOWER, LEADER, 9)).verbs


def test_measures_far_from_those_of_the_acted_clips_are_not_covered():
    model = fitted_models()[0]
    assert model.covers(model.centre + model.spread)
    assert not model.covers(model.centre + 3 * model.spread)


def test_long_recordings_of_two_are_compared_by_what_happened_in_them():
    times = np.arange(0, 60, 0.1)
    recordings = circling(60), circling(90, 0.4), scene(0, 3, times=times, noise=0.01)
    similarity = compare([narrate(recording) for recording in recordings])
    assert similarity[0, 1] > 0.8
    assert similarity[0, 2] < 0.1
