"""A digest of everything that decides a model's predictions, so that no cache outlives an edit."""

import hashlib
import json
import sys
from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import Path
from types import CodeType, FunctionType

import numpy as np

from models_engine.observers.base import Observer
from models_engine.observers.sources import built_in_files, engine_files, plug_in_files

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
    parts = [
        repr((model.name, model.version, tuple(model.hypotheses), dict(model.parameters))),
        _data(public),
        *_code_digests(type(model)),
    ]
    return hashlib.sha256(repr(parts).encode()).hexdigest()


def is_built_in(kind: type) -> bool:
    return kind.__module__.startswith("models_engine.")


def _code_digests(kind: type) -> list[str]:
    if is_built_in(kind):
        return [_built_in_digest(kind.__module__)]
    own = [each for each in kind.__mro__ if issubclass(each, Observer) and not is_built_in(each)]
    # Someone else's model may call any part of the engine.
    return [_engine_digest(), *(_plug_in_digest(each) or _live_code(each, set()) for each in own)]


# Each of these reads its files once, as a process keeps the code that it loaded.
@cache
def _built_in_digest(module: str) -> str:
    return _digest(built_in_files(module))


@cache
def _engine_digest() -> str:
    return _digest(engine_files())


@lru_cache(maxsize=256)
def _plug_in_digest(defined: type) -> str:
    """Empty if there is no fixed source."""
    module = sys.modules.get(defined.__module__)
    if module is None or module.__name__ == "__main__" or "<locals>" in defined.__qualname__:
        return ""
    files = plug_in_files(module, sys.modules.get(module.__name__.partition(".")[0]))
    return _digest(files) if files else ""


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
