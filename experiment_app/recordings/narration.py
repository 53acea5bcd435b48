"""Analyse one recording: read its files, work out its story, and store what its pages need."""

from dataclasses import asdict, replace
from typing import Any

from experiment_app.models import Analysis
from experiment_app.recordings.behaviours import store_measures
from experiment_app.recordings.chunks import write_part
from experiment_app.recordings.playback import Playback
from experiment_app.recordings.stories import read_tracks
from models_engine.playground import Trajectory, narrate
from models_engine.playground.analysis import progress_between
from models_engine.progress import Progress


def analyse(analysis: Analysis, progress: Progress) -> None:
    """Each result is saved as it comes, so the page shows the tracks before the story."""
    progress(2, 100)
    recording, reading = analysis.recording, read_tracks(analysis.recording)
    layout, trajectory = asdict(reading.layout), reading.trajectory
    if trajectory is None:
        assert reading.error
        problem = str(reading.error) if recording.joined else "\n".join(reading.error.shown)
        _save(analysis, layout=layout, needs=reading.needs or "", error=problem)
        return
    progress(20, 100)
    playback = Playback(trajectory, reading.layout.format)
    coverage = [asdict(seen) for seen in trajectory.coverage()]
    write_part(analysis, "picture", playback.picture())
    write_part(analysis, "coverage", coverage)
    _save(analysis, layout=layout, facts=_facts(trajectory, coverage))

    story = narrate(trajectory, analysis.method, progress_between(progress, 25, 75))
    write_part(analysis, "story", story.to_stored())
    write_part(analysis, "outline", replace(story, relations=()).to_stored())
    store_measures(
        analysis, reading, story, recording.collection.chase, progress_between(progress, 75, 85)
    )
    player = playback.player(story)
    write_part(analysis, "player", player)
    for number, window in enumerate(playback.windows(story)):
        progress_between(progress, 85, 100)(number, len(player["starts"]))
        write_part(analysis, f"window {number}", window)
    _save(analysis, finished=True, outdated=False)


def _save(analysis: Analysis, **fields: Any) -> None:
    """Unlike `save`, this does not bring back an analysis that has been deleted."""
    Analysis.objects.filter(pk=analysis.pk).update(**fields)


def _facts(trajectory: Trajectory, coverage: list[dict[str, Any]]) -> dict[str, Any]:
    return {
        "objects": len(trajectory.objects),
        "most_present": trajectory.most_present,
        "duration": trajectory.duration,
        "start": trajectory.start,
        "rate": trajectory.rate,
        "gaps": sum(seen["gaps"] for seen in coverage),
        "longest_gap": max(seen["longest_gap"] for seen in coverage),
        "unit": trajectory.unit,
        "notes": trajectory.notes,
    }
