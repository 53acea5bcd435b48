"""Every address, the role that each method needs, and a site in which they all lead somewhere."""

from functools import cache

from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.urls import URLResolver, get_resolver, reverse

from experiment_app.accounts.tokens import issue_token
from experiment_app.jobs.queue import start_job
from experiment_app.lab.jobs import design
from experiment_app.lab.sets import create_set
from experiment_app.models import Membership, Role
from experiment_app.predictions.outside import import_predictions
from experiment_app.recordings.collections import create_collection
from experiment_app.recordings.scoring import import_boris
from experiment_app.recordings.uploads import upload
from experiment_app.web.uploads import on_disk
from tests.app.lab.addresses import LAB_NEEDS
from tests.app.roles import Who
from tests.people import Visitor, open_study
from tests.tracks import boris_csv

PARTICIPANTS = """run run-trial run-page run-attention run-comprehension run-departure visit
    enrol offline-worker participate withdraw media"""
PUBLIC = {*PARTICIPANTS.split(), "health", "setup", "login", "logout", "protocol-schema"}

# The least that each method needs, by the kind of thing that the address names.
NEEDS = {
    "nothing": {
        Who.OUTSIDER: {
            "get": """home new-study password api-tokens api-studies api-schema recordings
                api-collections""",
            "post": "new-study password api-tokens recordings sample-games api-collections video",
        },
    },
    "study": {
        Who.VIEWER: {
            "get": """results-scene results-figure questionnaire-results free-text models
                blank-predictions
                study preview procedure texts stimuli protocol version-protocol participants
                participant team results fit plan data download api-study api-results api-table
                job simulating workbook protocol-zip version-zip
                questions design edit-part cutting-clip""",
            "post": "participants preview-texts preview-part",
        },
        Who.EDITOR: {
            "get": "recruitment payments payments-csv submissions bonuses",
            "post": """models remove-model
                study-status study-copy simulate procedure texts stimuli recruitment release
                pilot-link participant fit plan import dismiss-imports
                questions design edit-part arrange-part ticked-stimuli submissions bonuses""",
            "delete": "job",
        },
        Who.OWNER: {"post": "study-delete clear-source erase erase-returned team"},
    },
    "owner's own": {Who.OWNER: {"post": "revoke-token"}},
    "collection": {
        Who.VIEWER: {
            "get": """collection comparison comparison-download collection-team recording
                recording-picture recording-window recording-download api-collection api-recording
                api-story api-comparison behaviours behaviours-download groups scorings
                api-behaviours api-behaviours-csv api-scorings""",
        },
        Who.EDITOR: {
            "get": "scoring recording-clip",
            "post": """collection-method collection-cancel collection-resume collection-rename
                recording-answer recording-correct recording-label recording-names
                recording-delete collection-labels api-upload collection-chase collection-groups
                collection-reference collection-join scorings-import scoring scoring-delete
                api-join api-scorings recording-clip""",
            "patch": "api-collection api-recording api-scoring",
            "delete": "api-recording api-scoring",
        },
        Who.OWNER: {"post": "collection-delete collection-team", "delete": "api-collection"},
    },
}
KINDS, LEAST = {}, {}
for kind, by_role in [*NEEDS.items(), *LAB_NEEDS.items()]:
    for least, by_method in by_role.items():
        for method, names in by_method.items():
            for name in names.split():
                KINDS[name] = kind
                LEAST[name, method] = least


@cache
def addresses(patterns=None, parameters=()):
    """The name of every address but the admin's, with the names of its parameters."""
    found = {}
    for entry in patterns or get_resolver().url_patterns:
        own = (*parameters, *entry.pattern.converters)
        if not isinstance(entry, URLResolver):
            assert entry.name, f"{entry} needs a name"
            found[entry.name] = own
        elif entry.namespace != "admin":
            found |= addresses(tuple(entry.url_patterns), own)
    return found


def chase(name):
    rows = [
        f"{n / 5},{who},{n + lead},{n % 7}" for n in range(60) for who, lead in [("A", 0), ("B", 9)]
    ]
    return SimpleUploadedFile(name, "\n".join(["time,id,x,y", *rows]).encode())


def predictions_file():
    return SimpleUploadedFile("model.csv", b"stimulus,agent,prediction\nmeet,a,0.9")


def build_world(owner, owner_client, study, run_jobs):
    """A client for each kind of person, and a function from an address's name to its URL."""
    person = Visitor(study).finished().row
    with on_disk(predictions_file()) as path:
        import_predictions(study, path, "Cue", owner, "cue.csv", partial=True)
    lab_set = create_set("Drawn", owner, study.protocol.stimulus_set.stimuli)
    collection = create_collection("Tracked", owner)
    recording, _ = (upload(collection, [chase(n)], {}, owner) for n in ("1.csv", "2.csv"))
    export = SimpleUploadedFile("boris.csv", boris_csv({"1": [("A", "chase", 1, 2)]}))
    [scoring] = import_boris(collection, [export], owner)
    run_jobs()
    for url in (
        reverse("stimuli", args=[study.slug]),
        reverse("comparison", args=[collection.slug]),
        reverse("behaviours", args=[collection.slug]),
    ):
        owner_client.get(url)
    run_jobs()
    issue_token(owner, "Notebook")

    clients = {Who.STRANGER: Client(), Who.OWNER: owner_client}
    for who in (Who.OUTSIDER, Who.VIEWER, Who.EDITOR):
        user = User.objects.create_user(who.name.lower())
        open_study(user, title="Theirs")
        for owned in (study, lab_set, collection) if who != Who.OUTSIDER else ():
            Membership.objects.create(team=owned.team, user=user, role=Role[who.name])
        clients[who] = Client()
        clients[who].force_login(user, backend="django.contrib.auth.backends.ModelBackend")

    values = {
        "nothing": {"name": "social-goals"},
        "study": {
            "slug": study.slug,
            "number": person.pk,
            "part": "question",
            "file": "judgments.csv",
            "name": "judgments",
            "job_id": start_job("simulate", owner, {}, team_id=study.team_id).pk,
        },
        "owner's own": {
            "number": owner.api_tokens.get().pk,
            "job_id": design.start(owner, "L1", "L2", count=2, anchors=0, seed=1).pk,
        },
        "set": {"slug": lab_set.slug, "number": lab_set.entries.first().pk},
        "collection": {
            "slug": collection.slug,
            "number": recording.pk,
            "at": 0,
            "file": "intervals.csv",
            "name": "behaviours",
            "key": scoring.pk,
        },
    }

    workbook = start_job("workbook", owner, {}, team_id=study.team_id)

    def url_of(name):
        known = values[KINDS[name]] | ({"number": 1} if name.startswith("version-") else {})
        if name == "workbook":
            known = known | {"job_id": workbook.pk}
        return reverse(
            name, kwargs={parameter: known[parameter] for parameter in addresses()[name]}
        )

    return clients, url_of
