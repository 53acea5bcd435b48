"""The fit of every model, the choice between them, and how that bears on the report's verdict."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from models_engine.comparison import selection
from models_engine.comparison.agreement import Comparison
from models_engine.comparison.estimates import ModelFit, model_fit
from models_engine.comparison.grid import Grid, solve_grid
from models_engine.comparison.judgments import Judgments
from models_engine.comparison.responses import SCORES
from models_engine.comparison.screening import follows
from models_engine.comparison.selection import Candidates, Estimate, Folds
from models_engine.comparison.verdicts import Verdict, shortfall, verdict
from models_engine.comparison.wording import json_dict, listed
from models_engine.planning import StimulusSet
from models_engine.progress import Progress, silent

CLEAR_LEAD = 2.0
"""The lead in log likelihood by which one participant's answers favour a model."""


@dataclass(frozen=True)
class ParticipantFit:
    """The model that best describes one person; None if they cannot be told from a guesser."""

    participant: int
    best_model: str | None = None
    tied_with: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Fit:
    """`best_model` is None when the data support no choice; `verdict` says why."""

    participants: int
    seed: int
    verdict: str
    best_model: str | None = None
    tied_with: list[str] = field(default_factory=list)
    falls_short: bool = False
    """Even at its fitted parameters, every model is clearly below the noise ceiling."""
    disagreement: str = ""
    """The part of `verdict` that says how it differs from `report`'s, if it does."""
    models: dict[str, ModelFit] = field(default_factory=dict)
    participant_counts: dict[str, int] = field(default_factory=dict)
    by_participant: list[ParticipantFit] = field(default_factory=list)

    def to_dict(self) -> dict[str, Any]:
        """Strict JSON. Each model's fit stands under its own name, beside `best_model`."""
        fields = json_dict(self)
        models = fields.pop("models")
        return {**fields, **models}


def fit_stimuli(
    stimuli: StimulusSet, judgments: Judgments, seed: int = 0, progress: Progress = silent
) -> Fit:
    """Solve the grid and fit in one call. To fit more than once, keep `solve_grid`'s result."""
    return fit(solve_grid(stimuli, progress), judgments, seed)


def fit(grid: Grid, judgments: Judgments, seed: int = 0) -> Fit:
    """Fit every model by likelihood and choose between them. `seed` assigns the folds."""
    judgments.check_stimuli(len(grid.stimuli))
    people = judgments.participants
    if not people:
        return Fit(0, seed, "There are no judgments yet, so there is nothing to fit.")
    if np.ptp(judgments.response) == 0:
        return Fit(people, seed, "Every answer is the same, so there is nothing to fit.")
    folds = Folds(judgments.counts, np.random.default_rng(seed))
    estimates = {
        model: selection.estimate(
            model, Candidates.of(model, surface), folds, partial(grid.exact, model)
        )
        for model, surface in grid.surfaces.items()
    }
    fixed = Comparison(judgments, grid.at_paper_parameters(), seed)
    by_participant = [ParticipantFit(person) for person in judgments.ids.tolist()]
    choice, disagreement = Verdict(fixed.signal.text, []), ""
    if fixed.signal.found:
        by_participant = _by_participant(estimates, judgments)
        choice, disagreement = _choice(estimates, folds, fixed)
    best_for = Counter(person.best_model for person in by_participant)
    ranked = choice.supported
    reference = estimates[ranked[0]] if ranked else None
    sentences = [choice.text, disagreement, _majority(by_participant, ranked)]
    return Fit(
        participants=people,
        seed=seed,
        verdict=" ".join(filter(None, sentences)),
        best_model=ranked[0] if ranked else None,
        tied_with=ranked[1:],
        falls_short=choice.falls_short,
        disagreement=disagreement,
        models={
            model: model_fit(model, grid, estimate, reference, judgments, fixed.signal.found)
            for model, estimate in estimates.items()
        },
        participant_counts={model: best_for[model] for model in estimates},
        by_participant=by_participant,
    )


def _choice(estimates: dict[str, Estimate], folds: Folds, fixed: Comparison) -> tuple[Verdict, str]:
    """The fit's verdict, and how it differs from that at the paper's parameters."""
    expected_scores = {
        model: np.exp(selection.log_chances(each.evidence, each.theta)) @ np.array(SCORES)
        for model, each in estimates.items()
    }
    short = shortfall(Comparison(fixed.judgments, expected_scores, fixed.seed))
    opening = f"Even when fitted, every model falls clearly short of the noise ceiling: {short}."
    ranked, unfitted = selection.choose(estimates, folds, fixed), verdict(fixed)
    if short and ranked and not _same_choice(ranked, unfitted.supported):
        disagreement = (
            f"Held-out likelihood favours {ranked[0]}, but r at the paper's parameters favours "
            f"{unfitted.supported[0] if unfitted.supported else 'no model'}. When no model fits, "
            "their order depends on the measure, so the fit names none."
        )
        return Verdict(opening, [], True), disagreement
    text = " ".join([*([opening] if short else []), *_sentences(ranked, estimates)])
    fitted = Verdict(text, ranked, bool(short))
    return fitted, " ".join(_disagreements(fitted, unfitted))


