"""Require a unique link of every study, now that the previous migration gave each one."""

from django.db import migrations, models

# Django compares defaults by identity, so this must be the model's own. 0001 names it too.
from experiment_app.models.studies import new_key


class Migration(migrations.Migration):
    dependencies = [("experiment_app", "0003_data")]

    operations = [
        migrations.AlterField(
            "study", "link", models.SlugField(default=new_key, max_length=60, unique=True)
        ),
    ]
