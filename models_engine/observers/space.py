"""Where a fit looks for a model's parameters, and how much solving it may spend on that."""

import math
from collections.abc import Collection, Mapping
from functools import cached_property
from itertools import product

import numpy as np

from models_engine.observers.emulator import Emulator, likeliest_lengths, matern
from models_engine.observers.parameters import Floats, Parameter

LEVELS = 41
"""The values tried for a parameter that lists none."""
NODES_PER_PARAMETER = 12
MIN_NODES = LEVELS + 1
"""Enough to solve a model with one parameter at every value."""
NODES_PER_BATCH = 7
DESIGNS_TRIED = 30
TIE_BREAK = 0.05
"""The log prior falls by this much a whole range from a default, which only settles flat ridges."""


class ParameterSpace:
    """A lattice of settings. A setting is a row with a value for each parameter, in order.

    A model is solved at a few *nodes*, which need no data, and interpolated elsewhere. A fit then
    solves it where the likelihood is highest. A model that knows its own form can subclass this.
    """

    def __init__(self, parameters: Mapping[str, Parameter], held: Collection[str] = ()) -> None:
        self.parameters = dict(parameters)
        self.default = np.array([each.default for each in parameters.values()], dtype=np.float64)
        self.levels = [
            np.array([float(each.default)]) if name in held else each.levels(LEVELS)
            for name, each in parameters.items()
        ]
        self.size = math.prod(map(len, self.levels))
        self.solves_for_optimum = 4 * len(parameters)
        self.solves_for_intervals = 2 * len(parameters)

    def lattice(self) -> Floats:
        """Every setting. Look at `size` first."""
        return np.array(list(product(*self.levels))).reshape(self.size, len(self.levels))

    def at(self, indices: Floats) -> Floats:
        """The settings nearest to these places among each parameter's levels."""
        columns = zip(self.levels, np.rint(indices).astype(int).T, strict=True)
        return np.transpose([levels.take(column, mode="clip") for levels, column in columns])

    def indices(self, settings: Floats) -> Floats:
        columns = zip(self.levels, settings.T, strict=True)
        return np.array([levels.searchsorted(column) for levels, column in columns], dtype=float).T

    def batches(self) -> list[Floats]:
        """The nodes, in groups that are solved one after another. They include the default."""
        count = max(MIN_NODES, NODES_PER_PARAMETER * len(self.levels))
        nodes = self.lattice() if self.size <= count else self._spread(count - 1)
        return [nodes[n : n + NODES_PER_BATCH] for n in range(0, len(nodes), NODES_PER_BATCH)]

    @cached_property
    def nodes(self) -> Floats:
        return np.concatenate(self.batches())

    def log_prior(self, settings: Floats) -> Floats:
        """0 at the default."""
        offsets = self._positions(settings) - self._positions(self.default[None])
        return np.asarray(-TIE_BREAK * (offsets**2).sum(axis=1))

    def emulator(self, settings: Floats, log_odds: Floats) -> Emulator:
        """What interpolates between these solutions."""
        lengths = likeliest_lengths(self._positions(settings), log_odds)

        def covariance(first: Floats, second: Floats) -> Floats:
            return 1 + matern(self._positions(first) / lengths, self._positions(second) / lengths)

        return Emulator(covariance, settings, log_odds)

    def _positions(self, settings: Floats) -> Floats:
        columns = zip(self.parameters.values(), settings.T, strict=True)
        return np.transpose([each.position(c) for each, c in columns]).reshape(settings.shape)

    def _spread(self, count: int) -> Floats:
        """The default, and of some Latin hypercubes the one whose points lie furthest apart."""
        rng, sizes = np.random.default_rng(0), np.array([len(each) for each in self.levels])
        strata = np.tile((np.arange(count)[:, None] + 0.5) / count, len(sizes))
        designs = [rng.permuted(strata, axis=0) for _ in range(DESIGNS_TRIED)]
        best = min(designs, key=lambda points: matern(points * 10, points * 10).sum())
        return np.unique(np.vstack([self.default, self.at(best * sizes - 0.5)]), axis=0)
