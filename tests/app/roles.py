"""The kinds of people as whom every address is tried."""

from enum import IntEnum


class Who(IntEnum):
    STRANGER = 0
    OUTSIDER = 1  # signed in, and the owner of another study
    VIEWER = 2
    EDITOR = 3
    OWNER = 4
