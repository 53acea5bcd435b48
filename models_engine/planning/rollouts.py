"""Clips sampled from a model, kept only if they look like two creatures with aims."""

from dataclasses import dataclass

import numpy as np

from models_engine.observers.parameters import Floats
from models_engine.planning.agents import Agent
from models_engine.planning.arena import COSTS, Board, Squares
from models_engine.stimuli.grids import MOVES

MIN_TYPICAL_STEP_PROBABILITY = 0.2
MIN_STEP_PROBABILITY = 0.05
MAX_TURNING_DEGREES = 135
NEAREST, MUST_COME_WITHIN, FARTHEST = 1.4, 5.0, 11.0
"""Distances between the agents in squares: the dots never touch, yet plainly interact."""

_HEADINGS = np.degrees(np.arctan2(*np.array(MOVES).T))
_TURNS = np.rint(np.abs((_HEADINGS[:, None] - _HEADINGS + 180) % 360 - 180))
_TURN_WEIGHTS = np.select([_TURNS == 0, _TURNS == 45, _TURNS == 90], [1.0, 0.5, 0.15])


@dataclass(frozen=True, eq=False)
class PolicyTable:
    """An agent's log policy at every joint position: (goal, belief, own, other, move)."""

    board: Board
    log_policy: Floats

    @classmethod
    def of(cls, agent: Agent) -> "PolicyTable":
        size = agent.board.arena.size
        return cls(agent.board, np.ascontiguousarray(agent.log_policy(*np.indices((size, size)))))

    def step_log_likelihoods(self, paths: Squares) -> Floats:
        """As `inference.step_log_likelihoods`, by look-up, for paths (clips, 2, steps + 1)."""
        states = paths[..., :-1] * self.board.arena.size + paths[:, ::-1, :-1]
        entries = self.log_policy.reshape(*self.log_policy.shape[:2], -1)
        return entries.take(states * len(MOVES) + self.board.directions(paths), axis=-1)


def purposeful_clips(
    policy: PolicyTable, steps: int, attempts: int, rng: np.random.Generator
) -> tuple[Squares, Floats]:
    """Distinct clips (clips, 2, steps + 1) that are smooth, close and probable under the policy.

    Also gives how natural each looks, as a score of at most 0.
    """
    paths = _roll_out(policy, steps, attempts, rng)
    points = policy.board.points[paths]
    offsets = points[:, 0] - points[:, 1]
    apart, apart_midstep = np.abs(offsets), np.abs(offsets[:, 1:] + offsets[:, :-1]) / 2
    directions = policy.board.directions(paths)
    turning = _TURNS[directions[..., 1:], directions[..., :-1]].sum(-1)
    directness = np.abs(points[..., -1] - points[..., 0]) / COSTS[directions].sum(-1)
    keep = np.flatnonzero(
        (turning.max(-1) <= MAX_TURNING_DEGREES)
        & (directness.min(-1) >= 0.7)
        & (np.minimum(apart.min(-1), apart_midstep.min(-1)) >= NEAREST)
        & (apart.min(-1) <= MUST_COME_WITHIN)
        & (apart.max(-1) <= FARTHEST)
    )
    keep = keep[np.unique(paths[keep].reshape(-1, 2 * steps + 2), axis=0, return_index=True)[1]]
    paths, turning, apart = paths[keep], turning[keep], apart[keep]

    likelihoods = policy.step_log_likelihoods(paths)
    plausible = likelihoods.min(-1) >= np.log(MIN_STEP_PROBABILITY)
    typical = np.where(plausible, likelihoods.mean(-1), -np.inf).max((0, 1)).min(-1)
    probable = typical >= np.log(MIN_TYPICAL_STEP_PROBABILITY)
    naturalness = 0.1 * typical - 0.03 * turning.sum(-1) / 45 - 0.01 * apart.mean(-1)
    return paths[probable], naturalness[probable]


def _roll_out(policy: PolicyTable, steps: int, attempts: int, rng: np.random.Generator) -> Squares:
    """Simulate agents with random goals and beliefs, who favour going on and never turn back."""
    board = policy.board
    apart = np.abs(board.points[:, None] - board.points)
    paths = rng.choice(np.argwhere((apart >= 2) & (apart <= FARTHEST - 2)), attempts)[..., None]
    goals, beliefs = (rng.integers(n, size=(attempts, 2)) for n in policy.log_policy.shape[:2])
    chances = np.exp(policy.log_policy)
    chances[chances < MIN_STEP_PROBABILITY] = 0
    inertia: Floats = np.ones((attempts, 2, len(MOVES)))
    # Drawn beforehand, so that a rounding difference between processors alters one clip at most.
    draws = rng.random((attempts, 2, steps))
    for step in range(steps):
        here = paths[..., -1]
        totals = (chances[goals, beliefs, here, here[:, ::-1]] * inertia).cumsum(-1)
        moves = (totals > draws[..., step, None] * totals[..., -1:]).argmax(-1)
        going = (totals[..., -1] > 0).all(-1)
        paths = np.concatenate([paths, board.moves[here, moves][..., None]], axis=-1)[going]
        goals, beliefs, draws = goals[going], beliefs[going], draws[going]
        inertia = _TURN_WEIGHTS[moves[going]]
    return paths
