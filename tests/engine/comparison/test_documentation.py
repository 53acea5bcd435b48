"""The Python examples in docs/statistics.md run as they stand."""

import re
from pathlib import Path

PAGE = Path(__file__).parents[3] / "docs" / "statistics.md"


def test_the_examples_run_and_show_what_they_planted(capsys):
    for example in re.findall(r"```python\n(.*?)```", PAGE.read_text(), re.DOTALL):
        exec(example, {})
    printed = capsys.readouterr().out
    assert "These data cannot tell L1 from L2" in printed
    assert "The mean answer was lower in plain than in warned" in printed
