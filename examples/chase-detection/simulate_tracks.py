"""Write simulated-tracks.csv: two dots, of which one may chase the other.

A chaser heads within `subtlety` degrees of its target, as in Gao, Newman and Scholl (2009), and the
target drifts and keeps its distance. In a wandering clip, each dot ignores the other.
"""

import csv
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

FPS, SECONDS = 10, 6
ARENA = np.array([400, 300])
MARGIN, STEP, TOO_CLOSE = 25, 10, 90  # pixels
SUBTLETIES = (0, 45, 90)
CLIPS_OF_EACH = 4

Floats = NDArray[np.float64]


def simulate(subtlety: int | None, rng: np.random.Generator) -> Floats:
    """Positions by frame, dot and axis. The first dot chases, unless `subtlety` is None."""
    dots = ARENA * rng.permutation([[0.25, rng.uniform(0.3, 0.7)], [0.75, rng.uniform(0.3, 0.7)]])
    headings, error, frames = rng.uniform(0, 2 * np.pi, 2), 0.0, [dots]
    for frame in range(FPS * SECONDS):
        gap = dots[1] - dots[0]
        bearing = np.arctan2(gap[1], gap[0])
        headings += rng.normal(0, 0.3, 2)
        speeds = np.full(2, float(STEP))
        if subtlety is not None:
            error = np.radians(rng.uniform(-subtlety, subtlety)) if frame % 3 == 0 else error
            headings[0] = bearing + error
            speeds[0] *= min(np.hypot(*gap) / TOO_CLOSE, 1)
            if np.hypot(*gap) < TOO_CLOSE:
                headings[1] += 0.4 * np.sin(bearing - headings[1])
        steps = speeds[:, None] * np.column_stack([np.cos(headings), np.sin(headings)])
        steps[(dots + steps < MARGIN) | (dots + steps > ARENA - MARGIN)] *= -1
        headings, dots = np.arctan2(steps[:, 1], steps[:, 0]), dots + steps
        frames.append(dots)
    return np.array(frames)


def main() -> None:
    clips: dict[str, int | None] = {"practice": 30, "catch": 0}
    for number in range(1, CLIPS_OF_EACH + 1):
        clips |= {f"chase{each}-{number}": each for each in SUBTLETIES} | {f"wander-{number}": None}
    rng = np.random.default_rng(1)
    with Path(__file__).with_name("simulated-tracks.csv").open("w", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(["clip", "time", "first_x", "first_y", "second_x", "second_y"])
        for name, subtlety in clips.items():
            for frame, dots in enumerate(simulate(subtlety, rng)):
                writer.writerow([name, frame / FPS, *dots.round().astype(int).ravel()])


if __name__ == "__main__":
    main()
