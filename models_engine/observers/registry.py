"""The models that are installed: Chaselab's own, then those of other packages."""

import logging
import re
from collections.abc import Mapping
from functools import cache
from importlib.metadata import entry_points
from pkgutil import resolve_name

from models_engine.errors import InputError
from models_engine.observers.base import Observer, ObserverError, Parameter, cause_of
from models_engine.observers.fingerprints import freeze
from models_engine.stimuli import KINDS

ENTRY_POINT_GROUP = "chaselab.observers"
BUILT_IN = (
    "models_engine.planning.observers:OBSERVERS",
    "models_engine.playground.observers:OBSERVERS",
    "models_engine.boxes:OBSERVERS",
)
"""Named as text, like entry points, because these packages import this one."""
MAX_PARAMETERS = 8
MAX_NAME_LENGTH = 40
RESERVED_NAMES = frozenset(
    """best_model by_participant data_digest disagreement engine_version falls_short filters
    fitted_at included judgments left_out method model_digests models outdated participant_counts
    participants question seed stimuli_digest tied_with verdict versions""".split()  # noqa: SIM905
)
"""A fit's JSON holds each model under its name, beside these keys."""

logger = logging.getLogger(__name__)


def installed() -> dict[str, Observer]:
    """Every installed model that works, by name. `load_problems` says which do not."""
    return dict(_load()[0])


def load_problems() -> dict[str, str]:
    """For each plug-in that could not be loaded, by its entry point's name, a sentence on why."""
    return dict(_load()[1])


def observer(model: str | Observer) -> Observer:
    """The installed model of this name, in any letter case, or the given one once it is checked."""
    if not isinstance(model, str):
        return _checked(model)
    found, problems = _load()
    for name, each in found.items():
        if name.casefold() == model.casefold():
            return each
    if model in problems:
        raise ObserverError(problems[model])
    raise InputError(f"There is no model {model!r}; choose from {', '.join(found)}.")


def defaults(model: str | Observer) -> dict[str, float]:
    return {name: float(each.default) for name, each in observer(model).parameters.items()}


def family(model: Observer) -> str:
    return model.family or model.name


def name_problem(name: object) -> str:
    """Why no model, installed or from a file, can have this name. Empty if one can."""
    if not (isinstance(name, str) and name.isprintable() and name == name.strip() != ""):
        return "A model needs a name: one line of text, with no space at either end."
    if len(name) > MAX_NAME_LENGTH:
        return f"A model's name has at most {MAX_NAME_LENGTH} characters."
    if name in RESERVED_NAMES:
        return f"{name!r} is a key of the results; choose another name."
    return ""


@cache
def _load() -> tuple[dict[str, Observer], dict[str, str]]:
    found = {model.name: model for each in BUILT_IN for model in resolve_name(each)}
    problems = {}
    for entry in sorted(entry_points(group=ENTRY_POINT_GROUP), key=lambda each: each.name):
        try:
            model = _checked(entry.load())
            if model.name.casefold() in map(str.casefold, found):
                raise ObserverError(f"Another model is already named {model.name!r}.")
            model.check(defaults(model))
            for for_power in (False, True):
                model.space(for_power).batches()  # A fault here would stop every fit.
            freeze(model)
            found[model.name] = model
        except (Exception, SystemExit) as error:
            why = cause_of(error)
            problems[entry.name] = f"The model {entry.name} ({entry.value}) is left out. {why}"
            logger.warning(problems[entry.name])
    return found, problems


def _checked(model: object) -> Observer:
    if isinstance(model, type) and issubclass(model, Observer):
        model = model()
    if not isinstance(model, Observer):
        raise ObserverError(f"A model is a name or an Observer, not a {type(model).__name__}.")
    if problem := name_problem(getattr(model, "name", None)):
        raise ObserverError(problem)
    problems = []
    hypotheses = getattr(model, "hypotheses", None)
    if not (
        isinstance(hypotheses, list | tuple)
        and all(isinstance(each, str) and each for each in hypotheses)
        and len(set(hypotheses)) == len(hypotheses) >= 2
    ):
        problems.append(f"{model.name} needs `hypotheses`: two or more different names.")
    if not (
        isinstance(model.parameters, Mapping)
        and len(model.parameters) <= MAX_PARAMETERS
        and all(re.fullmatch(r"[^\W\d]\w*", str(name)) for name in model.parameters)
        and all(isinstance(each, Parameter) for each in model.parameters.values())
    ):
        problems.append(
            f"{model.name}'s `parameters` must map up to {MAX_PARAMETERS} names, of letters, "
            "digits and underscores, to a Parameter each."
        )
    if isinstance(model.kinds, str) or not set(model.kinds) <= KINDS.keys():
        problems.append(f"{model.name}'s `kinds` must be a tuple of some of {', '.join(KINDS)}.")
    if problems:
        raise ObserverError(*problems)
    return model
