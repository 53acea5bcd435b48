"""Balls, roles and rules, on simulated games and controls."""

import numpy as np
import pytest

from benchmarks.narratives_scores import approach_seconds, relation_f1, role_change_f1
from models_engine.errors import InputError
from models_engine.playground import CONTROLS, GAMES, narrate, simulate_game
from models_engine.playground.inference import roles
from models_engine.playground.trajectory import Trajectory
from tests.engine.playground.scenes import played, scene

FLOCK = (0, 1 + 0.5j, 1.2 - 0.7j, 2.2, -0.2 + 1j)
ROLES = {"tag": "pursuer", "smear": "quarry", "keepaway": "middle", "catch": "holder"}


@pytest.mark.parametrize("options", [{}, {"rate": 25, "noise": 0.05}, {"players": 6}], ids=str)
@pytest.mark.parametrize("game", GAMES)
def test_the_story_matches_the_truth(game, options):
    story, truth = played(game, 11, **options)
    told = story.to_dict()
    assert (told["ball"], told["role"]) == (truth["ball"], ROLES[game])
    assert relation_f1([(told, truth)]) > 0.8
    assert role_change_f1([(told, truth)]) > 0.85
    found = {rule["kind"] for rule in told["rules"]}
    for kind, holds in truth["rules"].items():
        assert holds is None or holds == (kind in found)
    assert all(0 < rule["p_value"] <= 0.005 and rule["support"] > 1 for rule in told["rules"])


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("control", CONTROLS)
def test_controls_have_no_ball_and_no_rule(control, seed):
    told = played(control, seed, duration=90)[0].to_dict()
    assert (told["ball"], told["rules"]) == (None, [])
    assert told["role"] == (None if control == "walkers" else "pursuer")


@pytest.mark.parametrize("players", [6, 15])
def test_one_driving_many_is_the_main_pursuer(players):
    story, _ = played("drive", duration=40, players=players)
    assert (story.main_pursuer, story.role_changes) == (0, ())
    assert {r.agent for r in story.relations if r.sign > 0} == {0}


@pytest.mark.parametrize(("rate", "noise"), [(1, 0.3), (10, 0.02), (25, 0.2)])
def test_a_weaving_dog_drives_the_flock_and_the_shepherd_does_not(rate, noise):
    times = np.arange(0, 60, 1 / rate)
    sheep = [times + spot + 0.2j * np.sin(times + k) for k, spot in enumerate(FLOCK)]
    dog, shepherd = times - 6 + 5j * np.sin(0.8 * times), times - 16
    told = narrate(scene(dog, shepherd, *sheep, times=times, noise=noise)).to_dict()
    seconds = approach_seconds(told)
    assert (told["main_pursuer"], told["ball"], seconds[1:].max()) == ("A", None, 0)
    assert seconds[0] > 40


@pytest.mark.parametrize("gives_way", [True, False])
def test_one_who_circles_a_herd_presses_those_who_give_way(gives_way):
    times = np.arange(0, 40, 0.05)
    herder, spots = 1.2 * np.exp(1.5j * times), 0.8 * 1j ** np.arange(4)
    offsets = spots - herder[:, None]
    pushes = offsets * np.exp(-4 * np.abs(offsets) ** 2)
    herd = spots + (0.03 if gives_way else -0.01) * pushes.cumsum(axis=0)
    story = narrate(scene(herder, *herd.T, times=times))
    assert ("A drove the others" in story.to_dict()["summary"]) == gives_way
    if gives_way:
        assert {r.attitude for r in story.relations if r.sign > 0} == {
            (0, k, 1) for k in (1, 2, 3, 4)
        }


def test_a_chase_stands_out_in_a_crowd():
    crowd, _ = simulate_game("walkers", np.random.default_rng(1), duration=30, players=21)
    paths = [7 + 6j + 5 * np.exp(0.25j * (crowd.times - lag)) for lag in (2, 0)]
    positions = np.concatenate([scene(*paths, times=crowd.times).positions, crowd.positions], 1)
    told = narrate(Trajectory(("x", "y", *crowd.objects), crowd.times, positions)).to_dict()
    assert told["main_pursuer"] == "x"
    assert approach_seconds(told)[0] > 25


def test_the_last_of_a_flock_is_not_driving_it():
    driven, _ = simulate_game("drive", np.random.default_rng(0), duration=40)
    story = narrate(Trajectory(driven.objects[1:], driven.times, driven.positions[:, 1:]))
    assert (story.role, story.ball) == (None, None)


def test_the_contact_rule_sharpens_the_timing_of_role_changes(monkeypatch):
    def timing_error():
        errors = []
        for seed in range(3):
            trajectory, truth = simulate_game("tag", np.random.default_rng(seed))
            told = np.array([change.time for change in narrate(trajectory).role_changes])
            errors += [np.abs(told - change["time"]).min() for change in truth["role_changes"]]
        return np.mean(np.minimum(errors, 1))

    with_rule = timing_error()
    monkeypatch.setattr(roles, "swap_on_contact", lambda motion, game, contact: game)
    assert with_rule < timing_error()


def test_the_simulator_is_seeded_and_says_that_it_simulates():
    first, again, other = (
        simulate_game("smear", np.random.default_rng(seed), duration=20) for seed in (1, 1, 2)
    )
    np.testing.assert_array_equal(first[0].positions, again[0].positions)
    assert first[1] == again[1] != other[1]
    assert first[0].notes == ("Simulated: smear.",)
    assert first[0].positions.shape == (100, 4, 2)


def test_simulated_tags_happen_by_touch():
    trajectory, truth = simulate_game("tag", np.random.default_rng(0), rate=20, noise=0, dropout=0)
    assert len(truth["role_changes"]) > 5
    for change in truth["role_changes"]:
        old, new = (trajectory.objects.index(change[end]) for end in ("from", "to"))
        places = trajectory.positions[round(change["time"] * 20) - 1]
        assert np.linalg.norm(places[old] - places[new]) < 0.5


@pytest.mark.parametrize(
    ("game", "options", "message"),
    [
        ("chess", {}, "no game"),
        ("keepaway", {"players": 2}, "at least 3 players"),
        ("tag", {"rate": 0}, "above 0"),
    ],
)
def test_impossible_games_are_refused(game, options, message):
    with pytest.raises(InputError, match=message):
        simulate_game(game, np.random.default_rng(0), **options)
