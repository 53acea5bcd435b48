"""Cut a clip from a recording, and add it to a study's stimuli."""

from typing import Any

from experiment_app.jobs.queue import Cancelled
from experiment_app.models import Job, Recording, Study
from experiment_app.recordings.stories import read_tracks
from experiment_app.studies.forms.parts import located
from experiment_app.studies.stimuli import add_clip
from models_engine.errors import InputError
from models_engine.playground.readers import y_points_down
from models_engine.progress import Progress
from models_engine.stimuli.cutting import cut_clip


def finish(job: Job, outputs: list[Any], progress: Progress) -> None:
    """The job belongs to the study's team. Its input `clip` holds arguments of `cut_clip`."""
    recording = Recording.objects.filter(pk=job.inputs["recording"], complete=True).first()
    study = Study.objects.filter(team=job.team_id).first()
    if recording is None or study is None or job.user is None:
        raise Cancelled
    reading = read_tracks(recording)
    if reading.trajectory is None:
        raise InputError(str(reading.error))
    clip = cut_clip(
        reading.trajectory,
        y_down=y_points_down(reading.trajectory, reading.layout.format),
        factors={"tracks": "simulated"} if recording.simulated else {},
        **job.inputs["clip"],
    )
    progress(9, 10)
    try:
        add_clip(study, clip, job.user)
    except InputError as error:
        raise located(error) from None
