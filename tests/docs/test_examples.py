"""Every Python example in the manual runs, as a reader would run it.

A page's blocks run in order and share their names, in a folder that has the files of `FILES`. A
page that names the local server gets a live one. A new block or page needs nothing here, unless
it opens a new file, or claims a result that `SHOWS` should check.
"""

import re
from functools import cache

import numpy as np
import pytest

from experiment_app.accounts.tokens import issue_token
from experiment_app.results.simulation import simulate
from models_engine.playground import simulate_game
from tests.docs.pages import PAGES, ROOT, blocks, numbered_blocks
from tests.people import open_study
from tests.tracks import as_csv, boris_csv, game_csv

SITE = "http://127.0.0.1:8000"
ON_A_SERVER = [page for page in PAGES if any(SITE in code for code in blocks(page))]
ON_THEIR_OWN = [page for page in PAGES if blocks(page) and page not in ON_A_SERVER]


@cache
def mice(game, seed):
    played, _ = simulate_game(game, np.random.default_rng(seed), duration=30, players=2)
    return as_csv(played)


FILES = {
    "mice.csv": lambda: game_csv(time="frame", duration=120),
    "scored.tsv": lambda: boris_csv({"1": [("A", "chase", 1, 9)]}).replace(b",", b"\t"),
    **{f"saline/{n}.csv": lambda n=n: mice("walkers", n) for n in range(2)},
    **{f"drug/{n}.csv": lambda n=n: mice("tag", n) for n in range(2)},
}
"""By the names that the examples open. All are simulated."""


def _own_model_wins(names, printed):
    low, high = names["fitted"].models["closing"].intervals["weight"]
    winners = names["fitted"].best_model, names["with_table"].best_model
    return winners == ("closing", "my table") and low <= 0.7 <= high and names["fitted"].figures()


def _notebooks_find_what_they_planted(names, printed):
    return (
        names["result"].supported == ["L2"]
        and names["fitted"].best_model == "L2"
        and "Simulated data: 20 participants" in (names["folder"] / "means.html").read_text()
        and names["mine"]["average"].shape == (14,)
        and len(names["story"].to_frame("bouts"))
    )


SHOWS = {
    "docs/data.md": lambda names, printed: re.fullmatch(r" +mean +sem\n(.+\n){5}", printed),
    "docs/notebooks.md": _notebooks_find_what_they_planted,
    "docs/own-models.md": _own_model_wins,
    "docs/recordings.md": lambda names, printed: names["reply"].json()["summary"] in printed,
}
"""Whether a page's examples found what they planted, from their names and what they printed."""


@pytest.fixture
def run_page(tmp_path, monkeypatch, capsys):
    def run(page, site=SITE):
        text, names = (ROOT / page).read_text(), {"__name__": "__main__"}
        for name, content in FILES.items():
            if f'"{name.partition("/")[0]}"' in text:
                (tmp_path / name).parent.mkdir(exist_ok=True)
                (tmp_path / name).write_bytes(content())
        monkeypatch.chdir(tmp_path)
        for lines, code in numbered_blocks(text):
            # With the lines above it, so that a traceback shows the place in the page.
            exec(compile("\n" * lines + code.replace(SITE, site), ROOT / page, "exec"), names)
        if page in SHOWS:
            assert SHOWS[page](names | {"folder": tmp_path}, capsys.readouterr().out)

    return run


@pytest.mark.parametrize("page", ON_THEIR_OWN)
def test_a_pages_examples_run(page, run_page):
    run_page(page)


@pytest.mark.parametrize("page", ON_A_SERVER)
def test_a_pages_examples_run_against_a_server(
    page, run_page, live_server, worker, owner, monkeypatch
):
    simulate(open_study(owner, title="Social goals"), 3)
    monkeypatch.setenv("CHASELAB_TOKEN", issue_token(owner, "Notebook"))
    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.setattr("builtins.input", lambda prompt: owner.username)
    monkeypatch.setattr("getpass.getpass", lambda: "a long test password")
    run_page(page, live_server.url)


def test_no_way_of_writing_a_block_hides_it():
    text = (
        "```python\none\n```\n\n1. In a list:\n\n   ~~~Py title\n   two\n   ~~~\n\n"
        "> ```\n> import three\n> ```\n\n    from four import five\n\n```sh\nimport six\n```\n"
    )
    found = [(1, "one\n"), (7, "two\n"), (11, "import three\n"), (14, "from four import five\n")]
    assert numbered_blocks(text) == found
    assert "README.md" in PAGES
    assert set(SHOWS) <= {*ON_THEIR_OWN, *ON_A_SERVER}
