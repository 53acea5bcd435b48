"""A digest of everything that decides a model's predictions, so that no cache outlives an edit."""

import hashlib
import inspect
import json
import sys
from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import Path
from types import CodeType, FunctionType, ModuleType

import numpy as np

from models_engine.observers.base import Observer

READ_SUFFIXES = {".py", ".so", ".pyd", ".json", ".toml", ".yaml", ".csv", ".txt", ".npy", ".npz"}
"""The files of a model's package that count: its code, and the tables that it may read."""

_frozen: dict[int, tuple[Observer, str]] = {}
"""By `id`, since a model need not be hashable. Holding the model keeps its id from being reused."""


def freeze(model: Observer) -> None:
    """Fix an installed model's fingerprint as it is loaded.

    Its files may be edited while the old code still runs, and it may keep a cache in an attribute.
    """
    _frozen[id(model)] = model, fingerprint(model)


def fingerprint(model: Observer) -> str:
    """Changes with a model's name, version, parameters, public attributes and source code."""
    if id(model) in _frozen:
        return _frozen[id(model)][1]
    public = {name: value for name, value in vars(model).items() if not name.startswith("_")}
    classes = [each for each in type(model).__mro__ if issubclass(each, Observer)]
    parts = [
        repr((model.name, model.version, tuple(model.hypotheses), dict(model.parameters))),
        _data(public),
        *(_files_digest(each) or _live_code(each, set()) for each in classes),
    ]
    return hashlib.sha256(repr(parts).encode()).hexdigest()


@lru_cache(maxsize=256)
def _files_digest(defined: type) -> str:
    """Read once, as a process keeps the code that it loaded. Empty if there is no fixed source."""
    module = sys.modules.get(defined.__module__)
    if module is None or module.__name__ == "__main__" or "<locals>" in defined.__qualname__:
        return ""
    package = sys.modules.get(module.__name__.partition(".")[0])
    if package and package.__name__ == "models_engine":
        return _engine_digest()
    if folders := getattr(package, "__path__", None):
        return _digest([file for folder in folders for file in _files_under(Path(folder))])
    return _digest(sorted(_neighbours(module, set()))) if _file_of(module) else ""


@cache
def _engine_digest() -> str:
    return _digest(
        [file for file in _files_under(Path(__file__).parents[1]) if file.suffix == ".py"]
    )


def _files_under(folder: Path) -> list[Path]:
    files = (file for file in folder.rglob("*") if file.suffix in READ_SUFFIXES)
    return sorted(file for file in files if file.is_file())


def _neighbours(module: ModuleType, found: set[Path]) -> set[Path]:
    """The file of a module outside any package, and those beside it that it imports."""
    if (file := _file_of(module)) and file not in found:
        found.add(file)
        for used in filter(None, map(inspect.getmodule, list(vars(module).values()))):
            if (other := _file_of(used)) and other.parent == file.parent:
                _neighbours(used, found)
    return found


def _file_of(module: ModuleType) -> Path | None:
    file = Path(getattr(module, "__file__", None) or "")
    return file if file.is_file() else None


def _digest(files: list[Path]) -> str:
    digest = hashlib.sha256()
    for file in files:
        with file.open("rb") as content:
            digest.update(hashlib.file_digest(content, "sha256").digest())
    return digest.hexdigest()


def _live_code(value: object, seen: set[int]) -> str:
    """For a notebook, which has no file: the bytecode, and the helpers and data that it names."""
    if isinstance(value, frozenset):
        return repr(sorted(map(repr, value)))
    if not isinstance(value, type | FunctionType | CodeType):
        return _data(value)
    if id(value) in seen:
        return ""
    seen.add(id(value))
    return repr([_live_code(part, seen) for part in _parts(value)])


def _parts(value: type | FunctionType | CodeType) -> Iterator[object]:
    if isinstance(value, type):
        members = (each for name, each in vars(value).items() if not name.startswith("_abc"))
        yield from (getattr(each, "__func__", getattr(each, "fget", each)) for each in members)
    elif isinstance(value, CodeType):
        yield from (value.co_code.hex(), value.co_names, *value.co_consts)
    else:
        yield from (value.__code__, value.__defaults__)
        named = [value.__globals__.get(name) for name in _names(value.__code__)]
        named += [cell.cell_contents for cell in value.__closure__ or ()]
        for each in named:
            if not callable(each) or getattr(each, "__module__", None) == value.__module__:
                yield each


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _names(inner)


def _data(value: object) -> str:
    """Numbers, texts and arrays by their content; any other object by its type alone."""

    def plain(each: object) -> object:
        return each.tolist() if isinstance(each, np.ndarray | np.generic) else type(each).__name__

    return json.dumps(value, default=plain, skipkeys=True)
