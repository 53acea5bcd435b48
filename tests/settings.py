"""The product's own settings, on a throwaway data folder."""

import atexit
import os
import shutil
import tempfile

folder = tempfile.mkdtemp(prefix="chaselab-tests-")
atexit.register(shutil.rmtree, folder, ignore_errors=True)
os.environ["CHASELAB_DATA"] = folder
os.environ.pop("CHASELAB_URL", None)

from experiment_app.settings import *  # noqa: E402, F403
from experiment_app.settings import DATA_DIR, DATABASES  # noqa: E402

# A file rather than memory, so that threads and a real server process can share it.
if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    DATABASES["default"]["TEST"] = {"NAME": str(DATA_DIR / "test.sqlite3")}
PASSWORD_HASHERS = [
    "django.contrib.auth.hashers.MD5PasswordHasher",
    "django.contrib.auth.hashers.PBKDF2PasswordHasher",
]
WHITENOISE_AUTOREFRESH = True  # or every test's client would scan the static files again
