"""The models' log odds over a grid of parameters: the slow part of fitting, which needs no data.

The grid is solved in independent pieces whose results are plain JSON, so that a job queue can run
them in any order, repeat them, and keep them for as long as the stimulus set stays the same.
"""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from itertools import product

import numpy as np
from numpy.typing import NDArray

from models_engine import __version__
from models_engine.comparison.responses import Floats
from models_engine.errors import InputError
from models_engine.planning import (
    MODELS,
    PAPER_PARAMETERS,
    Parameters,
    StimulusSet,
    log_odds,
    predict,
)
from models_engine.planning.inference import logistic
from models_engine.planning.parameters import PLANNING_MODELS
from models_engine.progress import Progress, silent

Setting = tuple[str, Parameters]
PieceResult = list[list[list[float]]]
"""Log odds: (the piece's settings, the piece's stimuli, 2 agents)."""

ALPHAS = (0.25, 0.5, 1.0)
BETAS = (0.5, 1.0, 2.0)
GAMMAS = (0.1, 0.3, 0.5, 0.7, 0.8, 0.85, 0.88, 0.9, 0.93, 0.95, 0.97)
"""The planners are solved at every combination of these three."""
PAPER_GAMMAS = tuple(sorted((*GAMMAS, 0.6, 0.75, 0.865, 0.89, 0.915, 0.94, 0.96)))
"""And at these with the paper's α and β, since a posterior can flip within 0.01 of γ."""
HEURISTIC_WEIGHTS = (0.25, 0.5, 1.0, 2.0, 4.0)
FINE_GAMMAS = np.r_[100:700:50, 700:840:20, 840:971:5] / 1000
JOINT_POSITIONS_PER_PIECE = 1_500_000
"""About five mazes of 23 × 23."""


@dataclass(frozen=True)
class Piece:
    """Some settings on some stimuli: a few seconds' work."""

    key: str
    """Changes with the stimuli, the settings and the engine's version, so it can key a cache."""
    settings: tuple[Setting, ...]
    stimuli: tuple[int, ...]

    def solve(self, stimuli: StimulusSet) -> PieceResult:
        """Solve the piece, given the set that it was made for."""
        part = StimulusSet(tuple(stimuli.stimuli[index] for index in self.stimuli))
        return [log_odds(part, *setting).tolist() for setting in self.settings]


@dataclass(frozen=True, eq=False)
class Surface:
    """One model's log odds (K, cells) at K settings (K, 3) of α, β and γ; γ is 0 for H1 and H2."""

    settings: Floats
    log_odds: Floats
    solved: NDArray[np.bool_]
    """False for the settings whose log odds are interpolated."""


@dataclass(frozen=True, eq=False)
class Grid:
    """Each model's log odds, interpolated between the solved settings."""

    stimuli: StimulusSet
    surfaces: dict[str, Surface]
    solver: Callable[[StimulusSet, str, Parameters], Floats] = predict
    """For the settings between those solved. An application may give one that keeps its results."""
    _exact: dict[Setting, Floats] = field(default_factory=dict, repr=False)

    def exact(self, model: str, setting: Floats) -> Floats:
        """The solver's own P(approach) in each cell, at a row of a surface's `settings`."""
        surface = self.surfaces[model]
        if (row := surface.solved & (surface.settings == setting).all(axis=1)).any():
            return logistic(surface.log_odds[row][0])
        key = model, _parameters(model, setting)
        if key not in self._exact:
            self._exact[key] = self.solver(self.stimuli, *key).ravel()
        return self._exact[key]

    def at_paper_parameters(self) -> dict[str, Floats]:
        """Each model's P(approach) in each cell, with nothing to solve."""
        return {model: self.exact(model, paper_setting(model)) for model in self.surfaces}

    @classmethod
    def from_pieces(
        cls, stimuli: StimulusSet, results: Mapping[str, PieceResult], gamma_only: bool = False
    ) -> "Grid":
        """Assemble from the result of every piece, by `Piece.key`. Other keys are ignored."""
        pieces = grid_pieces(stimuli, gamma_only)
        if missing := sum(piece.key not in results for piece in pieces):
            raise InputError(f"{missing} of the grid's {len(pieces)} pieces are not solved yet.")
        solved: dict[Setting, Floats] = defaultdict(lambda: np.empty((len(stimuli), 2)))
        for piece in pieces:
            for setting, odds in zip(piece.settings, results[piece.key], strict=True):
                solved[setting][list(piece.stimuli)] = odds
        surfaces = {}
        for model in MODELS:
            settings, values = _interpolate(model, solved, gamma_only)
            known = [(model, _parameters(model, row)) in solved for row in settings]
            surfaces[model] = Surface(settings, values, np.array(known))
        return cls(stimuli, surfaces)


def paper_setting(model: str) -> Floats:
    """The paper's parameters, as a row of `Surface.settings`."""
    paper = PAPER_PARAMETERS[model]
    return np.array([paper.alpha, paper.beta, paper.gamma or 0])


