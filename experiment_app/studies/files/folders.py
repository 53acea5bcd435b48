"""Opening a JSON file, or a .zip that holds one, together with the files that it may name."""

import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from typing import IO

from experiment_app.studies.media.checking import MAX_STUDY_BYTES
from models_engine.errors import InputError
from models_engine.file_limits import MAX_BYTES
from models_engine.json_files import decode_json
from models_engine.stimuli.values import shown

MAX_JSON_BYTES = 100 * 10**6
MAX_ZIP_FILES = 10_000
MAX_UNPACKED_BYTES = MAX_STUDY_BYTES + MAX_BYTES
MAX_COMPRESSION = 30
"""Past MAX_BYTES, a .zip may unpack to at most this many times its size."""
OUTSIDE = "{} lies outside the protocol’s folder. Copy it in."


@dataclass(frozen=True)
class Folder:
    """Where the files that a protocol names lie. An uploaded JSON file has no `root`."""

    root: Path | None

    def find(self, name: object) -> Path:
        name = inner_path(name)
        if self.root is None:
            raise InputError(f"{name} is missing. Upload one .zip that holds it and the JSON file.")
        try:
            path = (self.root / name).resolve()
            if not path.is_relative_to(self.root.resolve()):  # by way of a link
                raise InputError(OUTSIDE.format(name))
            if path.is_file():
                return path
        except (OSError, RuntimeError):  # a name that is too long, or a loop of links
            pass
        raise InputError(f"There is no file {name} in the protocol’s folder.")

    def read_json(self, name: str) -> object:
        with self.find(name).open("rb") as file:
            return _decode(file, name)


def inner_path(name: object) -> str:
    """A path that a protocol may give, in the form in which it is stored."""
    if not isinstance(name, str) or not name.isprintable() or not 0 < len(name) <= 255:
        raise InputError(f"{shown(name)} is not the name of a file.")
    path = PureWindowsPath(name)  # which takes either kind of slash
    if path.anchor or ".." in path.parts:
        raise InputError(OUTSIDE.format(name))
    return path.as_posix()


def open_json(
    file: IO[bytes], name: str, scratch: Path, beside: Path | None = None
) -> tuple[object, Folder]:
    """The content of a JSON file that lies in `beside`, or of the main one in a .zip."""
    is_zip = file.read(4) == b"PK\x03\x04"
    file.seek(0)
    if not is_zip:
        return _decode(file, name), Folder(beside)
    main = _unpack(file, name, scratch / "unpacked")
    with main.open("rb") as unpacked:
        return _decode(unpacked, f"{name}, {main.name}"), Folder(main.parent)


def _decode(file: IO[bytes], name: str) -> object:
    content = file.read(MAX_JSON_BYTES + 1)
    if len(content) > MAX_JSON_BYTES:
        raise InputError(f"The file is larger than {MAX_JSON_BYTES // 10**6} MB.", source=name)
    return decode_json(content, name)


def _unpack(file: IO[bytes], name: str, root: Path) -> Path:
    """Returns the main JSON file. zipfile writes nothing outside `root`, and makes no links."""
    room = min(MAX_UNPACKED_BYTES, max(MAX_BYTES, MAX_COMPRESSION * file.seek(0, 2)))
    try:
        with zipfile.ZipFile(file) as archive:
            members = archive.infolist()
            if len(members) > MAX_ZIP_FILES or sum(each.file_size for each in members) > room:
                problem = f"It unpacks to more than {MAX_ZIP_FILES:,} files or {room >> 20:,} MB."
                raise InputError(problem, source=name)
            for member in members:
                member.filename = member.filename.replace("\\", "/")
            archive.extractall(root, members)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError, UnicodeError):
        raise InputError("The .zip is damaged, or has a password.", source=name) from None
    # macOS adds a hidden twin of each file.
    found = [path for path in root.rglob("[!.]*.[jJ][sS][oO][nN]") if path.is_file()]
    found = [path for path in found if path.name.lower().endswith("protocol.json")] or found
    top = [path for path in found if len(path.parts) == min(len(each.parts) for each in found)]
    if len(top) != 1:
        cause = "several JSON files; name the main one protocol.json" if top else "no JSON file"
        raise InputError(f"The .zip holds {cause}.", source=name)
    return top[0]
