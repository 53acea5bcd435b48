"""Keep a small installation of this version: `python -m tests.releases.keep`.

Every answer in it is simulated or scripted. Run it once for each release, and never change what it
wrote for an earlier one.
"""

import gzip
import json
import sqlite3
from contextlib import closing
from pathlib import Path

from PIL import Image

from benchmarks.servers import Installation
from benchmarks.stocked import STUDY, stock, wait_for_jobs
from models_engine import __version__

SIZES = {"participants": 2, "studies": 1, "stimuli": 3, "recordings": 1}
ANY_STUDY, BOX_SET, OUTSIDE_MODEL = "every-question", "boxes", "Made up"
EXPORTS = {
    f"{source}-{table}.csv": (study, table, source)
    for study, source in [(STUDY, "simulated"), (STUDY, "live"), ("social-goals", "imported")]
    for table in ("judgments", "participants")
} | {
    f"{ANY_STUDY}-{source}-{table}.csv": (ANY_STUDY, table, source)
    for source in ("simulated", "live")
    for table in ("responses", "participants")
}
PROTOCOL = {
    "format": 2,
    "questions": [
        {
            "id": "goal",
            "kind": "choice",
            "text": "What does it want?",
            "about": "each_agent",
            "hypothesis": "approach",
            "options": [
                {"id": "meet", "label": "To meet", "score": 1},
                {"id": "flee", "label": "To get away", "score": 0},
            ],
        },
        {"id": "alive", "kind": "slider", "text": "How alive did it look?"},
        {"id": "sure", "kind": "scale", "text": "How sure are you?", "pauses": {"meet": [1]}},
        {"id": "count", "kind": "number", "text": "How many did you see?", "whole": True},
        {"id": "story", "kind": "text", "text": "What happened?"},
    ],
    "conditions": [{"id": "plain"}, {"id": "vivid", "wording": {"alive": "How lively was it?"}}],
    "before": ["demographics"],
    "after": ["feedback"],
    "counterbalance": {"colours": True, "option_order": True},
    "exclusion": {"automation": False},
    "stimuli": {
        "mazes": {"door": ["..#..", ".....", "..#.."]},
        "stimuli": [
            {
                "id": "meet",
                "maze": "door",
                "a": [[1, 0], [1, 1], [1, 2]],
                "b": [[0, 4], [1, 4], [1, 3]],
            },
            {"id": "chase", "maze": "door", "a": [[0, 0], [1, 1]], "b": [[1, 3], [2, 4]]},
            {"id": "still", "kind": "image", "file": "still.png"},
        ],
    },
}
PREDICTIONS = "stimulus,question,prediction\nmeet,alive,75\nchase,alive,50\nstill,alive,12.5\n"
SCRIPTED = f"""
from django.conf import settings
from experiment_app.lab.sets import create_set
from experiment_app.studies.lifecycle import set_status
from experiment_app.studies.recruitment import set_recruitment
from models_engine.stimuli import builtin_stimuli
from tests.people import Visitor

settings.ALLOWED_HOSTS = ["*"]
user = User.objects.get()
study, any_study = (Study.objects.get(slug=slug) for slug in ("{STUDY}", "{ANY_STUDY}"))
for each in (study, any_study):
    set_recruitment(each, "prolific", {{}}, "Command line")
set_status(any_study, "open", user)
Visitor(study, recruiter_id="scripted-1").finished()
Visitor(study, recruiter_id="scripted-2").enrolled().answer(1)
for number in (3, 4):
    Visitor(any_study, recruiter_id=f"scripted-{{number}}").completed(seed=number)
Visitor(any_study, recruiter_id="scripted-5").enrolled()
create_set("{BOX_SET}", user, builtin_stimuli("helping-and-hindering").stimuli[:2])
user.set_unusable_password()
user.save()
"""


def add_any_study(site):
    Image.new("RGB", (64, 48), "teal").save(site.folder / "still.png")
    (site.folder / "protocol.json").write_text(json.dumps(PROTOCOL))
    (site.folder / "model.csv").write_text(PREDICTIONS)
    site.run("create_study", site.folder / "protocol.json", "--slug", ANY_STUDY)
    site.run("import_predictions", ANY_STUDY, site.folder / "model.csv", "--name", OUTSIDE_MODEL)
    site.run("simulate", ANY_STUDY, "--participants=4", "--seed=0")


def main():
    folder = Path(__file__).parent / __version__
    folder.mkdir()
    with Installation() as site:
        _, researcher = stock(site, SIZES, seed=0, simulated=4)
        site.run("import_judgments", "social-goals", site.folder / "answers.csv")
        researcher.post(f"/studies/{STUDY}/results/fit/?source=simulated")
        add_any_study(site)
        site.python(SCRIPTED)
        wait_for_jobs(site)
        for name, (study, table, source) in EXPORTS.items():
            rows = site.run("export", study, f"--table={table}", f"--source={source}")
            (folder / name).write_text(rows)
        site.run("backup", folder / "backup.zip")
        with closing(sqlite3.connect(site.data / "chaselab.sqlite3")) as database:
            database.execute("VACUUM INTO ?", [str(site.folder / "copy")])
        copy = (site.folder / "copy").read_bytes()
        (folder / "chaselab.sqlite3.gz").write_bytes(gzip.compress(copy))


if __name__ == "__main__":
    main()
