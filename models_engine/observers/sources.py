"""Which files hold the code behind a model's predictions."""

import inspect
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from types import ModuleType

ENGINE = Path(__file__).parents[1]
READ_SUFFIXES = {".py", ".so", ".pyd", ".json", ".toml", ".yaml", ".csv", ".txt", ".npy", ".npz"}
"""The files of a model's package that count: its code, and the tables that it may read."""

NO_PART_IN_PREDICTING = (
    *("display", "errors", "progress", "wording", "observers.fingerprints"),
    *("frames", "playground.frames", "stimuli.frames"),
    *("playground.similarity", "playground.wording"),  # These take a story that is finished.
)
"""What a model's code imports only to report, show or describe what it has inferred."""

# The engine imports itself only in this form. Parsing its syntax would take ten times as long.
_IMPORT = re.compile(r"from (models_engine[\w.]*) import (\([^)]*\)|[\w, ]+)")


def engine_files() -> list[Path]:
    return sorted(ENGINE.rglob("*.py"))


def built_in_files(module: str) -> list[Path]:
    """Those that one of the engine's modules imports, directly or not, also within functions.

    The module that turns posteriors into predictions counts for every model.
    """
    waiting, found = [(module, ""), ("models_engine.observers.predicting", "")], set()
    while waiting:
        if (imported := waiting.pop()) not in found:
            found.add(imported)
            waiting += _needed_by(*imported)
    return sorted({_file_named(name) for name, _ in found})


def _needed_by(module: str, name: str) -> Iterator[tuple[str, str]]:
    """A package that only passes a name on needs the module that has it, and not all its others."""
    file = _file_named(module)
    imports = imports_in(file)
    passed_on = [each for each in imports if file.name == "__init__.py" and each[1] == name]
    for source, imported in passed_on or imports:
        if _file_named(submodule := f"{source}.{imported}").is_file():
            source = submodule
        if counts(source):
            yield source, imported if _file_named(source).name == "__init__.py" else ""


def counts(module: str) -> bool:
    """The top package does not, since it holds only the version number."""
    within = module.partition(".")[2]
    return bool(within) and not any(f"{within}.".startswith(f"{x}.") for x in NO_PART_IN_PREDICTING)


@cache
def imports_in(file: Path) -> list[tuple[str, str]]:
    """Each name that a file takes from the engine, after the module that it is taken from."""
    return [
        (module, name)
        for module, names in _IMPORT.findall(file.read_text(encoding="utf-8"))
        for name in re.findall(r"(\w+)(?: as \w+)?", names)
    ]


@cache
def _file_named(module: str) -> Path:
    path = ENGINE.parent.joinpath(*module.split("."))
    return path / "__init__.py" if path.is_dir() else path.with_suffix(".py")


def plug_in_files(module: ModuleType, package: ModuleType | None) -> list[Path]:
    """All of its top package or, for a lone module, that and those beside it that it imports."""
    if folders := getattr(package, "__path__", None):
        files = (file for folder in folders for file in Path(folder).rglob("*"))
        return sorted(file for file in files if file.suffix in READ_SUFFIXES and file.is_file())
    return sorted(_neighbours(module, set()))


def _neighbours(module: ModuleType, found: set[Path]) -> set[Path]:
    if (file := _file_of(module)) and file not in found:
        found.add(file)
        for used in filter(None, map(inspect.getmodule, list(vars(module).values()))):
            if (other := _file_of(used)) and other.parent == file.parent:
                _neighbours(used, found)
    return found


def _file_of(module: ModuleType) -> Path | None:
    file = Path(getattr(module, "__file__", None) or "")
    return file if file.is_file() else None
