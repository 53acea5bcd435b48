"""A lab set keeps to the limits of a stimulus file, so that it can always be imported and run."""

import json
from bisect import bisect_left

from experiment_app.studies.files.recorded import MAX_POSITIONS
from models_engine.stimuli import StimulusSet
from models_engine.stimuli.mazes import MAX_MAZES
from models_engine.stimuli.reading import MAX_FILE_BYTES, MAX_STIMULI
from models_engine.stimuli.tracks import position_count


def excess(stimuli: StimulusSet) -> str:
    """What is too large, such as "600 mazes, above the limit of 500". Empty if nothing is."""
    if len(stimuli) > MAX_STIMULI:
        return f"{len(stimuli):,} stimuli, above the limit of {MAX_STIMULI:,}"
    if (positions := position_count(stimuli)) > MAX_POSITIONS:
        return f"{positions:,} positions in its tracks, above the limit of {MAX_POSITIONS:,}"
    content = stimuli.to_dict()
    if len(content.get("mazes", ())) > MAX_MAZES:
        return f"{len(content['mazes']):,} mazes, above the limit of {MAX_MAZES:,}"
    if len(json.dumps(content)) > MAX_FILE_BYTES:
        return f"a file size above the limit of {MAX_FILE_BYTES // 10**6} MB"
    return ""


def count_that_fit(stimuli: StimulusSet) -> int:
    """How many of the first stimuli are within the limits together."""

    def overflows(last: int) -> bool:
        return bool(excess(StimulusSet(stimuli.stimuli[: last + 1])))

    return bisect_left(range(len(stimuli)), True, key=overflows)
