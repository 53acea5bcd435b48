"""Evidence of automation, and one stimuli digest for versions that differ only in labels."""

import json
from typing import Any

from django.db import migrations, models


def pool_relabelled_stimuli(apps: Any, schema_editor: Any) -> None:
    """Give each version the digest of its study's first version with the same clips."""
    versions = apps.get_model("experiment_app", "Version").objects
    jobs = apps.get_model("experiment_app", "Job").objects
    for study in apps.get_model("experiment_app", "Study").objects.only("team"):
        first: dict[str, str] = {}
        for version in versions.filter(study=study).order_by("number"):
            content = json.loads(version.protocol_json)["stimuli"]
            clips = [
                (s["id"], content["mazes"][s["maze"]], s["a"], s["b"]) for s in content["stimuli"]
            ]
            old = version.stimuli_digest
            if (new := first.setdefault(json.dumps(clips), old)) == old:
                continue
            versions.filter(pk=version.pk).update(stimuli_digest=new)
            for job in jobs.filter(team=study.team_id, inputs__stimuli_digest=old):
                job.inputs["stimuli_digest"] = new
                job.save(update_fields=["inputs"])


class Migration(migrations.Migration):
    dependencies = [("experiment_app", "0005_job_chunks")]

    operations = [
        migrations.AddField("participant", "automation", models.JSONField(default=list)),
        migrations.RunPython(pool_relabelled_stimuli),
    ]
