"""Where a fit solves L1 and L2, which are slow, and what is known of them in between."""

from collections.abc import Collection, Mapping
from itertools import product

import numpy as np

from models_engine.observers.emulator import Emulator, matern
from models_engine.observers.parameters import Floats, Parameter
from models_engine.observers.space import ParameterSpace

LINE_GAMMAS = (
    *(0.1, 0.3, 0.5, 0.6, 0.7, 0.75, 0.8, 0.85, 0.865),
    *(0.88, 0.89, 0.9, 0.915, 0.93, 0.94, 0.95, 0.96, 0.97),
)
"""Solved at the default α and β. They lie close, since a posterior can flip within 0.01 of γ."""
OTHER_GAMMAS = (0.76, 0.87, 0.92, 0.96)
"""Solved at the bounds of α, each with β at its default and at the same bound. Predictions depend
mostly on the product α β, and those four pairs spread it evenly around the default."""
PRIOR_WIDTHS = np.array([0.35, 0.35, 1.5])
"""Of a normal prior around the defaults, on log α, log β and log(1 - γ)."""
SOLVES_FOR_OPTIMUM, SOLVES_FOR_INTERVALS = 6, 10

# The covariance of log odds, after their scale is divided out. Lengths are in the logarithms of
# the parameters and the horizon. They were chosen on two sets that were solved at every setting.
HORIZON_LENGTH = 2.2
PRODUCT_LENGTHS, PRODUCT_VARIANCE = np.array([1.5, 0.8]), 0.025
OWN_LENGTHS, OWN_VARIANCE = np.array([3.0, 3.0, 0.65]), 0.008


class PlannerSpace(ParameterSpace):
    """Settings of α, β and γ."""

    def __init__(self, parameters: Mapping[str, Parameter], held: Collection[str] = ()) -> None:
        super().__init__(parameters, held)
        self.solves_for_optimum = SOLVES_FOR_OPTIMUM
        self.solves_for_intervals = SOLVES_FOR_INTERVALS

    def batches(self) -> list[Floats]:
        """Settings that share α and γ share L1's values, which L2 builds on."""
        line = [np.array([[*self.default[:2], gamma]]) for gamma in LINE_GAMMAS]
        alphas, betas = (levels[[0, -1]] for levels in self.levels[:2])
        others = [
            np.array([[alpha, beta, gamma], [alpha, self.default[1], gamma]])
            for (alpha, beta), gamma in product(zip(alphas, betas, strict=True), OTHER_GAMMAS)
        ]
        return line + others if np.ptp(alphas) else line

    def log_prior(self, settings: Floats) -> Floats:
        """α and β trade off against each other and against noise, so the data leave long ridges."""
        offsets = _logarithms(settings) - _logarithms(self.default[None])
        return np.asarray(-((offsets / PRIOR_WIDTHS) ** 2).sum(axis=1) / 2)

    def emulator(self, settings: Floats, log_odds: Floats) -> Emulator:
        return Emulator(_covariance, settings, log_odds, squashed=False)


def _logarithms(settings: Floats) -> Floats:
    """Of α, β and the horizon 1 / (1 - γ)."""
    alpha, beta, gamma = settings.T
    return np.log([alpha, beta, 1 / (1 - gamma)]).T


def _covariance(first: Floats, second: Floats) -> Floats:
    """Log odds are about α β γ / (1 - γ) times a function of γ that all α and β share.

    They depart from that by a part that depends on the product α β, and by a smaller part of each
    α and β's own. Both grow with γ.
    """
    one, other = _logarithms(first), _logarithms(second)
    shared = matern(one[:, 2:] / HORIZON_LENGTH, other[:, 2:] / HORIZON_LENGTH)
    to_product = np.array([[1, 0], [1, 0], [0, 1]]) / PRODUCT_LENGTHS
    departure = PRODUCT_VARIANCE * matern(one @ to_product, other @ to_product)
    departure += OWN_VARIANCE * matern(one / OWN_LENGTHS, other / OWN_LENGTHS)
    gammas = np.outer(first[:, 2], second[:, 2])
    scale = gammas * np.exp(one.sum(1)[:, None] + other.sum(1))
    return np.asarray(scale * (shared + gammas * departure))