def _parameters(model: str, setting: Floats) -> Parameters:
    alpha, beta, gamma = setting.tolist()
    return Parameters(alpha, beta, gamma if model in PLANNING_MODELS else None)


def grid_pieces(stimuli: StimulusSet, gamma_only: bool = False) -> list[Piece]:
    """The work that a grid takes. `gamma_only` holds α and β at the paper's values."""
    # Settings that share α and γ share L1's values, which L2 builds on.
    batches: dict[tuple[float, float | None] | None, list[Setting]] = defaultdict(list)
    for model in MODELS:
        for setting in _settings(model, gamma_only):
            batch = (setting.alpha, setting.gamma) if model in PLANNING_MODELS else None
            batches[batch].append((model, setting))
    digest, pieces = stimuli.digest, []
    for indices, settings in product(_maze_groups(stimuli), batches.values()):
        recipe = repr((__version__, digest, settings, indices))
        key = hashlib.sha256(recipe.encode()).hexdigest()[:32]
        pieces.append(Piece(key, tuple(settings), indices))
    return pieces


def solve_grid(stimuli: StimulusSet, progress: Progress = silent, gamma_only: bool = False) -> Grid:
    """Solve every piece in turn."""
    pieces, results = grid_pieces(stimuli, gamma_only), {}
    for done, piece in enumerate(pieces):
        progress(done, len(pieces))
        results[piece.key] = piece.solve(stimuli)
    progress(len(pieces), len(pieces))
    return Grid.from_pieces(stimuli, results, gamma_only)


def _settings(model: str, gamma_only: bool) -> list[Parameters]:
    paper = PAPER_PARAMETERS[model]
    if model not in PLANNING_MODELS:
        weights = product(HEURISTIC_WEIGHTS, repeat=2)
        return [paper] if gamma_only else [Parameters(*pair) for pair in weights]
    line = [replace(paper, gamma=gamma) for gamma in PAPER_GAMMAS]
    block = [] if gamma_only else [Parameters(*each) for each in product(ALPHAS, BETAS, GAMMAS)]
    return list(dict.fromkeys(line + block))


def _maze_groups(stimuli: StimulusSet) -> list[tuple[int, ...]]:
    by_maze = defaultdict(list)
    for index, stimulus in enumerate(stimuli):
        by_maze[stimulus.maze.rows].append(index)
    groups: list[tuple[int, ...]] = []
    room = 0
    for rows, indices in by_maze.items():
        size = (len(rows) * len(rows[0])) ** 2
        if size > room:
            groups.append(())
            room = JOINT_POSITIONS_PER_PIECE
        groups[-1] += tuple(indices)
        room -= size
    return groups


def _interpolate(
    model: str, solved: Mapping[Setting, Floats], gamma_only: bool
) -> tuple[Floats, Floats]:
    """Settings and their log odds, which are about linear in α, β and the horizon 1 / (1 - γ)."""
    if model not in PLANNING_MODELS:
        exact = _settings(model, gamma_only)
        return (
            np.array([(each.alpha, each.beta, 0) for each in exact]),
            np.array([solved[model, each].ravel() for each in exact]),
        )

    def along_gamma(alpha: float, beta: float, gammas: tuple[float, ...]) -> Floats:
        odds = np.array([solved[model, Parameters(alpha, beta, g)].ravel() for g in gammas])
        return _weights(1 / (1 - FINE_GAMMAS), 1 / (1 - np.array(gammas))) @ odds

    paper = PAPER_PARAMETERS[model]
    line = along_gamma(paper.alpha, paper.beta, PAPER_GAMMAS)
    if gamma_only:
        return np.array([(paper.alpha, paper.beta, g) for g in FINE_GAMMAS]), line
    block = np.array([[along_gamma(alpha, beta, GAMMAS) for beta in BETAS] for alpha in ALPHAS])
    # γ is solved more finely at the paper's α and β. The correction that this gives there is
    # applied at the other α and β too, in proportion to α × β.
    detail = line - along_gamma(paper.alpha, paper.beta, GAMMAS)
    block += np.multiply.outer(np.outer(ALPHAS, BETAS) / (paper.alpha * paper.beta), detail)
    alphas, betas = _with_midpoints(np.array(ALPHAS)), _with_midpoints(np.array(BETAS))
    by_alpha, by_beta = _weights(alphas, np.array(ALPHAS)), _weights(betas, np.array(BETAS))
    odds = np.einsum("ia,jb,abgc->ijgc", by_alpha, by_beta, block, optimize=True)
    settings = np.array(list(product(alphas, betas, FINE_GAMMAS)))
    return settings, odds.reshape(len(settings), -1)


def _with_midpoints(nodes: Floats) -> Floats:
    return np.union1d(nodes, np.sqrt(nodes[1:] * nodes[:-1]).round(2))


def _weights(points: Floats, nodes: Floats) -> Floats:
    return np.transpose([np.interp(points, nodes, row) for row in np.eye(len(nodes))])
