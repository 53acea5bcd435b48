"""Run in the shell of an installation that `keep.py` made: upgrade it, and print what it holds.

It is all one process, because starting one for each export would be most of the test's time.
"""

import hashlib
import io
import json

from django.conf import settings
from django.contrib.auth.models import User
from django.core.management import call_command
from django.test import Client

from benchmarks.stocked import STUDY
from experiment_app.models import LabSet, Participant, Study
from experiment_app.results.stored_fits import latest_fit
from experiment_app.studies.selection import select
from tests.people import Visitor
from tests.releases.keep import EXPORTS


def export(study, table, source):
    call_command("export", study, table=table, source=source, stdout=(output := io.StringIO()))
    return output.getvalue()


def resumed(person):
    visitor = Visitor(person.study, recruiter_id=person.recruiter_id.value)
    visitor.token = person.token
    return visitor.completed().row.status


def report(exports, pages):
    call_command("migrate", verbosity=0)
    settings.ALLOWED_HOSTS = ["*"]
    client, live = Client(), Participant.objects.filter(source="live")
    client.force_login(User.objects.get(), backend="django.contrib.auth.backends.ModelBackend")
    found = {"exports": {name: export(*EXPORTS[name]) for name in exports}}
    replies = {address: client.get(address) for address in pages}
    found["pages"] = {address: [page.status_code, page.text] for address, page in replies.items()}
    found["media intact"] = [
        hashlib.sha256(client.get(f"/s/{study.link}/media/{name}").getvalue()).hexdigest() == name
        for study in Study.objects.all()
        for name in study.protocol.media
    ]
    found["lab sets"] = {
        each.slug: [one["id"] for one in client.get(address).json()["stimuli"]]
        for each in LabSet.objects.all()
        for address in [f"/lab/sets/{each.slug}/stimuli.json"]
    }
    fit = latest_fit(select(Study.objects.get(slug=STUDY), "simulated"))
    found["fit"] = [fit["engine_version"], len(fit["by_participant"])]
    before = live.count()
    found["resumed"] = [resumed(person) for person in live.filter(status="active")]
    found["newcomers"] = live.count() - before
    print(json.dumps(found))
