"""The fit of every model to the answers to one question, and the choice between them."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, fields, replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from threadpoolctl import threadpool_limits

from models_engine.comparison import selection
from models_engine.comparison.agreement import Comparison
from models_engine.comparison.estimates import ModelFit, model_fit
from models_engine.comparison.fit_verdicts import fitted_verdict
from models_engine.comparison.frames import to_frame
from models_engine.comparison.grid import Fixed, Grid, Setting, solve_grid
from models_engine.comparison.judgments import Judgments, as_cells, require_judgments
from models_engine.comparison.participant_fits import ParticipantFit, fit_participants, majority
from models_engine.comparison.pieces import Models
from models_engine.comparison.responses import GOAL_QUESTION, Floats
from models_engine.comparison.selection import Estimate, Folds
from models_engine.comparison.verdicts import Verdict
from models_engine.comparison.wording import json_dict
from models_engine.display import Displayed
from models_engine.observers import ObserverError
from models_engine.observers.predicting import logistic
from models_engine.progress import Progress, silent
from models_engine.questions import Cells
from models_engine.stimuli import StimulusSet

if TYPE_CHECKING:
    import pandas as pd


HALF_CHI_SQUARE = 1.92
"""The fall in log likelihood that bounds a 95% profile interval, for independent answers."""


@dataclass(frozen=True)
class Fit(Displayed):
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
    question: str = GOAL_QUESTION.id
    left_out: dict[str, str] = field(default_factory=dict)
    """For each model that could not be fitted, a sentence on why. `verdict` ends with them."""
    simulated: bool = field(default=False, repr=False, compare=False)
    """Whether the answers were, for its figures."""

    def to_dict(self) -> dict[str, Any]:
        """Strict JSON. Each model's fit stands under its own name, and `models` lists the names."""
        models = {name: each.to_dict() for name, each in self.models.items()}
        return json_dict(replace(self, models={})) | {"models": list(models)} | models

    def to_frame(self, table: str = "models") -> "pd.DataFrame":
        """`table` is models, parameters or participants."""
        tables: dict[str, Iterable[Any]] = {
            "models": (
                {"model": name, "best": name == self.best_model, "tied": name in self.tied_with}
                | vars(each)
                for name, each in self.models.items()
            ),
            "parameters": (
                {"model": name} | {k: v for k, v in vars(parameter).items() if k != "profile"}
                for name, each in self.models.items()
                for parameter in each.parameters
            ),
            "participants": (
                vars(each)
                | {"participant": str(each.participant), "tied_with": ", ".join(each.tied_with)}
                for each in self.by_participant
            ),
        }
        return to_frame(tables, table, simulated=self.simulated)

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> "Fit":
        """The inverse of `to_dict`. It also reads what release 0.1.0 stored."""
        given = {each.name: stored[each.name] for each in fields(cls) if each.name in stored}
        names = stored.get("models", stored["participant_counts"])
        given["models"] = {name: ModelFit.from_dict(name, stored[name]) for name in names}
        given["participant_counts"] = {name: stored["participant_counts"][name] for name in names}
        given["by_participant"] = [ParticipantFit(**each) for each in stored["by_participant"]]
        return cls(**given)


def fit_stimuli(
    stimuli: StimulusSet | Cells,
    judgments: Judgments,
    seed: int = 0,
    progress: Progress = silent,
    *,
    models: Models | None = None,
    fixed: Fixed | None = None,
) -> Fit:
    """Solve the grid and fit in one call. To fit more than once, keep `solve_grid`'s result."""
    require_judgments(judgments)
    judgments = judgments.about(as_cells(stimuli, judgments.question))
    grid = solve_grid(judgments.cells, progress, models=models, fixed=fixed)
    return fit(grid, judgments, seed)


