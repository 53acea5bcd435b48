"""Videos and images. A stimulus names its file by checksum; the application stores the bytes."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

from models_engine.stimuli.base import AGENT_IDS, AnyStimulus, Json
from models_engine.stimuli.values import NAME_RULE, as_name, is_number

MAX_DESCRIPTION_LENGTH = 1000
MAX_FILE_NAME_LENGTH = 255

_FILLED_IN = "Filled in when the file is stored."


@dataclass(frozen=True)
class MediaFile(AnyStimulus):
    """What videos and images share."""

    properties = {
        "file": {"type": "string", "description": "Its path, from the protocol's folder."},
        "sha256": {"type": "string", "description": _FILLED_IN},
        "seconds": {"type": "number", "description": _FILLED_IN},
        "description": {
            "type": "string",
            "description": "For screen readers. Participants can read it, so give nothing away.",
        },
        "agents": {
            "type": "object",
            "description": "What to call agents a, b and so on, for questions about each agent.",
            "additionalProperties": {"type": "string"},
        },
    }

    id: str
    file: str
    sha256: str
    duration: float = 0
    description: str = ""
    names: tuple[str, ...] = ()
    """In the order of AGENT_IDS."""
    factors: Mapping[str, str] = field(default_factory=dict, hash=False)

    @property
    def agents(self) -> tuple[str, ...]:
        return AGENT_IDS[: len(self.names)]

    @property
    def agent_names(self) -> Mapping[str, str]:
        return dict(zip(self.agents, self.names, strict=True))

    @property
    def length(self) -> float:
        return self.duration

    def scene(self, order: Sequence[str]) -> Json:
        return {
            "kind": self.kind,
            "background": None,
            "paths": [],
            "sha256": self.sha256,
            "seconds": self.duration,
            "description": self.description,
        }

    def to_entry(self, shared: Json) -> Json:
        optional = {
            "seconds": self.duration,
            "description": self.description,
            "agents": self.agent_names,
        }
        given = {key: value for key, value in optional.items() if value}
        return {"file": self.file, "sha256": self.sha256, **given}

    @classmethod
    def from_entry(
        cls, name: str, factors: Mapping[str, str], entry: Json, shared: Any, problems: list[str]
    ) -> Self | None:
        file, checksum = entry.get("file"), str(entry.get("sha256"))
        duration = entry.get("seconds", 0) if cls is Video else 0
        description, agents = entry.get("description", ""), entry.get("agents", {})
        if not (_is_text(file, MAX_FILE_NAME_LENGTH) and file):
            problems.append(f'"file" must be the name of the {cls.kind}’s file.')
        elif not re.fullmatch("[0-9a-f]{64}", checksum) or not is_number(duration, low=0):
            problems.append(f"its file, {file}, has not been uploaded.")
        if not _is_text(description, MAX_DESCRIPTION_LENGTH):
            problems.append(
                f'"description" must be one line of up to {MAX_DESCRIPTION_LENGTH:,} characters.'
            )
        if not (
            isinstance(agents, dict)
            and set(agents) == set(AGENT_IDS[: len(agents)])
            and all(map(as_name, agents.values()))
        ):
            problems.append(f'"agents" must give a, b and so on a name each: {NAME_RULE}.')
        if problems:
            return None
        names = tuple(as_name(agents[agent]) for agent in sorted(agents))
        return cls(name, entry["file"], checksum, duration, description, names, factors)


class Video(MediaFile):
    kind = "video"


class Image(MediaFile):
    kind = "image"


def _is_text(value: object, limit: int) -> bool:
    return isinstance(value, str) and len(value) <= limit and value.isprintable()
