"""HDF5 files as `Arrays`: no link is followed, and no compression plug-in is loaded."""

import math
import zlib
from typing import Any

import h5py
import numpy as np
from numpy.typing import NDArray

from models_engine.errors import InputError
from models_engine.file_limits import MAX_ARRAY_BYTES, MAX_OBJECTS
from models_engine.playground.readers.binary.arrays import Arrays
from models_engine.tables import quoted

_BUILT_IN_FILTERS = {
    h5py.h5z.FILTER_DEFLATE,
    h5py.h5z.FILTER_SHUFFLE,
    h5py.h5z.FILTER_FLETCHER32,
    h5py.h5z.FILTER_LZF,
}
_DEFLATE_RATIO = 1032  # the most that one stored byte can become


class Hdf5(Arrays):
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
