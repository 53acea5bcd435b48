"""Bring what release 0.1.0 stored up to date.

This changes no schema: PostgreSQL alters no table after its rows changed in the same transaction.
"""

import json
from collections import Counter
from typing import Any
from urllib.parse import parse_qs, urlsplit

from django.db import migrations


def reserve_slugs(apps: Any, schema_editor: Any) -> None:
    """Record the addresses in use, so that none is given out again after a deletion."""
    used = apps.get_model("experiment_app", "UsedSlug")
    for model in ("study", "labset", "collection"):
        slugs = apps.get_model("experiment_app", model).objects.values_list("slug", flat=True)
        used.objects.bulk_create(used(model=model, slug=slug) for slug in slugs)


def link_log_entries(apps: Any, schema_editor: Any) -> None:
    """Replace a participant's label in the log with a link, which an erasure removes."""
    people = apps.get_model("experiment_app", "Participant").objects
    entries = apps.get_model("experiment_app", "LogEntry").objects
    for entry in entries.filter(action__regex="^(excluded|reinstated) "):
        verb, _, label = entry.action.partition(" ")
        namesakes = people.filter(study__team=entry.team_id, label=label)
        entry.participant = namesakes.exclude(decision="").first() or namesakes.first()
        entry.action = f"{verb} a participant"
        entry.save()


def link_jobs(apps: Any, schema_editor: Any) -> None:
    """Link each ended job to the participants in its result, so that an erasure deletes it."""
    jobs = apps.get_model("experiment_app", "Job").objects
    people = apps.get_model("experiment_app", "Participant").objects
    for job in jobs.filter(kind="fit", status="done"):
        included = set(job.result["included"])
        of_source = people.filter(study__team=job.team_id, source=job.inputs["filters"]["source"])
        job.participants.add(
            *(pk for pk, label in of_source.values_list("pk", "label") if label in included)
        )
    for job in jobs.filter(kind="importing").exclude(status="running"):
        job.participants.add(*people.filter(study__team=job.team_id, source="imported"))


def count_simulations(apps: Any, schema_editor: Any) -> None:
    """A waiting simulation named a total to reach; now it names how many to add.

    Jobs that named the same total, as after a double click, must still reach it only once.
    """
    people = apps.get_model("experiment_app", "Participant").objects
    jobs = apps.get_model("experiment_app", "Job").objects
    promised: Counter[int] = Counter()  # by each team's earlier jobs
    for job in jobs.filter(kind="simulate", status="running").order_by("created_at"):
        done = people.filter(study__team=job.team_id, source="simulated", status="finished")
        to_add = max(0, job.inputs.pop("until") - done.count() - promised[job.team_id])
        promised[job.team_id] += to_add
        job.inputs["participants"] = to_add
        job.save()


def mark_stories_outdated(apps: Any, schema_editor: Any) -> None:
    """The release did not test its stories against chance."""
    apps.get_model("experiment_app", "Analysis").objects.update(outdated=True)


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


def upgrade_studies(apps: Any, schema_editor: Any) -> None:
    """Give each study its participants' link, and repair its Prolific codes."""
    for study in apps.get_model("experiment_app", "Study").objects.only("slug", "exits"):
        study.link = study.slug  # so that links which have been handed out keep working
        if exits := study.exits.get("prolific"):
            use_pasted_codes(exits)
        study.save(update_fields=["link", "exits"])


def use_pasted_codes(exits: dict[str, dict[str, str]]) -> None:
    """Replace a code that was made up beside a pasted URL, unless that URL proves completion."""

    def pasted(exit_: dict[str, str]) -> str:
        return parse_qs(urlsplit(exit_["url"]).query).get("cc", [exit_["code"]])[0]

    completion_code = pasted(exits["completed"])
    for outcome, exit_ in exits.items():
        if outcome != "completed" and pasted(exit_) == completion_code:
            exit_["url"] = ""
        exit_["code"] = pasted(exit_)


def run_deferred_checks(apps: Any, schema_editor: Any) -> None:
    """Let later migrations alter these tables even in `restore`, which is one transaction."""
    schema_editor.connection.check_constraints()


class Migration(migrations.Migration):
    dependencies = [("experiment_app", "0002_schema")]

    operations = [
        migrations.RunPython(reserve_slugs),
        migrations.RunPython(link_log_entries),
        migrations.RunPython(link_jobs),
        migrations.RunPython(count_simulations),
        migrations.RunPython(mark_stories_outdated),
        migrations.RunPython(pool_relabelled_stimuli),
        migrations.RunPython(upgrade_studies),
        migrations.RunPython(run_deferred_checks),
    ]
