"""Belief over intentional states, and when it changed: Eq. 3 and 4."""

from collections.abc import Callable
from functools import cache
from itertools import product

import numpy as np

from models_engine.playground.motion.arrays import Floats, Ints, runs
from models_engine.progress import Progress, silent

LEARNING_RATE = 0.08
_FLAT = 1e-8
"""A change in belief this small is rounding."""


class JointBelief:
    """Eq. 3 exactly, over all 3^P states of P ordered pairs, given their `signs` (T, P).

    A state is numbered by its attitudes as base-3 digits. `leaders` (T,) is the likeliest state
    after each frame; of equally likely states, the one with more neutral pairs.
    """

    def __init__(self, signs: Ints, progress: Progress = silent) -> None:
        self._signs = signs.astype(np.intp)
        frames, pairs = signs.shape
        # States form a table: a row for the first half of the pairs and a column for the rest.
        split = pairs // 2
        self._rows, self._columns = _all_attitudes(split), _all_attitudes(pairs - split)
        asserted = np.abs(self._rows).sum(axis=1)[:, None] + np.abs(self._columns).sum(axis=1)
        log_belief = -np.log(asserted.size) - 1e-9 * asserted
        row_sums = np.arange(-split, split + 1)[:, None]

        self.leaders = np.empty(frames, np.intp)
        self._log_z = np.empty(frames)
        for frame, seen in enumerate(self._signs):
            factors = np.log1p(LEARNING_RATE * (row_sums + self._columns @ seen[split:]))
            log_belief += factors[self._rows @ seen[:split] + split]
            self.leaders[frame] = log_belief.argmax()
            # Underflow is slow, and states this unlikely add nothing to the sum.
            self._log_z[frame] = np.log(np.exp(np.maximum(log_belief, -60)).sum())
            log_belief -= self._log_z[frame]
            progress(frame + 1, frames)

    def attitudes(self, state: int) -> Ints:
        """Shape (P,): 1 for attraction, -1 for repulsion, 0 for neutrality."""
        row, column = divmod(state, len(self._columns))
        return np.concatenate([self._rows[row], self._columns[column]])

    def history(self, state: int) -> Floats:
        """Shape (T,): the belief in one state after each frame."""
        start = -np.log(len(self._rows) * len(self._columns))
        beliefs: Floats = np.exp(start + np.cumsum(self._log_growth(state, slice(None))))
        return beliefs

    def settled(self) -> Ints:
        """Shape (T,): the leading states, with each change moved back by Eq. 4."""
        return backtrack(self.leaders, lambda state, at: float(self._log_growth(state, at)))

    def _log_growth(self, state: int, frames: int | slice) -> Floats:
        agreement = self._signs[frames] @ self.attitudes(state)
        growth: Floats = np.log1p(LEARNING_RATE * agreement) - self._log_z[frames]
        return growth


def pair_belief(signs: Ints) -> tuple[Ints, Floats]:
    """One pair's settled attitude (T,) and the belief in each attitude (T, 3), given its signs.

    Past four objects the factor of Eq. 3 can be negative, so it becomes exp(rate * sum), under
    which each pair is independent. Index the beliefs by attitude: 0, 1 or -1.
    """
    totals = np.cumsum(signs, dtype=np.intp)
    scores = LEARNING_RATE * np.append(0, totals)[:, None] * np.array([0, 1, -1])
    log_belief = scores - np.logaddexp.reduce(scores, axis=1, keepdims=True)

    def growth(attitude: int, frame: int) -> float:
        # Attraction gains on the rest exactly when the sign is positive, even once rounded to 1.
        if attitude:
            return float(attitude * signs[frame])
        return float(log_belief[frame + 1, 0] - log_belief[frame, 0])

    return backtrack(np.sign(totals), growth), np.exp(log_belief[1:])


def backtrack(leaders: Ints, growth: Callable[[int, int], float]) -> Ints:
    """Eq. 4: date each change from when the old state began to fall and the new one to rise.

    `growth(state, frame)` has the sign of the change in that state's belief at that frame. The
    search goes no further back than the previous change.
    """
    settled, previous = leaders.copy(), 0
    for new, noticed, _ in runs(leaders)[1:]:
        old, frame = int(leaders[noticed - 1]), noticed
        while frame >= previous and growth(old, frame) < -_FLAT < _FLAT < growth(new, frame):
            frame -= 1
        previous = min(frame + 1, noticed)
        settled[previous:noticed] = new
    return settled


@cache
def _all_attitudes(pairs: int) -> Ints:
    return np.array(list(product((0, 1, -1), repeat=pairs)), np.intp).reshape(3**pairs, pairs)
