"""Search for stimuli on which two models disagree."""

import itertools
import math
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from models_engine.errors import InputError
from models_engine.planning.agents import Agent, Floats, solve_agent
from models_engine.planning.arena import Arena, Board, Squares, board_at
from models_engine.planning.inference import goal_log_odds, logistic, step_log_likelihoods
from models_engine.planning.parameters import MODELS, PAPER_PARAMETERS, Parameters, parameters_for
from models_engine.planning.rollouts import PolicyTable, purposeful_clips
from models_engine.planning.walls import KINDS, random_walls
from models_engine.progress import Progress, silent
from models_engine.stimuli import Stimulus, StimulusSet
from models_engine.stimuli.grids import FREE, Maze, as_path
from models_engine.stimuli.mazes import AGENTS

MAX_DESIGN_COUNT = 48
MAX_ANCHORS = 12
MIN_GAP = 0.75
MIN_SHIFTED_GAP = 0.6
MIN_DIFFERENCE = 1.0
"""The least mean distance in squares between two clips' positions, however they are overlaid."""

_STEPS = (4, 5, 6)
_ROLLOUTS = 40_000
_SHORTLIST = 500
_RIVAL_WEIGHT = 0.4
_MAZES_COMPARED, _MAZES_TRIED = 2, 24
_ANCHOR_GOALS = ((1, 0), (1, 1), (0, 0))


@dataclass(frozen=True, eq=False)
class _Clip:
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


def design(
    first: str,
    second: str,
    count: int,
    rng: np.random.Generator,
    progress: Progress = silent,
    anchors: int = 0,
) -> StimulusSet:
    """Find `count` varied clips, each with an agent whose goal the two models read oppositely.

    Each model is the one that says "approach" in half of them. `anchors` easy clips, on which all
    four models agree, follow. Up to 12 clips use at most four mazes.
    """
    _check_request(first, second, count, anchors)
    labels = [f"{model} says approach" for model in (first, second)]
    wanted = [labels[index % 2] for index in range(count)]
    per_maze = 3 if count <= 12 else 4
    total = math.ceil(count / per_maze) + bool(anchors)
    kinds = [KINDS[index] for index in rng.permutation(len(KINDS))]
    seen: set[Arena] = set()
    chosen: list[_Clip] = []
    progress(0, total)
    with ThreadPoolExecutor(_MAZES_COMPARED) as pool:
        for done, start in enumerate(range(0, count, per_maze)):
            used = [clip.maze.name for clip in chosen]
            mazes = _fresh_mazes(sorted(kinds, key=used.count), seen, rng)
            options: list[list[_Clip]] = []
            while not options:
                batch = list(itertools.islice(mazes, _MAZES_COMPARED))
                if not batch:
                    raise InputError(
                        f"The search found only {len(chosen)} of {count} distinct, natural clips "
                        f"on which {first} and {second} disagree in both directions; "
                        "ask for fewer, or try another seed."
                    )
                searches = [
                    pool.submit(_disagreements, maze, (first, second), labels, stream)
                    for maze, stream in zip(batch, rng.spawn(len(batch)), strict=True)
                ]
                quota = wanted[start : start + per_maze]
                options = [found for s in searches if (found := _pick(s.result(), quota, chosen))]
                progress(done, total)
            best = max(options, key=lambda clips: sum(clip.score for clip in clips))
            seen.add(_board(best[0].maze).arena)
            chosen += best
    chosen += _anchors(chosen, anchors, rng)
    progress(total, total)
    return _as_set(chosen, count)


def shifted_parameters(model: str) -> list[Parameters]:
    """The paper's parameters with each in turn moved: α and β by 20%, γ by 0.02."""
    paper = PAPER_PARAMETERS[model]
    return [
        shifted
        for sign in (-1, 1)
        for shifted in (
            replace(paper, alpha=paper.alpha * (1 + 0.2 * sign)),
            replace(paper, beta=paper.beta * (1 + 0.2 * sign)),
            replace(paper, gamma=paper.gamma + 0.02 * sign) if paper.gamma else paper,
        )
    ]


def _check_request(first: str, second: str, count: int, anchors: int) -> None:
    problems = []
    for model in (first, second):
        parameters_for(model)
    if first == second:
        problems.append(f"{first} cannot disagree with itself; name two different models.")
    if not 1 <= count <= MAX_DESIGN_COUNT:
        problems.append(f"The count is {count}; it must be from 1 to {MAX_DESIGN_COUNT}.")
    if not 0 <= anchors <= MAX_ANCHORS:
        problems.append(f"The number of anchors is {anchors}; it must be from 0 to {MAX_ANCHORS}.")
    if problems:
        raise InputError(*problems)


def _board(maze: Maze) -> Board:
    return board_at(maze, (0, maze.rows[0].index(FREE)))


def _fresh_mazes(kinds: list[str], used: set[Arena], rng: np.random.Generator) -> Iterator[Maze]:
    """Mazes of each kind in turn, none of them a mirror image or rotation of a used one."""
    for kind in itertools.islice(itertools.cycle(kinds), _MAZES_TRIED):
        maze = Maze(kind, random_walls(kind, rng))
        if _board(maze).arena not in used:
            yield maze


def _posteriors(agent: Agent | PolicyTable, paths: Squares) -> Floats:
    if isinstance(agent, PolicyTable):
        return logistic(goal_log_odds(agent.step_log_likelihoods(paths).sum(-1)))
    return logistic(goal_log_odds(step_log_likelihoods(agent, paths).sum(-1)))


def _policies(board: Board, models: Sequence[str]) -> list[PolicyTable]:
    return [PolicyTable.of(solve_agent(board, model, PAPER_PARAMETERS[model])) for model in models]


