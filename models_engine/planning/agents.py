"""How each model's agent chooses its next move (Eq. 6 to 8).

All four choose by a softmax of -cost + discount × the expected value of the next joint position.
They differ in that value, and in how they expect the other agent to move.
"""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from models_engine.observers.parameters import Floats
from models_engine.planning.arena import COSTS, Board, Squares, Table
from models_engine.planning.parameters import Parameters

_SHORT_PATH_STEPS = 12
_LONG_PATH_STRICTNESS = 20.0


@dataclass(frozen=True, eq=False)
class Agent:
    """A model solved on one board.

    `values[goal][belief]` is indexed [own square, other's square]. Only L2 has two beliefs, and an
    `other`: the L1 agent that it expects to face.
    """

    board: Board
    beta: float
    discount: float
    values: tuple[tuple[Table, ...], ...]
    other: "Agent | None" = None

    def log_policy(self, own: Squares, other: Squares) -> Floats:
        """Log P(move) from joint positions (...): (goal, belief, ..., 8), -inf where illegal."""
        mine, theirs = self.board.moves[own], self.board.moves[other]
        if self.other:
            forecasts = np.exp(self.other.log_policy(other, own)[:, 0])
        else:
            forecasts = ((theirs >= 0) / (theirs >= 0).sum(-1, keepdims=True))[None]
        # An illegal move is numbered -1. It reads some other entry, which then gets no weight.
        after = mine[..., :, None] * self.board.arena.size + theirs[..., None, :]
        expected = np.array(
            [
                [
                    np.einsum("...ab,...b->...a", table.take(after, mode="wrap"), forecast)
                    for table, forecast in zip(tables, forecasts, strict=True)
                ]
                for tables in self.values
            ]
        )
        logits = np.where(mine >= 0, self.beta * (self.discount * expected - COSTS), -np.inf)
        logits -= logits.max(-1, keepdims=True)
        normalised: Floats = logits - np.log(np.exp(logits).sum(-1, keepdims=True))
        return normalised


def strictness_for(steps: int) -> float:
    """How much more exactly to solve for a path of this length, along which errors add up."""
    return 1.0 if steps <= _SHORT_PATH_STEPS else _LONG_PATH_STRICTNESS


def solve_agent(board: Board, model: str, parameters: Parameters, strictness: float = 1.0) -> Agent:
    """Solve a model on a board, on two threads, or recall the solution."""
    alpha, beta, gamma = parameters.alpha, parameters.beta, parameters.gamma or 0.0
    if model == "H1":
        return _heuristic(board, alpha * np.abs(board.points[:, None] - board.points), beta)

    from models_engine.planning import solver  # Loads Numba, which takes most of a second.

    if model == "H2":
        return _heuristic(board, alpha * solver.distances(board.arena), beta)
    settings = (alpha, beta, gamma, strictness)
    with ThreadPoolExecutor(2) as pool:
        by_goal = pool.map(lambda goal: solver.first_order(board.arena, goal, *settings), (0, 1))
        first = Agent(board, beta, gamma, tuple((tables[0],) for tables in by_goal))
        if model == "L1":
            return first
        by_belief = pool.map(lambda held: solver.second_order(board.arena, held, *settings), (0, 1))
        return Agent(board, beta, gamma, tuple(zip(*by_belief, strict=True)), first)


def _heuristic(board: Board, reward: Table, beta: float) -> Agent:
    return Agent(board, beta, 1.0, ((-reward,), (reward,)))
