"""Reading one cell of a file of judgments. Each reader returns its value or raises `BadCell`."""

import math
import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress

from models_engine.tables import key

END = math.inf
"""The pause of a question that is asked when the clip has ended."""
MAX_ID_LENGTH = 100

# Each value's accepted spellings, as `key` writes them.
SPELLINGS = {
    "orientation": {"upright": "upright", "flipped": "flipped"},
    "colour": {"red": "red", "green": "green"},
    "option_order": {"listed": "listed", "reversed": "reversed"},
    "approach_order": {
        "listed": "approachfirst approachingfirst",
        "reversed": "avoidfirst avoidingfirst",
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


class BadCell(Exception):
    """Why a cell is wrong: as a rule, the end of a sentence that begins with its text."""


def unescaped(cell: str) -> str:
    """Undo the apostrophe that keeps a spreadsheet from running a CSV's text as a formula."""
    return re.sub(r"^'(?='*[=+\-@\t\r])", "", cell)


def as_typed(cell: str) -> str:
    return unescaped(unicodedata.normalize("NFC", cell))


def spelled(column: str, cell: str) -> str | None:
    word = key(cell.replace("ʼ", ""))
    return next((v for v, words in SPELLINGS[column].items() if word in words.split()), None)


def choice(column: str, cell: str) -> str:
    if value := spelled(column, cell):
        return value
    if column == "status" and key(cell).startswith("withdr"):
        raise BadCell(_WITHDREW)
    raise BadCell(f"is not one of {', '.join(SPELLINGS[column])}.")


def option_order(approach_is_first: bool, cell: str) -> str:
    """Where the options are listed with approaching first, the orders are also named for that."""
    return (approach_is_first and spelled("approach_order", cell)) or choice("option_order", cell)


def agent(agents: Sequence[str], cell: str) -> str:
    if (role := key(cell).removeprefix("agent")) in agents:
        return role
    if not agents:
        raise BadCell("is given, but the study asks only about whole clips. Leave it empty.")
    if re.search("red|green", role):
        raise BadCell(
            "is a colour. Colours are counterbalanced, so they do not say which agent was judged. "
            f'Give its role, {" or ".join(agents)}, and put the colour in a "colour" column.'
        )
    raise BadCell(f"is not one of {', '.join(agents)}.")


def pause(cell: str) -> float:
    return END if key(cell) == "end" else _number(cell)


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
    with suppress(ValueError):
        if math.isfinite(number := float(cell.replace(",", "."))):
            return number
    raise BadCell("is not a number.")


def position(last: int, cell: str) -> int:
    number = _number(cell)
    if not (number.is_integer() and 1 <= number <= last):
        raise BadCell(f"is not a whole number from 1 to {last}.")
    return int(number)


def is_about(cell: str, number: float) -> bool:
    """Whether a cell holds this number, to the two decimals that a spreadsheet may have kept."""
    with suppress(BadCell):
        return abs(_number(cell) - number) <= 0.005
    return False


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
