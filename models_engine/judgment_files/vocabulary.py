"""All that finding a file's layout needs to know about what its answers mean."""

import re
import unicodedata
from collections.abc import Callable, Mapping
from dataclasses import dataclass

PARTICIPANT, STIMULUS, RESPONSE = "participant", "stimulus", "response"


@dataclass(frozen=True)
class Vocabulary:
    """The words of one kind of answer.

    columns       each column to read beside PARTICIPANT and RESPONSE, with its other names
    keys          those that every answer needs, STIMULUS first
    together      columns that are read only if all of them are there
    is_stimulus   whether a cell names one of the study's stimuli
    is_answer     whether a cell is an answer in words
    is_code       whether it is a button's number or a key that is known to stand for one
    read_heading  which of the given columns a heading such as `c7-LL_a` speaks for, with their
                  values, and the heading's other words
    """

    columns: Mapping[str, tuple[str, ...]]
    keys: tuple[str, ...]
    together: tuple[str, ...]
    is_stimulus: Callable[[str], bool]
    is_answer: Callable[[str], bool]
    is_code: Callable[[str], bool]
    read_heading: Callable[[str, frozenset[str]], tuple[dict[str, str], list[str]]]
    example_heading: str

    def accepts(self, cell: str) -> bool:
        return self.is_answer(cell) or self.is_code(cell)


def words_of(text: str) -> list[str]:
    """In lower case. Any punctuation separates words, since R turns `c7-LL` into `c7.LL`."""
    return re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", text).casefold())
