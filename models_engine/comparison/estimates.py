"""One fitted model as it is reported: its parameters, their profile intervals, its predictions."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np

from models_engine.comparison import selection
from models_engine.comparison.likelihood import RatingModel
from models_engine.comparison.pieces import with_nulls
from models_engine.comparison.resampling import Interval
from models_engine.comparison.responses import ResponseModel
from models_engine.comparison.selection import Estimate, Folds
from models_engine.comparison.wording import json_dict
from models_engine.observers import Parameter, installed
from models_engine.questions import Cells

IDENTIFIED_SHARE = 0.175
"""An interval that identifies a parameter spans at most this share of its range..."""
IDENTIFIED_RATIO = 3.0
"""...or, if its prior is log-uniform, at most this factor."""


@dataclass(frozen=True)
class Profile:
    """Log likelihood over one parameter, relative to the best. Above `cutoff` it fits as well."""

    values: list[float]
    log_likelihood: list[float]
    """With the other parameters refitted at each value."""
    at_defaults: list[float]
    """With the others held at their defaults."""
    cutoff: float


@dataclass(frozen=True)
class ParameterFit:
    name: str
    symbol: str
    meaning: str
    default: float
    estimate: float
    interval: Interval
    identified: bool
    """Its interval is narrow, and inside the range that was searched."""
    log_scale: bool
    profile: Profile | None
    """None only where release 0.1.0 stored none."""


class _Keys(dict[str, Any]):
    """Its keys are attributes too."""

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(name)
        return self[name]


@dataclass(frozen=True)
class ModelFit:
    """One model at its fitted parameters.

    Each parameter's estimate is also an attribute, as in `.gamma`, and so is `.gamma_profile`.
    """

    parameters: list[ParameterFit]
    response: ResponseModel | RatingModel
    notes: list[str]
    predictions: list[list[float | None]]
    """For each stimulus, those of its cells. None where the model makes none."""
    log_likelihood: float
    held_out: float | None
    """Mean log likelihood of a participant who was left out of the fit."""
    held_out_difference: float | None
    """`held_out` minus the best model's."""
    held_out_interval: Interval | None
    lacks: list[str] = field(default_factory=list)
    """The parameters that only other models of the same fit have. As attributes, they are None."""

    @property
    def values(self) -> dict[str, float]:
        """The estimates, as `predict` takes them."""
        return {each.name: each.estimate for each in self.parameters}

    @property
    def intervals(self) -> dict[str, Interval]:
        return {each.name: each.interval for each in self.parameters}

    @property
    def pinned(self) -> dict[str, bool]:
        return {each.name: each.identified for each in self.parameters}

    def __getattr__(self, name: str) -> Any:
        if "parameters" not in vars(self) or name not in (named := self._by_name()):
            raise AttributeError(f"The fit of this model has no {name!r}.")
        return named[name]

    def to_dict(self) -> dict[str, Any]:
        derived = {**self._by_name(), "intervals": self.intervals, "pinned": self.pinned}
        return json_dict(derived) | json_dict(self)

    @classmethod
    def from_dict(cls, model: str, stored: Mapping[str, Any]) -> "ModelFit":
        """The inverse of `to_dict`. It also reads what release 0.1.0 stored."""
        given = stored["parameters"] if "parameters" in stored else _released(model, stored)
        parameters = [
            ParameterFit(
                **each | {"interval": tuple(each["interval"])} | {"profile": p and Profile(**p)}
            )
            for each in given
            for p in [each["profile"]]
        ]
        kind = RatingModel if "slope" in stored["response"] else ResponseModel
        interval = stored["held_out_interval"]
        plain = ("notes", "predictions", "log_likelihood", "held_out", "held_out_difference")
        return cls(
            parameters=parameters,
            response=kind(**stored["response"]),
            held_out_interval=interval and tuple(interval),
            lacks=stored.get("lacks", []),
            **{name: stored[name] for name in plain},
        )

    def _by_name(self) -> dict[str, Any]:
        named: dict[str, Any] = {key: None for n in self.lacks for key in (n, f"{n}_profile")}
        for each in self.parameters:
            named[f"{each.name}_profile"] = each.profile and _Keys(
                {each.name: each.profile.values},
                log_likelihood=each.profile.log_likelihood,
                at_paper_weights=each.profile.at_defaults,
                cutoff=each.profile.cutoff,
            )
        return named | self.values


