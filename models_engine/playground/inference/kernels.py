"""Compiled loops. Import this inside functions: Numba is slow to load, and only inference needs it.

The pair scores take the versions of a `target`'s track (frames, COLUMNS, versions), and `agents`
(frames, agents, COLUMNS, versions). Agents that are left as they were have one version, for all.
"""

from typing import Any, NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from models_engine.playground.motion.preparation import moving_weight

Array = NDArray[Any]
X, Y, HEADING_X, HEADING_Y, SPEED = range(COLUMNS := 5)
"""Headings have length 1 in motion and 0 at rest. Speeds are in spacings per time scale."""
BEST_BOUT, PURSUIT, APPROACH, AVOIDANCE = range(STATISTICS := 4)
ZERO, ONE, TINY = np.float32(0), np.float32(1), np.float32(1e-5)
FAR_AWAY = np.float32(1e4)

kernel = njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
inlined = njit(inline="always", fastmath=True, error_model="numpy")
exact_kernel = njit(cache=True, nogil=True, error_model="numpy")
"""For loops that meet NaN, which `fastmath` assumes away."""
_moving_weight = njit(moving_weight, inline="always")


class Weights(NamedTuple):
    """See `parameters`. `step` is the time between frames, in time scales."""

    aim: np.float32
    close_aim: np.float32
    retreat: np.float32
    mismatch: np.float32
    saturation: np.float32
    idle: np.float32
    bout: np.float32
    step: np.float32


@exact_kernel
def replay(
    positions: Array, velocities: Array, frames: Array, tempos: Array, origins: Array
) -> tuple[Array, Array]:
    """A looped track at frame × tempo + origin, for each frame and each version's two numbers."""
    places = np.empty((frames.size, tempos.size), positions.dtype)
    moves = np.empty_like(places)
    for row in range(frames.size):
        for v in range(tempos.size):
            source = int(np.rint(frames[row] * tempos[v] + origins[v])) % positions.size
            places[row, v], moves[row, v] = positions[source], velocities[source]
    return places, moves


@exact_kernel
def columns(positions: Array, velocities: Array, resting_speed: Any, time_scale: Any) -> Array:
    """(frames, COLUMNS, versions) from complex arrays. An absent object is at rest and far away."""
    frames, count = positions.shape
    table = np.empty((frames, COLUMNS, count), np.float32)
    for frame in range(frames):
        for v in range(count):
            place, velocity = positions[frame, v], velocities[frame, v]
            x, y, dx, dy = place.real, place.imag, velocity.real, velocity.imag
            if np.isnan(x):
                x, y, dx, dy = FAR_AWAY, ZERO, ZERO, ZERO
            speed = np.sqrt(dx * dx + dy * dy)
            to_heading = _moving_weight(speed, resting_speed) / (speed + np.float32(1e-12))
            table[frame, X, v], table[frame, Y, v] = x, y
            table[frame, HEADING_X, v] = dx * to_heading
            table[frame, HEADING_Y, v] = dy * to_heading
            table[frame, SPEED, v] = speed * time_scale
    return table


@inlined
def _frame_scores(agent: Any, target: Any, pace: Any, w: Weights) -> Any:
    """One frame's evidence for (close pursuit, sustained pursuit, approach, avoidance).

    Aiming at the target counts in proportion to closeness, because a heading that stays on a near
    target must be steered, whereas a straight course stays on a far one. Aiming elsewhere counts
    against in full. A pursuit also needs the target to be moving.
    """
    dx, dy = target[X] - agent[X], target[Y] - agent[Y]
    distance = np.sqrt(dx * dx + dy * dy) + TINY
    per_distance = ONE / distance
    aim = (dx * agent[HEADING_X] + dy * agent[HEADING_Y]) * per_distance
    retreat = (dx * target[HEADING_X] + dy * target[HEADING_Y]) * per_distance
    moving = agent[HEADING_X] * agent[HEADING_X] + agent[HEADING_Y] * agent[HEADING_Y]
    target_moving = target[HEADING_X] * target[HEADING_X] + target[HEADING_Y] * target[HEADING_Y]
    closeness = agent[SPEED] / (pace + distance + w.mismatch * abs(agent[SPEED] - target[SPEED]))
    in_range = min(closeness * w.saturation, ONE)

    # The 16th power of the cosine is a bonus for aiming within about 15 degrees.
    precision = max(aim, ZERO) * aim
    precision *= precision
    precision *= precision
    close = aim + precision * precision + moving * (w.retreat * retreat - w.close_aim)
    sustained = aim + moving * (w.retreat * retreat - w.aim)
    towards, away = aim - moving * w.aim, -aim - moving * w.aim
    return (
        (min(close, close * closeness * target_moving) - w.idle) * w.step,
        (min(sustained, sustained * in_range * target_moving) - w.idle) * w.step,
        (min(towards, towards * in_range) - w.idle) * w.step,
        (min(away, away * in_range) - w.idle) * w.step,
    )


@inlined
def _row(array: Array, k: int) -> Any:
    return array[X, k], array[Y, k], array[HEADING_X, k], array[HEADING_Y, k], array[SPEED, k]


