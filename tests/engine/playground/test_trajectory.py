import numpy as np
import pytest

from models_engine.errors import InputError
from models_engine.playground.trajectory import Coverage, Trajectory


def test_summary_of_a_recording_with_a_gap_and_a_late_arrival():
    positions = np.ones((5, 2, 2))
    positions[1:3, 0, 0] = positions[:3, 1] = np.nan
    recording = Trajectory(("a", "b"), 10 + np.arange(5) / 2, positions)
    assert (recording.duration, recording.rate, recording.most_present) == (2, 2, 2)
    assert np.isnan(recording.positions[1, 0]).all()
    assert recording.coverage() == (Coverage("a", 3, 0, 2, 1, 1.5), Coverage("b", 2, 1.5, 2, 0, 0))


@pytest.mark.parametrize(
    ("objects", "times", "value", "message"),
    [
        (("a", "a"), [0, 1], 0, "same name"),
        (("a", "b"), [1, 1], 0, "later than"),
        (("a",), [0, 1], 0, "shape"),
        (("a", "b"), [0, 1], np.inf, "finite"),
    ],
)
def test_invalid_recordings_are_refused(objects, times, value, message):
    with pytest.raises(InputError, match=message):
        Trajectory(objects, times, np.full((2, 2, 2), value))
