"""Fit the verb model that compares two-object recordings, and cross-validate it.

python benchmarks/narratives_verbs.py RECORDINGS [--write]
"""

import argparse
import json
from itertools import combinations
from pathlib import Path

import numpy as np

from benchmarks.narratives_data import Recording, charades
from benchmarks.narratives_scores import top_five
from models_engine.playground.motion.arrays import Bools, Floats, Ints
from models_engine.playground.motion.preparation import prepare
from models_engine.playground.motion.tracks import Track
from models_engine.playground.similarity.manner import RATE
from models_engine.playground.similarity.signature import clip_of
from models_engine.playground.similarity.verbs import (
    SOLO,
    WEIGHTS_FILE,
    VerbModel,
    describe,
    sampled,
    standardized,
    verb_similarity,
    views,
)
from models_engine.playground.trajectory import Trajectory

SHRINKAGES, VERSIONS = (0.3, 1.0), (8, 2)
"""For each view, the ridge on its covariance, and how many versions of a clip it is fitted to."""
SET_ASIDE = 165
"""Clips left out of the searches for the motifs, their model and how the views are joined."""
AXES = (28, 144)
TEMPERATURE = 2.5
BORROWED_CLIPS = 6
"""A verb's mean in each regime is pulled towards its overall mean as if by this many clips."""
FOLDS = 20
CREDIT = (
    "Fitted by benchmarks/narratives_verbs.py to Triangle Charades clips: Roemmele, "
    "Archer-McClellan and Gordon 2014; BSD-2-Clause, (c) 2022 University of Southern California."
)


def measure(clips: list[Recording]) -> tuple[list[Floats], Ints]:
    """For each view (versions, clips, measures), the clip as it is coming first; and the verbs."""
    seen = [[views(version) for version in _versions(clip)] for clip in clips]
    measures = [
        np.array([[version[view] for version in clip[:count]] for clip in seen]).swapaxes(0, 1)
        for view, count in enumerate(VERSIONS)
    ]
    return measures, np.unique([clip.truth["verb"] for clip in clips], return_inverse=True)[1]


def fit(measures: list[Floats], verbs: Ints, chosen: Bools) -> list[VerbModel]:
    """A model for each view, from the `chosen` clips."""
    return [
        _fit(view[:, chosen], verbs[chosen], shrinkage, count)
        for view, shrinkage, count in zip(measures, SHRINKAGES, AXES, strict=True)
    ]


def _fit(manners: Floats, verbs: Ints, shrinkage: float, count: int) -> VerbModel:
    """Shrunken linear discriminants, one for clips where both move and one where one does."""
    centre, spread = manners[0].mean(axis=0), manners[0].std(axis=0) + 1e-3
    scores = standardized(manners, centre, spread)
    clips, members = scores.mean(axis=0), np.eye(verbs.max() + 1)[verbs]
    overall = members.T @ clips / members.sum(axis=0)[:, None]

    regimes = []
    for chosen in (manners[0, :, 0] <= SOLO, manners[0, :, 0] > SOLO):
        counts = members[chosen].sum(axis=0) + BORROWED_CLIPS
        borrowed = overall + (clips - overall[verbs])[chosen].mean(axis=0)
        means = (members[chosen].T @ clips[chosen] + BORROWED_CLIPS * borrowed) / counts[:, None]
        residuals = np.concatenate(scores[:, chosen] - means[verbs[chosen]])
        regimes.append((means, np.cov(residuals.T), counts))
    pooled = (regimes[0][1] + regimes[1][1]) / 2

    weights = []
    for means, covariance, counts in regimes:
        slopes = np.linalg.solve(
            (pooled + covariance) / 2 + shrinkage * np.eye(len(pooled)), means.T
        )
        intercepts = 0.8 * np.log(counts) - (means.T * slopes).sum(axis=0) / (2 * TEMPERATURE)
        weights.append(np.vstack([slopes / TEMPERATURE, intercepts]))
    axes = _axes(scores, overall, verbs, shrinkage, count)
    return VerbModel(centre, spread, np.array(weights), axes)