@inlined
def _store(array: Array, k: int, scores: Any) -> None:
    array[0, k], array[1, k], array[2, k], array[3, k] = scores


@kernel
def statistics(agents: Array, target: Array, paces: Array, w: Weights) -> Array:
    """(agents, STATISTICS, versions). `paces` are the agents' own.

    BEST_BOUT is a scan statistic: the largest sum of close pursuit over any interval. The rest are
    the best total over any set of intervals, less a cost for each (a two-state Viterbi score).
    """
    frames, _, count = target.shape
    best = np.zeros((paces.size, STATISTICS, count), np.float32)
    running = np.full_like(best, -w.bout)
    scores = np.empty((STATISTICS, count), np.float32)
    for frame in range(frames):
        now = target[frame]
        for k in range(paces.size):
            agent, pace = agents[frame, k], paces[k]
            # Two loops, so that the compiler can vectorise each.
            if agent.shape[1] == 1:
                real = _row(agent, 0)
                for v in range(count):
                    _store(scores, v, _frame_scores(real, _row(now, v), pace, w))
            else:
                for v in range(count):
                    _store(scores, v, _frame_scores(_row(agent, v), _row(now, v), pace, w))
            for statistic in range(STATISTICS):
                ending_here, so_far = running[k, statistic], best[k, statistic]
                carried, cost = (ZERO, ZERO) if statistic == BEST_BOUT else (ONE, w.bout)
                for v in range(count):
                    total = max(ending_here[v], carried * so_far[v] - cost) + scores[statistic, v]
                    ending_here[v], so_far[v] = total, max(so_far[v], total)
    return best


@kernel
def segments(agents: Array, target: Array, paces: Array, w: Weights) -> Array:
    """The intervals behind the PURSUIT statistic, the latest of each pairing first.

    Rows are (agent, version, first frame, frame past the last, summed close pursuit).
    """
    frames, _, count = target.shape
    found = [0.0][:0]
    began, strength = np.empty(frames, np.intp), np.zeros(frames + 1)
    for k in range(paces.size):
        for v in range(count):
            ending_here, so_far, start = ZERO, ZERO, 0
            for frame in range(frames):
                agent = _row(agents[frame, k], min(v, agents.shape[3] - 1))
                close, sustained, _, _ = _frame_scores(agent, _row(target[frame], v), paces[k], w)
                strength[frame + 1] = strength[frame] + max(close, ZERO)
                if frame == 0 or so_far - w.bout > ending_here:
                    ending_here, start = so_far - w.bout, frame
                ending_here += sustained
                began[frame] = start if ending_here > so_far else -1
                so_far = max(so_far, ending_here)
            stop = frames
            while stop > 0:
                start = began[stop - 1]
                if start < 0:
                    stop -= 1
                    continue
                total = strength[stop] - strength[start]
                found.extend([float(k), float(v), float(start), float(stop), total])
                stop = start
    return np.array(found).reshape(-1, 5)


@kernel
def forward_backward(likelihood: Array, prior: Array, fresh: Array) -> Array:
    """`chains.posterior`, with its axes reversed: (states, chains, steps).

    The chain is reversible, so the backward pass is the forward pass on reversed time.
    """
    states, chains, steps = likelihood.shape
    result = np.empty_like(likelihood)
    seen = np.empty((steps, states), np.float32)
    forward, backward = np.empty_like(seen), np.empty_like(seen)
    for chain in range(chains):
        for state in range(states):
            for step in range(steps):
                seen[step, state] = likelihood[state, chain, step]
            forward[0, state] = backward[-1, state] = prior[state]
        for step in range(1, steps):
            _predict(forward, seen, step - 1, step, fresh)
            _predict(backward, seen, steps - step, steps - step - 1, fresh)
        for step in range(steps):
            total = ZERO
            for state in range(states):
                seen[step, state] *= forward[step, state] * backward[step, state] / prior[state]
                total += seen[step, state]
            for state in range(states):
                result[state, chain, step] = seen[step, state] / total
    return result


@inlined
def _predict(weights: Array, likelihood: Array, last: int, step: int, fresh: Array) -> None:
    """Fill in each state's weight before `step` is seen, from the step that was seen `last`."""
    total = ZERO
    for state in range(fresh.size):
        total += weights[last, state] * likelihood[last, state]
    for state in range(fresh.size):
        weights[step, state] = weights[last, state] * likelihood[last, state] / total + fresh[state]


@kernel
def viterbi_steps(score: Array, evidence: Array, costs: Array) -> Array:
    """Advance `chains.best_path`'s `score` in place, and return each state's best predecessor.

    `costs` holds a table for each frame of `evidence`, or one for all.
    """
    came_from, before = np.zeros(evidence.shape, np.intp), np.empty_like(score)
    for frame in range(len(evidence)):
        table = min(frame, len(costs) - 1)
        for state in range(score.size):
            before[state] = score[state]
        for new in range(score.size):
            best = before[0] - costs[table, new, 0]
            for old in range(1, score.size):
                option = before[old] - costs[table, new, old]
                if option > best:
                    best, came_from[frame, new] = option, old
            score[new] = best + evidence[frame, new]
    return came_from
