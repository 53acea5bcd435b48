"""The process's memory of solved mazes: bounded, shared by all threads, least recently used."""

from collections.abc import Callable
from functools import partial
from threading import Condition
from typing import Any, ParamSpec

from cachetools import LRUCache, cached
from cachetools.keys import hashkey
from numpy.typing import NDArray

MAX_BYTES = 150_000_000
_ENTRY_BYTES = 2000

P = ParamSpec("P")
_tables: LRUCache[Any, NDArray[Any]] = LRUCache(MAX_BYTES, lambda one: one.nbytes + _ENTRY_BYTES)
_condition = Condition()


def memoised(solve: Callable[P, NDArray[Any]]) -> Callable[P, NDArray[Any]]:
    """Cache by argument. A thread that asks for a table being solved waits for that solve."""
    return cached(_tables, partial(hashkey, solve.__name__), condition=_condition)(solve)


def clear_cache() -> None:
    """Forget every solved maze."""
    with _condition:
        _tables.clear()
