"""What figures call things: the question's scale, the agents, the cells and the people."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from math import ceil, floor, log10
from typing import TypeVar

from models_engine.comparison import Cell
from models_engine.comparison.coding import scale_ends
from models_engine.figures.canvas import plain, tick_label, titled
from models_engine.figures.figure import Spec, Stamp
from models_engine.figures.tables import number
from models_engine.figures.thumbnails import Thumbnail, thumbnail
from models_engine.questions import Choice, Number, Question
from models_engine.questions.kinds import Rating
from models_engine.questions.naming import LOOK_NAMES, with_names
from models_engine.stimuli import AGENT_IDS, AnyStimulus, StimulusSet

C = TypeVar("C", bound=Cell)

MAX_THUMBNAILS = 200
"""A larger set's figures go without, to stay light."""


@dataclass(frozen=True)
class Labels:
    """Everything that the figures of one question need besides its numbers."""

    question: Question
    stimuli: StimulusSet
    whose: Stamp
    agent_names: Mapping[str, str] = field(default_factory=dict)
    """By default, what the stimuli call them or else what they look like."""
    pictures: Mapping[str, Thumbnail] = field(default_factory=dict)
    """Thumbnails of images, by id, from whoever holds their files."""

    @cached_property
    def stamp(self) -> Stamp:
        """Whose answers these are, and what the ends of a rating stand for."""
        question = self.question
        if not (isinstance(question, Rating) and question.labels):
            return self.whose
        ends = (
            f"{self.ends[end]:g} = {tick_label(self.wording(question.labels[end]), 28)}"
            for end in (0, -1)
        )
        return replace(self.whose, text=f"{self.whose.text} · {', '.join(ends)}")

    @cached_property
    def ends(self) -> tuple[float, float]:
        """What scores of 0 and 1 stand for."""
        return scale_ends(self.question)

    @property
    def digits(self) -> int:
        return 1 if self.ends[1] - self.ends[0] >= 20 else 2

    @property
    def measure(self) -> str:
        """What a cell's mean is, in a word or two."""
        question = self.question
        if not isinstance(question, Choice):
            return question.id.replace("_", " ").capitalize()
        if not question.is_scored:
            return "Share"
        return f"P({question.hypothesis})" if question.hypothesis else "Mean score"

    def axis(self, cells: Iterable[Cell] = (), title: str = "") -> Spec:
        """The question's whole scale or, for a typed number, as much as the given cells reach."""
        axis = titled(title or tick_label(self.measure, 20))
        low, high = self.ends
        if isinstance(self.question, Number) and (reached := list(_reached(cells))):
            low, high = min(low, *reached), max(low, *reached)
            high += low == high
            axis["tickvals"] = _round_ticks(low, high)
        else:
            axis["tickvals"] = [low, (low + high) / 2, high]
        margin = 0.08 * (high - low)
        return axis | {"range": [low - margin, high + margin]}

    def on_scale(self, cells: Sequence[C]) -> Sequence[C]:
        """A report's cells, whose numbers run from 0 to 1, on the question's own scale."""
        low, span = self.ends[0], self.ends[1] - self.ends[0]
        if self.ends == (0, 1):
            return cells
        return [
            replace(
                cell,
                mean=None if cell.mean is None else low + span * cell.mean,
                se=None if cell.se is None else span * cell.se,
                predictions={model: low + span * p for model, p in cell.predictions.items()},
            )
            for cell in cells
        ]

    @cached_property
    def _names(self) -> dict[str, str]:
        names = dict(zip(AGENT_IDS, LOOK_NAMES, strict=True)) | dict(self.agent_names)
        for agent in AGENT_IDS:
            given = {each.agent_names.get(agent) for each in self.stimuli if agent in each.agents}
            if given - {None}:
                names[agent] = str(given.pop()) if len(given) == 1 else f"Agent {agent}"
        return names

    def agent(self, agent: str) -> str:
        name = self._names.get(agent, "")
        return name[:1].upper() + name[1:]

    @property
    def agent_key(self) -> str:
        """Which agent is which, as in "a: Red disc · b: Green diamond". Empty for a lone one."""
        agents = max((stimulus.agents for stimulus in self.stimuli), key=len, default=())
        return " · ".join(f"{each}: {self.agent(each)}" for each in agents if len(agents) > 1)

    def option(self, option: str) -> str:
        question = self.question
        if not (option and isinstance(question, Choice)):
            return ""
        return self.wording(question.options[question.codes[option]].label)

    def wording(self, text: str) -> str:
        """A text of the protocol, with the agents' names in place of {a} and {b}."""
        return with_names(text, self._names)

    def stimulus(self, id: str) -> AnyStimulus:
        found: AnyStimulus = self.stimuli.stimuli[self.stimuli.index[id]]
        return found

    def moment(self, cell: Cell) -> str:
        """When it was asked; empty at the end."""
        return "" if cell.at is None else f"{self.stimulus(cell.stimulus).time_unit} {cell.at:g}"

    def details(self, cell: Cell) -> list[str]:
        """What tells a cell from the others of its stimulus."""
        agent = self.agent(cell.agent) if self.question.about == "each_agent" else ""
        return list(filter(None, (agent, self.moment(cell), self.option(cell.option))))

    def mean(self, cell: Cell) -> str:
        error = "" if cell.se is None else f" ± {number(cell.se, self.digits)}"
        return number(cell.mean, self.digits) + error

    def hover(self, cell: Cell, text: str = "") -> str:
        """By default, people's mean."""
        details = "".join(f", {plain(each)}" for each in self.details(cell))
        text = plain(text) or f"mean {self.mean(cell)}, n = {cell.n:,}"
        return f"<b>{plain(cell.stimulus)}</b>{details}<br>{text}"

    def thumbnail(self, id: str) -> Thumbnail | None:
        if len(self.stimuli) > MAX_THUMBNAILS:
            return None
        return self.pictures.get(id) or thumbnail(self.stimulus(id))


def _reached(cells: Iterable[Cell]) -> Iterator[float]:
    for cell in cells:
        if cell.mean is not None:
            yield from (cell.mean - (cell.se or 0), cell.mean + (cell.se or 0))
        yield from cell.predictions.values()


def _round_ticks(low: float, high: float) -> list[float]:
    """Plotly's own would run on into the thumbnails below the scale."""
    least = (high - low) / 4
    step = min(each for n in (1, 2, 5, 10) if (each := n * 10 ** floor(log10(least))) >= least)
    return [step * n for n in range(ceil(low / step), floor(high / step) + 1)]
