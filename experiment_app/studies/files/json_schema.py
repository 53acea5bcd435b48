"""The JSON Schema of a protocol file. Running this module prints docs/protocol.schema.json."""

import json
from functools import cache

from experiment_app.protocol.loading import QUESTIONNAIRES
from experiment_app.protocol.schema import Protocol
from experiment_app.studies.files.recorded import LABELS, RecordedClip
from models_engine.stimuli import BUILTIN_SETS
from models_engine.stimuli.base import Json
from models_engine.stimuli.reading import json_schema as set_schema


@cache
def protocol_schema() -> Json:
    """As a stored protocol's, plus the shorthands that reading a file spells out."""
    schema = Protocol.model_json_schema()
    definitions, properties = schema["$defs"], schema["properties"]
    definitions["StimulusSet"] = _with_recordings(set_schema())
    for definition in definitions.values():
        if "const" in definition["properties"].get("kind", {}):
            definition["required"] = [*definition["required"], "kind"]
    sets = [
        {"$ref": "#/$defs/StimulusSet"},
        {"enum": list(BUILTIN_SETS), "description": "A built-in set."},
        {"type": "string", "pattern": r"\.json$", "description": "A set in a file beside this."},
    ]
    properties["stimuli"] = {"anyOf": sets}
    properties["extra_stimuli"]["anyOf"] = [*sets, {"type": "null"}]
    for name in ("before", "after"):
        properties[name]["items"] = {
            "anyOf": [properties[name]["items"], {"enum": list(QUESTIONNAIRES)}]
        }
    del properties["texts"]["default"]
    properties["texts"]["description"] = "What participants read, by name, where not the default."
    properties["$schema"] = {"type": "string"}
    return {"$schema": "https://json-schema.org/draft/2020-12/schema"} | (
        schema | {"title": "A Chaselab protocol"}
    )


def _with_recordings(stimulus_set: Json) -> Json:
    entries = stimulus_set["properties"]["stimuli"]["items"]["anyOf"]
    recorded = RecordedClip.model_json_schema()
    recorded["properties"] |= {key: entries[0]["properties"][key] for key in LABELS}
    recorded["properties"]["clip"]["anyOf"].append({"type": "number"})
    entries.append(recorded | {"required": ["id", "recording"]})
    return stimulus_set


if __name__ == "__main__":
    print(json.dumps(protocol_schema(), indent=1))