def model_fit(
    estimate: Estimate,
    reference: Estimate | None,
    cells: Cells,
    folds: Folds,
    margin: float,
    all_parameters: list[str],
) -> ModelFit:
    """`reference` is the chosen model's. An interval holds what is within `margin` of the best."""
    name, space = estimate.search.surface.name, estimate.search.space
    parameters = [_parameter_fit(estimate, n, margin) for n in range(len(space.parameters))]
    difference = interval = None
    if reference:
        difference, error = selection.advantage(estimate, reference)
        interval = (difference - error, difference + error)
    by_stimulus: list[list[float | None]] = [[] for _ in cells.stimuli]
    for key, p in zip(cells.keys, with_nulls(estimate.predictions), strict=True):
        by_stimulus[key.stimulus].append(p)
    given = folds.observed > 0
    return ModelFit(
        parameters=parameters,
        response=estimate.search.likelihood.response(estimate.theta),
        notes=[_unidentified(name, each) for each in parameters if not each.identified],
        predictions=by_stimulus,
        log_likelihood=float(folds.observed[given] @ np.log(estimate.chances[given])),
        held_out=float(estimate.held_out.mean()) if folds.people > 1 else None,
        held_out_difference=difference,
        held_out_interval=interval,
        lacks=[each for each in all_parameters if each not in space.parameters],
    )


def _parameter_fit(estimate: Estimate, column: int, margin: float) -> ParameterFit:
    search = estimate.search
    name, parameter = list(search.space.parameters.items())[column]
    relative = search.log_likelihoods - search.log_likelihoods.max()
    # The peak may be an artefact of interpolation, so the margin counts from the best solution.
    cutoff = float(relative[search.solved].max()) - margin
    if math.isinf(cutoff):
        cutoff = float(relative.min()) - 1
    rows = search.profile(column)
    tried, value = search.settings[rows, column], float(search.settings[estimate.best, column])
    first, last = np.flatnonzero((relative[rows] >= cutoff) | (tried == value))[[0, -1]]
    # The interval's true ends lie somewhere before the next values tried.
    low, high = tried.take([first - 1, last + 1], mode="clip").tolist()
    others_held = np.delete(search.settings == search.space.default, column, axis=1).all(axis=1)
    at_defaults = relative[others_held][search.settings[others_held, column].argsort()]
    return ParameterFit(
        **_described(name, parameter),
        estimate=value,
        interval=(low, high),
        identified=bool(_narrow(parameter, low, high) and first > 0 and last < len(tried) - 1),
        profile=Profile(tried.tolist(), relative[rows].tolist(), at_defaults.tolist(), cutoff),
    )


def _described(name: str, parameter: Parameter) -> dict[str, Any]:
    return {
        "name": name,
        "symbol": parameter.symbol or name,
        "meaning": parameter.meaning,
        "default": float(parameter.default),
        "log_scale": parameter.prior == "log-uniform",
    }


def _narrow(parameter: Parameter, low: float, high: float) -> bool:
    if parameter.prior == "log-uniform":
        return high / low <= IDENTIFIED_RATIO
    return high - low <= IDENTIFIED_SHARE * (parameter.high - parameter.low)


def _unidentified(model: str, fitted: ParameterFit) -> str:
    assert fitted.profile
    (low, high), (least, *_, most) = fitted.interval, fitted.profile.values * 2
    return (
        f"The data do not identify {fitted.symbol} for {model}: they allow {low:g} to "
        f"{high:g}, and the search covers {least:g} to {most:g}."
        + (" The estimate lies at the edge of that range." * (fitted.estimate in (least, most)))
    )


def _released(model: str, stored: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    """The parameters of a fit of release 0.1.0, which knew only built-in models."""
    for name, parameter in installed()[model].parameters.items():
        profile = stored.get(f"{name}_profile")
        keys = (name, "log_likelihood", "at_paper_weights", "cutoff")
        yield _described(name, parameter) | {
            "estimate": stored[name],
            "interval": stored["intervals"][name],
            "identified": stored["pinned"][name],
            "profile": profile and asdict(Profile(*(profile[key] for key in keys))),
        }
