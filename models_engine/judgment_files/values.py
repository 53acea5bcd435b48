"""Reading one cell of a file of judgments. Each reader returns its value or raises `BadCell`."""

import re
import unicodedata
from collections.abc import Mapping

from models_engine.errors import InputError
from models_engine.judgment_files.vocabulary import words_of
from models_engine.tables import key, listed, quoted

SCORES = {"approaching": 1.0, "avoiding": 0.0, "cant_tell": 0.5}
MAX_ID_LENGTH = 100

# Each value's accepted spellings, as `key` writes them.
SPELLINGS = {
    "agent": {"a": "a agenta", "b": "b agentb"},
    "response": {
        "approaching": "approaching approach approaches",
        "avoiding": "avoiding avoid avoids",
        "cant_tell": "canttell cannottell",
    },
    "orientation": {"upright": "upright", "flipped": "flipped"},
    "colour": {"red": "red", "green": "green"},
    "option_order": {
        "approach_first": "approachfirst approachingfirst",
        "avoid_first": "avoidfirst avoidingfirst",
    },
    "status": {
        "finished": "finished complete completed done approved",
        "active": "active incomplete unfinished abandoned inprogress partial",
        "failed_check": "failedcheck",
        "excluded": "excluded",
    },
}
# Spreadsheets save these in the user's language.
_TRUE = ("true", "t", "1", "1.0", "yes", "y", "wahr", "vrai", "verdadero", "vero", "waar")
_FALSE = ("false", "f", "0", "0.0", "no", "n", "falsch", "faux", "falso", "onwaar")
_WITHDREW = "says that they withdrew, so their answers must not be stored. Remove their rows."
_MEDIA_FILE = re.compile(
    r"""(?:^|[/\\"'=])([^/\\"'<>=]{1,200}?)\.(?:mp4|webm|ogv|mov|m4v|avi|gif|png|jpe?g|svg)\b""",
    re.IGNORECASE,
)


class BadCell(Exception):
    """The end of a sentence that begins with the cell's column and text."""


def as_typed(cell: str) -> str:
    """Undo the apostrophe that keeps a spreadsheet from running text as a formula."""
    return re.sub(r"^'(?=[=+\-@])", "", unicodedata.normalize("NFC", cell))


def spelled(column: str, cell: str) -> str | None:
    word = key(cell.replace("ʼ", ""))
    return next((v for v, words in SPELLINGS[column].items() if word in words.split()), None)


def choice(column: str, cell: str) -> str:
    if value := spelled(column, cell):
        return value
    if column == "agent" and re.search("red|green", key(cell)):
        raise BadCell(
            "is a colour. Colours are counterbalanced, so they do not say which agent was judged. "
            'Give its role, a or b, and put the colour in a "colour" column.'
        )
    if column == "status" and key(cell).startswith("withdr"):
        raise BadCell(_WITHDREW)
    raise BadCell(f"is not one of {', '.join(SPELLINGS[column])}.")


def parse_codes(text: str) -> dict[str, str]:
    """As `0=approaching, 1=avoiding`: the answer that each button number or key stands for."""
    codes: dict[str, str] = {}
    for entry in filter(str.strip, re.split("[,;]", text)):
        code, _, answer = entry.rpartition("=")
        code, response = _code(code), spelled("response", answer)
        if not code or not response or codes.setdefault(code, response) != response:
            raise InputError(
                f"The answer codes have {quoted(entry.strip())}. Give each code once, as in "
                "0=approaching, 1=avoiding, 2=cant_tell."
            )
    return codes


def _code(cell: str) -> str:
    """PsychoPy writes a key as `f` or `['f']`, and spreadsheets write 1 as 1.0."""
    return re.sub(r"^(-?\d+)[.,]0+$", r"\1", cell.strip(" []'\"").casefold())


class Responses:
    """Reads an answer, in words or as one of the researcher's codes."""

    def __init__(self, codes: Mapping[str, str]) -> None:
        self.codes = codes

    def is_answer(self, cell: str) -> bool:
        return len(cell) < 40 and spelled("response", cell) is not None

    def is_code(self, cell: str) -> bool:
        return _code(cell) in self.codes

    def __call__(self, cell: str) -> str:
        if response := spelled("response", cell) or self.codes.get(_code(cell)):
            return response
        raise BadCell(
            f"is not one of {', '.join(SCORES)}. If it stands for one of them, say so in the "
            f"answer codes (--codes), as in {quoted(f'{_code(cell)[:12]}=approaching')}."
        )


