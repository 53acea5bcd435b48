from typing import Any

import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


def run_deferred_checks(apps: Any, schema_editor: Any) -> None:
    """Let the table be altered again in the transaction that has just updated it."""
    schema_editor.connection.check_constraints()


def big_id() -> tuple[str, Any]:
    return "id", models.BigAutoField(
        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
    )


class Migration(migrations.Migration):
    dependencies = [("experiment_app", "0005_recording_names")]

    operations = [
        migrations.AddField(
            "participant",
            "condition",
            models.CharField(blank=True, default="", max_length=40),
            preserve_default=False,
        ),
        migrations.RenameField("trial", "approach_first", "listed_order"),
        migrations.AddField("trial", "texts", models.JSONField(null=True)),
        migrations.AddField(
            "trial", "numbers", models.TextField(default=""), preserve_default=False
        ),
        migrations.RunSQL(
            "UPDATE experiment_app_trial SET numbers = "
            "COALESCE(CAST(a AS TEXT), '') || ',' || COALESCE(CAST(b AS TEXT), '')"
        ),
        migrations.RunPython(run_deferred_checks),
        migrations.RemoveField("trial", "a"),
        migrations.RemoveField("trial", "b"),
        migrations.AddField(
            "recruiterid",
            "status",
            models.CharField(
                blank=True,
                choices=[
                    ("active", "Active"),
                    ("awaiting_review", "Awaiting review"),
                    ("approved", "Approved"),
                    ("partially_approved", "Partially approved"),
                    ("returned", "Returned"),
                    ("rejected", "Rejected"),
                    ("timed_out", "Timed out"),
                    ("screened_out", "Screened out"),
                ],
                default="",
                max_length=20,
            ),
        ),
        migrations.AddField(
            "recruiterid", "entered_code", models.CharField(blank=True, default="", max_length=100)
        ),
        migrations.AddField("recruiterid", "demographics", models.JSONField(default=dict)),
        migrations.AddField(
            "recruiterid", "bonus", models.DecimalField(decimal_places=2, default=0, max_digits=9)
        ),
        migrations.CreateModel(
            "PageAnswers",
            [
                big_id(),
                ("page", models.CharField(max_length=40)),
                ("answers", models.JSONField()),
                (
                    "participant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="pages",
                        to="experiment_app.participant",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        fields=("participant", "page"), name="first_page_stands"
                    )
                ]
            },
        ),
        migrations.CreateModel(
            "OutsideModel",
            [
                big_id(),
                ("name", models.CharField(max_length=40)),
                ("file_name", models.CharField(max_length=255)),
                ("rows", models.JSONField()),
                ("scenes", models.JSONField()),
                ("imported_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="outside_models",
                        to="experiment_app.study",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("study", "name"), name="one_model_a_name")
                ]
            },
        ),
    ]
