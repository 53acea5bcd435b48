"""What participants and models are shown: the kinds of stimulus, and sets of them."""

from models_engine.stimuli.base import AGENT_IDS, AnyStimulus
from models_engine.stimuli.boxes import Episode
from models_engine.stimuli.kinds import KINDS
from models_engine.stimuli.mazes import Stimulus
from models_engine.stimuli.media import Image, MediaFile, Video
from models_engine.stimuli.reading import (
    BUILTIN_SETS,
    builtin_stimuli,
    load_stimuli,
    parse_stimuli,
    read_stimuli,
)
from models_engine.stimuli.sets import StimulusSet
from models_engine.stimuli.tracks import TrackClip

__all__ = [
    "AGENT_IDS",
    "BUILTIN_SETS",
    "KINDS",
    "AnyStimulus",
    "Episode",
    "Image",
    "MediaFile",
    "Stimulus",
    "StimulusSet",
    "TrackClip",
    "Video",
    "builtin_stimuli",
    "load_stimuli",
    "parse_stimuli",
    "read_stimuli",
]
