"""Search for stimuli on which two models disagree."""

import itertools
import math
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np

from models_engine.errors import InputError
from models_engine.observers.parameters import Floats
from models_engine.planning.agents import solve_agent
from models_engine.planning.arena import Arena, Squares
from models_engine.planning.clips import (
    ROLLOUTS,
    STEPS,
    Clip,
    as_set,
    board_of,
    clips_per_maze,
    find_anchors,
    fresh_mazes,
    pick,
    policy_tables,
    posteriors,
    size_problems,
)
from models_engine.planning.parameters import PAPER_PARAMETERS, Parameters, parameters_for
from models_engine.planning.rollouts import PolicyTable, purposeful_clips
from models_engine.planning.walls import KINDS
from models_engine.progress import Progress, silent
from models_engine.stimuli import StimulusSet
from models_engine.stimuli.grids import Maze

MIN_GAP = 0.75
MIN_SHIFTED_GAP = 0.6

_SHORTLIST = 500
_RIVAL_WEIGHT = 0.4
_MAZES_COMPARED = 2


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
    per_maze = clips_per_maze(count)
    total = math.ceil(count / per_maze) + bool(anchors)
    kinds = [KINDS[index] for index in rng.permutation(len(KINDS))]
    seen: set[Arena] = set()
    chosen: list[Clip] = []
    progress(0, total)
    with ThreadPoolExecutor(_MAZES_COMPARED) as pool:
        for done, start in enumerate(range(0, count, per_maze)):
            used = [clip.maze.name for clip in chosen]
            mazes = fresh_mazes(sorted(kinds, key=used.count), seen, rng)
            options: list[list[Clip]] = []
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
                options = [found for s in searches if (found := pick(s.result(), quota, chosen))]
                progress(done, total)
            best = max(options, key=lambda clips: sum(clip.score for clip in clips))
            seen.add(board_of(best[0].maze).arena)
            chosen += best
    chosen += find_anchors(chosen, anchors, rng)
    progress(total, total)
    return as_set(chosen, count, "contrast")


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
    problems = size_problems(count, anchors)
    for model in (first, second):
        parameters_for(model)
    if first == second:
        problems.append(f"{first} cannot disagree with itself; name two different models.")
    if problems:
        raise InputError(*problems)


def _gaps(policies: list[PolicyTable], paths: Squares) -> Floats:
    """The first policy's posterior less the second's: for every agent a, then every agent b."""
    return (posteriors(policies[0], paths) - posteriors(policies[1], paths)).T.ravel()


def _disagreements(
    maze: Maze, models: tuple[str, str], labels: list[str], rng: np.random.Generator
) -> list[Clip]:
    """Clips sampled from either model whose gap survives every shift of the parameters."""
    board = board_of(maze)
    policies = policy_tables(board, models)
    rivals = policy_tables(board, ("L2", "H2")) if set(models) == {"L1", "L2"} else []
    shifted = [[solve_agent(board, m, each) for each in shifted_parameters(m)] for m in models]
    clips = []
    for policy, steps in itertools.product(policies, STEPS):
        paths, naturalness = purposeful_clips(policy, steps, ROLLOUTS, rng)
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
                sign * np.array([posteriors(agent, paths[found])[:, 0] for agent in agents])
                for agents in shifted
            )
            worst = np.minimum(one.min(0) - two.max(0), sign * gaps[found])
            scores = np.minimum(worst, 0.9) + priority[found] + 0.03 * steps
            clips += [
                Clip(maze, board.positions[paths[index]], label, round(score, 2))
                for index, gap, score in zip(found, worst, scores, strict=True)
                if gap >= MIN_SHIFTED_GAP
            ]
    return clips
