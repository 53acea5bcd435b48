"""What the stimulus searches share: candidate clips, their variety, and anchors."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from models_engine.errors import InputError
from models_engine.observers.parameters import Floats
from models_engine.observers.predicting import logistic
from models_engine.planning.agents import Agent, solve_agent
from models_engine.planning.arena import Arena, Board, Squares, board_at
from models_engine.planning.inference import goal_log_odds, step_log_likelihoods
from models_engine.planning.parameters import MODELS, PAPER_PARAMETERS
from models_engine.planning.rollouts import PolicyTable, purposeful_clips
from models_engine.planning.walls import random_walls
from models_engine.stimuli import Stimulus, StimulusSet
from models_engine.stimuli.grids import FREE, Maze, as_path
from models_engine.stimuli.mazes import AGENTS

MAX_DESIGN_COUNT = 48
MAX_ANCHORS = 12
MIN_DIFFERENCE = 1.0
"""The least mean distance in squares between two clips' positions, however they are overlaid."""
STEPS = (4, 5, 6)
ROLLOUTS = 40_000

_MAZES_TRIED = 24
_ANCHOR_GOALS = ((1, 0), (1, 1), (0, 0))


@dataclass(frozen=True, eq=False)
class Clip:
    """A candidate. Its key agent, the one that it was chosen for, comes first in `points`."""

    maze: Maze
    points: NDArray[np.intp]
    label: str
    score: float

    @cached_property
    def outline(self) -> NDArray[np.complex128]:
        """Both paths at five evenly spaced times, as complex numbers (2, 5)."""
        times = np.linspace(0, 1, self.points.shape[1])
        return np.array([np.interp(np.linspace(0, 1, 5), times, p @ [1, 1j]) for p in self.points])


def size_problems(count: int, anchors: int) -> list[str]:
    problems = []
    if not 1 <= count <= MAX_DESIGN_COUNT:
        problems.append(f"The count is {count}; it must be from 1 to {MAX_DESIGN_COUNT}.")
    if not 0 <= anchors <= MAX_ANCHORS:
        problems.append(f"The number of anchors is {anchors}; it must be from 0 to {MAX_ANCHORS}.")
    return problems


def clips_per_maze(count: int) -> int:
    return 3 if count <= 12 else 4


def board_of(maze: Maze) -> Board:
    return board_at(maze, (0, maze.rows[0].index(FREE)))


def fresh_mazes(kinds: list[str], used: set[Arena], rng: np.random.Generator) -> Iterator[Maze]:
    """Mazes of each kind in turn, none of them a mirror image or rotation of a used one."""
    for kind in itertools.islice(itertools.cycle(kinds), _MAZES_TRIED):
        maze = Maze(kind, random_walls(kind, rng))
        if board_of(maze).arena not in used:
            yield maze


def posteriors(agent: Agent | PolicyTable, paths: Squares) -> Floats:
    """P(approach) for pairs of paths: (clips, 2)."""
    if isinstance(agent, PolicyTable):
        return logistic(goal_log_odds(agent.step_log_likelihoods(paths).sum(-1)))
    return logistic(goal_log_odds(step_log_likelihoods(agent, paths).sum(-1)))


def policy_tables(board: Board, models: Sequence[str]) -> list[PolicyTable]:
    return [PolicyTable.of(solve_agent(board, model, PAPER_PARAMETERS[model])) for model in models]


def find_anchors(chosen: list[Clip], count: int, rng: np.random.Generator) -> list[Clip]:
    """Plain chases, meetings and partings in the same mazes, of which every model is sure."""
    mazes = list(dict.fromkeys(clip.maze for clip in chosen))
    found: list[Clip] = []
    for index, goals in zip(range(count), itertools.cycle(_ANCHOR_GOALS)):
        maze = mazes[index % len(mazes)]
        board = board_of(maze)
        policies = dict(zip(MODELS, policy_tables(board, MODELS), strict=True))
        paths, naturalness = purposeful_clips(policies["L2"], min(STEPS), ROLLOUTS, rng)
        errors = np.array([abs(posteriors(policy, paths) - goals) for policy in policies.values()])
        sure = errors.max((0, 2)) < 0.01
        # H1 is surest when each agent heads straight at the other, or straight away.
        plainness = abs(goal_log_odds(policies["H1"].step_log_likelihoods(paths).sum(-1))).min(-1)
        scores = (naturalness + 0.1 * plainness).round(2)
        clips = [
            Clip(maze, points, "anchor", score)
            for points, score in zip(board.positions[paths[sure]], scores[sure], strict=True)
        ]
        if not (picked := pick(clips, ["anchor"], chosen + found)):
            raise InputError(f"The mazes hold only {index} distinct anchors; ask for fewer.")
        found += picked
    return found


def pick(clips: list[Clip], labels: list[str], chosen: list[Clip]) -> list[Clip]:
    """The best clip for each label that resembles no other, or nothing if one is lacking."""
    ranked = sorted(clips, key=lambda clip: -clip.score)
    picked: list[Clip] = []
    for label in labels:
        fitting = (clip for clip in ranked if clip.label == label)
        distinct = (c for c in fitting if not any(alike(c, other) for other in picked + chosen))
        if (best := next(distinct, None)) is None:
            return []
        picked.append(best)
    return picked


def alike(one: Clip, two: Clip) -> bool:
    """Whether the key agents take the same route, or the motions match when turned or mirrored."""
    mine, theirs = one.outline, two.outline
    if one.maze == two.maze and np.abs(mine[0] - theirs[0]).mean() < 2 * MIN_DIFFERENCE:
        return True
    mine, theirs = mine - mine.mean(), theirs - theirs.mean()
    images = np.array([theirs, theirs.conj(), theirs[::-1], theirs[::-1].conj()])
    images = np.multiply.outer([1, 1j, -1, -1j], images)
    return bool(np.abs(images - mine).mean((2, 3)).min() < MIN_DIFFERENCE)


def as_set(clips: list[Clip], count: int, factor: str) -> StimulusSet:
    """Name everything, and let each role be the key agent equally often.

    The first `count` clips are tests and the rest anchors. Their labels are the levels of `factor`.
    """
    mazes = list(dict.fromkeys(clip.maze for clip in clips))
    stimuli = []
    for index, clip in enumerate(clips):
        key = index // 2 % 2
        paths = [as_path(path) for path in clip.points]
        maze = replace(clip.maze, name=f"{mazes.index(clip.maze) + 1}-{clip.maze.name}")
        is_test = index < count
        name = f"test-{index + 1:02}" if is_test else f"anchor-{index - count + 1:02}"
        factors = {
            factor: clip.label,
            "maze": maze.name,
            "key agent": AGENTS[key] if is_test else "none",
        }
        stimuli.append(Stimulus(name, maze, paths[key], paths[1 - key], factors))
    return StimulusSet(tuple(stimuli))
