import json
from dataclasses import replace
from typing import Any

from experiment_app.management.narrating import NarratingCommand
from models_engine.playground import Collection, Story, Trajectory

WIDEST_MATRIX = 30


class Command(NarratingCommand):
    help = "Measure how alike recordings are, from 0 to 1."

    def handle(self, *args: Any, **options: Any) -> None:
        files = options["files"]
        collection = Collection(self.analyse(options, [[file] for file in files], _outline))
        if options["json"]:
            similarity = collection.similarity.round(6).tolist()
            result = {"files": files, "method": options["method"], "similarity": similarity}
            self.stdout.write(json.dumps(result))
        else:
            self.stdout.write("\n".join(_lines(files, collection)))


def _outline(trajectory: Trajectory, story: Story) -> Story:
    """Without the relations, which no comparison needs and which are slow to hand over."""
    return replace(story, relations=())


def _lines(files: list[str], collection: Collection) -> list[str]:
    width = max(map(len, files))
    if len(files) <= WIDEST_MATRIX:
        heading = "".join(f"{number:>5}" for number in range(1, len(files) + 1))
        cells = ["".join(f"{value:5.2f}" for value in row) for row in collection.similarity]
    else:
        heading = " Most like (--json gives every pair)"
        nearest = [collection.most_similar(at, 1)[0] for at in range(len(files))]
        cells = [f" {collection.similarity[at, k]:.2f} {files[k]}" for at, k in enumerate(nearest)]
    groups = [group for group in collection.groups() if len(group) > 1]
    return [
        " " * (width + 5) + heading,
        *(f"{at + 1:>4} {file:<{width}}{cells[at]}" for at, file in enumerate(files)),
        "",
        *(f"Alike: {', '.join(files[at] for at in group)}" for group in groups),
        *([] if groups else ["No two recordings are alike."]),
    ]
