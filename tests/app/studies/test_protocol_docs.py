"""The examples in docs/protocol.md load as they are written."""

import json

import jsonschema

from experiment_app.studies.files.json_schema import protocol_schema
from tests.docs.pages import blocks
from tests.media_files import study_from, video


def test_the_documented_protocol_and_clip_load(db, tmp_path):
    protocol, clip = map(json.loads, blocks("docs/protocol.md", "json"))
    protocol["stimuli"]["stimuli"].append(clip)
    jsonschema.validate(protocol, protocol_schema())
    rows = [f"day {d},{t / 2},mouse{m},{t},{m}" for d in "12" for t in range(50) for m in "12"]
    tracks = "\n".join(["clip,time,id,x,y", *rows]).encode()
    files = {"push.mp4": video(), "wait.mp4": video(shade=50), "tracks.csv": tracks}
    study = study_from(tmp_path, [], files, **protocol)
    assert [each.length for each in study.protocol.stimulus_set] == [1, 1, 7.5]
    assert study.protocol.condition_ids == ("plain", "moral")
