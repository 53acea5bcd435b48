from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def trackers():
    return Path(__file__).parents[3] / "trackers"


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("readers")

    def save(content, name="game.csv"):
        path = folder / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save
