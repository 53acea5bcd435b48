"""Search for stimuli over which one model's predictions are spread evenly."""

import itertools
import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from models_engine.errors import InputError
from models_engine.observers import Observer, defaults, installed, observer
from models_engine.observers.parameters import Floats
from models_engine.observers.predicting import log_odds_of, logistic, refusals
from models_engine.planning.agents import solve_agent
from models_engine.planning.arena import Arena, Squares
from models_engine.planning.clips import (
    Clip,
    alike,
    as_set,
    board_of,
    clips_per_maze,
    find_anchors,
    fresh_mazes,
    policy_tables,
    posteriors,
    size_problems,
)
from models_engine.planning.observers import OBSERVERS
from models_engine.planning.parameters import GOALS, Parameters
from models_engine.planning.rollouts import purposeful_clips
from models_engine.planning.walls import KINDS
from models_engine.progress import Progress, silent
from models_engine.stimuli import Stimulus, StimulusSet
from models_engine.stimuli.grids import Maze, as_path
from models_engine.stimuli.mazes import AGENTS

MAX_MISS = 0.02
"""How far a key agent's prediction may be from its target."""
FIFTHS = ("0-20%", "20-40%", "40-60%", "60-80%", "80-100%")

_ROLLOUTS = {4: 100_000, 5: 40_000}
"""By the number of steps. Few clips leave a model in doubt, and fewer the longer they are."""
_PLUG_IN_CANDIDATES = 6000
"""For each number of steps. A plug-in reads clips one by one, and our own models by look-up."""
_SHORTLIST = 30
_SETTINGS = 32
_NOISE = 0.05
"""The squared distance between two sets of predictions that a small study can just detect."""
_INFORMATION_WEIGHT = 0.4
_REPEAT_COST = 0.3
"""For a motion like one in another maze. Naturalness varies by about 0.2."""
_EXAMPLE = Stimulus("example", Maze("example", (".....",)), ((0, 0), (0, 1)), ((0, 4), (0, 3)))


@dataclass(eq=False)
class _Candidate:
    clip: Clip
    target: float
    predicted: Floats
    """For both agents, at the default parameters."""
    distances: Floats = field(init=False)
    """The squared distance between its predictions at each two parameter settings."""


def graded_design(
    model: str | Observer,
    count: int,
    rng: np.random.Generator,
    progress: Progress = silent,
    anchors: int = 0,
) -> StimulusSet:
    """Find `count` varied clips whose key agents' P(approach) rises in even steps from 0 to 1.

    Among the clips that fit a step, it favours those that also spread the other agent's
    predictions, and those that tell its parameters' values apart. `anchors` easy clips follow.
    """
    model = observer(model)
    if problems := size_problems(count, anchors) + _model_problems(model):
        raise InputError(*problems)
    targets = (np.arange(count) + 0.5) / count
    settings, separations = _settings(model, rng)
    kinds = [KINDS[index] for index in rng.permutation(len(KINDS))]
    groups = math.ceil(count / clips_per_maze(count))
    total = groups + bool(anchors)
    seen: set[Arena] = set()
    chosen: list[_Candidate] = []
    for group in range(groups):
        # Every maze gets targets from across the range, so that its walls predict nothing.
        wanted = targets[group::groups]
        used = [each.clip.maze.name for each in chosen]
        for maze in fresh_mazes(sorted(kinds, key=used.count), seen, rng):
            progress(group, total)
            candidates = _candidates(model, maze, wanted, rng)
            if len({each.target for each in candidates}) < len(wanted):
                continue
            _measure(model, candidates, settings)
            if picked := _pick(candidates, chosen, separations):
                chosen += picked
                seen.add(board_of(maze).arena)
                break
        else:
            raise InputError(
                f"The search found only {len(chosen)} of {count} distinct, natural clips that "
                f"spread {model.name}'s predictions evenly; ask for fewer, or try another seed."
            )
    clips = [each.clip for each in sorted(chosen, key=lambda each: each.target)]
    clips += find_anchors(clips, anchors, rng)
    progress(total, total)
    return as_set(clips, count, "prediction")


def gradable_models() -> list[Observer]:
    """The installed models that `graded_design` can search for."""
    return [model for model in installed().values() if not _model_problems(model)]


def _model_problems(model: Observer) -> list[str]:
    if GOALS[0] in model.hypotheses and not refusals(model, _EXAMPLE):
        return []
    return [f"{model.name} does not judge whether agents in a maze approach each other."]


def _fifth(predictions: Floats) -> Squares:
    return np.digitize(predictions, np.linspace(0, 1, len(FIFTHS) + 1)[1:-1])


def _settings(model: Observer, rng: np.random.Generator) -> tuple[list[dict[str, float]], Floats]:
    """A Latin hypercube of parameter values, and the squared distance between each two."""
    settings: list[dict[str, float]] = [{} for _ in range(_SETTINGS if model.parameters else 1)]
    separations = np.zeros((len(settings), len(settings)))
    for name, parameter in model.parameters.items():
        levels = parameter.levels(_SETTINGS)
        values = rng.permutation(
            np.quantile(levels, np.linspace(0, 1, _SETTINGS), method="nearest")
        )
        for setting, value in zip(settings, values.tolist(), strict=True):
            setting[name] = value
        positions = parameter.position(values)
        separations += (positions[:, None] - positions) ** 2
    return settings, separations