def _gaps(policies: list[PolicyTable], paths: Squares) -> Floats:
    """The first policy's posterior less the second's: for every agent a, then every agent b."""
    return (_posteriors(policies[0], paths) - _posteriors(policies[1], paths)).T.ravel()


def _disagreements(
    maze: Maze, models: tuple[str, str], labels: list[str], rng: np.random.Generator
) -> list[_Clip]:
    """Clips sampled from either model whose gap survives every shift of the parameters."""
    board = _board(maze)
    policies = _policies(board, models)
    rivals = _policies(board, ("L2", "H2")) if set(models) == {"L1", "L2"} else []
    shifted = [[solve_agent(board, m, each) for each in shifted_parameters(m)] for m in models]
    clips = []
    for policy, steps in itertools.product(policies, _STEPS):
        paths, naturalness = purposeful_clips(policy, steps, _ROLLOUTS, rng)
        gaps = _gaps(policies, paths)
        # Where L1 and L2 differ, H2 mostly sides with L2. Without clips on which it does not,
        # people who merely track distance would pass for second-order thinkers.
        bonus = _RIVAL_WEIGHT * abs(_gaps(rivals, paths)) if rivals else 0
        # Either agent can be the key one, which goes first.
        paths, priority = np.concatenate([paths, paths[:, ::-1]]), np.tile(naturalness, 2) + bonus
        for sign, label in zip((1, -1), labels, strict=True):
            found = np.flatnonzero(sign * gaps >= MIN_GAP)
            found = found[np.argsort(-priority[found].round(2), kind="stable")[:_SHORTLIST]]
            one, two = (
                sign * np.array([_posteriors(agent, paths[found])[:, 0] for agent in agents])
                for agents in shifted
            )
            worst = np.minimum(one.min(0) - two.max(0), sign * gaps[found])
            scores = np.minimum(worst, 0.9) + priority[found] + 0.03 * steps
            clips += [
                _Clip(maze, board.positions[paths[index]], label, round(score, 2))
                for index, gap, score in zip(found, worst, scores, strict=True)
                if gap >= MIN_SHIFTED_GAP
            ]
    return clips


def _anchors(chosen: list[_Clip], count: int, rng: np.random.Generator) -> list[_Clip]:
    """Plain chases, meetings and partings in the same mazes, of which every model is sure."""
    mazes = list(dict.fromkeys(clip.maze for clip in chosen))
    found: list[_Clip] = []
    for index, goals in zip(range(count), itertools.cycle(_ANCHOR_GOALS)):
        maze = mazes[index % len(mazes)]
        board = _board(maze)
        policies = dict(zip(MODELS, _policies(board, MODELS), strict=True))
        paths, naturalness = purposeful_clips(policies["L2"], min(_STEPS), _ROLLOUTS, rng)
        errors = np.array([abs(_posteriors(policy, paths) - goals) for policy in policies.values()])
        sure = errors.max((0, 2)) < 0.01
        # H1 is surest when each agent heads straight at the other, or straight away.
        plainness = abs(goal_log_odds(policies["H1"].step_log_likelihoods(paths).sum(-1))).min(-1)
        scores = (naturalness + 0.1 * plainness).round(2)
        clips = [
            _Clip(maze, points, "anchor", score)
            for points, score in zip(board.positions[paths[sure]], scores[sure], strict=True)
        ]
        if not (picked := _pick(clips, ["anchor"], chosen + found)):
            raise InputError(f"The mazes hold only {index} distinct anchors; ask for fewer.")
        found += picked
    return found


def _pick(clips: list[_Clip], labels: list[str], chosen: list[_Clip]) -> list[_Clip]:
    """The best clip for each label that resembles no other, or nothing if one is lacking."""
    ranked = sorted(clips, key=lambda clip: -clip.score)
    picked: list[_Clip] = []
    for label in labels:
        fitting = (clip for clip in ranked if clip.label == label)
        distinct = (c for c in fitting if not any(_alike(c, other) for other in picked + chosen))
        if (best := next(distinct, None)) is None:
            return []
        picked.append(best)
    return picked


def _alike(one: _Clip, two: _Clip) -> bool:
    """Whether the key agents take the same route, or the motions match when turned or mirrored."""
    mine, theirs = one.outline, two.outline
    if one.maze == two.maze and np.abs(mine[0] - theirs[0]).mean() < 2 * MIN_DIFFERENCE:
        return True
    mine, theirs = mine - mine.mean(), theirs - theirs.mean()
    images = np.array([theirs, theirs.conj(), theirs[::-1], theirs[::-1].conj()])
    images = np.multiply.outer([1, 1j, -1, -1j], images)
    return bool(np.abs(images - mine).mean((2, 3)).min() < MIN_DIFFERENCE)


def _as_set(clips: list[_Clip], count: int) -> StimulusSet:
    """Name everything, and let each role be the key agent equally often in each direction."""
    mazes = list(dict.fromkeys(clip.maze for clip in clips))
    stimuli = []
    for index, clip in enumerate(clips):
        key = index // 2 % 2
        paths = [as_path(path) for path in clip.points]
        maze = replace(clip.maze, name=f"{mazes.index(clip.maze) + 1}-{clip.maze.name}")
        is_test = index < count
        name = f"test-{index + 1:02}" if is_test else f"anchor-{index - count + 1:02}"
        factors = {
            "contrast": clip.label,
            "maze": maze.name,
            "key agent": AGENTS[key] if is_test else "none",
        }
        stimuli.append(Stimulus(name, maze, paths[key], paths[1 - key], factors))
    return StimulusSet(tuple(stimuli))
