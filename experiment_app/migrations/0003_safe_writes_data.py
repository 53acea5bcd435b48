"""Fill in, for what is already stored, the links that the previous migration made room for."""

from typing import Any

from django.db import migrations


def reserve_slugs(apps: Any, schema_editor: Any) -> None:
    used = apps.get_model("experiment_app", "UsedSlug")
    for model in ("study", "labset", "collection"):
        slugs = apps.get_model("experiment_app", model).objects.values_list("slug", flat=True)
        used.objects.bulk_create(used(model=model, slug=slug) for slug in slugs)


def link_log_entries(apps: Any, schema_editor: Any) -> None:
    people = apps.get_model("experiment_app", "Participant").objects
    entries = apps.get_model("experiment_app", "LogEntry").objects
    for entry in entries.filter(action__regex="^(excluded|reinstated) "):
        verb, _, label = entry.action.partition(" ")
        namesakes = people.filter(study__team=entry.team_id, label=label)
        entry.participant = namesakes.exclude(decision="").first() or namesakes.first()
        entry.action = f"{verb} a participant"
        entry.save()


def link_jobs(apps: Any, schema_editor: Any) -> None:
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
    """A waiting simulation named a total to reach; now it names how many to add."""
    people = apps.get_model("experiment_app", "Participant").objects
    jobs = apps.get_model("experiment_app", "Job").objects
    for job in jobs.filter(kind="simulate", status="running"):
        done = people.filter(study__team=job.team_id, source="simulated", status="finished")
        job.inputs["participants"] = max(0, job.inputs.pop("until") - done.count())
        job.save()


class Migration(migrations.Migration):
    dependencies = [("experiment_app", "0002_safe_writes")]

    operations = [
        migrations.RunPython(step)
        for step in (reserve_slugs, link_log_entries, link_jobs, count_simulations)
    ]
