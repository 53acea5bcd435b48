"""The entries of a stimulus set that name a recording, and the clips that take their place."""

from collections import defaultdict
from dataclasses import fields
from typing import Annotated, Any, Literal

from pydantic import Field, ValidationError, create_model

from experiment_app.studies.files.folders import Folder, inner_path
from models_engine.errors import InputError
from models_engine.playground.readers import Reading, ReadOptions, try_clips, y_points_down
from models_engine.questions.base import Section
from models_engine.questions.kinds import Bounded
from models_engine.stimuli import AGENT_IDS
from models_engine.stimuli.base import Json
from models_engine.stimuli.cutting import Arena, cut_clip

MAX_POSITIONS = 1_000_000
"""In all the clips of a set, counting each agent in each frame."""
LABELS = ("id", "kind", "factors")


_READ_OPTIONS: dict[str, Any] = {
    each.name: (each.type, each.default) for each in fields(ReadOptions)
}
_HowToRead = create_model("HowToRead", __base__=Section, **_READ_OPTIONS)


class RecordedClip(_HowToRead):  # type: ignore[misc,valid-type]
    """A clip to cut from a tracker's file. The last keys say how to read that, as in `narrate`."""

    recording: str = Field(description="The file's path, from the protocol's folder.")
    clip: str | None = Field(default=None, description="Which, in a file that holds several.")
    start: float = Field(default=0, description="In seconds from the first sample.")
    stop: float | None = Field(default=None, description="By default, the end.")
    agents: dict[str, str] = Field(
        default={}, description="The file's name for a, b and so on. By default, all in its order."
    )
    arena: Annotated[list[Bounded], Field(min_length=4, max_length=4)] | None = Field(
        default=None,
        description="[lowest x, lowest y, highest x, highest y] to show. By default, all that is "
        "covered by the recordings taken from this file.",
    )
    y_axis: Literal["down", "up"] | None = Field(
        default=None, description="By default, down for pixels and video trackers, otherwise up."
    )
    fps: float | None = Field(default=None, description="For a file that counts frames.")

    def read_options(self) -> ReadOptions:
        return ReadOptions(**self.model_dump(include=set(_READ_OPTIONS) - {"clip"}))


def cut_entries(entries: dict[int, Json], folder: Folder, problems: list[str]) -> dict[int, Json]:
    """Each entry with its tracks spelled out. Each file is read once, and has one arena."""
    by_file: dict[tuple[str, ReadOptions], dict[int, RecordedClip]] = defaultdict(dict)
    for number, entry in entries.items():
        try:
            wanted = _parse(entry)
            by_file[inner_path(wanted.recording), wanted.read_options()][number] = wanted
        except InputError as error:
            problems += [f"{named(entry)}: {problem}" for problem in error.problems]
    cut, positions = {}, 0
    for (name, options), clips in by_file.items():
        names = [each.clip for each in clips.values()]
        try:
            readings = try_clips(folder.find(name), names, options, name)
        except InputError as error:
            problems.append(f"{named(entries[min(clips)])}: {error}")
            continue
        found = [each.trajectory for each in readings.values() if each.trajectory]
        arena = Arena.around(found) if found else None
        for number, wanted in clips.items():
            try:
                content = _cut(wanted, readings[wanted.clip], arena)
            except InputError as error:
                problems.append(f"{named(entries[number])}: {error}")
                continue
            labels = {key: value for key, value in entries[number].items() if key in LABELS}
            cut[number] = labels | {"kind": "tracks"} | content
            positions += sum(map(len, content["tracks"].values()))
            require_few_positions(positions)
    return cut


def require_few_positions(positions: int) -> None:
    if positions > MAX_POSITIONS:
        raise InputError(
            f"The clips hold more than {MAX_POSITIONS:,} positions, counting each agent in each "
            "frame. Use fewer or shorter ones."
        )


def named(entry: Json) -> str:
    return f"Stimulus {str(entry.get('id'))[:64]!r}"


def _parse(entry: Json) -> RecordedClip:
    try:
        wanted = RecordedClip(**{key: value for key, value in entry.items() if key not in LABELS})
    except ValidationError as error:
        causes = {"extra_forbidden": 'This key is not read; labels go in "factors".'}
        raise InputError(
            *(
                f"{each['loc'][0]}: {causes.get(each['type'], each['msg'])}"
                for each in error.errors()
            )
        ) from None
    if entry.get("kind", "tracks") != "tracks":
        raise InputError('a clip from a recording has the "kind" tracks.')
    if set(wanted.agents) != set(AGENT_IDS[: len(wanted.agents)]):
        raise InputError('"agents" must give a, b and so on a name from the file each.')
    if (box := wanted.arena) and not (box[0] < box[2] and box[1] < box[3]):
        raise InputError('"arena" must be [lowest x, lowest y, highest x, highest y].')
    return wanted


def _cut(wanted: RecordedClip, reading: Reading, arena: Arena | None) -> Json:
    if reading.trajectory is None:
        advice = f' Set "{reading.needs}" in this entry.' if reading.needs else ""
        raise InputError(f"{reading.error}{advice}")
    if wanted.clip and not reading.layout.clips:
        raise InputError(f'No column of {wanted.recording} names clips; leave out "clip".')
    down = y_points_down(reading.trajectory, reading.layout.format)
    clip = cut_clip(
        reading.trajectory,
        "",
        wanted.start,
        wanted.stop,
        [name for _, name in sorted(wanted.agents.items())],
        Arena(*wanted.arena) if wanted.arena else arena,
        wanted.y_axis == "down" if wanted.y_axis else down,
    )
    return clip.to_entry({})
