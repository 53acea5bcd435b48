"""What a column's name says about its contents."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from models_engine.file_limits import MAX_COLUMNS
from models_engine.tables import key

# Each list is in order of preference, and holds names as `key` writes them.
TRACKS = "trackid track trackerid trackname trackno tracknumber trackn trajectory trajectoryid"
IDS = (
    f"{TRACKS} individual individuals individualid individuallocalidentifier identity objectid "
    "object objid agentid agent playerid player nflid animalid animal personid person "
    "pedestrianid pedestrian pedid ped particle particleid entityid entity childid child fishid "
    "fish cellid tagid id subjectid subject participantid participant name playername objectname "
    "gameobject gameobjectname agentname tag cell marker sensor sensorid actor who label"
)
TIMES = (
    "t time seconds timestamp positiont datetime elapsed elapsedtime trialtime recordingtime "
    "frametime videotime gametime times ts secs sec ms millis milliseconds msec minutes clock date "
    "timetime timesincestartup realtimesincestartup timesincelevelload"
)
FRAMES = (
    "frame frameidx frameindex framenumber frameid frameno framenum framenr frames framecount "
    "slice slicen timestep step tick"
)
CLIPS = (
    "clip clipid stim stimulus trial trialid video videoid videopath videoidx play playid game "
    "gameid session recording episode scene sceneid sequence period"
)
PARTS = "node keypoint keypoints bodypart bodyparts joint landmark"
CONFIDENCES = "likelihood confidence conf score"
LONGITUDES = "longitude lon long lng locationlong"
LATITUDES = "latitude lat locationlat"

_TIME_UNITS = {
    "s": "s sec secs second seconds",
    "ms": "ms msec millis millisecond milliseconds",
    "us": "us μs usec microseconds",
    "ns": "ns nanoseconds",
    "min": "min mins minute minutes",
    "h": "h hr hour hours",
    "d": "day days",
    "frames": "frame frames",
}
_UNIT_OF_TIME = {word: unit for unit, words in _TIME_UNITS.items() for word in words.split()}
_WIDE_BRACKETS = str.maketrans("（）［］", "()[]")
_BRACKETS = re.compile(r"\s*[(\[]([^()\[\]]*)[)\]]$")
_LENGTH = re.compile(r"(?i)(?<=[xy])[ _.](mm|cm|m|km|um|µm|px|pixels?|ft|met(?:er|re)s)$")
_LONE_AXIS = re.compile(r"(?<![^\W\d_])[xyXY](?![^\W\d_])|(?<=[a-z])[XY](?![a-z])")
_POSITION = re.compile(
    r"(?i)(?<![a-z])(pos|position|centroid|cent(er|re)|coord(inate)?s?|loc|location)(?![a-z])"
)
_NOT_POSITION = re.compile(
    r"(?i)(?<![a-z])(vel|velocity|speed|acc|accel|acceleration|heading|dir|direction|size|scale"
    r"|std|sd|err|error|force|rot|rotation|gyro|euler|angles?|quat|quaternion|orientation|forward"
    r"|gaze)(?![a-z])"
)
_WORD_START = re.compile(r"(?<=[a-z])(?=[A-Z])")
_BOXES: dict[Literal["size", "corner"], tuple[str, ...]] = {
    "size": ("bbleft left bboxleft", "bbtop top bboxtop", "bbwidth width w", "bbheight height h"),
    "corner": ("xmin x1", "ymin y1", "xmax x2", "ymax y2"),
}


@dataclass(frozen=True)
class Point:
    """The columns of one position. `name` is empty where they are plain x and y."""

    name: str
    x: int
    y: int
    confidence: int | None = None
    z: int | None = None


def split_unit(name: str) -> tuple[str, str]:
    """`x (cm)` and `x_cm` give ("x", "cm")."""
    name = name.translate(_WIDE_BRACKETS)
    found = _BRACKETS.search(name[:200]) or _LENGTH.search(name)
    return (name[: found.start()], found[1].strip()) if found and found.start() else (name, "")


def matching(names: Sequence[str], wanted: str) -> list[int]:
    """The columns that have one of the wanted names, the most wanted first."""
    rank = {word: place for place, word in enumerate(wanted.split())}
    keys = [_stem_key(name) for name in names]
    return sorted((at for at, word in enumerate(keys) if word in rank), key=lambda a: rank[keys[a]])


@lru_cache(maxsize=MAX_COLUMNS)
def _stem_key(name: str) -> str:
    """Cached, since every format looks through the same header."""
    return key(split_unit(name)[0])


def time_unit_named(text: str) -> str | None:
    return _UNIT_OF_TIME.get(key(text))


def time_unit_of(name: str) -> str | None:
    """The unit that a name such as `time_ms`, `t (s)` or `frame` states."""
    stem, unit = split_unit(name)
    if matching([name], FRAMES):
        return "frames"
    if key(stem) in ("times", "ts") and stem.isalpha():
        return time_unit_named(unit)
    suffix = re.sub(r"^(timestamp|elapsedtime|elapsed|time|t)(in)?", "", key(stem))
    return time_unit_named(unit) or time_unit_named(suffix)


def time_columns(names: Sequence[str]) -> list[int]:
    """The columns that may hold time: real times first, then frame numbers."""
    frames = matching(names, FRAMES)
    stated = [
        at
        for at, name in enumerate(names)
        if re.match(r"time|elapsed|t[\W_]", name.lower()) and time_unit_of(name)
    ]
    dates = matching(names, "date")
    times = [at for at in stated + matching(names, TIMES) if at not in frames + dates]
    return list(dict.fromkeys(times + frames + dates))


def find_points(names: Sequence[str]) -> list[Point]:
    """Pairs of columns whose names differ only by x and y, leaving out velocities and the like.

    An x and a z with no y are a pair too: the ground plane of a world whose y is up.
    """
    stems = [split_unit(name)[0][:200] for name in names]
    index = {stem.lower(): at for at, stem in reversed(list(enumerate(stems)))}
    by_key = {key(stem): at for at, stem in enumerate(stems)}
    points, used = [], set()
    for x, stem in enumerate(stems):
        lone = [found.start() for found in _LONE_AXIS.finditer(stem)]
        for place in [*reversed(lone), len(stem) - 1, 0]:
            if x in used or stem[place : place + 1].lower() != "x":
                continue
            before, after = stem[:place], stem[place + 1 :]
            y, z = (index.get(f"{before}{axis}{after}".lower()) for axis in "yz")
            if y is None and place in lone:
                y, z = z, None
            if y is None or y in used:
                continue
            used |= {x, y}
            # vx beside x, or A_dx beside A_x, is a rate of change; rx and qx are rotations.
            derived = before[-1:].lower() in tuple("vdarq") and place not in lone
            if derived and f"{before[:-1]}x{after}".lower() in index:
                continue
            if not _NOT_POSITION.search(_WORD_START.sub(" ", f"{before} {after}")):
                scores = (by_key.get(key(before + word + after)) for word in CONFIDENCES.split())
                confidence = next((at for at in scores if at is not None), None)
                name = _POSITION.sub("", f"{before.rstrip(' _.-')} {after.lstrip(' _.-')}")
                name = re.sub(r"(?<=[a-z\d])(Pos|Position)\b", "", name)
                points.append(Point(name.strip(" _.-#"), x, y, confidence, z))
    return points


def find_triplets(header: Sequence[str], axes: Sequence[str] = "xyz") -> list[Point]:
    """Nameless points, from columns side by side that are headed only X, Y and Z."""
    cells = {at: cell.lower() for at, cell in enumerate(header)}
    points: list[Point] = []
    for step in (1, -1):
        points = [
            Point("", at, at + step, z=at + 2 * step)
            for at in cells
            if [cells.get(at + step * place) for place in range(3)] == list(axes)
        ]
        if points:
            break
    return points


def find_box(names: Sequence[str]) -> tuple[Literal["size", "corner"], list[Point]] | None:
    """A bounding box as its corner and either its size or its far corner."""
    for kind, sides in _BOXES.items():
        found = [matching(names, side) for side in sides]
        if all(found) and not matching(names, "x3"):
            return kind, [Point("", found[0][0], found[1][0]), Point("", found[2][0], found[3][0])]
    return None


def find_degrees(names: Sequence[str]) -> Point | None:
    east, north = matching(names, LONGITUDES), matching(names, LATITUDES)
    return Point("", east[0], north[0]) if east and north else None


def unpaired(names: Sequence[str], points: Sequence[Point]) -> list[str]:
    """Columns that name an x or a y but have no partner."""
    paired = {at for point in points for at in (point.x, point.y)}
    return [
        name
        for at, name in enumerate(names)
        if at not in paired
        and _LONE_AXIS.search(split_unit(name)[0])
        and not _NOT_POSITION.search(_WORD_START.sub(" ", _LONE_AXIS.sub(" ", name)))
    ]
