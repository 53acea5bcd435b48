"""All that finding a file's layout needs to know about a study: its columns, names and words."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from itertools import pairwise
from pathlib import PurePath

from models_engine.judgment_files.design import Design
from models_engine.judgment_files.names import Names, words_of
from models_engine.judgment_files.responses import Responses
from models_engine.judgment_files.values import SPELLINGS
from models_engine.questions import Choice, Question
from models_engine.questions.kinds import Numeric
from models_engine.stimuli import MediaFile

PARTICIPANT, RESPONSE = "participant", "response"
CONDITION, STIMULUS, QUESTION, AGENT, AT = "condition", "stimulus", "question", "agent", "at"
SHOWN = ("orientation", "position", "colour", "option_order")
# These are read only as a whole, because another program's `rt_ms` may belong to one judgment
# rather than to a trial.
EVIDENCE = (
    *("rt_ms", "replays", "shown_ms", "frames"),
    *("longest_gap_ms", "hidden_ms", "interruptions"),
)
FLAGS = ("simulated", "excluded", "late", "included", "finished", "withdrawn")
OF_THE_PERSON = (CONDITION, "source", "status", "stimulus_set", *FLAGS)

# Other names for a column, used only where the column's own name is absent.
_OTHER_NAMES = {
    STIMULUS: ("stimulus_id", "stim", "stim_id", "clip", "clip_id", "video", "movie"),
    QUESTION: ("question_id",),
    "colour": ("color",),
    "excluded": ("exclude", "exclusion", "is_excluded"),
    "included": ("include",),
    "withdrawn": ("withdrew",),
}
_PAUSE = re.compile(r"(?<![^\W_])at[ _.]?(\d+(?:[.,]\d+)?|end)(?![^\W_])", re.IGNORECASE)


class Vocabulary:
    """The words of one study's files.

    columns   each column to read beside PARTICIPANT and RESPONSE, with its other names
    keys      those that every answer about a stimulus needs
    """

    def __init__(self, design: Design, codes: str = "") -> None:
        self.design, self.responses = design, Responses(design.all_questions, codes)
        media = (each for each in design.stimuli if isinstance(each, MediaFile))
        files = {each.id: PurePath(each.file).stem for each in media}
        self.stimuli = Names("stimuli", design.slots, files)
        self.questions = _question_names(design.all_questions.values())
        self.conditions = Names("conditions", filter(None, design.conditions))
        self._of_trials = _question_names(design.questions)
        self._of_pages = _question_names(design.questionnaire)
        self.agents = sorted({ask.agent for own in design.slots.values() for ask in own} - {""})
        self._has_pauses = any(question.pauses for question in design.questions)
        agent_counts = Counter(
            (id, ask.question, ask.at) for id, own in design.slots.items() for ask in own
        )
        needed = {STIMULUS: len(design.slots) > 1, AGENT: min(agent_counts.values(), default=0) > 1}
        self.keys = tuple(name for name, is_needed in needed.items() if is_needed)
        choices = [each for each in design.questions if isinstance(each, Choice)]
        unused = {
            CONDITION: not self.conditions.ids,
            "score": not any(c.is_scored for c in choices),
        }
        self.columns = {
            name: _OTHER_NAMES.get(name, ())
            for name in (STIMULUS, QUESTION, AGENT, AT, *SHOWN, "score", *OF_THE_PERSON, *EVIDENCE)
            if not unused.get(name)
        }
        self.is_one_choice = len(design.questions) == len(choices) == 1 and not self._has_pauses
        self.takes_numbers = any(isinstance(each, Numeric) for each in design.questions)

    @property
    def example_heading(self) -> str:
        stimulus, (ask, *_) = next(each for each in self.design.slots.items() if each[1])
        question = ask.question if len(self.design.questions) > 1 else ""
        pause = "" if ask.at is None else f"at{ask.at:g}"
        return "_".join(filter(None, [stimulus, question, ask.agent, pause]))

    def missing_keys(self, lacking: Collection[str]) -> list[str]:
        """A table that names its questions needs none, since it may hold a questionnaire alone."""
        if self.design.questionnaire and QUESTION not in lacking:
            return []
        return [name for name in self.keys if name in lacking]

    def is_stimulus(self, cell: str) -> bool:
        return bool(self.stimuli.matching(cell))

    def is_in_questionnaire(self, cell: str) -> bool:
        return bool(self._of_pages.matching(cell))

    def is_answer(self, cell: str) -> bool:
        """Whether it is an answer in words, to a question about a stimulus."""
        return any(self.responses.is_word(id, cell) for id in self._of_trials.ids)

    def accepts(self, cell: str, question: str | None = None) -> bool:
        """Whether it could answer this question, or else any about a stimulus."""
        ids = [question] if question else self._of_trials.ids
        return any(self.responses.accepts(id, cell) for id in ids)

    def is_blank(self, cell: str, question: str | None = None) -> bool:
        ids = [question] if question else self.design.all_questions
        return all(self.responses.is_blank(id, cell) for id in ids)

    def questionnaire_question(self, heading: str) -> str | None:
        """The one that a heading such as `age`, `answer_age` or "How old are you?" stands for."""
        question, rest = self._of_pages.among(words_of(heading), heading)
        return question if set(rest) <= {RESPONSE, "responses", "answer"} else None

    def read_heading(
        self, heading: str, wanted: Collection[str]
    ) -> tuple[dict[str, str], list[str]]:
        """What a heading says of the `wanted` columns, and its other words.

        As in `c7-LL_a_flipped`, `responseB`, `s1_confidence_at3` or "Clip c7-LL, agent a".
        """
        about = {}
        if AT in wanted and self._has_pauses and (pause := _PAUSE.search(heading)):
            about[AT], heading = pause[1], heading.replace(pause[0], "")
        words = words_of(heading)
        stimulus, words = (
            self.stimuli.among(words, heading) if STIMULUS in wanted else (None, words)
        )
        question = None
        if QUESTION in wanted:
            question, words = self._of_trials.among(words, heading)
        if not stimulus and not question:
            words = words_of(re.sub("(?<=[a-z])(?=[A-Z])", " ", heading))
            if QUESTION in wanted:
                question, words = self._of_trials.among(words, heading)
        if stimulus:
            about[STIMULUS] = stimulus
        if question and len(self.design.questions) > 1:
            about[QUESTION] = question
        elif question:  # the only question's name says no more than "response" would
            words.append(RESPONSE)
        words = [part for word in words for part in re.split("(?<=^agent)(?=[a-f]$)", word)]
        about |= self._showing(heading, words, wanted)
        said = [about[name] for name in (AGENT, "orientation", "colour") if name in about]
        return about, [word for word in words if word not in (*said, AGENT)]

    def _showing(
        self, heading: str, words: list[str], wanted: Collection[str]
    ) -> Mapping[str, str]:
        about = {}
        for column in ("orientation", "colour"):
            if column in wanted and len(found := set(words) & set(SPELLINGS[column])) == 1:
                about[column] = found.pop()
        agent = self._agent_in(heading, words) or about.get("colour")
        if AGENT in wanted and self.agents and agent:
            about[AGENT] = agent  # a colour is refused later, with the reason
        return about

    def _agent_in(self, heading: str, words: list[str]) -> str | None:
        """In a sentence "a" is an article, so there it needs "agent" before it."""
        named = {word for before, word in pairwise(words) if before == AGENT}
        if matrix_row := re.search(r" - (?:agent )?([a-f])$", heading, re.IGNORECASE):
            named = {matrix_row[1].lower()}  # Qualtrics appends the row's label to the question
        elif len(heading.split()) <= 3:
            named |= set(words)
        agents = named & set(self.agents)
        return agents.pop() if len(agents) == 1 else None


def _question_names(questions: Iterable[Question]) -> Names:
    wording = {question.id: question.text for question in questions}
    return Names("questions", wording, wording)