def _same_choice(ranked: list[str], supported: list[str]) -> bool:
    """Neither verdict rejects the other's first choice."""
    return bool(ranked and supported) and ranked[0] in supported and supported[0] in ranked


def _disagreements(fitted: Verdict, unfitted: Verdict) -> Iterator[str]:
    ranked, supported = fitted.supported, unfitted.supported
    if unfitted.falls_short and ranked and not fitted.falls_short:
        yield "Fitted models come nearer to the noise ceiling than those at the paper's parameters."
    if _same_choice(ranked, supported):
        if ranked[0] != supported[0]:
            yield (
                f"The fit names {ranked[0]} from a tie that includes {supported[0]}, which "
                "correlates best at the paper's parameters."
            )
        if rejected := [model for model in supported if model not in ranked]:
            yield (
                f"The fit counts against {listed(rejected)}, which r could not rule out: it scores "
                "single answers, where r scores only their means."
            )
        if rescued := [model for model in ranked if model not in supported]:
            yield f"With free parameters, {listed(rescued)} can no longer be ruled out."
    elif ranked and supported:
        yield (
            f"The two comparisons differ: the fit prefers {ranked[0]}, while {supported[0]} "
            "correlates best at the paper's parameters. The fit frees the parameters and scores "
            "single answers; r holds them fixed and scores the means. Report both."
        )
    elif ranked:
        yield f"No model is supported at the paper's parameters; {ranked[0]} needs its fitted ones."
    elif supported:
        yield (
            f"The fit does not bear out {supported[0]}, which correlates best at the paper's "
            "parameters."
        )


def _sentences(ranked: list[str], estimates: dict[str, Estimate]) -> Iterator[str]:
    if not ranked:
        yield "No model predicts held-out participants better than ignoring the stimuli does."
        return
    best, size = ranked[0], estimates[ranked[0]].free_parameters
    equals = [model for model in ranked[1:] if estimates[model].free_parameters == size]
    if len(ranked) == 1:
        yield f"{best} predicts held-out participants best."
    if beaten := [model for model in estimates if model not in ranked]:
        yield f"The fit reliably counts against {listed(beaten)}."
    if richer := sorted(model for model in ranked[1:] if model not in equals):
        yield (
            f"The extra parameters of {listed(richer)} do not reliably improve the prediction of "
            f"held-out participants, so the simpler {best} is preferred."
        )
    if equals:
        first, *rest = sorted([best, *equals])
        yield (
            f"These data cannot tell {first} from {listed(rest, 'or')}; "
            f"{best} is named only to break the tie."
        )


def _majority(people: list[ParticipantFit], ranked: list[str]) -> str:
    """A sentence, if most of those who have a best model are at odds with the group's."""
    described = [person for person in people if person.best_model]
    against = [p for p in described if not {p.best_model, *p.tied_with}.intersection(ranked)]
    if not ranked or 2 * len(against) <= len(described):
        return ""
    return (
        f"Taken one at a time, however, {len(against):,} of the {len(people):,} participants are "
        f"better described by another model than by {ranked[0]}."
    )


def _by_participant(estimates: dict[str, Estimate], judgments: Judgments) -> list[ParticipantFit]:
    """Each model keeps the group's parameters; each person gets a response model of their own."""
    from models_engine.comparison.likelihood import fit_responses  # Loads Numba.

    models = sorted(estimates, key=lambda model: -estimates[model].held_out.sum())
    readings = np.array([estimates[model].evidence for model in models])
    theta = np.tile([estimates[model].theta for model in models], (judgments.participants, 1, 1))
    scores = fit_responses(readings, judgments.counts, theta)
    close = scores > scores.max(axis=1, keepdims=True) - CLEAR_LEAD
    penalty = [CLEAR_LEAD * estimates[model].free_parameters for model in models]
    winners = (scores - penalty).round(2).argmax(axis=1)
    attentive = follows(judgments, readings).sum(axis=1) > 0
    return [
        ParticipantFit(
            person, models[best], [m for k, m in enumerate(models) if near[k] and k != best]
        )
        if follows_one
        else ParticipantFit(person)
        for person, best, near, follows_one in zip(
            judgments.ids.tolist(), winners.tolist(), close.tolist(), attentive, strict=True
        )
    ]
