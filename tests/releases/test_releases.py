"""What each release stored must open whole in this one. Scripts made every answer in them."""

import csv
import io
from pathlib import Path

import pytest

from benchmarks.stocked import COLLECTION, LAB_SET, STUDY
from tests.releases.keep import EXPORTS
from tests.releases.kept import opened

RELEASES = [path.parent for path in sorted(Path(__file__).parent.glob("*/live-judgments.csv"))]
PAGES = {
    f"/studies/{STUDY}/results/fit/?source=simulated": "verdict is withdrawn",
    f"/studies/{STUDY}/payments/": "scripted-1",
    f"/lab/sets/{LAB_SET}/stimuli/1/": "s0",
    f"/recordings/collections/{COLLECTION}/1/": "Narrative",
    f"/recordings/collections/{COLLECTION}/": "not tested against chance",
}
CARRY_ON = f"""
from django.conf import settings
from django.test import Client
from tests.people import Visitor

settings.ALLOWED_HOSTS = ["*"]
client = Client()
client.force_login(User.objects.get(), backend="django.contrib.auth.backends.ModelBackend")
for address, text in {PAGES}.items():
    page = client.get(address)
    assert page.status_code == 200 and text in page.text, address
resumed = Visitor(Study.objects.get(link="{STUDY}"), recruiter_id="scripted-2")
resumed.token = Participant.objects.get(recruiter_id__value="scripted-2").token
resumed.finished()
print(resumed.row.status, Participant.objects.filter(source="live").count())
"""


def rows(text):
    return list(csv.DictReader(io.StringIO(text)))


def test_a_release_is_kept():
    assert RELEASES


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
@pytest.mark.parametrize("kept_as", ["database", "backup"])
def test_it_opens_whole(release, kept_as):
    with opened(release, kept_as) as site:
        site.run("migrate")
        for study, table, source in EXPORTS:
            then = rows((release / f"{source}-{table}.csv").read_text())
            now = rows(site.run("export", study, f"--table={table}", f"--source={source}"))
            # Later releases may add columns, and an unfinished run becomes abandoned with time.
            columns = [name for name in then[0] if name != "status" or source != "live"]
            assert [[row[name] for name in columns] for row in now] == [
                [row[name] for name in columns] for row in then
            ]
        assert site.python(CARRY_ON) == "finished 2"
