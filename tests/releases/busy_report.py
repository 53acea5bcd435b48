"""Run in the shell of the upgraded `0.1.0-busy`: what a researcher then finds there, as JSON."""

import json

from django.conf import settings
from django.contrib.auth.models import User
from django.test import Client

from experiment_app.models import Job, Participant, Recording, Study
from experiment_app.participation.erasure import erase
from experiment_app.predictions.cache import default_predictions, has_predictions
from models_engine.comparison import GOAL_QUESTION
from models_engine.questions import Cells
from models_engine.stimuli import parse_stimuli
from tests.people import Visitor

STUDY_PAGES = [
    *("", "participants/", "payments/", "recruitment/", "procedure/", "texts/", "team/", "plan/"),
    *("data/", "results/", "results/?source=simulated", "results/?source=imported"),
    *("results/fit/", "results/fit/?source=simulated"),
]


def pages():
    yield from ("/", "/lab/", "/lab/sets/drawn/", "/recordings/")
    yield f"/lab/search/{Job.objects.get(kind='design').pk}/"
    for study in ("live", "fitted", "growing", "imported"):
        yield from (f"/studies/{study}/{page}" for page in STUDY_PAGES)
    for slug in ("told", "telling"):
        own = [f"{recording.pk}/" for recording in Recording.objects.filter(collection__slug=slug)]
        for page in ("", "compare/", "table/", *own):
            yield f"/recordings/collections/{slug}/{page}"


def report():
    settings.ALLOWED_HOSTS = ["*"]
    user, client = User.objects.get(), Client()
    client.force_login(user, backend="django.contrib.auth.backends.ModelBackend")
    jobs = Job.objects.filter(user=user).order_by("created_at")
    found = {"jobs": list(jobs.values("kind", "status", "result"))}
    found["drawn"] = jobs.get(kind="predict").inputs["stimuli"]
    cells = Cells(parse_stimuli(found["drawn"]), GOAL_QUESTION)
    stored = default_predictions(cells) if has_predictions(cells) else {}
    found["drawn predictions"] = {model: values.tolist() for model, values in stored.items()}

    def get(address):
        return client.get(f"/api/v1/{address}")

    sources = {
        "live": "live",
        "fitted": "simulated",
        "growing": "simulated",
        "imported": "imported",
    }
    found["first results"] = {
        study: get(f"studies/{study}/results?source={source}").status_code
        for study, source in sources.items()
    }
    found["judgments"] = {
        study: get(f"studies/{study}/tables/judgments.csv?source={source}").getvalue().decode()
        for study, source in sources.items()
    }
    found["fits"] = {
        study: get(f"studies/{study}/results?source={sources[study]}").json()["fit"]
        for study in ("live", "fitted")
    }
    found["recordings"] = {
        each["name"]: each
        | {"story": get(f"collections/{slug}/recordings/{each['id']}/story").json()}
        for slug in ("told", "telling")
        for each in get(f"collections/{slug}").json()["recordings"]
    }
    found["comparison"] = get("collections/told/comparison").json()
    found["pages"] = {address: client.get(address, follow=True).status_code for address in pages()}

    live = Study.objects.get(link="live")
    resumed = Visitor(live, recruiter_id="unfinished")
    resumed.token = Participant.objects.get(recruiter_id__value="unfinished").token
    person = resumed.finished().row
    found["resumed"] = [person.status, person.trials.count(), live.participants.count()]

    excluded = Participant.objects.get(recruiter_id__value="scripted-0")
    found["excluded"] = excluded.label
    found["log"] = client.get("/studies/live/team/").text
    erase(excluded, user)
    found["log after erasure"] = client.get("/studies/live/team/").text
    print(json.dumps(found))
