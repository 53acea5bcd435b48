"""`create_study`, and the sets and recordings that a protocol file names."""

import io
import json
import zipfile

import numpy as np
import pytest
from django.contrib.auth.models import User
from django.core.management import CommandError

from experiment_app.accounts.teams import visible_to
from experiment_app.models import Study
from experiment_app.studies.files.reading import file_reader
from models_engine.errors import InputError
from models_engine.tables import Table
from tests.media_files import SLIDER, image, study_from
from tests.people import SMALL_SET

# In trial 1, the cat runs right at 10 units a second and the mouse up at 5. Trial 2 is far away.
TRACKS = "trial,time,id,x,y\n" + "".join(
    f"{trial},{n / 10},cat,{n + shift},0\n{trial},{n / 10},mouse,{shift},{n / 2}\n"
    for trial, shift in [(1, 0), (2, 60)]
    for n in range(41)
)


def recorded(folder, *entries, tracks=TRACKS):
    entries = [{"id": n, "recording": "t.csv", "clip": 1} | each for n, each in enumerate(entries)]
    return study_from(folder, entries, {"t.csv": tracks.encode()}).protocol.stimulus_set.stimuli


def zipped(files):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return io.BytesIO(file.getvalue())


def test_the_command_makes_a_draft_that_administrators_can_use(db, tmp_path, capsys):
    files = {"set.json": json.dumps(SMALL_SET).encode()}
    study = study_from(tmp_path, [], files, "--slug=pilot-1", stimuli="set.json", title="Pilot")
    assert (study.slug, study.link, study.title) == ("pilot-1", "pilot-1", "Pilot")
    assert (study.status, list(study.protocol.stimulus_set.index)) == ("draft", ["meet", "chase"])
    printed = capsys.readouterr().out
    assert "http://localhost:8000/studies/pilot-1/\n" in printed
    assert "http://localhost:8000/s/pilot-1/\n" in printed
    assert study in visible_to(User.objects.create_superuser("admin"), Study)

    for option, cause in [("--slug=pilot-1", "once had"), ("--slug=a b", "letters, digits")]:
        with pytest.raises(CommandError, match=cause):
            study_from(tmp_path, [], {}, option, stimuli="social-goals")
    unnamed = study_from(tmp_path, [], {}, stimuli="social-goals", title="Pilot")
    assert (unnamed.slug, "pilot" in unnamed.link) == ("pilot", False)


def test_clips_are_cut_where_they_say_and_share_an_arena(db, tmp_path, monkeypatch):
    reads, read = [], Table.read
    monkeypatch.setattr(Table, "read", lambda *given: reads.append(1) or read(*given))
    part, other, down = recorded(
        tmp_path,
        {"start": 1, "stop": 3, "agents": {"a": "mouse", "b": "cat"}},
        {"clip": 2},
        {"arena": [0, 0, 20, 20], "y_axis": "down"},
    )
    assert len(reads) == 1
    assert (part.fps, part.length, other.length, part.size) == (10, 2, 4, other.size)
    mouse, cat = np.array(part.tracks)
    assert mouse[-1] - mouse[0] == pytest.approx([0, -10], abs=0.1)
    assert cat[0] - mouse[0] == pytest.approx([10, 5], abs=0.1)
    assert other.tracks[0][0][0] - cat[0][0] == pytest.approx(50, abs=0.1)
    assert (down.tracks[0][20:22], down.tracks[1][10]) == (((20, 0), None), (0, 5))


def test_a_short_gap_is_bridged_and_a_long_one_is_not(db, tmp_path):
    lost = [f"1,{n / 10},cat" for n in (5, *range(20, 30))]
    tracks = "\n".join(row for row in TRACKS.split() if not row.startswith(tuple(lost)))
    [clip] = recorded(tmp_path, {"arena": [0, 0, 50, 50], "y_axis": "down"}, tracks=tracks)
    assert clip.tracks[0] == tuple(None if 20 <= n < 30 else (n, 0) for n in range(41))


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ({"clip": None}, 'holds 2 recordings.*Set "clip"'),
        ({"clip": 3}, 'none is "3"'),
        ({"stop": 9}, "within the recording’s 4 s"),
        ({"start": 3, "stop": 2}, "start before it stops"),
        ({"agents": {"a": "dog"}}, "no 'dog'. It has 'cat', 'mouse'"),
        ({"agents": {"a": "cat", "b": "cat"}}, "the same object"),
        ({"agents": {"b": "cat"}}, "a, b and so on"),
        ({"arena": [90, 90, 99, 99]}, "never in view"),
        ({"end": 2}, "end: This key is not read"),
        ({"recording": "/etc/hostname"}, "outside the protocol’s folder"),
    ],
)
def test_a_clip_that_cannot_be_cut_is_named(db, tmp_path, entry, cause):
    with pytest.raises(CommandError, match=f"protocol.json: stimuli: Stimulus '0': .*{cause}"):
        recorded(tmp_path, entry)


def test_a_zip_may_hold_the_folder_as_windows_or_macos_packs_it():
    protocol = {"questions": [SLIDER], "stimuli": "set.json"}
    files = {
        "My study\\protocol.json": json.dumps(protocol),
        "My study/set.json": json.dumps({"stimuli": [{"id": "a", "file": ".\\stills\\a.png"}]}),
        "My study/stills/a.png": image(),
        "__MACOSX/._protocol.json": "",
    }
    with file_reader() as reader:
        [still] = reader.protocol(zipped(files), "study.zip").stimulus_set
        assert (still.kind, still.file, len(reader.media)) == ("image", "stills/a.png", 1)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: zipped({"a.png": ""}), "no JSON file"),
        (lambda: zipped({"a.json": "", "b.json": ""}), "several JSON files"),
        (lambda: io.BytesIO(zipped({"a.json": "{}"}).getvalue()[:-30]), "damaged"),
        (lambda: zipped(dict.fromkeys(map(str, range(10_001)), "")), "more than 10,000 files"),
        (lambda: io.BytesIO(b'{"stimuli": "set.json"}'), "Upload one .zip"),
    ],
)
def test_an_upload_that_lacks_something_says_what(make, cause):
    with file_reader() as reader, pytest.raises(InputError, match=f"^up: .*{cause}"):
        reader.protocol(make(), "up")
