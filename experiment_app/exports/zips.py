"""A zip file that is sent while it is being written."""

import io
import zipfile
from collections.abc import Iterable, Iterator
from typing import Any

Member = tuple[str, Iterable[bytes]]


class _Outlet(io.RawIOBase):
    def __init__(self) -> None:
        self.waiting = bytearray()

    def write(self, data: Any) -> int:
        self.waiting += data
        return len(data)

    def take(self) -> bytes:
        taken, self.waiting = bytes(self.waiting), bytearray()
        return taken


def zip_chunks(members: Iterable[Member], level: int, huge: bool = False) -> Iterator[bytes]:
    """Members are all dated 1980, so the same content gives the same bytes.

    A member can exceed 2 GB only if `huge`, which some spreadsheet programs cannot open.
    """
    outlet = _Outlet()
    with zipfile.ZipFile(outlet, "w", zipfile.ZIP_DEFLATED, compresslevel=level) as archive:
        for name, chunks in members:
            with archive.open(name, "w", force_zip64=huge) as member:
                for chunk in chunks:
                    member.write(chunk)
                    if outlet.waiting:
                        yield outlet.take()
    yield outlet.take()
