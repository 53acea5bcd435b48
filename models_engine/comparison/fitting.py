"""Fitted parameters, how well the data pin them down, and the model that the data support."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from models_engine.comparison import selection
from models_engine.comparison.grid import Grid, solve_grid
from models_engine.comparison.judgments import Judgments
from models_engine.comparison.resampling import Interval
from models_engine.comparison.responses import Floats, ResponseModel, logistic
from models_engine.comparison.selection import Candidates, Estimate
from models_engine.comparison.wording import listed, plain
from models_engine.planning import PAPER_PARAMETERS, StimulusSet
from models_engine.planning.parameters import PLANNING_MODELS
from models_engine.progress import Progress, silent

SYMBOLS = {"alpha": "α", "beta": "β", "gamma": "γ"}
HALF_CHI_SQUARE = 1.92
"""The fall in log likelihood that bounds a 95% profile interval, for independent answers."""
PINNED_GAMMA_WIDTH = 0.15
PINNED_RATIO = 3.0
CLEAR_LEAD = 2.0
"""The lead in log likelihood by which one participant's answers favour a model."""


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
    """False where the interval is wide or reaches an end of the range searched."""
    notes: list[str]
    gamma_profile: GammaProfile | None
    predictions: list[list[float]]
    """P(approach): (stimuli, 2)."""
    log_likelihood: float
    held_out: float | None
    """Mean log likelihood of a participant who was left out of the fit."""
    held_out_difference: float | None
    """`held_out` minus the best model's."""
    held_out_interval: Interval | None


@dataclass(frozen=True)
class ParticipantFit:
    """The model that best describes one person."""

    participant: int
    best_model: str
    tied_with: list[str]


@dataclass(frozen=True)
class Fit:
    """`best_model` is None when the data support no choice; `verdict` says why."""

    participants: int
    seed: int
    verdict: str
    best_model: str | None = None
    tied_with: list[str] = field(default_factory=list)
    models: dict[str, ModelFit] = field(default_factory=dict)
    participant_counts: dict[str, int] = field(default_factory=dict)
    by_participant: list[ParticipantFit] = field(default_factory=list)

    def to_dict(self) -> dict[str, Any]:
        """Strict JSON. Each model's fit stands under its own name, beside `best_model`."""
        fields = plain(self)
        models = fields.pop("models")
        return {**fields, **models}


def fit_stimuli(
    stimuli: StimulusSet, judgments: Judgments, seed: int = 0, progress: Progress = silent
) -> Fit:
    """Solve the grid and fit in one call. To fit more than once, keep `solve_grid`'s result."""
    return fit(solve_grid(stimuli, progress), judgments, seed)


def fit(grid: Grid, judgments: Judgments, seed: int = 0) -> Fit:
    """Fit every model by likelihood and choose between them. `seed` deals out the folds."""
    judgments.check_stimuli(grid.stimuli)
    people, counts = judgments.participants, judgments.counts
    if not people:
        return Fit(0, seed, "There are no judgments yet, so there is nothing to fit.")
    if np.ptp(judgments.response) == 0:
        return Fit(people, seed, "Every answer is the same, so there is nothing to fit.")
    candidates = {model: Candidates.of(model, each) for model, each in grid.surfaces.items()}
    estimates = selection.estimate_all(candidates, counts, np.random.default_rng(seed))
    ranked, verdict = _choice(estimates, judgments)
    reference = estimates[ranked[0]] if ranked else None
    by_participant = _by_participant(candidates, estimates, judgments)
    tally = Counter(person.best_model for person in by_participant)
    return Fit(
        participants=people,
        seed=seed,
        verdict=verdict,
        best_model=ranked[0] if ranked else None,
        tied_with=ranked[1:],
        models={
            model: _model_fit(model, grid, candidates[model], estimate, reference, judgments)
            for model, estimate in estimates.items()
        },
        participant_counts={model: tally[model] for model in estimates},
        by_participant=by_participant,
    )


def _choice(estimates: dict[str, Estimate], judgments: Judgments) -> tuple[list[str], str]:
    if judgments.participants < 2:
        return [], "Choosing a model on held-out participants takes at least two participants."
    answers = len(judgments.response)
    totals = np.bincount(judgments.response)
    guessing = totals @ np.log(np.maximum(totals, 1) / answers)
    gain = max(estimate.held_out.sum() for estimate in estimates.values()) - guessing
    if gain < selection.MIN_GAIN * answers:
        return [], "No model predicts held-out participants better than ignoring the stimuli does."
    ranked = selection.choose(estimates, answers / judgments.participants)
    best = ranked[0]
    kin = sorted(model for model in ranked if selection.family(model) == selection.family(best))
    richer = sorted(model for model in ranked if model not in kin)
    sentences = [f"{best} predicts held-out participants best."] if len(ranked) == 1 else []
    if beaten := [model for model in estimates if model not in ranked]:
        sentences.append(f"The fit reliably counts against {listed(beaten)}.")
    if richer:
        sentences.append(
            f"Planning ({listed(richer)}) does not predict held-out participants reliably better "
            f"than a heuristic, so the simpler {best} is preferred."
        )
    if len(kin) > 1:
        sentences.append(
            f"These data cannot tell {kin[0]} from {kin[1]}; {best} is named only to break the tie."
        )
    return ranked, " ".join(sentences)


