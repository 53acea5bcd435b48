"""Models that tests add, and the code that docs/own-models.md shows."""

import importlib
import sys
from contextlib import contextmanager

from models_engine.observers import registry
from tests.docs.pages import blocks

CUE = blocks("docs/own-models.md")[0]


def add_package(folder, module, source, target="ClosingCue"):
    """What pip leaves of a package with one module and one entry point."""
    (folder / f"{module}.py").write_text(source)
    record = folder / f"{module}-1.0.dist-info"
    record.mkdir(exist_ok=True)
    (record / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {module}\nVersion: 1.0\n")
    (record / "entry_points.txt").write_text(
        f"[chaselab.observers]\n{module} = {module}:{target}\n"
    )


@contextmanager
def restarted_with(folder):
    """As in a new process that has the folder's packages installed."""
    sys.path.insert(0, str(folder))
    caching, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    importlib.invalidate_caches()
    registry._load.cache_clear()
    try:
        yield
    finally:
        sys.path.remove(str(folder))
        sys.dont_write_bytecode = caching
        for file in folder.glob("*.py"):
            sys.modules.pop(file.stem, None)
        registry._load.cache_clear()
