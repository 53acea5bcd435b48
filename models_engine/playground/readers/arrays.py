"""Named arrays from HDF5 and NPZ files, read without trusting the file.

Nothing is unpickled, no other file is opened, and nothing unpacks past `MAX_ARRAY_BYTES`.
"""

import math
import pickletools
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tokenize import TokenError
from typing import Any

import h5py
import numpy as np
from numpy.typing import NDArray

from models_engine.errors import InputError
from models_engine.file_limits import MAX_ARRAY_BYTES, MAX_OBJECTS
from models_engine.tables import quoted

_BUILT_IN_FILTERS = {
    h5py.h5z.FILTER_DEFLATE,
    h5py.h5z.FILTER_SHUFFLE,
    h5py.h5z.FILTER_FLETCHER32,
    h5py.h5z.FILTER_LZF,
}
_DEFLATE_RATIO = 1032  # the most that one stored byte can become
# What the libraries raise for a damaged file, and readers for arrays of the wrong shape or type.
_DAMAGE = (
    OSError, EOFError, RuntimeError, ValueError, TypeError, LookupError, MemoryError, OverflowError,
    SyntaxError, TokenError, zipfile.BadZipFile, zlib.error,
)  # fmt: skip


class Arrays:
    """An NPZ archive's arrays, and the interface that HDF5 files share."""

    def __init__(self, source: Any) -> None:
        self.source = source
        self.unpacked = 0

    def names(self) -> list[str]:
        """What the top level holds."""
        return [str(name) for name in self.source]

    def has(self, name: str) -> bool:
        return name in self.source

    def read(self, name: str) -> NDArray[Any]:
        self._spend(self.source.zip.getinfo(f"{name}.npy").file_size)
        try:
            return np.asarray(self.source[name])
        except ValueError as error:
            raise InputError(
                f"Array {quoted(name)} is damaged or holds Python objects, which are never loaded."
            ) from error

    def attribute(self, name: str, of: str = "") -> Any:
        """An attribute of the file or of a group or array in it; None if there is none."""
        return None

    def texts(self, name: str) -> list[str]:
        return [as_text(value) for value in self.read(name).ravel()]

    def _spend(self, size: int) -> None:
        self.unpacked += size
        if self.unpacked > MAX_ARRAY_BYTES:
            raise InputError(
                f"The file's arrays unpack to more than the limit of {MAX_ARRAY_BYTES >> 20:,} MB. "
                "Split the recording, or export it as CSV."
            )


class _Hdf5(Arrays):
    def has(self, name: str) -> bool:
        return self._find(name) is not None

    def read(self, name: str) -> NDArray[Any]:
        array = self._find(name)
        if not isinstance(array, h5py.Dataset):
            raise InputError(f"The file has no array {quoted(name)}. Export it again.")
        if array.is_virtual or array.external:
            raise _outside(name)
        storage = array.id.get_create_plist()
        filters = [storage.get_filter(at)[0] for at in range(storage.get_nfilters())]
        if not set(filters) <= _BUILT_IN_FILTERS:
            raise InputError(
                f"Array {quoted(name)} has a compression other than gzip. Save it again with gzip "
                "or none, or export it as CSV."
            )
        chunk = math.prod(array.chunks or ()) * array.dtype.itemsize
        # Small numbers grow to 8 bytes when they are used.
        self._spend(max(math.prod(array.shape) * max(array.dtype.itemsize, 8), chunk))
        if h5py.h5z.FILTER_DEFLATE in filters:
            _check_chunks(array, chunk)
        if not array.dtype.hasobject:
            return np.asarray(array[()])
        # Texts of any length do not declare their size, so each is counted as it comes.
        if array.size > MAX_OBJECTS or not h5py.check_string_dtype(array.dtype):
            raise InputError(f"Array {quoted(name)} holds Python objects, which are never loaded.")
        texts = np.empty(array.shape, object)
        for at in np.ndindex(array.shape):
            texts[at] = array[at]
            self._spend(len(texts[at]))
        return texts

    def attribute(self, name: str, of: str = "") -> Any:
        owner = self._find(of) if of else self.source
        if owner is None or name not in owner.attrs:
            return None
        if math.prod(owner.attrs.get_id(name).shape or ()) > MAX_OBJECTS:
            raise InputError(f"Attribute {quoted(name)} has more than {MAX_OBJECTS:,} values.")
        return owner.attrs[name]

    def _find(self, path: str) -> Any:
        node = self.source
        for name in path.split("/"):
            link = node.get(name, getlink=True) if isinstance(node, h5py.Group) else None
            if link is None:
                return None
            if not isinstance(link, h5py.HardLink):
                raise _outside(path)
            node = node[name]
        return node


@contextmanager
def open_arrays(path: Path) -> Iterator[Arrays | None]:
    """The arrays of an HDF5 file or a zip archive; None if the archive is no NPZ file."""
    try:
        with path.open("rb") as file:
            if file.read(2) != b"PK":
                with h5py.File(file, "r") as hdf5:
                    yield _Hdf5(hdf5)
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


def as_text(value: Any) -> str:
    text = value.decode(errors="replace") if isinstance(value, bytes) else str(value)
    return " ".join(text[:1000].split())


def pickled_labels(pickled: bytes) -> list[tuple[str, ...]]:
    """The tuples of texts in a pickle, found by reading its opcodes. None of them is carried out.

    pandas keeps a table's column labels nowhere else.
    """
    labels, texts = [], []
    memo: dict[int, str | None] = {}
    top: str | None = None
    for opcode, argument, _ in pickletools.genops(pickled):
        if opcode.name.endswith("PUT") and isinstance(argument, int):
            memo[argument] = top
            continue
        if opcode.name.endswith("GET"):
            top = memo[int(argument or 0)]
        else:
            top = (
                as_text(argument) if isinstance(argument, str) and opcode.name != "GLOBAL" else None
            )
        if top is not None:
            texts.append(top)
        else:
            labels += [tuple(texts)] if opcode.name == "TUPLE" and texts else []
            texts = []
    return labels


def _is_npz(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return any(name.endswith(".npy") for name in archive.namelist())
    except _DAMAGE:
        return False


def _check_chunks(array: Any, declared: int) -> None:
    """HDF5 inflates a chunk to any size, whatever it declares, so large ones are tried first."""

    def check(chunk: Any) -> None:
        if chunk.size * _DEFLATE_RATIO > MAX_ARRAY_BYTES and not chunk.filter_mask:
            _, stored = array.id.read_direct_chunk(chunk.chunk_offset)
            if len(zlib.decompressobj().decompress(stored, 2 * declared + 64)) == 2 * declared + 64:
                raise InputError("A compressed array is larger than it declares. Export it again.")

    array.id.chunk_iter(check)


def _outside(name: str) -> InputError:
    return InputError(
        f"{quoted(name)} is a link to data kept elsewhere, which is never followed. Save the "
        "tracks in the file itself."
    )
