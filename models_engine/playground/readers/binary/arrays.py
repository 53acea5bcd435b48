"""Named arrays from HDF5 and NPZ files, read without trusting the file.

Nothing is unpickled, no other file is opened, and nothing unpacks past `MAX_ARRAY_BYTES`.
"""

import pickletools
from typing import Any

import numpy as np
from numpy.typing import NDArray

from models_engine.errors import InputError
from models_engine.file_limits import MAX_ARRAY_BYTES
from models_engine.tables import quoted

_MOST_TEXTS = 1_000_000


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

    def _spend(self, size: int) -> None:
        self.unpacked += size
        if self.unpacked > MAX_ARRAY_BYTES:
            raise InputError(
                f"The file's arrays unpack to more than the limit of {MAX_ARRAY_BYTES >> 20:,} MB. "
                "Split the recording, or export it as CSV."
            )


def as_texts(values: Any) -> list[str]:
    if np.size(values) > _MOST_TEXTS:
        raise InputError(f"The file has more than the limit of {_MOST_TEXTS:,} names.")
    return [_as_text(value) for value in np.ravel(values)]


def _as_text(value: Any) -> str:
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
            top = _as_text(argument) if opcode.name in ("UNICODE", "STRING") else None
        if top is not None:
            texts.append(top)
        else:
            labels += [tuple(texts)] if opcode.name == "TUPLE" and texts else []
            texts = []
    return labels
