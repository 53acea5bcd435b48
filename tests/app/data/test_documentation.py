"""The examples in docs/data.md work as they stand."""

import json
import re
from pathlib import Path

from experiment_app.accounts.tokens import issue_token
from experiment_app.results.simulation import simulate
from tests.people import open_protocol, open_study

ROOT = Path(__file__).parents[3]


def examples(language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs/data.md").read_text(), re.DOTALL)


def test_the_python_example_reads_a_running_site(live_server, owner, monkeypatch, capsys):
    simulate(open_study(owner, title="Social goals"), 3)
    monkeypatch.setenv("CHASELAB_URL", live_server.url)
    monkeypatch.setenv("CHASELAB_TOKEN", issue_token(owner, "docs"))
    [example] = examples("python")
    exec(example, {})
    header, _, *means = capsys.readouterr().out.splitlines()
    assert (header.split(), len(means)) == (["mean", "sem"], 4)


def test_the_example_file_imports_into_its_study(owner, bring_to):
    content = json.loads((ROOT / "examples/framing/protocol.json").read_text())
    study = open_protocol(owner, **content)
    assert "Added 3 answers." in bring_to(study, *examples("csv"))
