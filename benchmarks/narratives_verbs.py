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
from models_engine.playground.arrays import Floats, Ints
from models_engine.playground.manner import RATE, manner
from models_engine.playground.tracks import Track
from models_engine.playground.verbs import (
    SOLO,
    WEIGHTS_FILE,
    VerbModel,
    sampled,
    standardized,
    verb_similarity,
)

SHRINKAGE = 0.3
AXES = 28
TEMPERATURE = 2.5
BORROWED_CLIPS = 6
"""A verb's mean in each regime is pulled towards its overall mean as if by this many clips."""
FOLDS = 20
CREDIT = (
    "Fitted by benchmarks/narratives_verbs.py to Triangle Charades clips: Roemmele, "
    "Archer-McClellan and Gordon 2014; BSD-2-Clause, (c) 2022 University of Southern California."
)


def measure(clips: list[Recording]) -> tuple[Floats, Ints]:
    """Manners (versions, clips, measures), the clip as it is coming first, and each one's verb."""
    manners = np.array([[manner(v) for v in _versions(clip)] for clip in clips]).swapaxes(0, 1)
    return manners, np.unique([clip.truth["verb"] for clip in clips], return_inverse=True)[1]


def fit(manners: Floats, verbs: Ints) -> VerbModel:
    """Shrunken linear discriminants, one for clips where both move and one where one does."""
    centre, spread = manners[0].mean(axis=0), manners[0].std(axis=0) + 1e-6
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
            (pooled + covariance) / 2 + SHRINKAGE * np.eye(len(pooled)), means.T
        )
        intercepts = 0.8 * np.log(counts) - (means.T * slopes).sum(axis=0) / (2 * TEMPERATURE)
        weights.append(np.vstack([slopes / TEMPERATURE, intercepts]))
    return VerbModel(centre, spread, np.array(weights), _axes(scores - overall[verbs], overall))


def _axes(residuals: Floats, means: Floats) -> Floats:
    """Fisher's directions, the more telling ones a little longer."""
    within = np.cov(np.concatenate(residuals).T) + SHRINKAGE * np.eye(means.shape[1])
    whitening = np.linalg.inv(np.linalg.cholesky(within)).T
    _, strengths, directions = np.linalg.svd((means - means.mean(axis=0)) @ whitening, False)
    axes: Floats = whitening @ directions[:AXES].T * (strengths[:AXES] / strengths[0]) ** 0.4
    return axes


def cross_validated(manners: Floats, verbs: Ints) -> Floats:
    """The similarity of each two clips by a model that saw neither.

    Leaving out one clip at a time would flatter the model: each of two would vouch for the other.
    """
    folds = np.arange(verbs.size) % FOLDS
    similarity = np.empty((verbs.size, verbs.size))
    for pair in combinations(range(FOLDS), 2):
        unseen = np.isin(folds, pair)
        model = fit(manners[:, ~unseen], verbs[~unseen])
        similarity[np.ix_(unseen, unseen)] = verb_similarity(model.describe(manners[0, unseen]))
    return similarity


def _versions(clip: Recording) -> list[Floats]:
    """The clip, and versions that are faster, slower, cut short, smaller, larger and coarser."""
    pair, end = (
        (Track.of(clip.trajectory, 0), Track.of(clip.trajectory, 1)),
        clip.trajectory.duration,
    )
    whole = sampled(pair, 0, end)
    instants = np.linspace(0, end, round(10 * end) + 2)
    first, second = (Track(instants, track.at(instants)) for track in pair)
    return [
        whole,
        *(sampled(pair, 0, end, RATE * stretch) for stretch in (0.7, 1.4)),
        *(sampled(pair, 0, share * end) for share in (0.75, 0.9)),
        *(whole[0] + (whole - whole[0]) * size for size in (0.88, 1.12)),
        sampled((first, second), 0, end),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recordings", type=Path, help="the folder that holds charades/")
    parser.add_argument("--write", action="store_true", help=f"replace {WEIGHTS_FILE.name}")
    parser.add_argument("--json", action="store_true")
    arguments = parser.parse_args()
    manners, verbs = measure(charades(arguments.recordings))
    rate = top_five(cross_validated(manners, verbs), verbs.tolist())
    print(
        json.dumps({"top_five": rate})
        if arguments.json
        else f"Cross-validated top-5 rate: {rate:.1%}"
    )
    if arguments.write:
        arrays = {key: value.round(4).tolist() for key, value in vars(fit(manners, verbs)).items()}
        WEIGHTS_FILE.write_text(
            json.dumps({"credit": CREDIT, **arrays}, separators=(",", ":")) + "\n"
        )


if __name__ == "__main__":
    main()
