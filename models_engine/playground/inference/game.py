"""The structure found in a recording: players, a ball, a role and who has it when."""

from dataclasses import dataclass
from enum import StrEnum
from itertools import pairwise

from models_engine.playground.inference.ball import Ball
from models_engine.playground.inference.driving import Drive
from models_engine.playground.motion.arrays import NOBODY, Floats, Ints, runs


class GameRole(StrEnum):
    PURSUER = "pursuer"
    """Chases, and the others flee: "it" in Tag, or a dog driving sheep."""
    QUARRY = "quarry"
    """Flees, and the others chase: the carrier in Smear."""
    MIDDLE = "middle"
    """Chases a ball that the others pass."""
    HOLDER = "holder"
    """Last had the ball."""


@dataclass(frozen=True, eq=False)
class Game:
    """`players` are there for much of the time. `holders` (T,) has the role, or is NOBODY.

    `fit` (T, players) is the evidence that each has the role, where that rests on headings alone.
    """

    players: Ints
    holders: Ints
    role: GameRole | None = None
    ball: Ball | None = None
    keeps_stations: bool = False
    swaps_on_contact: bool = False
    fit: Floats | None = None
    drive: Drive | None = None
    p_value: float = 1.0

    @property
    def has_chasers(self) -> bool:
        """Whether the game itself says who pursues whom. `p_value` is the evidence for that."""
        return self.drive is not None or self.role in (GameRole.PURSUER, GameRole.QUARRY)

    def changes(self) -> list[tuple[int, int, int]]:
        """(frame, old holder, new holder) of each direct change of the role."""
        return [
            (start, old, new)
            for (old, _, _), (new, start, _) in pairwise(runs(self.holders))
            if NOBODY not in (old, new)
        ]
