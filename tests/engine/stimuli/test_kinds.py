"""Stimuli other than a pair of walkers, and sets that mix kinds."""

from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from models_engine.errors import InputError
from models_engine.planning import predict
from models_engine.stimuli import parse_stimuli

WALK = {"id": "walk", "maze": "hall", "a": [[0, 0], [0, 1]], "b": [[1, 2], [1, 1]]}
DOTS = {
    "id": "dots",
    "kind": "tracks",
    "fps": 2,
    "size": [10, 5],
    "tracks": {"a": [[0, 0], None, [1.5, 0.1]], "b": [[9, 5], [8, 4], [7, 3]]},
}
FILM = {"id": "film", "kind": "video", "file": "f.mp4", "sha256": "a" * 64, "seconds": 2.5}


def parse(*entries):
    return parse_stimuli({"mazes": {"hall": ["...", "..."]}, "stimuli": list(entries)})


@pytest.mark.parametrize("entries", [(WALK, DOTS, FILM), (FILM, WALK), (DOTS,)])
def test_a_set_of_any_kinds_survives_its_json_form(entries):
    stimuli = parse(*entries)
    again = parse_stimuli(stimuli.to_dict())
    assert (again, again.notes, again.digest) == (stimuli, (), stimuli.digest)


def test_a_clip_flips_within_its_arena():
    [clip] = parse(DOTS)
    assert clip.flipped().tracks[0] == ((0, 5), None, (1.5, 4.9))
    assert (clip.flipped().flipped(), clip.seconds(step_ms=450)) == (clip, 1)


@pytest.mark.parametrize(
    ("entry", "reason"),
    [
        (WALK | {"a": [[0, 0], [0, 0]]}, "stands still"),
        ({key: WALK[key] for key in ("id", "maze", "a")}, "it has one agent"),
        (DOTS, "of the kind tracks"),
    ],
)
def test_a_stimulus_may_be_one_that_the_planners_refuse(entry, reason):
    stimuli = parse(entry)
    with pytest.raises(InputError, match=reason):
        predict(stimuli, "L2")


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        (DOTS | {"fps": 0}, '"fps" is 0'),
        (DOTS | {"size": [8, 5]}, "frame 0 of track b is .* inside the arena"),
        (DOTS | {"tracks": {"a": [None, None]}}, "never in view"),
        (DOTS | {"tracks": {"cat": [[0, 0], [1, 1]]}}, "named a, b and so on"),
        (FILM | {"sha256": None}, "f.mp4, has not been uploaded"),
        (FILM | {"agents": {"b": "The dog"}}, '"agents" must give'),
    ],
)
def test_a_fault_names_its_stimulus(entry, cause):
    with pytest.raises(InputError, match=f"Stimulus '{entry['id']}': .*{cause}"):
        parse(entry)


def test_keys_that_would_be_dropped_are_named():
    [note] = parse(WALK | {"c": []}, WALK | {"id": "again", "c": []}).notes
    assert note.startswith("The key 'c' of stimulus 'walk' and 1 more is not read")


ANY_JSON = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers(-1, 9) | st.text(max_size=2),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("ab"), inner),
    max_leaves=8,
)


@given(st.sampled_from([DOTS, FILM | {"agents": {}, "description": ""}]), st.data(), ANY_JSON)
def test_any_value_is_refused_or_kept_whole(entry, data, value):
    stimuli = parse(entry)
    with suppress(InputError):
        stimuli = parse(entry | {data.draw(st.sampled_from(sorted(entry))): value})
    assert parse_stimuli(stimuli.to_dict()) == stimuli
