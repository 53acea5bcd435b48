"""The tables and columns added since release 0.1.0. The next migration fills them in."""

from typing import Any

import django.utils.timezone
from django.db import migrations, models


def primary_key() -> tuple[str, Any]:
    return "id", models.BigAutoField(
        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
    )


class Migration(migrations.Migration):
    dependencies = [("experiment_app", "0001_initial")]

    operations = [
        # Forms that are safe to send twice, and addresses that are never reused.
        migrations.CreateModel(
            "Submission",
            [
                ("key", models.CharField(max_length=64, primary_key=True, serialize=False)),
                (
                    "created_at",
                    models.DateTimeField(db_index=True, default=django.utils.timezone.now),
                ),
                ("status", models.PositiveSmallIntegerField(null=True)),
                ("location", models.TextField(blank=True)),
                ("json", models.TextField(blank=True)),
            ],
        ),
        migrations.CreateModel(
            "UsedSlug",
            [
                primary_key(),
                ("model", models.CharField(max_length=20)),
                ("slug", models.SlugField(max_length=60)),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("model", "slug"), name="one_use_a_slug")
                ]
            },
        ),
        # What erasing a participant reaches, and what remains of a withdrawal.
        migrations.RemoveField("job", "uses_answers"),
        migrations.AddField(
            "job",
            "participants",
            models.ManyToManyField("experiment_app.participant", related_name="jobs"),
        ),
        migrations.AddField(
            "logentry",
            "participant",
            models.ForeignKey(
                "experiment_app.participant", models.SET_NULL, null=True, related_name="+"
            ),
        ),
        migrations.CreateModel(
            "Withdrawal",
            [
                primary_key(),
                (
                    "study",
                    models.ForeignKey(
                        "experiment_app.study", models.CASCADE, related_name="withdrawals"
                    ),
                ),
                ("token_hash", models.CharField(max_length=64, unique=True)),
                ("receipt_hash", models.CharField(max_length=64, unique=True)),
                ("submission_hash", models.CharField(blank=True, max_length=64)),
                ("recruiter", models.CharField(blank=True, max_length=10)),
                ("outcome", models.CharField(max_length=12)),
            ],
        ),
        # Recruitment. A study's link becomes required and unique once every study has one.
        migrations.AddField("study", "link", models.CharField(max_length=60, null=True)),
        migrations.AddField("participant", "automation", models.JSONField(default=list)),
        migrations.RemoveConstraint("recruiterid", "one_run_an_id"),
        migrations.AddIndex(
            "recruiterid",
            models.Index(fields=["study", "recruiter", "value"], name="runs_of_an_id"),
        ),
        # Jobs.
        migrations.AddField("jobpiece", "reported_at", models.DateTimeField(null=True)),
        migrations.AddField("job", "served_at", models.DateTimeField(null=True)),
        migrations.CreateModel(
            "JobChunk",
            [
                primary_key(),
                ("number", models.PositiveIntegerField()),
                ("data", models.BinaryField()),
                (
                    "job",
                    models.ForeignKey("experiment_app.job", models.CASCADE, related_name="chunks"),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("job", "number"), name="one_job_chunk_a_number")
                ]
            },
        ),
        # Recordings.
        migrations.AddField("analysis", "outdated", models.BooleanField(default=False)),
        migrations.AddField("collection", "chase", models.JSONField(null=True)),
        migrations.AddField(
            "collection", "reference_group", models.CharField(blank=True, max_length=60)
        ),
        migrations.AddField("recording", "group", models.CharField(blank=True, max_length=60)),
        migrations.AddField("recording", "joined", models.JSONField(default=list)),
        migrations.CreateModel(
            "Scoring",
            [
                primary_key(),
                ("name", models.CharField(max_length=200)),
                ("media", models.CharField(blank=True, max_length=200)),
                ("bouts", models.JSONField()),
                ("bout_count", models.PositiveIntegerField()),
                ("start", models.FloatField(null=True)),
                (
                    "collection",
                    models.ForeignKey(
                        "experiment_app.collection", models.CASCADE, related_name="scorings"
                    ),
                ),
                (
                    "recording",
                    models.OneToOneField(
                        "experiment_app.recording",
                        models.CASCADE,
                        null=True,
                        related_name="scoring",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        fields=("collection", "name"), name="one_scoring_a_name"
                    )
                ]
            },
        ),
    ]
