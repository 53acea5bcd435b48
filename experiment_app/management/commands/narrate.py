import json
from typing import Any

from experiment_app.exports.stories import narrative_text
from experiment_app.management.narrating import NarratingCommand


class Command(NarratingCommand):
    help = "Tell the story of each recording: who chased and fled whom, any ball, and the rules."

    def handle(self, *args: Any, **options: Any) -> None:
        told = zip(options["files"], self.stories(options), strict=True)
        entries = [{"file": file, **story.to_dict()} for file, story in told]
        if options["json"]:
            self.stdout.write(json.dumps(entries))
        else:
            self.stdout.write("\n".join(map(narrative_text, entries)))
