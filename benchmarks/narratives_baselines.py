"""The simplest reasonable answer to each question, for comparison with the two methods."""

from itertools import permutations

import numpy as np

from benchmarks.narratives_scores import Entry
from models_engine.playground import Trajectory
from models_engine.playground.inference.relations import RELATION_NAMES
from models_engine.playground.motion.arrays import Floats, length, runs


def net_movement(trajectory: Trajectory) -> float:
    """How far the first object moved towards the second, less away from it."""
    cosines, lengths = _steps(trajectory, 0, 1)
    return float(cosines @ lengths)


def heading_cue(trajectory: Trajectory, agent: int) -> float:
    """The mean cosine between one of two objects' heading and the line to the other."""
    return float(_steps(trajectory, agent, 1 - agent)[0].mean())


def heading_threshold(trajectory: Trajectory) -> Entry:
    """A story in which every brisk step within 45 degrees of someone, or of away, is a relation."""
    every = max(round(trajectory.rate / 5), 1)
    sparse = Trajectory(
        trajectory.objects, trajectory.times[::every], trajectory.positions[::every]
    )
    brisk = np.nanmean(length(np.diff(sparse.positions, axis=0))) / 2
    relations = []
    for agent, target in permutations(range(len(sparse.objects)), 2):
        cosines, lengths = _steps(sparse, agent, target)
        signs = np.sign(cosines).astype(np.intp) * (np.abs(cosines) > 0.707) * (lengths > brisk)
        relations += [
            {
                "agent": sparse.objects[agent],
                "target": sparse.objects[target],
                "relation": RELATION_NAMES[sign],
                "start": sparse.times[start],
                "end": sparse.times[stop],
            }
            for sign, start, stop in runs(signs)
            if sign
        ]
    return {"duration": trajectory.duration, "relations": relations}


def nearest_neighbours(measures: Floats) -> Floats:
    """Similarity as closeness in standardised measures, with nothing fitted to labels."""
    scores = (measures - measures.mean(axis=0)) / (measures.std(axis=0) + 1e-9)
    return np.array([-((scores - row) ** 2).sum(axis=1) for row in scores])


def _steps(trajectory: Trajectory, agent: int, target: int) -> tuple[Floats, Floats]:
    """Each step's cosine with the line to the target, and its length; zero across gaps."""
    steps = np.nan_to_num(np.diff(trajectory.positions[:, agent], axis=0))
    lines = np.nan_to_num(trajectory.positions[:-1, target] - trajectory.positions[:-1, agent])
    return (steps * lines).sum(axis=1) / (length(steps) * length(lines) + 1e-12), length(steps)
