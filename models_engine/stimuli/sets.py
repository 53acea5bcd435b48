"""Sets of stimuli, and their JSON form."""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, Generic

from typing_extensions import TypeVar

from models_engine.display import Pictured
from models_engine.errors import InputError
from models_engine.stimuli.base import AnyStimulus, Json
from models_engine.stimuli.kinds import DEFAULT_KIND

if TYPE_CHECKING:
    import pandas as pd

S = TypeVar("S", bound=AnyStimulus, default=Any, covariant=True)


@dataclass(frozen=True)
class StimulusSet(Pictured, Generic[S]):
    """Stimuli of any kinds in a fixed order, which is also that of the rows of any prediction."""

    drawn_by = "stimuli"

    stimuli: tuple[S, ...]
    notes: tuple[str, ...] = field(default=(), compare=False)
    """A sentence for each key of its file that was not read. Show them to whoever gave the file."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "stimuli", tuple(self.stimuli))

    def __iter__(self) -> Iterator[S]:
        return iter(self.stimuli)

    def __len__(self) -> int:
        return len(self.stimuli)

    @cached_property
    def index(self) -> dict[str, int]:
        """Each stimulus's place, by its id."""
        index: dict[str, int] = {}
        for number, stimulus in enumerate(self.stimuli):
            if index.setdefault(stimulus.id, number) != number:
                raise InputError(f"Two stimuli have the id {stimulus.id!r}; give each its own.")
        return index

    def to_dict(self) -> Json:
        """The JSON form. `world` is the kind of those stimuli that name none."""
        world = self.stimuli[0].kind if self.stimuli else DEFAULT_KIND
        top: Json = {} if world == DEFAULT_KIND else {"world": world}
        entries = [
            {
                "id": stimulus.id,
                **({} if stimulus.kind == world else {"kind": stimulus.kind}),
                "factors": dict(stimulus.factors),
                **stimulus.to_entry(top),
            }
            for stimulus in self.stimuli
        ]
        return top | {"stimuli": entries}

    @classmethod
    def from_frame(cls, frame: Any) -> "StimulusSet":
        """From a pandas or Polars DataFrame with a row for each stimulus, as `to_frame` gives."""
        from models_engine.stimuli.frames import read_set

        return read_set(frame)

    def to_frame(self, table: str = "stimuli") -> "pd.DataFrame":
        """A row for each stimulus or, with "positions", for each agent at each moment."""
        from models_engine.stimuli.frames import set_frame

        return set_frame(self, table)

    @cached_property
    def digest(self) -> str:
        """The SHA-256 of the content, in hexadecimal."""
        return hashlib.sha256(json.dumps(self.to_dict(), sort_keys=True).encode()).hexdigest()
