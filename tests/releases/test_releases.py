"""What each release stored must open whole in this one. Scripts made every answer in them."""

import csv
import io
import json
from pathlib import Path

import pytest

from benchmarks.stocked import COLLECTION, LAB_SET, STUDY
from models_engine import __version__
from models_engine.observers import installed
from tests.installations import IN_USE
from tests.releases.keep import ANY_STUDY, BOX_SET, EXPORTS, OUTSIDE_MODEL
from tests.releases.kept import opened

RELEASES = [path.parent for path in sorted(Path(__file__).parent.glob("*/live-judgments.csv"))]
# The kept databases are SQLite's. On PostgreSQL, a backup is loaded as it was and then migrated.
KEPT_AS = ["database", "backup"] if IN_USE == "sqlite" else ["backup"]
FIT = f"/studies/{STUDY}/results/fit/?source=simulated"
PAGES = [
    (FIT, "Simulated"),
    (f"/studies/{STUDY}/payments/", "scripted-1"),
    (f"/lab/sets/{LAB_SET}/stimuli/1/", "s0"),
    (f"/recordings/collections/{COLLECTION}/1/", "Narrative"),
]
PAGES_OF_THE_FIRST = [
    (FIT, "verdict is withdrawn"),
    (f"/recordings/collections/{COLLECTION}/", "not tested against chance"),
]
PAGES_OF_THE_LATER = [
    (f"/studies/{ANY_STUDY}/results/?source=simulated&question=alive", OUTSIDE_MODEL),
    (f"/studies/{ANY_STUDY}/results/questionnaires/?source=simulated", "old are you"),
    (f"/lab/sets/{BOX_SET}/stimuli/4/", "boxes"),
]


def rows(text):
    return list(csv.DictReader(io.StringIO(text)))


def test_the_first_release_and_this_one_are_kept():
    assert {"0.1.0", __version__} <= {release.name for release in RELEASES}
    assert {file.name for file in RELEASES[-1].glob("*.csv")} == EXPORTS.keys()


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
@pytest.mark.parametrize("kept_as", KEPT_AS)
def test_it_opens_whole(release, kept_as):
    is_first = release.name == "0.1.0"
    exports = {file.name: rows(file.read_text()) for file in release.glob("*.csv")}
    pages = PAGES + (PAGES_OF_THE_FIRST if is_first else PAGES_OF_THE_LATER)
    call = f"report({list(exports)}, {sorted({address for address, _ in pages})})"
    with opened(release, kept_as) as site:
        found = json.loads(site.python(f"from tests.releases.kept_report import report; {call}"))

    for name, then in exports.items():
        # Later releases may add columns and improve models, and an unfinished run becomes
        # abandoned with time.
        free = {*map("model_{}".format, installed()), "status" if "live" in name else ""}
        columns = [column for column in then[0] if column not in free]
        assert [[row[column] for column in columns] for row in rows(found["exports"][name])] == [
            [row[column] for column in columns] for row in then
        ], name
    for address, text in pages:
        status, page = found["pages"][address]
        assert status == 200, address
        assert text in page, address
    assert found["fit"] == [release.name, 4]
    assert found["resumed"] == ["finished"] * (1 if is_first else 2)
    assert found["newcomers"] == 0
    assert found["media intact"] == ([] if is_first else [True])
    assert found["lab sets"][LAB_SET] == ["s0", "s1", "s2"]
    assert is_first or len(found["lab sets"][BOX_SET]) == 2