def _predict(model: Observer, maze: Maze, paths: Squares, setting: Mapping[str, float]) -> Floats:
    """P(approach) for pairs of paths: (clips, 2). NaN where the model makes no prediction."""
    board = board_of(maze)
    if model in OBSERVERS:
        return posteriors(solve_agent(board, model.name, Parameters(**setting)), paths)
    clips = [Stimulus("candidate", maze, as_path(a), as_path(b)) for a, b in board.positions[paths]]
    readable = [index for index, clip in enumerate(clips) if not refusals(model, clip)]
    results = log_odds_of(model, [clips[index] for index in readable], setting)
    column = list(model.hypotheses).index(GOALS[0])
    odds = np.full((len(clips), 2), np.nan)
    for index, result in zip(readable, results, strict=True):
        odds[index] = [result[each][-1, column] if each in result else np.nan for each in AGENTS]
    return logistic(odds)


def _candidates(
    model: Observer, maze: Maze, targets: Floats, rng: np.random.Generator
) -> list[_Candidate]:
    """Natural clips in which the first agent's prediction is close to one of the targets."""
    board, built_in = board_of(maze), model in OBSERVERS
    [policy] = policy_tables(board, [model.name if built_in else "L2"])
    found = []
    for steps, attempts in _ROLLOUTS.items():
        paths, naturalness = purposeful_clips(policy, steps, attempts, rng)
        if built_in:
            predicted = posteriors(policy, paths)
        else:
            best = np.argsort(-naturalness.round(2), kind="stable")[:_PLUG_IN_CANDIDATES]
            paths, naturalness = paths[best], naturalness[best]
            predicted = _predict(model, maze, paths, defaults(model))
        # Either agent can be the key one, which goes first.
        paths = np.concatenate([paths, paths[:, ::-1]])
        predicted = np.concatenate([predicted, predicted[:, ::-1]])
        naturalness = np.tile(naturalness, 2)
        # Clips that leave the other agent in doubt too are rare, so they are kept first.
        priority = naturalness + (abs(predicted[:, 1] - 0.5) < 0.45)
        ranked = np.argsort(-priority.round(2), kind="stable")
        for target in targets.tolist():
            for index in ranked[_fits(predicted[ranked, 0], target)][:_SHORTLIST]:
                label = FIFTHS[_fifth(predicted[index, 0])]
                clip = Clip(maze, board.positions[paths[index]], label, naturalness[index])
                found.append(_Candidate(clip, target, predicted[index]))
    return found


def _measure(
    model: Observer, candidates: list[_Candidate], settings: list[dict[str, float]]
) -> None:
    """Fill in the `distances` of candidates that share a maze."""
    maze = candidates[0].clip.maze
    for _, group in itertools.groupby(candidates, lambda each: each.clip.points.shape):
        batch = list(group)
        paths = board_of(maze).squares([each.clip.points for each in batch])
        varied = np.array([_predict(model, maze, paths, setting) for setting in settings])
        for each, own in zip(batch, varied.swapaxes(0, 1), strict=True):
            each.distances = np.nansum((own[:, None] - own) ** 2, axis=-1)


def _fits(predicted: Floats, target: float) -> NDArray[np.bool_]:
    same_fifth: NDArray[np.bool_] = _fifth(predicted) == _fifth(np.array(target))
    return same_fifth & (np.abs(predicted - target) <= MAX_MISS)


def _pick(
    candidates: list[_Candidate], chosen: list[_Candidate], separations: Floats
) -> list[_Candidate]:
    """A candidate for each target, none like another, or nothing if that is impossible."""
    picked: list[_Candidate] = []
    for target, _ in reversed(Counter(each.target for each in candidates).most_common()):
        options = [
            each
            for each in candidates
            if each.target == target and not any(alike(each.clip, one.clip) for one in picked)
        ]
        if not options:
            return []
        picked.append(options[_scores(options, chosen + picked, separations).argmax()])
    return picked


def _scores(candidates: list[_Candidate], chosen: list[_Candidate], separations: Floats) -> Floats:
    """Naturalness, plus what each candidate adds to the set's information, evenness and variety.

    Two parameter settings are confusable if they are far apart, yet predict nearly the same.
    """
    apart = _NOISE + sum(each.distances for each in chosen)
    before = (separations / apart).sum()
    gains = np.array([before - (separations / (apart + c.distances)).sum() for c in candidates])
    information = gains / (gains.max(initial=0) or 1)
    others = _fifth(np.array([each.predicted[1] for each in chosen]))
    shares = np.bincount(others, minlength=len(FIFTHS)) / max(len(chosen), 1)
    crowding = shares[_fifth(np.array([each.predicted[1] for each in candidates]))]
    naturalness = np.array([each.clip.score for each in candidates])
    repeats = np.array([any(alike(c.clip, each.clip) for each in chosen) for c in candidates])
    scores: Floats = (
        naturalness + _INFORMATION_WEIGHT * information - crowding - _REPEAT_COST * repeats
    )
    # Rounded, so that processors that differ in the last digit agree.
    return scores.round(3)
