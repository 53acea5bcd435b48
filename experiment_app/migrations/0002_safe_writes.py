"""Repeated writes, addresses that are never reused, and what an erasure reaches."""

import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("experiment_app", "0001_initial"),
    ]

    operations = [
        migrations.RemoveField(
            model_name="job",
            name="uses_answers",
        ),
        migrations.CreateModel(
            name="Submission",
            fields=[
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
        migrations.AddField(
            model_name="jobpiece",
            name="reported_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="job",
            name="participants",
            field=models.ManyToManyField(related_name="jobs", to="experiment_app.participant"),
        ),
        migrations.AddField(
            model_name="jobpiece",
            name="queued",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="logentry",
            name="participant",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="experiment_app.participant",
            ),
        ),
        migrations.CreateModel(
            name="UsedSlug",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("model", models.CharField(max_length=20)),
                ("slug", models.SlugField(max_length=60)),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("model", "slug"), name="one_use_a_slug")
                ],
            },
        ),
    ]
