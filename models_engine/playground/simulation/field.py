"""Bodies on a field, and a record of where they went and what they meant to do.

Points are complex numbers, in metres. Players steer for waypoints with limited acceleration, and
see each other late; nothing here uses the equations of either inference method.
"""

import cmath
import random
from collections import deque
from dataclasses import dataclass, field

from models_engine.playground.inference.relations import Attitude

TICK = 0.05
REACTION_TICKS = 4
ACCELERATION = 4.0
ELBOW_ROOM = 0.35


@dataclass(eq=False)
class Body:
    index: int
    place: complex
    top_speed: float
    velocity: complex = 0j
    waypoint: complex = 0j
    decides_at: float = 0.0
    past: deque[complex] = field(default_factory=lambda: deque(maxlen=REACTION_TICKS))

    @property
    def seen(self) -> complex:
        """Where the others think this body is."""
        return self.past[0] if self.past else self.place

    def run_to(self, goal: complex, effort: float = 1.0, brake: float = 3.0) -> None:
        """Accelerate towards a point for one tick, slowing on arrival."""
        way = goal - self.place
        wanted = towards(way) * min(self.top_speed * effort, brake * abs(way))
        change = wanted - self.velocity
        self.velocity += towards(change) * min(abs(change), ACCELERATION * TICK)

    def stop(self) -> None:
        self.run_to(self.place)


def towards(way: complex) -> complex:
    return way / abs(way) if way else 0j


class Field:
    """The players, an optional ball after them, and the record so far."""

    def __init__(self, rng: random.Random, players: int, ball: bool) -> None:
        self.rng = rng
        self.size = complex(rng.uniform(6, 8), rng.uniform(5, 6)) * max(1, players / 4) ** 0.5
        pace, turn = rng.uniform(1.5, 2.3), rng.uniform(0, cmath.tau)
        ring = [
            cmath.rect(0.36 * self.size.imag, turn + cmath.tau * k / players)
            for k in range(players)
        ]
        self.players = [
            Body(k, self.size / 2 + spot, pace * rng.uniform(0.95, 1.05))
            for k, spot in enumerate(ring)
        ]
        self.ball = Body(players, self.players[0].place, 0.0) if ball else None
        self.places: list[list[complex]] = []
        self.role_changes: list[tuple[float, int, int]] = []
        self.intervals: list[tuple[Attitude, float, float]] = []
        self._meant: set[Attitude] = set()
        self._since: dict[Attitude, float] = {}

    @property
    def time(self) -> float:
        return len(self.places) * TICK

    def intend(self, agent: Body, target: Body, sign: int) -> None:
        """Note an intention for this tick."""
        self._meant.add((agent.index, target.index, sign))

    def pass_role(self, old: Body, new: Body) -> None:
        self.role_changes.append((self.time, old.index, new.index))

    def inside(self, point: complex, margin: float = 0.3) -> complex:
        return complex(
            min(max(point.real, margin), self.size.real - margin),
            min(max(point.imag, margin), self.size.imag - margin),
        )

    def anywhere(self) -> complex:
        share = complex(self.rng.random() * self.size.real, self.rng.random() * self.size.imag)
        return self.inside(share)

    def nearby(self, point: complex, spread: float) -> complex:
        return point + complex(self.rng.gauss(0, spread), self.rng.gauss(0, spread))

    def advance(self) -> None:
        """Move every player by one tick, and record it."""
        self.close_intervals(keep=self._meant)
        for attitude in sorted(self._meant):
            self._since.setdefault(attitude, self.time)
        self._meant = set()
        for k, player in enumerate(self.players):
            for other in self.players[:k]:
                if abs(way := player.place - other.place) < ELBOW_ROOM:
                    push = towards(way) * (ELBOW_ROOM - abs(way)) / 4
                    player.place, other.place = player.place + push, other.place - push
        for player in self.players:
            player.past.append(player.place)
            player.place = self.inside(player.place + player.velocity * TICK, margin=0)
        self.places.append([body.place for body in (*self.players, self.ball) if body])

    def close_intervals(self, keep: set[Attitude]) -> None:
        for attitude in [attitude for attitude in self._since if attitude not in keep]:
            self.intervals.append((attitude, self._since.pop(attitude), self.time))
