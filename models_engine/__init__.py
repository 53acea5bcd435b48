"""Models of how intentions are read from motion. Usable from a notebook; needs no Django."""

__version__ = "0.2.0"
