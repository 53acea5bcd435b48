"""The four models of Baker, Goodman and Tenenbaum (2008) and their parameters."""

from dataclasses import dataclass
from numbers import Real

from models_engine.errors import InputError

MODELS = ("L1", "L2", "H1", "H2")
PLANNING_MODELS = ("L1", "L2")
DESCRIPTIONS = {
    "L1": ("plans ahead", "expects the other to wander at random"),
    "L2": ("plans ahead", "expects the other to pursue a goal too"),
    "H1": ("looks only one step ahead", "measures distance straight through walls"),
    "H2": ("looks only one step ahead", "measures distance around walls"),
}
"""What each model shares with its family, and what sets it apart from the other member."""
GOALS = ("approach", "avoid")
MAX_WEIGHT = 1000.0
MAX_GAMMA = 0.999


@dataclass(frozen=True)
class Parameters:
    """Reward per square of distance (α), determinism of choice (β) and discount (γ).

    H1 and H2 do not plan, so they need no γ and ignore one that is given.
    """

    alpha: float
    beta: float
    gamma: float | None = None

    def __post_init__(self) -> None:
        limits = {"alpha": MAX_WEIGHT, "beta": MAX_WEIGHT}
        if self.gamma is not None:
            limits["gamma"] = MAX_GAMMA
        problems = []
        for name, limit in limits.items():
            value = getattr(self, name)
            if isinstance(value, Real) and 0 <= float(value) <= limit:
                object.__setattr__(self, name, float(value))
            else:
                problems.append(f"{name} is {value}; it must be a number from 0 to {limit:g}.")
        if problems:
            raise InputError(*problems)


PAPER_PARAMETERS: dict[str, Parameters] = {
    "L1": Parameters(alpha=0.5, beta=1, gamma=0.9),
    "L2": Parameters(alpha=0.5, beta=1, gamma=0.9),
    "H1": Parameters(alpha=1, beta=1),
    "H2": Parameters(alpha=1, beta=1),
}


def parameters_for(model: str, parameters: Parameters | None = None) -> Parameters:
    """Check that the model exists and that the parameters suit it; default to the paper's."""
    if model not in MODELS:
        raise InputError(f"There is no model {model!r}; choose from {', '.join(MODELS)}.")
    if parameters is None:
        return PAPER_PARAMETERS[model]
    if model in PLANNING_MODELS and parameters.gamma is None:
        raise InputError(f"{model} plans ahead, so it needs a gamma from 0 to {MAX_GAMMA:g}.")
    return parameters