def _axes(scores: Floats, means: Floats, verbs: Ints, shrinkage: float, count: int) -> Floats:
    """`count` directions, scaled so that clips of one verb vary about alike along each.

    Fewer than there are verbs are Fisher's, the more telling ones a little longer. More are the
    principal components, which also keep what the verbs' means do not tell apart.
    """
    within = np.cov(np.concatenate(scores - means[verbs]).T) + shrinkage * np.eye(means.shape[1])
    if count < len(means):
        between = means - means.mean(axis=0)
        slopes = np.linalg.solve(within, between.T)
        mixtures, squares, _ = np.linalg.svd(between @ slopes)
        axes: Floats = slopes @ mixtures[:, :count] / squares[:count] ** 0.3
    else:
        rows = np.concatenate(scores)
        main = np.linalg.eigh(rows.T @ rows)[1][:, -count:]
        axes = main @ np.linalg.inv(np.linalg.cholesky(main.T @ within @ main)).T
    return axes


def cross_validated(measures: list[Floats], verbs: Ints) -> Floats:
    """The similarity of each two clips by a model that saw neither, as they are and at 10 Hz.

    Leaving out one clip at a time would flatter the model: each of two would vouch for the other.
    """
    folds = np.arange(verbs.size) % FOLDS
    similarity = np.empty((2, verbs.size, verbs.size))
    for pair in combinations(range(FOLDS), 2):
        unseen = np.isin(folds, pair)
        models = fit(measures, verbs, ~unseen)
        for version, result in enumerate(similarity):
            described = describe(models, [view[version, unseen] for view in measures])
            result[np.ix_(unseen, unseen)] = verb_similarity(described)
    return similarity


def rates(measures: list[Floats], verbs: Ints) -> dict[str, float]:
    """Cross-validated top-5 rates. A smaller pool, with fewer clips of a verb, scores less."""
    whole, slow = cross_validated(measures, verbs)
    order = np.random.default_rng(99).permutation(verbs.size)
    halves = np.array_split(order, 2)
    return {
        "cross-validated": top_five(whole, verbs.tolist()),
        "cross-validated, set aside": top_five(whole, verbs.tolist(), order[:SET_ASIDE]),
        "cross-validated, at 10 Hz": top_five(slow, verbs.tolist()),
        "cross-validated, pools of half the size": float(
            np.mean([top_five(whole[np.ix_(half, half)], verbs[half].tolist()) for half in halves])
        ),
    }


def _places(trajectory: Trajectory) -> Floats:
    """What the model is shown of a clip when it is narrated."""
    places = clip_of(trajectory, prepare(trajectory))
    if places is None:
        raise ValueError("This recording is not a short clip of two objects.")
    return places


def _resampled(trajectory: Trajectory, rate: float) -> Trajectory:
    times = np.linspace(
        trajectory.times[0], trajectory.times[-1], round(rate * trajectory.duration) + 2
    )
    places = [Track.of(trajectory, index).at(times) for index in (0, 1)]
    return Trajectory(trajectory.objects, times, np.stack(places, axis=1))


def _versions(clip: Recording) -> list[Floats]:
    """The clip, and versions that are coarser, faster, slower, cut short, smaller and larger."""
    whole = _places(clip.trajectory)
    times = np.arange(len(whole)) / RATE
    pair = Track(times, whole[:, 0]), Track(times, whole[:, 1])
    return [
        whole,
        _places(_resampled(clip.trajectory, 10)),
        *(sampled(pair, 0, times[-1], RATE * stretch) for stretch in (0.7, 1.4)),
        *(sampled(pair, 0, share * times[-1]) for share in (0.75, 0.9)),
        *(whole[0] + (whole - whole[0]) * size for size in (0.88, 1.12)),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recordings", type=Path, help="the folder that holds charades/")
    parser.add_argument("--write", action="store_true", help=f"replace {WEIGHTS_FILE.name}")
    parser.add_argument("--json", action="store_true")
    arguments = parser.parse_args()
    measures, verbs = measure(charades(arguments.recordings))
    if arguments.write:
        models = fit(measures, verbs, np.ones(verbs.size, bool))
        arrays = {
            f"{key} {view}": value.astype(np.float32 if value.ndim == 1 else np.float16)
            for view, model in enumerate(models)
            for key, value in vars(model).items()
        }
        np.savez_compressed(WEIGHTS_FILE, allow_pickle=False, credit=CREDIT, **arrays)
    found = rates(measures, verbs)
    lines = (f"Top-5 rate, {name}: {rate:.1%}" for name, rate in found.items())
    print(json.dumps(found) if arguments.json else "\n".join(lines))


if __name__ == "__main__":
    main()
