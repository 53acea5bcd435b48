"""How `served.zip` was made. It runs on release 0.1.0, not on today's code:

    mkdir /tmp/release && git archive f4e362a | tar -x -C /tmp/release
    cd /tmp/release && DJANGO_SETTINGS_MODULE=tests.settings PYTHONPATH=. python PATH/TO/make.py

The archive holds all that this release sent to one participant's browser, by address, with the
study's protocol and that participant's seed. Never change what this wrote.
"""

import zipfile
from pathlib import Path

import django
from django.conf import settings
from django.core.management import call_command

django.setup()
call_command("migrate", verbosity=0)
settings.ALLOWED_HOSTS = ["*"]

from tests.people import Visitor, open_study  # noqa: E402

FILES = ("css/base.css", "css/runner.css", "icon.svg", "js/dom.js", "js/maze/*", "js/runner/*")

study = open_study(None, step_ms=20, lead_in_ms=0, attention_checks=1, midway_break=False)
visitor, static = Visitor(study), Path("static")
with zipfile.ZipFile(Path(__file__).with_name("served.zip"), "w", zipfile.ZIP_DEFLATED) as archive:
    archive.writestr("protocol.json", study.protocol.to_json())
    archive.writestr("page.html", visitor.client.get(f"/s/{study.slug}/").content)
    archive.writestr("enrol.json", visitor.join().content)
    archive.writestr("seed.txt", str(visitor.row.seed))
    for file in sorted(file for pattern in FILES for file in static.glob(pattern)):
        archive.write(file, f"{settings.STATIC_URL[1:]}{file.relative_to(static)}")
