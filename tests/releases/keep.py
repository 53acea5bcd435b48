"""Keep a small simulated installation of this version: `python -m tests.releases.keep`.

Run it once for each release, and never change what it wrote for an earlier one.
"""

import gzip
import sqlite3
from contextlib import closing
from pathlib import Path

from benchmarks.servers import Installation
from benchmarks.stocked import STUDY, stock, wait_for_jobs
from models_engine import __version__

SIZES = {"participants": 2, "studies": 1, "stimuli": 3, "recordings": 1}
EXPORTS = [
    (study, table, source)
    for study, source in [(STUDY, "simulated"), (STUDY, "live"), ("social-goals", "imported")]
    for table in ("judgments", "participants")
]
SCRIPTED_RUNS = f"""
from django.conf import settings
from experiment_app.studies.recruitment import set_recruitment
from tests.people import Visitor

settings.ALLOWED_HOSTS = ["*"]
study = Study.objects.get(slug="{STUDY}")
set_recruitment(study, "prolific", {{}}, "Command line")
Visitor(study, recruiter_id="scripted-1").finished()
Visitor(study, recruiter_id="scripted-2").enrolled().answer(1)
user = User.objects.get()
user.set_unusable_password()
user.save()
"""


def main():
    folder = Path(__file__).parent / __version__
    folder.mkdir()
    with Installation() as site:
        _, researcher = stock(site, SIZES, seed=0, simulated=4)
        site.run("import_judgments", "social-goals", site.folder / "answers.csv")
        researcher.post(f"/studies/{STUDY}/results/fit/?source=simulated")
        wait_for_jobs(site)
        site.python(SCRIPTED_RUNS)
        for study, table, source in EXPORTS:
            rows = site.run("export", study, f"--table={table}", f"--source={source}")
            (folder / f"{source}-{table}.csv").write_text(rows)
        site.run("backup", folder / "backup.zip")
        with closing(sqlite3.connect(site.data / "chaselab.sqlite3")) as database:
            database.execute("VACUUM INTO ?", [str(site.folder / "copy")])
        copy = (site.folder / "copy").read_bytes()
        (folder / "chaselab.sqlite3.gz").write_bytes(gzip.compress(copy))


if __name__ == "__main__":
    main()
