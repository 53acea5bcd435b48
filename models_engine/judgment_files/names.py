"""Finding a study's stimuli, questions and conditions in cells and headings, however spelled."""

import re
import unicodedata
from collections.abc import Iterable, Mapping

from models_engine.judgment_files.values import BadCell, as_typed
from models_engine.tables import listed

_MEDIA_FILE = re.compile(
    r"""(?:^|[/\\"'=])([^/\\"'<>=]{1,200}?)\.(?:mp4|webm|ogv|mov|m4v|avi|gif|png|jpe?g|svg)\b""",
    re.IGNORECASE,
)


class Names:
    """The ids of one kind of thing. `other_names` gives, by id, a wording or a file's name."""

    def __init__(
        self, things: str, ids: Iterable[str], other_names: Mapping[str, str] | None = None
    ) -> None:
        self.things, self.ids = things, list(ids)
        self._by_spelling: dict[str, list[str]] = {}
        self._by_words: dict[tuple[str, ...], list[str]] = {}
        for id in self.ids:
            self._by_spelling.setdefault(loosely(id), []).append(id)
            self._by_words.setdefault(tuple(words_of(id)), []).append(id)
        own_spellings, own_words = set(self._by_spelling), set(self._by_words)
        for id, name in (other_names or {}).items():
            if (spelling := loosely(name)) not in own_spellings:
                self._by_spelling.setdefault(spelling, []).append(id)
            if (words := tuple(words_of(name))) not in own_words:
                self._by_words.setdefault(words, []).append(id)
        self._lengths = sorted({len(words) for words in self._by_words if words}, reverse=True)

    def matching(self, cell: str) -> list[str]:
        """Those that the cell names, itself or as a video or image file."""
        for names in ([as_typed(cell)], _MEDIA_FILE.findall(cell)):
            found: dict[str, None] = {}
            for name in names:
                alike = self._by_spelling.get(loosely(name), [])
                found |= dict.fromkeys([name] if name in alike else alike)
            if found:
                return list(found)
        return []

    def __call__(self, cell: str) -> str:
        found = self.matching(cell)
        if len(found) == 1:
            return found[0]
        if found:
            raise BadCell(f"could be any of {listed(found)}. Match the letter case of its id.")
        raise BadCell(f"is not in this study, whose {self.things} are {listed(self.ids, 4)}.")

    def among(self, words: list[str], heading: str) -> tuple[str | None, list[str]]:
        """The one that a heading's words name, by the longest match, and the other words."""
        for length in self._lengths:
            found = {
                id: at
                for at in range(len(words) - length + 1)
                for id in self._by_words.get(tuple(words[at : at + length]), [])
            }
            if len(found) > 1:
                found = {id: at for id, at in found.items() if id in heading}
                if len(found) != 1:
                    break
            for id, at in found.items():
                return id, words[:at] + words[at + length :]
        return None, words


def loosely(text: str) -> str:
    text = unicodedata.normalize("NFKC", text).casefold()
    return re.sub(r"^(\d+)\.0$", r"\1", re.sub("[‐-―−]", "-", text))


def words_of(text: str) -> list[str]:
    """In lower case. Any punctuation separates words, since R turns `c7-LL` into `c7.LL`."""
    return re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", text).casefold())
