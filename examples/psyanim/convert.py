"""Turn the Psyanim clips and ratings into a protocol, and a file for `import_judgments`.

The data are the Finn lab's (thefinnlab/psyanim_behav_paper1), and are not part of Chaselab.
README.md describes the folder that this reads.
"""

import argparse
import csv
import json
import shutil
import sys
from pathlib import Path

AGENTS = {"a": "black", "b": "grey"}
QUESTIONS = [
    {
        "id": "chase",
        "kind": "slider",
        "text": "Was one shape chasing the other?",
        "labels": ["Certainly not", "Certainly"],
        "hypothesis": "chase",
    },
    {
        "id": "chaser",
        "kind": "choice",
        "text": "If you had to say, which one chased?",
        "options": [{"id": dot, "label": f"{{{agent}}}"} for agent, dot in AGENTS.items()],
    },
]


def stimulus(clip: dict[str, str]) -> dict[str, object]:
    chases = clip["condition"] == "chase"
    return {
        "id": clip["stim"],
        "kind": "tracks",
        "factors": {
            "motion": clip["condition"],
            "subtlety": clip["subtlety"] if chases else "none",
            "chasing_dot": clip["pred_color"] if chases else "none",
        },
        "recording": "tracks.csv",
        "clip": clip["stim"],
        "agents": AGENTS,
        "y_axis": "down",
    }


def convert(source: Path, target: Path) -> None:
    with (source / "clips.csv").open(encoding="utf-8-sig", newline="") as file:
        stimuli = [stimulus(clip) for clip in csv.DictReader(file)]
    protocol = {
        "title": "Psyanim chases",
        "description": "Two-dot clips and ratings by the Finn lab "
        "(thefinnlab/psyanim_behav_paper1). The questions are in Chaselab’s words.",
        "questions": QUESTIONS,
        "stimuli": {"stimuli": stimuli},
    }
    target.mkdir(parents=True, exist_ok=True)
    for name in ("tracks.csv", "ratings.csv"):
        shutil.copyfile(source / name, target / name)
    (target / "protocol.json").write_text(json.dumps(protocol, indent=1), encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path, help="holds clips.csv, tracks.csv and ratings.csv")
    parser.add_argument("target", type=Path, help="the folder to write")
    given = parser.parse_args()
    try:
        convert(given.source, given.target)
    except KeyError as column:
        sys.exit(f"{given.source / 'clips.csv'}: there is no column {column}.")
    except OSError as error:
        sys.exit(str(error))
    print(f"chaselab create_study {given.target / 'protocol.json'} --slug psyanim")
    print(f"chaselab import_judgments psyanim {given.target / 'ratings.csv'}")


if __name__ == "__main__":
    main()
