import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("experiment_app", "0003_safe_writes_data"),
    ]

    operations = [
        # The stories that exist are outdated, and later ones are not.
        migrations.AddField(
            model_name="analysis",
            name="outdated",
            field=models.BooleanField(default=True),
        ),
        migrations.AlterField(
            model_name="analysis",
            name="outdated",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="collection",
            name="chase",
            field=models.JSONField(null=True),
        ),
        migrations.AddField(
            model_name="collection",
            name="reference_group",
            field=models.CharField(blank=True, max_length=60),
        ),
        migrations.AddField(
            model_name="recording",
            name="group",
            field=models.CharField(blank=True, max_length=60),
        ),
        migrations.AddField(
            model_name="recording",
            name="joined",
            field=models.JSONField(default=list),
        ),
        migrations.CreateModel(
            name="Scoring",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=200)),
                ("media", models.CharField(blank=True, max_length=200)),
                ("bouts", models.JSONField()),
                ("bout_count", models.PositiveIntegerField()),
                ("start", models.FloatField(null=True)),
                (
                    "collection",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="scorings",
                        to="experiment_app.collection",
                    ),
                ),
                (
                    "recording",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="scoring",
                        to="experiment_app.recording",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        fields=("collection", "name"), name="one_scoring_a_name"
                    )
                ],
            },
        ),
    ]
