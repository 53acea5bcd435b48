"""Find the recording on whose video each BORIS observation was scored."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import PureWindowsPath

from models_engine.playground.behaviours.boris import Observation


def match_observations(observations: Sequence[Observation], files: Sequence[str]) -> dict[int, int]:
    """From an observation's position to that of its file, where the names leave no doubt.

    A file's name must equal the observation's id or video, or failing that hold it as whole words:
    trackers add to the video's name, as in `pair3DLC_resnet50.h5`.
    """
    stems = [_words(PureWindowsPath(file).stem) for file in files]
    names = [
        {_words(seen.name), _words(PureWindowsPath(seen.media).stem)} - {"  "}
        for seen in observations
    ]
    matched: dict[int, int] = {}
    for fits in (str.__eq__, _holds):
        free = set(range(len(files))) - set(matched.values())
        claims = defaultdict(list)
        for at in set(range(len(observations))) - matched.keys():
            found = [k for k in free if any(fits(stems[k], name) for name in names[at])]
            if len(found) == 1:
                claims[found[0]].append(at)
        matched |= {claimed[0]: file for file, claimed in claims.items() if len(claimed) == 1}
    return matched


def _holds(stem: str, name: str) -> bool:
    """A bare number is in too many names, such as DeepLabCut's `shuffle1`, to say anything."""
    return name in stem and any(map(str.isalpha, name))


def _words(name: str) -> str:
    """Runs of letters and numbers between spaces, so that `Rat_01` is `rat1` but not `rat10`."""
    found = re.findall(r"[^\W\d_]+|\d+", name.replace("DLC", " DLC").casefold())
    return f" {' '.join(word.lstrip('0') or '0' for word in found)} "