def fit(
    grid: Grid,
    judgments: Judgments,
    seed: int = 0,
    progress: Progress = silent,
    *,
    models: Models | None = None,
    fixed: Fixed | None = None,
) -> Fit:
    """Fit every model by likelihood and choose between them. `seed` assigns the folds.

    `models` and `fixed` change which models the grid holds, as in `Grid.having`.
    """
    require_judgments(judgments)
    judgments, grid = judgments.about(grid.cells), grid.having(models, fixed)
    question, people, left_out = grid.cells.question.id, judgments.participants, dict(grid.left_out)

    def nothing(reason: str) -> Fit:
        text = " ".join([f"{reason}, so there is nothing to fit.", *left_out.values()])
        return Fit(people, seed, text, question=question, left_out=left_out)

    if not people:
        return nothing("There are no judgments yet")
    if np.ptp(judgments.value) == 0:
        return nothing("Every answer is the same")
    defaults = Comparison(judgments, grid.at_defaults(), seed)
    left_out |= {
        model: f"{model} is left out, as it shares too few of the judged cells."
        for model in defaults.left_out
    }
    if not defaults.predictions:
        return nothing("No model predicts these answers")
    folds = Folds(defaults, np.random.default_rng(seed))
    # One person's repeated answers to a cell are not independent, so they count as one. Data
    # without a signal rule no value out.
    repeats = len(judgments.value) * judgments.width / float(judgments.matrices[1].sum())
    margin = HALF_CHI_SQUARE * repeats if defaults.signal.found else np.inf
    estimates = {}
    for done, model in enumerate(defaults.predictions):
        report = partial(progress, done, len(defaults.predictions))
        try:
            estimates[model] = _estimate(model, grid, defaults, folds, margin, report)
        except ObserverError as error:
            if models is not None:
                raise
            rest = {name: each for name, each in grid.surfaces.items() if name != model}
            failed = grid.left_out | {model: str(error)}
            return fit(replace(grid, surfaces=rest, left_out=failed), judgments, seed, progress)

    by_participant = [ParticipantFit(person) for person in judgments.ids.tolist()]
    choice, disagreement = Verdict(defaults.signal.text, []), ""
    if defaults.signal.found:
        by_participant = fit_participants(estimates, judgments, folds)
        choice, disagreement = fitted_verdict(estimates, folds, defaults)
    best_for = Counter(person.best_model for person in by_participant)
    ranked = choice.supported
    reference = estimates[ranked[0]] if ranked else None
    sentences = [choice.text, disagreement, majority(by_participant, ranked)]
    sentences += [*_coverage(judgments, folds), *left_out.values()]
    names = list(dict.fromkeys(n for e in estimates.values() for n in e.search.space.parameters))
    return Fit(
        participants=people,
        seed=seed,
        verdict=" ".join(filter(None, sentences)),
        best_model=ranked[0] if ranked else None,
        tied_with=ranked[1:],
        falls_short=choice.falls_short,
        disagreement=disagreement,
        models={
            model: model_fit(estimate, reference, grid.cells, folds, margin, names)
            for model, estimate in estimates.items()
        },
        participant_counts={model: best_for[model] for model in estimates},
        by_participant=by_participant,
        question=question,
        left_out=left_out,
        simulated=judgments.simulated,
    )


def _estimate(
    model: str,
    grid: Grid,
    defaults: Comparison,
    folds: Folds,
    margin: float,
    report: Callable[[], None],
) -> Estimate:
    def solve(setting: Setting) -> Floats:
        report()  # A chance to cancel.
        return grid.solve(model, setting)

    report()
    with threadpool_limits(1, "blas"):  # Its threads would spin on the cores that `solve` needs.
        search = selection.start_search(grid.surfaces[model], defaults, folds)
        if defaults.signal.found and search.space.size > len(search.known):
            search.refine(solve, margin, np.random.default_rng(defaults.seed))
        estimate = selection.estimate(search, folds)
    observer = search.surface.observer
    if not observer or observer.for_search() is observer:
        return estimate
    best = tuple(search.settings[estimate.best].tolist())
    return replace(estimate, predictions=logistic(grid.solve(model, best, exactly=True)))


def _coverage(judgments: Judgments, folds: Folds) -> Iterator[str]:
    if len(folds.person) < len(judgments.value):
        yield (
            f"The fit uses the {len(folds.person):,} answers that every model predicts, "
            f"of {len(judgments.value):,}."
        )
