"""The narrator as an observer, so that its reading of a clip can be compared with people's."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from models_engine.observers import CLIP, Observer, Posterior
from models_engine.stimuli import AnyStimulus, TrackClip


class Pursuit(Observer):
    """Pursuit strength: the share of a clip in which an agent approaches a target.

    Time spent avoiding that target is taken off, and each spell counts by its confidence. A clip
    has the strength of its strongest pursuer.
    """

    name = "pursuit"
    source = "after Crick and Scassellati (2008)"
    kinds = (TrackClip.kind,)
    hypotheses = ("chase", "no_chase")
    description = (
        "Infers from heading and steering who approaches or avoids whom, and gives the share of "
        "the clip that one agent spends in pursuit of another."
    )

    def refusals(self, stimulus: AnyStimulus) -> list[str]:
        alone = ["it has one agent, and this model needs two."] * (len(stimulus.agents) < 2)
        return super().refusals(stimulus) or alone

    def until(self, stimulus: AnyStimulus, at: float) -> AnyStimulus:
        """The narrator looks both ways in time, so it must not be shown what follows a pause."""
        assert isinstance(stimulus, TrackClip)
        frames = int(at * stimulus.fps + 1e-9) + 1
        return replace(stimulus, tracks=tuple(track[:frames] for track in stimulus.tracks))

    def posterior(self, stimulus: AnyStimulus, parameters: Mapping[str, float]) -> Posterior:
        assert isinstance(stimulus, TrackClip)
        by_agent = dict(zip(stimulus.agents, _strengths(stimulus), strict=True))
        strengths = {CLIP: max(by_agent.values()), **by_agent}
        return {agent: np.array([[p, 1 - p]]) for agent, p in strengths.items()}


def _strengths(clip: TrackClip) -> list[float]:
    from models_engine.playground import Trajectory, narrate  # Loads SciPy and Numba.

    points = [[point or (np.nan, np.nan) for point in track] for track in clip.tracks]
    positions = np.array(points, dtype=np.float64).swapaxes(0, 1)
    trajectory = Trajectory(clip.agents, np.arange(len(positions)) / clip.fps, positions)
    net = np.zeros((len(clip.agents),) * 2)
    if (trajectory.present.sum(axis=1) > 1).sum() > 1:  # Two agents were seen to move together.
        for relation in narrate(trajectory).relations:
            share = relation.duration / trajectory.duration
            net[relation.agent, relation.target] += relation.sign * relation.confidence * share
    return list(net.max(axis=1).clip(0, 1))


OBSERVERS = (Pursuit(),)
