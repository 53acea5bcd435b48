from typing import Any

from django.core.management.commands import migrate
from django.db import connection

from experiment_app.models import Study
from experiment_app.operations.studies import install_built_in_studies


class Command(migrate.Command):
    help = "Create or upgrade the database. A new one gets the built-in studies."

    def handle(self, *args: Any, **options: Any) -> None:
        is_new = Study._meta.db_table not in connection.introspection.table_names()
        super().handle(*args, **options)
        if is_new and not any(options[name] for name in ("app_label", "plan", "check_unapplied")):
            install_built_in_studies()