class Stimuli:
    """Finds the study's stimuli in cells, in the names of video files, and in headings."""

    def __init__(self, ids: list[str]) -> None:
        self.ids = ids
        self._by_spelling: dict[str, list[str]] = {}
        self._by_words: dict[tuple[str, ...], list[str]] = {}
        for stimulus in ids:
            self._by_spelling.setdefault(_loosely(stimulus), []).append(stimulus)
            self._by_words.setdefault(tuple(words_of(stimulus)), []).append(stimulus)
        self._lengths = sorted({len(words) for words in self._by_words if words}, reverse=True)

    def matching(self, cell: str) -> list[str]:
        for names in ([as_typed(cell)], _MEDIA_FILE.findall(cell)):
            found: dict[str, None] = {}
            for name in names:
                alike = self._by_spelling.get(_loosely(name), [])
                found |= dict.fromkeys([name] if name in alike else alike)
            if found:
                return list(found)
        return []

    def __call__(self, cell: str) -> str:
        found = self.matching(cell)
        if len(found) == 1:
            return found[0]
        if found:
            raise BadCell(f"could be any of {listed(found)}. Match the letter case.")
        raise BadCell(f"is not in this study, whose stimuli are {listed(self.ids, 4)}.")

    def in_heading(self, heading: str) -> tuple[str | None, list[str]]:
        """The one stimulus that a heading names, by its longest match, and the other words."""
        words = words_of(heading)
        for length in self._lengths:
            found = {
                stimulus: at
                for at in range(len(words) - length + 1)
                for stimulus in self._by_words.get(tuple(words[at : at + length]), [])
            }
            if len(found) > 1:
                found = {stimulus: at for stimulus, at in found.items() if stimulus in heading}
                if len(found) != 1:
                    break
            for stimulus, at in found.items():
                return stimulus, words[:at] + words[at + length :]
        return None, words


def _loosely(text: str) -> str:
    text = unicodedata.normalize("NFKC", text).casefold()
    return re.sub(r"^(\d+)\.0$", r"\1", re.sub("[‐-―−]", "-", text))


def participant(cell: str) -> str:
    if len(cell) > MAX_ID_LENGTH:
        raise BadCell(f"is longer than {MAX_ID_LENGTH} characters.")
    if re.search(r"[\x00-\x1f\x7f]", cell):
        raise BadCell("holds a line break or another control character. Remove it.")
    if re.fullmatch(r"\d[.,]\d+E\+\d+|#(N/A|REF!|VALUE!|NAME\?|DIV/0!)", cell):
        raise BadCell("is what a spreadsheet made of an id. Restore it, with the column as text.")
    if re.fullmatch(r"\{\{.*\}\}|\$\{.*\}", cell):
        raise BadCell("is a link's placeholder, which no id replaced. Give each person an id.")
    return re.sub(r"^(\d+)\.0$", r"\1", cell)


def _number(cell: str) -> float:
    try:
        return float(cell.replace(",", "."))
    except ValueError:
        raise BadCell("is not a number.") from None


def position(last: int, cell: str) -> int:
    number = _number(cell)
    if not (number.is_integer() and 1 <= number <= last):
        raise BadCell(f"is not a whole number from 1 to {last}.")
    return int(number)


def score(cell: str) -> float:
    if (number := _number(cell)) not in SCORES.values():
        raise BadCell("is not 1, 0 or 0.5.")
    return number


def flag(cell: str) -> bool:
    if cell.lower() not in _TRUE + _FALSE:
        raise BadCell("is neither true nor false.")
    return cell.lower() in _TRUE


def not_withdrawn(cell: str) -> bool:
    if flag(cell):
        raise BadCell(_WITHDREW)
    return False


def count(cell: str) -> int:
    """Only whole numbers belong here, so a mark before three digits separates thousands."""
    found = re.fullmatch(r"([0-9]{1,10}|[1-9][0-9]{0,2}([.,'’\s][0-9]{3}){1,3})([.,]00?)?", cell)
    if not found or (number := int(re.sub(r"\D", "", found[1]))) >= 2**31:
        raise BadCell("is not a whole number from 0 up.")
    return number
