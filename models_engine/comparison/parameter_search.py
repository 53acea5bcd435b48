"""The search for one model's best parameters, and for the profile likelihood of each.

Most settings are scored on interpolated predictions, which cost next to nothing. The model itself
is solved only where the likelihood is highest, and each solution corrects the interpolation.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from models_engine.comparison.grid import Setting, Surface
from models_engine.comparison.likelihood import Likelihood
from models_engine.comparison.responses import Floats
from models_engine.observers.emulator import Emulator
from models_engine.observers.predicting import logistic

Rows = NDArray[np.intp]

MAX_LATTICE = 2000
"""A lattice of up to this many settings is scored whole. A larger one is explored."""
MAX_POWER_LATTICE = 100
ROUNDS = 12
"""Of exploration, before the model is solved again and once more afterwards."""
PROPOSALS = 200
KEPT = 200
"""The best candidates that outlast a round, beside those that are solved or on a profile."""
NEAR = 8.0
"""Most proposals start from candidates within this much log likelihood of the best."""
STALE_MARGIN = 40.0
"""Candidates further below the best are not scored again after each solution."""
VALUES_AT_ONCE = 2_000_000


class Search:
    """Candidate settings, each with its log likelihood at its own best response parameters.

    `counts` is (1, items, categories). Without a call to `refine`, nothing is solved.
    """

    def __init__(
        self, surface: Surface, likelihood: Likelihood, counts: Floats, quick: bool = False
    ) -> None:
        self.surface, self.space, self.likelihood = surface, surface.space, likelihood
        self.counts, self.known = counts, dict(surface.log_odds)
        self._emulator: Emulator | None = None
        space = self.space
        self.is_whole = space.size <= (MAX_POWER_LATTICE if quick else MAX_LATTICE)
        self.settings = space.default[None]
        self.theta, self.log_likelihoods = likelihood.prior[:1].copy(), np.zeros(1)
        self._score(np.arange(1))
        if self.is_whole:
            self._add(space.lattice())
        else:
            self._add(space.nodes if quick else np.vstack([space.nodes, *self._axes()]))

    @property
    def scores(self) -> Floats:
        """The log posterior, up to a constant."""
        return self.log_likelihoods + self.space.log_prior(self.settings)

    @property
    def solved(self) -> NDArray[np.bool_]:
        return np.array([setting in self.known for setting in _tuples(self.settings)])

    @property
    def best(self) -> int:
        """Of those that are solved: an interpolated optimum may be false."""
        return int(np.where(self.solved, self.scores, -np.inf).argmax())

    def predictions(self, rows: Rows | list[int]) -> Floats:
        """Of some candidates: (rows, cells)."""
        known = [self.known.get(setting) for setting in _tuples(self.settings[rows])]
        odds = np.empty((len(known), len(self.surface.at_defaults)))
        if unsolved := [n for n, each in enumerate(known) if each is None]:
            odds[unsolved] = (self._emulator or self.surface.emulator)(
                self.settings[rows][unsolved]
            )
        for n, each in enumerate(known):
            if each is not None:
                odds[n] = each
        return logistic(odds)

    def maximise(self, rows: Rows, counts: Floats) -> tuple[Floats, Floats]:
        """The log likelihoods (M, rows) of candidates on M sets of counts, and their thetas."""
        size = max(VALUES_AT_ONCE // len(self.surface.at_defaults), 1)
        values, thetas = [], []
        for part in (rows[n : n + size] for n in range(0, len(rows), size)):
            thetas.append(np.repeat(self.theta[None, part], len(counts), axis=0))
            readings = self.likelihood.readings(self.predictions(part))
            values.append(self.likelihood.maximise(readings, counts, thetas[-1]))
        return np.concatenate(values, axis=1), np.concatenate(thetas, axis=1)

    def profile(self, column: int) -> Rows:
        """For each value of one parameter, ascending, the candidate with the highest likelihood."""
        values = self.settings[:, column]
        order = np.lexsort((-self.log_likelihoods, values))
        return order[np.unique(values[order], return_index=True)[1]]

    def refine(
        self, solve: Callable[[Setting], Floats], margin: float, rng: np.random.Generator
    ) -> None:
        """Solve at the optimum, then at the ends of the intervals that `margin` gives."""
        self._explore(ROUNDS, rng)
        for budget, at_ends in (
            (self.space.solves_for_optimum, False),
            (self.space.solves_for_intervals, True),
        ):
            for turn in range(budget):
                wanted = [int(self.scores.argmax())]
                if at_ends:  # Each end has its turn, so that one cannot use up the budget.
                    wanted = [*np.roll(self._ends(margin), -turn), *wanted]
                solved = self.solved
                if (row := next((row for row in wanted if not solved[row]), None)) is None:
                    break
                self._solve(row, solve)
                self._explore(1, rng)
        if self._emulator:
            self._score(np.flatnonzero(~self.solved))
            self._explore(ROUNDS, rng)

    def _ends(self, margin: float) -> list[int]:
        """The nearest candidates that the intervals rule out, perhaps wrongly."""
        floor, ends = self.log_likelihoods[self.best] - margin, []
        for rows in map(self.profile, range(len(self.space.levels))):
            first, last = np.flatnonzero(self.log_likelihoods[rows] >= floor)[[0, -1]]
            ends += [*rows[:first][-1:], *rows[last + 1 :][:1]]
        return ends

    def _solve(self, row: int, solve: Callable[[Setting], Floats]) -> None:
        setting = tuple(self.settings[row].tolist())
        self.known[setting] = odds = solve(setting)
        emulator = self._emulator or self.surface.emulator
        self._emulator = emulator.including(self.settings[row], odds)
        near = self.log_likelihoods > self.log_likelihoods.max() - STALE_MARGIN
        self._score(np.union1d(np.flatnonzero(near & ~self.solved), [row]))

    def _score(self, rows: Rows) -> None:
        if len(rows):
            values, thetas = self.maximise(rows, self.counts)
            self.log_likelihoods[rows], self.theta[rows] = values[0], thetas[0]

    def _add(self, settings: Floats) -> None:
        had = set(_tuples(self.settings))
        if new := [setting for setting in dict.fromkeys(_tuples(settings)) if setting not in had]:
            start = self.theta[self.log_likelihoods.argmax()]
            self.settings = np.vstack([self.settings, new])
            self.theta = np.vstack([self.theta, np.tile(start, (len(new), 1))])
            self.log_likelihoods = np.append(self.log_likelihoods, np.zeros(len(new)))
            self._score(np.arange(len(had), len(self.settings)))

    def _axes(self) -> list[Floats]:
        """Each value of each parameter, with the others at their defaults."""
        default = self.space.default
        return [
            np.where(np.arange(len(default)) == column, levels[:, None], default)
            for column, levels in enumerate(self.space.levels)
        ]

    def _explore(self, rounds: int, rng: np.random.Generator) -> None:
        """Differential evolution, in which the best at each value of each parameter survives.

        So it climbs to the optimum and traces every profile at once.
        """
        for _ in range(0 if self.is_whole else rounds):
            columns = len(self.space.levels)
            elite = np.unique(np.concatenate([self.profile(each) for each in range(columns)]))
            kept = self.solved | ((self.settings != self.space.default).sum(axis=1) <= 1)
            kept[elite] = kept[np.argsort(-self.scores)[:KEPT]] = True

            ranked = elite[np.argsort(-self.log_likelihoods[elite])]
            close = (self.log_likelihoods[ranked] > self.log_likelihoods.max() - NEAR).sum()
            places = self.space.indices(self.settings[ranked])
            parent, one, other = places[rng.integers(0, max(close, 2 * columns), (3, PROPOSALS))]
            anyone = places[rng.integers(0, len(places), PROPOSALS)]
            parent = np.where(rng.random((PROPOSALS, 1)) < 0.25, anyone, parent)
            step = rng.random((PROPOSALS, 1)) * (one - other) + rng.normal(0, 0.7, parent.shape)
            step[rng.random(parent.shape) < 1 / columns] = 0

            self.settings, self.theta = self.settings[kept], self.theta[kept]
            self.log_likelihoods = self.log_likelihoods[kept]
            self._add(self.space.at(parent + step))


def _tuples(settings: Floats) -> list[Setting]:
    return list(map(tuple, settings.tolist()))
