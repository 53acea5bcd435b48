"""One fitted model as it is reported: its parameters, their profile intervals, its predictions."""

from dataclasses import dataclass

import numpy as np

from models_engine.comparison import selection
from models_engine.comparison.grid import Grid, paper_setting
from models_engine.comparison.judgments import Judgments
from models_engine.comparison.resampling import Interval
from models_engine.comparison.responses import Floats, ResponseModel, response_parameters
from models_engine.comparison.selection import Estimate
from models_engine.planning.parameters import SYMBOLS

HALF_CHI_SQUARE = 1.92
"""The fall in log likelihood that bounds a 95% profile interval, for independent answers."""
IDENTIFIED_GAMMA_WIDTH = 0.15
IDENTIFIED_RATIO = 3.0


@dataclass(frozen=True)
class GammaProfile:
    """Log likelihood over γ, relative to the best fit. Values above `cutoff` fit about as well."""

    gamma: list[float]
    log_likelihood: list[float]
    """With α and β refitted at each γ."""
    at_paper_weights: list[float]
    """With α and β held at the paper's values."""
    cutoff: float


@dataclass(frozen=True)
class ModelFit:
    """One model at its fitted parameters."""

    alpha: float
    beta: float
    gamma: float | None
    response: ResponseModel
    intervals: dict[str, Interval]
    pinned: dict[str, bool]
    """Whether the data identify each parameter: its interval is narrow, and inside the range."""
    notes: list[str]
    gamma_profile: GammaProfile | None
    predictions: list[list[float]]
    """P(approach), as `predict` gives it: (stimuli, 2)."""
    log_likelihood: float
    held_out: float | None
    """Mean log likelihood of a participant who was left out of the fit."""
    held_out_difference: float | None
    """`held_out` minus the best model's."""
    held_out_interval: Interval | None


def model_fit(
    model: str,
    grid: Grid,
    estimate: Estimate,
    reference: Estimate | None,
    judgments: Judgments,
    informative: bool,
) -> ModelFit:
    """`reference` is the chosen model's. Data that are not `informative` rule no value out."""
    settings = grid.surfaces[model].settings
    relative = estimate.log_likelihoods - estimate.log_likelihoods.max()
    # One person's repeated answers to a cell are not independent: count them as one.
    cutoff = -HALF_CHI_SQUARE * len(judgments.response) / float(judgments.seen.sum())
    inside = (relative >= cutoff) | (not informative)
    inside[estimate.best] = True
    intervals, identified, notes = {}, {}, []
    for name, values in zip(list(SYMBOLS)[: estimate.free_parameters], settings.T, strict=False):
        tried = np.unique(values)
        first, last = np.searchsorted(tried, [values[inside].min(), values[inside].max()])
        # The interval's true ends lie somewhere before the next values tried.
        low, high = intervals[name] = tuple(tried.take([first - 1, last + 1], mode="clip").tolist())
        identified[name] = bool(_narrow(name, low, high) and first > 0 and last < len(tried) - 1)
        if not identified[name]:
            edge = values[estimate.best] in (tried[0], tried[-1])
            notes.append(
                f"The data do not identify {SYMBOLS[name]} for {model}: they allow {low:g} to "
                f"{high:g}, and the search covers {tried[0]:g} to {tried[-1]:g}."
                + (" The estimate lies at the edge of that range." if edge else "")
            )
    difference = interval = None
    if reference:
        difference, margin = selection.advantage(estimate, reference)
        interval = (difference - margin, difference + margin)
    alpha, beta, gamma = settings[estimate.best].tolist()
    has_gamma = "gamma" in intervals
    table = selection.log_chances(estimate.evidence, estimate.theta)
    return ModelFit(
        alpha=alpha,
        beta=beta,
        gamma=gamma if has_gamma else None,
        response=ResponseModel(*response_parameters(estimate.theta)),
        intervals=intervals,
        pinned=identified,
        notes=notes,
        gamma_profile=_gamma_profile(model, settings, relative, cutoff) if has_gamma else None,
        predictions=grid.exact(model, settings[estimate.best])
        .reshape(len(grid.stimuli), -1)
        .tolist(),
        log_likelihood=float((judgments.counts.sum(axis=0) * table).sum()),
        held_out=float(estimate.held_out.mean()) if judgments.participants > 1 else None,
        held_out_difference=difference,
        held_out_interval=interval,
    )


def _narrow(name: str, low: float, high: float) -> bool:
    return (
        high - low <= IDENTIFIED_GAMMA_WIDTH if name == "gamma" else high / low <= IDENTIFIED_RATIO
    )


def _gamma_profile(model: str, settings: Floats, relative: Floats, cutoff: float) -> GammaProfile:
    gammas = np.unique(settings[:, 2])
    at_paper = (settings[:, :2] == paper_setting(model)[:2]).all(axis=1)
    best = [float(relative[settings[:, 2] == gamma].max()) for gamma in gammas]
    return GammaProfile(gammas.tolist(), best, relative[at_paper].tolist(), cutoff)
