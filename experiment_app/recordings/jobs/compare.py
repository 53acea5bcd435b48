"""Compare a collection's finished recordings. The job's result is the comparison."""

from typing import Any

from experiment_app.models import Job
from experiment_app.recordings.analyses import current_analyses
from experiment_app.recordings.stories import story_of
from models_engine import playground
from models_engine.progress import Progress


def finish(job: Job, outputs: list[Any], progress: Progress) -> dict[str, Any]:
    """Positions in `similarity`, `groups`, `most_similar` and `pool` are those of `recordings`."""
    keys, labels = zip(*job.inputs["analyses"], strict=True)
    analyses = current_analyses(keys)
    stories: list[playground.Story] = []
    for key in keys:
        progress(len(stories), 2 * len(keys))
        stories.append(story_of(analyses[key], "outline"))
    compared = playground.Collection(stories, labels)
    entries = []
    for index, key in enumerate(keys):
        progress(len(keys) + index, 2 * len(keys))
        recording, table = analyses[key].recording, compared.table_three(index)
        entries.append(
            {
                "id": recording.pk,
                "name": recording.name,
                "simulated": recording.simulated,
                "label": labels[index] or None,
                "suggested_label": compared.suggest_label(index),
                "most_similar": compared.most_similar(index),
                "pool": compared.pool_of(index),
                "pooled_rules": compared.pooled_rules(index),
                "table_three": table,
            }
        )
    return {
        "method": stories[0].method,
        "simulated": any(entry["simulated"] for entry in entries),
        "files": [entry["name"] for entry in entries],
        "recordings": entries,
        "similarity": compared.similarity.astype(float).round(4).tolist(),
        "groups": compared.groups(),
        "table_one": compared.table_one(),
        "table_two": compared.table_two(),
    }
