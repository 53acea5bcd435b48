import json
from argparse import ArgumentParser
from typing import Any

from experiment_app.management.narrating import NarratingCommand
from experiment_app.recordings.exports.stories import narrative_text
from models_engine.playground import Story, Trajectory


class Command(NarratingCommand):
    help = "Tell the story of each recording: who chased and fled whom, any ball, and the rules."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument(
            "--join", action="store_true", help="read the files as one recording, an animal each"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        files = options["files"]
        recordings = [files] if options["join"] else [[file] for file in files]
        stories = zip(recordings, self.analyse(options, recordings, _described), strict=True)
        entries = [{"file": " + ".join(files), **story} for files, story in stories]
        if options["json"]:
            self.stdout.write(json.dumps(entries))
        else:
            self.stdout.write("\n".join(map(narrative_text, entries)))


def _described(trajectory: Trajectory, story: Story) -> dict[str, Any]:
    return story.to_dict()
