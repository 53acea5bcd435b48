"""From a trajectory to its story, by either method."""

from dataclasses import replace

import numpy as np

from models_engine.errors import InputError
from models_engine.playground.activity import find_inactivity
from models_engine.playground.arrays import NOBODY, length, runs
from models_engine.playground.beliefs import Beliefs
from models_engine.playground.game import Game
from models_engine.playground.intentions import infer_relations
from models_engine.playground.motion import Motion, prepare
from models_engine.playground.narrative import Narrator
from models_engine.playground.paper.locations import centimetres_a_spacing, threshold_rules
from models_engine.playground.paper.states import chasers, infer_states
from models_engine.playground.paper.transitions import bigrams, transitions
from models_engine.playground.pursuits import find_pursuits
from models_engine.playground.relations import Relation, main_pursuer
from models_engine.playground.roles import find_game, swap_on_contact
from models_engine.playground.rules import CONTACT_SWAP, FIXED_STATIONS, RuleTest, try_rules
from models_engine.playground.signature import plot_of, verbs_of
from models_engine.playground.story import RoleChange, RoleSpell, Story
from models_engine.playground.tracker_errors import tracker_warnings
from models_engine.playground.trajectory import Trajectory
from models_engine.progress import Progress, silent

METHODS = ("default", "paper")
MOST_TABULATED = 8
"""The most players for whom every distance at a role change is kept, for Table III."""


def narrate(trajectory: Trajectory, method: str = "default", progress: Progress = silent) -> Story:
    """Infer who approaches and avoids whom, any ball, role and rules, and tell it in English.

    `progress` counts to 100. The same trajectory always gives the same story.
    """
    if method not in METHODS:
        raise InputError(f'There is no method "{method}". Choose "default" or "paper".')
    progress(0, 100)
    motion = prepare(trajectory, smooth=method == "default")
    progress(15, 100)
    story = (_by_default if method == "default" else _by_paper)(trajectory, motion, progress)
    progress(100, 100)
    return story


def _by_default(trajectory: Trajectory, motion: Motion, progress: Progress) -> Story:
    game = find_game(motion)
    # Rules are tested before they sharpen anything, or the test would find what it put there.
    tests = try_rules(motion, game)
    found = {test.kind: test for test in tests if test.found}
    if CONTACT_SWAP in found:
        game = swap_on_contact(motion, game, found[CONTACT_SWAP].observed / motion.spacing)
    game = replace(
        game, keeps_stations=FIXED_STATIONS in found, swaps_on_contact=CONTACT_SWAP in found
    )
    relations, beliefs = infer_relations(motion, game, _between(progress, 40, 95))
    story = _story("default", trajectory, motion, game, relations, beliefs, tests)
    story = replace(
        story, tested_against_chance=True, pursuit_tests=find_pursuits(motion, game.players)
    )
    plot = plot_of(motion, game, relations, tests)
    return replace(story, plot=plot, verbs=() if any(plot) else verbs_of(trajectory, motion))


def _by_paper(trajectory: Trajectory, motion: Motion, progress: Progress) -> Story:
    relations, beliefs = infer_states(motion, _between(progress, 15, 90))
    game = chasers(motion, relations)
    centimetres = centimetres_a_spacing(motion, trajectory.unit)
    tests = threshold_rules(motion, game, relations, centimetres)
    return replace(
        _story("paper", trajectory, motion, game, relations, beliefs, tests),
        bigrams=bigrams(relations, len(trajectory.objects)),
        transitions=transitions(motion, relations, centimetres),
    )


def _story(
    method: str,
    trajectory: Trajectory,
    motion: Motion,
    game: Game,
    relations: tuple[Relation, ...],
    beliefs: Beliefs,
    tests: tuple[RuleTest, ...],
) -> Story:
    ball, duration = game.ball.index if game.ball else None, round(trajectory.duration, 4)
    # The paper tells a story state by state, and only reads a chaser off it afterwards.
    told = game if method == "default" else Game(game.players, np.full_like(game.holders, NOBODY))
    narrator = Narrator(motion, told, relations, duration)
    return Story(
        method=method,
        objects=trajectory.objects,
        duration=duration,
        unit=trajectory.unit,
        players=tuple(game.players.tolist()),
        ball=ball,
        main_pursuer=main_pursuer(relations, ball),
        role=game.role,
        role_spells=tuple(
            RoleSpell(holder, motion.time_before(start), motion.time_before(stop))
            for holder, start, stop in runs(game.holders)
            if holder != NOBODY
        ),
        role_changes=tuple(_role_change(motion, game, *change) for change in game.changes()),
        relations=relations,
        rule_tests=tests,
        summary=narrator.summary(),
        episodes=narrator.episodes(),
        warnings=tracker_warnings(motion),
        beliefs=beliefs,
        states=find_inactivity(motion),
    )


def _role_change(motion: Motion, game: Game, frame: int, old: int, new: int) -> RoleChange:
    players = game.players if game.players.size <= MOST_TABULATED else game.players[:0]
    first, second = (motion.positions[frame, players[k]] for k in np.triu_indices(players.size, 1))
    apart = (length(first - second) * motion.spacing).tolist()
    distances = tuple(None if np.isnan(d) else float(f"{d:.4g}") for d in apart)
    return RoleChange(motion.time_before(frame), old, new, distances)


def _between(progress: Progress, low: int, high: int) -> Progress:
    return lambda done, total: progress(low + (high - low) * done // total, 100)
