"""The kinds of stimulus. To add one, list it here and draw it in static/js/stimuli/."""

from models_engine.stimuli.base import AnyStimulus
from models_engine.stimuli.boxes import Episode
from models_engine.stimuli.mazes import Stimulus
from models_engine.stimuli.media import Image, Video
from models_engine.stimuli.tracks import TrackClip

_ALL: tuple[type[AnyStimulus], ...] = (Stimulus, Episode, TrackClip, Video, Image)
KINDS = {kind.kind: kind for kind in _ALL}
DEFAULT_KIND = Stimulus.kind
