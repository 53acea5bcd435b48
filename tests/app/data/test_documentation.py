"""The example file in docs/data.md works as it stands."""

import json

from tests.docs.pages import ROOT, blocks
from tests.people import open_protocol


def test_the_example_file_imports_into_its_study(owner, bring_to):
    content = json.loads((ROOT / "examples/framing/protocol.json").read_text())
    study = open_protocol(owner, **content)
    assert "Added 3 answers." in bring_to(study, *blocks("docs/data.md", "csv"))
