"""What every kind of stimulus provides. A kind owns its validation, symmetries and drawing data."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Self

from models_engine.display import Pictured
from models_engine.errors import InputError

AGENT_IDS = ("a", "b", "c", "d", "e", "f")
"""Agents are roles. Which colour and shape each gets is up to the study."""

Json = dict[str, Any]


class AnyStimulus(Pictured, ABC):
    """One thing to show. Each kind is a frozen dataclass, listed in `kinds.KINDS`."""

    drawn_by = "stimuli"

    kind: ClassVar[str]
    properties: ClassVar[Json]
    """The JSON Schema of each key of its entry in a set, besides `id`, `kind` and `factors`."""
    shared_properties: ClassVar[Json] = {}
    """The same for keys at the top of a set, which several entries can refer to."""
    time_unit: ClassVar[str] = "second"
    """What `length` and a question's pauses count: "step" or "second"."""
    can_flip: ClassVar[bool] = False

    id: str
    factors: Mapping[str, str]

    @property
    @abstractmethod
    def agents(self) -> tuple[str, ...]:
        """Those that a question can be about, from AGENT_IDS."""

    @property
    def agent_names(self) -> Mapping[str, str]:
        """What to call agents whose looks are not ours to choose, as in a video."""
        return {}

    @property
    @abstractmethod
    def length(self) -> float:
        """In `time_unit`s."""

    def seconds(self, step_ms: int) -> float:
        """The time that it takes to play."""
        return self.length * step_ms / 1000 if self.time_unit == "step" else self.length

    def flipped(self) -> Self:
        """The same stimulus upside down, if `can_flip`."""
        raise InputError(f"Stimulus {self.id!r} is of the kind {self.kind}, which cannot flip.")

    @abstractmethod
    def scene(self, order: Sequence[str]) -> Json:
        """What static/js/stimuli/ needs to draw it. It holds no id, factor or role.

        `background` is the part that many stimuli may share. `paths` follows `order`: the agents
        in the order of their looks, the red disc first.
        """

    @property
    def appearance(self) -> Json:
        """All that can be seen of it: not its id, its labels or its description."""
        return self.scene(self.agents) | {"description": ""}

    @abstractmethod
    def to_entry(self, shared: Json) -> Json:
        """Its `properties`. It adds its `shared_properties` to `shared`."""

    @classmethod
    def parse_shared(cls, top: Json, problems: list[str]) -> Any:
        """Check the `shared_properties` once. The result is passed to each `from_entry`."""
        return None

    @classmethod
    @abstractmethod
    def from_entry(
        cls, name: str, factors: Mapping[str, str], entry: Json, shared: Any, problems: list[str]
    ) -> Self | None:
        """Check an entry, and add to `problems` a clause for each fault, without the id."""
