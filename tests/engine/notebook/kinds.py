"""A set with one stimulus of each kind."""

from models_engine.stimuli import StimulusSet, builtin_stimuli, parse_stimuli

TRACKS = {"a": [[0, 0], [1.5, 1], [2, 2]], "b": [None, [3, 1], [4, 1]], "c": [[1, 1]] * 3}
FILE = {"file": "clip", "sha256": "0" * 64}
_OTHERS = [
    {"id": "<i>007", "kind": "tracks", "fps": 2, "size": [4, 3], "tracks": TRACKS},
    {"id": "film", "kind": "video", "seconds": 1.5, "agents": {"a": "the dog"}, **FILE},
    {"id": "photo", "kind": "image", "factors": {"light": "dim"}, **FILE},
]
EVERY_KIND = StimulusSet(
    (
        builtin_stimuli("social-goals").stimuli[8],
        builtin_stimuli("helping-and-hindering").stimuli[0],
        *parse_stimuli({"stimuli": _OTHERS}),
    )
)