def _model_fit(
    model: str,
    grid: Grid,
    candidates: Candidates,
    estimate: Estimate,
    reference: Estimate | None,
    judgments: Judgments,
) -> ModelFit:
    plans = model in PLANNING_MODELS
    settings, relative = candidates.settings, estimate.log_likelihoods
    relative = relative - relative.max()
    # One person's repeated answers to a cell are not independent: count them as one.
    cutoff = -HALF_CHI_SQUARE * len(judgments.response) / float(judgments.seen.sum())
    inside = relative >= cutoff
    inside[estimate.best] = True
    intervals, pinned, notes = {}, {}, []
    for name, values in zip(list(SYMBOLS)[: 2 + plans], settings.T, strict=False):
        tried = np.unique(values)
        first, last = np.searchsorted(tried, [values[inside].min(), values[inside].max()])
        # The interval's true ends lie somewhere before the next values tried.
        low, high = tried.take([first - 1, last + 1], mode="clip").tolist()
        intervals[name] = (low, high)
        narrow = high - low <= PINNED_GAMMA_WIDTH if name == "gamma" else high / low <= PINNED_RATIO
        pinned[name] = bool(narrow and first > 0 and last < len(tried) - 1)
        if not pinned[name]:
            notes.append(
                f"The data do not pin down {SYMBOLS[name]} for {model}: values from {low:g} to "
                f"{high:g} fit about as well, and the search covers {tried[0]:g} to {tried[-1]:g}."
            )
    difference = interval = None
    if reference:
        difference, margin = selection.advantage(estimate, reference)
        interval = (difference - margin, difference + margin)
    alpha, beta, gamma = settings[estimate.best].tolist()
    table = selection.log_chances(candidates.evidence[estimate.best], estimate.theta)
    return ModelFit(
        alpha=alpha,
        beta=beta,
        gamma=gamma if plans else None,
        response=ResponseModel(*selection.response_parameters(estimate.theta)),
        intervals=intervals,
        pinned=pinned,
        notes=notes,
        gamma_profile=_gamma_profile(model, settings, relative, cutoff) if plans else None,
        predictions=logistic(grid.surfaces[model].log_odds[estimate.best]).reshape(-1, 2).tolist(),
        log_likelihood=float((judgments.counts.sum(axis=0) * table).sum()),
        held_out=float(estimate.held_out.mean()) if judgments.participants > 1 else None,
        held_out_difference=difference,
        held_out_interval=interval,
    )


def _gamma_profile(model: str, settings: Floats, relative: Floats, cutoff: float) -> GammaProfile:
    paper, gammas = PAPER_PARAMETERS[model], np.unique(settings[:, 2])
    at_paper = (settings[:, :2] == (paper.alpha, paper.beta)).all(axis=1)
    best = [float(relative[settings[:, 2] == gamma].max()) for gamma in gammas]
    return GammaProfile(gammas.tolist(), best, relative[at_paper].tolist(), cutoff)


def _by_participant(
    candidates: dict[str, Candidates], estimates: dict[str, Estimate], judgments: Judgments
) -> list[ParticipantFit]:
    """Each model keeps the group's α, β and γ; each person gets a response model of their own."""
    from models_engine.comparison.likelihood import fit_responses  # Loads Numba.

    models = sorted(estimates, key=lambda model: -estimates[model].merit)
    readings = np.array([candidates[model].evidence[estimates[model].best] for model in models])
    theta = np.tile([estimates[model].theta for model in models], (judgments.participants, 1, 1))
    scores = fit_responses(readings, judgments.counts, theta)
    close = scores > scores.max(axis=1, keepdims=True) - CLEAR_LEAD
    handicap = [CLEAR_LEAD * (model in PLANNING_MODELS) for model in models]
    winners = (scores - handicap).round(2).argmax(axis=1)
    return [
        ParticipantFit(
            person, models[best], [m for k, m in enumerate(models) if near[k] and k != best]
        )
        for person, best, near in zip(
            judgments.ids.tolist(), winners.tolist(), close.tolist(), strict=True
        )
    ]
