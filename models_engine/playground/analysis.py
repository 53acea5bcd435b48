"""From a trajectory to its story, by either method."""

from dataclasses import replace
from itertools import combinations
from math import isnan

import numpy as np

from models_engine.errors import InputError
from models_engine.playground.inference.beliefs import Beliefs, beliefs_in
from models_engine.playground.inference.chance import NullModel
from models_engine.playground.inference.confidence import calibrated
from models_engine.playground.inference.game import Game
from models_engine.playground.inference.intentions import infer_relations
from models_engine.playground.inference.pair_tests import weigh_pairs
from models_engine.playground.inference.pursuits import PursuitTest, find_pursuits
from models_engine.playground.inference.relations import Relation, main_pursuer
from models_engine.playground.inference.roles import apply_rules, confirm_role, find_game
from models_engine.playground.inference.rules import RuleTest
from models_engine.playground.inference.screening import chance_levels, screen
from models_engine.playground.motion.activity import find_inactivity, rests
from models_engine.playground.motion.arrays import NOBODY, Bools, length, runs
from models_engine.playground.motion.preparation import Motion, prepare
from models_engine.playground.motion.tracker_errors import tracker_warnings
from models_engine.playground.paper.locations import centimetres_per_spacing, threshold_rules
from models_engine.playground.paper.states import chasers, infer_states
from models_engine.playground.paper.transitions import bigrams, transitions
from models_engine.playground.similarity.signature import signature_of, verbs_of
from models_engine.playground.story import RoleChange, RoleSpell, Story
from models_engine.playground.trajectory import Trajectory
from models_engine.playground.wording.clauses import actions, actions_by_paper
from models_engine.playground.wording.narrative import Narrator
from models_engine.progress import Progress, silent

METHODS = ("default", "paper")
MOST_TABULATED = 8
"""The most players for whom every distance at a role change is kept, for Table III."""


def narrate(trajectory: Trajectory, method: str = "default", progress: Progress = silent) -> Story:
    """Infer who approaches and avoids whom, any ball, role and rules, and tell it in English.

    `progress` counts to 100. The same trajectory always gives the same story.
    """
    if not isinstance(trajectory, Trajectory):
        raise InputError(
            f"narrate takes a Trajectory, not a {type(trajectory).__name__}. "
            "Make one with Trajectory.from_frame or readers.read_trajectory."
        )
    if method not in METHODS:
        raise InputError(f'There is no method "{method}". Choose "default" or "paper".')
    progress(0, 100)
    motion = prepare(trajectory, smooth=method == "default")
    progress(15, 100)
    story = (_by_default if method == "default" else _by_paper)(trajectory, motion, progress)
    progress(100, 100)
    return story


def _by_default(trajectory: Trajectory, motion: Motion, progress: Progress) -> Story:
    null, resting, game = NullModel(motion), rests(motion), find_game(motion)
    evidence = weigh_pairs(
        null, game.ball.index if game.ball else None, progress_between(progress, 30, 65)
    )
    game, tests = apply_rules(motion, confirm_role(motion, game, evidence))
    relations, curves = infer_relations(motion, game, progress_between(progress, 70, 85))
    pursuits = find_pursuits(motion, game, evidence, relations, resting)
    levels = chance_levels(null, evidence.pairs)
    if game.role is None and game.drive is None:
        relations = screen(relations, pursuits, evidence, levels, null)

    beliefs = beliefs_in(relations, curves, motion.times)
    screened = not null.has_little_movement
    relations = calibrated(relations, game, pursuits, screened, motion.time_scale)
    story = _story(trajectory, motion, game, relations, beliefs, tests, resting, pursuits, screened)
    verbs = verbs_of(trajectory, motion)
    signature = signature_of(motion, game, relations, tests, by_verbs=bool(verbs))
    return replace(story, chance_levels=levels, signature=signature, verbs=verbs)


def _by_paper(trajectory: Trajectory, motion: Motion, progress: Progress) -> Story:
    relations, beliefs = infer_states(motion, progress_between(progress, 15, 90))
    game = chasers(motion, relations)
    centimetres = centimetres_per_spacing(motion, trajectory.unit)
    tests = threshold_rules(motion, game, relations, centimetres)
    # Unsmoothed velocities never come to rest, so rests are read off the smoothed tracks.
    smoothed = prepare(trajectory)
    nearest = np.searchsorted(smoothed.times, motion.times).clip(max=len(smoothed.times) - 1)
    resting = rests(smoothed)[nearest] & motion.present
    return replace(
        _story(trajectory, motion, game, relations, beliefs, tests, resting),
        bigrams=bigrams(relations, len(trajectory.objects)),
        transitions=transitions(motion, relations, centimetres),
    )


def _story(
    trajectory: Trajectory,
    motion: Motion,
    game: Game,
    relations: tuple[Relation, ...],
    beliefs: Beliefs,
    tests: tuple[RuleTest, ...],
    resting: Bools,
    pursuits: tuple[PursuitTest, ...] | None = None,
    screened: bool = False,
) -> Story:
    """The part of a story that both methods share. The paper's method has no `pursuits`."""
    ball, duration = game.ball.index if game.ball else None, round(trajectory.duration, 4)
    states, leader = find_inactivity(motion, resting, duration), main_pursuer(relations, ball)
    if pursuits is None:
        # The paper tells a story state by state, and only reads a chaser off it afterwards.
        worded = Game(game.players, np.full_like(game.holders, NOBODY)), actions_by_paper(relations)
    else:
        worded = game, actions(relations, pursuits)
        leader = leader if any(test.found and test.agent == leader for test in pursuits) else None
    narrator = Narrator(motion, *worded, states, duration, screened)
    return Story(
        method="paper" if pursuits is None else "default",
        objects=trajectory.objects,
        duration=duration,
        unit=trajectory.unit,
        players=tuple(game.players.tolist()),
        ball=ball,
        main_pursuer=leader,
        role=game.role,
        role_spells=tuple(
            RoleSpell(holder, motion.time_before(start), motion.time_before(stop))
            for holder, start, stop in runs(game.holders)
            if holder != NOBODY
        ),
        role_changes=tuple(_role_change(motion, game, *change) for change in game.changes()),
        relations=relations,
        rule_tests=tests,
        summary=narrator.summary(leader),
        episodes=narrator.episodes(),
        warnings=tracker_warnings(motion),
        beliefs=beliefs,
        tested_against_chance=pursuits is not None,
        pursuit_tests=pursuits or (),
        states=states,
        simulated=trajectory.simulated,
    )


def _role_change(motion: Motion, game: Game, frame: int, old: int, new: int) -> RoleChange:
    players = game.players if game.players.size <= MOST_TABULATED else game.players[:0]
    places = motion.positions[frame, players]
    table = (length(places[:, None] - places) * motion.spacing).tolist()
    apart = (table[first][second] for first, second in combinations(range(players.size), 2))
    distances = tuple(None if isnan(d) else float(f"{d:.4g}") for d in apart)
    return RoleChange(motion.time_before(frame), old, new, distances)


def progress_between(progress: Progress, low: int, high: int) -> Progress:
    """Report one stage of the work as the stretch from `low` to `high`, of 100."""
    return lambda done, total: progress(low + (high - low) * done // total, 100)
