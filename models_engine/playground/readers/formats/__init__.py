"""One module for each format that trackers write.

To add a format, write a module that defines `READER` (a `Reader`, from headers/spec.py), and list
it here under the module's name. Readers are tried in this order, so the general layouts come last.
"""

FORMATS = {
    "deeplabcut": "DeepLabCut",
    "sleap": "SLEAP",
    "trex": "TRex",
    "ethovision": "EthoVision",
    "bonsai": "Bonsai",
    "vicon": "Vicon",
    "motive": "OptiTrack Motive",
    "unity": "Unity log of vectors",
    "metrica": "Metrica Sports",
    "trackmate": "TrackMate spots",
    "mot": "MOT boxes (no header)",
    "eth": "ETH/UCY (no header)",
    "long": "Long table: a row for each object and time",
    "idtracker": "idtracker.ai",
    "wide": "Wide table: x and y columns for each object",
}
