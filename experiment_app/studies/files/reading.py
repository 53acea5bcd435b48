"""Reading a protocol or a stimulus set, with the files that it names. Nothing is stored."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO

from experiment_app.models import Media
from experiment_app.protocol.loading import parse_protocol
from experiment_app.protocol.schema import Protocol
from experiment_app.studies.files.folders import Folder, inner_path, open_json
from experiment_app.studies.files.recorded import cut_entries, named
from experiment_app.studies.media.checking import CheckedFile, check_media, require_room
from models_engine.errors import MAX_PROBLEMS, InputError, naming
from models_engine.progress import Progress, silent
from models_engine.stimuli import BUILTIN_SETS, Image, StimulusSet, Video, parse_stimuli
from models_engine.stimuli.base import Json
from models_engine.stimuli.reading import MAX_STIMULI

MEDIA_KINDS = (Video.kind, Image.kind)


@contextmanager
def file_reader(held: Iterable[Media] = (), progress: Progress = silent) -> Iterator["FileReader"]:
    """A reader whose `media` can be stored until the block ends. `held` need not be given again."""
    with TemporaryDirectory(prefix="chaselab-") as scratch:
        yield FileReader(Path(scratch), held, progress)


class FileReader:
    def __init__(self, scratch: Path, held: Iterable[Media], progress: Progress) -> None:
        self._scratch, self._progress = scratch, progress
        self._held = {each.sha256: each for each in held}
        self._checked: dict[object, CheckedFile] = {}

    @property
    def media(self) -> list[CheckedFile]:
        """The new videos and images in what was read."""
        distinct = {each.sha256: each for each in self._checked.values()}
        return [each for sha256, each in distinct.items() if sha256 not in self._held]

    def protocol(self, file: IO[bytes], name: str, beside: Path | None = None) -> Protocol:
        """From a JSON file that lies in the folder `beside`, or from a .zip."""
        content, folder = open_json(file, name, self._scratch, beside)
        if not isinstance(content, dict):
            raise InputError("A protocol must be a JSON object.", source=name)
        problems: list[str] = []
        for key in ("stimuli", "extra_stimuli"):
            try:
                if content.get(key) is not None:
                    content[key] = self._spelled_out(content[key], folder)
            except InputError as error:
                place = f"{key}: {error.source}" if error.source else key
                problems += [f"{place}: {problem}" for problem in error.problems]
        if problems:
            raise InputError(*problems, source=name)
        return parse_protocol(content, name)

    def stimuli(self, file: IO[bytes], name: str) -> StimulusSet:
        """From an uploaded JSON file or .zip."""
        content, folder = open_json(file, name, self._scratch)
        with naming(name):
            return parse_stimuli(self._spelled_out(content, folder))

    def media_entry(self, file: IO[bytes], name: str) -> Json:
        """For an uploaded video or image: its entry in a set, without an id."""
        return {"file": name} | _facts(self._check(file, name))

    def _spelled_out(self, given: object, folder: Folder) -> object:
        """A set with everything that it takes from files. Whatever else is wrong with it stays."""
        if isinstance(given, str) and given not in BUILTIN_SETS:
            if not given.lower().endswith(".json"):
                names = ", ".join(BUILTIN_SETS)
                raise InputError(f"{given[:64]!r} is no .json file, nor a built-in set ({names}).")
            given = folder.read_json(given)
        entries = given.get("stimuli") if isinstance(given, dict) else None
        if not (isinstance(given, dict) and isinstance(entries, list)) or entries[MAX_STIMULI:]:
            return given
        objects = {n: entry for n, entry in enumerate(entries) if isinstance(entry, dict)}
        problems: list[str] = []
        filled = cut_entries(
            {n: e for n, e in objects.items() if "recording" in e}, folder, problems
        )
        for number, entry in objects.items():
            self._progress(number, len(entries))
            kind = entry.get("kind", given.get("world"))
            if "file" in entry and kind in (None, *MEDIA_KINDS) and len(problems) <= MAX_PROBLEMS:
                try:
                    filled[number] = self._with_file(entry, kind, folder)
                except InputError as error:
                    problems.append(f"{named(entry)}: {error}")
        if problems:
            raise InputError(*problems)
        return given | {"stimuli": [filled.get(n, entry) for n, entry in enumerate(entries)]}

    def _with_file(self, entry: Json, kind: str | None, folder: Folder) -> Json:
        name, sha256 = inner_path(entry["file"]), str(entry.get("sha256", ""))
        found: Media | CheckedFile | None = self._held.get(sha256)
        if found is None:
            path = folder.find(name)
            if (path, sha256) not in self._checked:
                with path.open("rb") as file:
                    self._checked[path, sha256] = self._check(file, name, sha256)
            found = self._checked[path, sha256]
        facts = _facts(found)
        if kind not in (None, facts["kind"]):
            raise InputError(f'Its "kind" is {facts["kind"]}, not {kind}.', source=name)
        return entry | facts | {"file": name}

    def _check(self, file: IO[bytes], name: str, sha256: str = "") -> CheckedFile:
        require_room(sum(each.size for each in self.media))
        checked = check_media(file, name, self._scratch, sha256)
        return self._checked.setdefault(checked.sha256, checked)


def _facts(file: Media | CheckedFile) -> Json:
    kind = file.content_type.partition("/")[0]
    return {"kind": kind, "sha256": file.sha256, "seconds": file.seconds}
