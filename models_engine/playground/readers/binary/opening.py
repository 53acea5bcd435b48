"""Open HDF5 and NPZ files, and turn whatever a damaged one raises into a message."""

import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tokenize import TokenError

import h5py
import numpy as np

from models_engine.errors import InputError
from models_engine.playground.readers.binary.arrays import Arrays
from models_engine.playground.readers.binary.hdf5 import Hdf5

# What the libraries raise for a damaged file, and readers for arrays of the wrong shape or type.
_DAMAGE = (
    OSError, EOFError, RuntimeError, ValueError, TypeError, LookupError, MemoryError, OverflowError,
    SyntaxError, TokenError, zipfile.BadZipFile, zlib.error,
)  # fmt: skip


@contextmanager
def open_arrays(path: Path) -> Iterator[Arrays | None]:
    """The arrays of an HDF5 file or a zip archive; None if the archive is no NPZ file."""
    try:
        with path.open("rb") as file:
            if file.read(2) != b"PK":
                with h5py.File(file, "r") as hdf5:
                    yield Hdf5(hdf5)
            elif _is_npz(path):
                file.seek(0)
                with np.load(file, allow_pickle=False) as archive:
                    yield Arrays(archive)
            else:
                yield None
    except InputError:
        raise
    except _DAMAGE as error:
        raise InputError(
            "The file is damaged, or its arrays are not as the tracker saves them. Export it again."
        ) from error


def _is_npz(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return any(name.endswith(".npy") for name in archive.namelist())
    except _DAMAGE:
        return False
