from typing import Any

from django.contrib.auth.models import User
from django.core.management.commands import migrate
from django.db import connection

from experiment_app.models import Study
from experiment_app.storage.data_folder import require_writable
from experiment_app.storage.database import schema_lock
from experiment_app.studies.built_in import install_built_in_studies, withhold_unapproved_study


class Command(migrate.Command):
    help = "Create or upgrade the database. A new one gets the built-in studies."

    def handle(self, *args: Any, **options: Any) -> None:
        require_writable(connection.settings_dict)  # or a server would start, and lose every save
        with schema_lock(connection.settings_dict):
            super().handle(*args, **options)
            if any(options[name] for name in ("app_label", "plan", "check_unapplied")):
                return
            if not User.objects.exists() and not Study.objects.exists():
                install_built_in_studies()
            withhold_unapproved_study()
