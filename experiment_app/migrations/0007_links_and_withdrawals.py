from urllib.parse import parse_qs, urlsplit

from django.apps.registry import Apps
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

from experiment_app.models.studies import new_key


def upgrade_studies(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    for study in apps.get_model("experiment_app", "Study").objects.only("slug", "exits"):
        study.link = study.slug  # so that links which have been handed out keep working
        if exits := study.exits.get("prolific"):
            use_pasted_codes(exits)
        study.save(update_fields=["link", "exits"])
    # PostgreSQL alters no table that has checks pending.
    schema_editor.connection.check_constraints(["experiment_app_study"])


def use_pasted_codes(exits: dict[str, dict[str, str]]) -> None:
    """Replace a code that was made up beside a pasted URL, unless that URL proves completion."""

    def pasted(exit_: dict[str, str]) -> str:
        return parse_qs(urlsplit(exit_["url"]).query).get("cc", [exit_["code"]])[0]

    completion_code = pasted(exits["completed"])
    for outcome, exit_ in exits.items():
        if outcome != "completed" and pasted(exit_) == completion_code:
            exit_["url"] = ""
        exit_["code"] = pasted(exit_)


class Migration(migrations.Migration):
    dependencies = [("experiment_app", "0006_automation_and_labels")]

    operations = [
        migrations.AddField("study", "link", models.CharField(max_length=60, null=True)),
        migrations.RunPython(upgrade_studies, migrations.RunPython.noop),
        migrations.AlterField(
            "study", "link", models.SlugField(default=new_key, max_length=60, unique=True)
        ),
        migrations.RemoveConstraint("recruiterid", "one_run_an_id"),
        migrations.AddIndex(
            "recruiterid",
            models.Index(fields=["study", "recruiter", "value"], name="runs_of_an_id"),
        ),
        migrations.CreateModel(
            "Withdrawal",
            [
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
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
    ]
