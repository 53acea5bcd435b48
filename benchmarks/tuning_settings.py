"""The product's settings, less the piece of tuning that TUNING_WITHOUT names. See tuning.py."""

import os

from django.db import transaction

from experiment_app import settings
from experiment_app.settings import *  # noqa: F403
from experiment_app.storage import group_commit

WITHOUT = os.environ["TUNING_WITHOUT"]
MIDDLEWARE = [name for name in settings.MIDDLEWARE if WITHOUT not in name.split(".")]
if WITHOUT == "group_commit":
    group_commit.commit = lambda write: transaction.atomic(write)()
elif MIDDLEWARE == settings.MIDDLEWARE:
    raise ValueError(f"There is no middleware called {WITHOUT}.")
