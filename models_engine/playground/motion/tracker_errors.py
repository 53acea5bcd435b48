"""Warnings about what the tracker got wrong."""

from models_engine.playground.motion.arrays import length
from models_engine.playground.motion.preparation import Jump, Motion
from models_engine.playground.wording.phrases import name

MOST_LISTED = 10
PARTNERS_TRIED = 50
"""How many of the following jumps are tried as the other half of a swap."""


def tracker_warnings(motion: Motion) -> tuple[str, ...]:
    """Sentences on identity jumps and spikes, with {0}, {1}, ... for the objects."""
    jumps = list(motion.jumps)
    warnings: list[str] = []
    while jumps and len(warnings) < MOST_LISTED:
        jump = jumps.pop(0)
        partner = next(
            (other for other in jumps[:PARTNERS_TRIED] if _swapped(jump, other, motion.time_scale)),
            None,
        )
        if partner is None:
            what = f"{name(jump.index)} jumps at {jump.time:.1f} s, perhaps to another individual"
        else:
            jumps = [other for other in jumps if other is not partner]
            pair = f"{name(jump.index)} and {name(partner.index)}"
            what = f"{pair} seem to swap identities at {jump.time:.1f} s, and may stay swapped"
        warnings.append(f"{what}. The jump was not counted as movement.")
    if jumps:
        warnings.append(f"{_were(len(jumps), 'more jump')} treated in the same way.")
    if motion.spikes:
        warnings.append(f"{_were(motion.spikes, 'stray point')} left out.")
    return tuple(warnings)


def _were(count: int, noun: str) -> str:
    return f"One {noun} was" if count == 1 else f"{count:,} {noun}s were"


def _swapped(first: Jump, second: Jump, time_scale: float) -> bool:
    """Whether each landed about where the other left, at about the same time."""
    miss = length(first.end - second.start) + length(second.end - first.start)
    close_in_time = second.time - first.time < time_scale
    exchanged = bool(miss < length(first.end - first.start))
    return first.index != second.index and close_in_time and exchanged
