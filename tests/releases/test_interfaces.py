"""Every command, option, endpoint and column in the docs of release 0.1.0 still exists."""

import io
import json
import re

import numpy as np
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command, get_commands, load_command_class

from benchmarks.servers import Installation
from benchmarks.stocked import write_game
from tests.people import SMALL_SET
from tests.releases.documented import ANALYSIS, COMPARISON, STORY, missing

READING = """--method=default --method=paper --json --fps=30 --format=mot --format=eth --unit=cm
    --time-unit=s --time-unit=ms --time-unit=us --time-unit=ns --time-unit=min --time-unit=h
    --time-unit=d --time-unit=frames --clip=1 --time-column=t --id-column=i --x-column=x
    --y-column=y"""
FILTERS = """--source=live --source=pilot --source=simulated --source=imported
    --protocol-version=2 --excluded --unfinished"""
TABLES = ("judgments", "participants", "summary", "models", "codebook")
COMMANDS = [
    "serve --host 0.0.0.0 --port 8000 --processes 2 --no-worker",
    "worker",
    "migrate",
    "check --deploy",
    "changepassword NAME",
    "backup monday.zip",
    "restore monday.zip",
    "simulate social-goals --participants 20",
    "import_judgments social-goals answers.xlsx",
    f"analyze social-goals --fit --json {FILTERS}",
    *(f"export social-goals --table {table} --recruiter-ids {FILTERS}" for table in TABLES),
    "export social-goals --workbook all.xlsx",
    "export social-goals --archive share.zip",
    "predict set.json --model L1 --model L2 --alpha 1 --beta 1 --gamma 0.95",
    "design --separate L1 L2 --count 12 --anchors 4 --seed 7",
    f"narrate a.csv b.csv {READING}",
    f"compare a.csv b.csv {READING}",
]


def printed(*arguments):
    call_command(*arguments, stdout=(output := io.StringIO()), stderr=io.StringIO())
    return output.getvalue()


def header(text):
    return set(re.split(r"\r?\n", text)[0].split(","))


@pytest.fixture
def games(tmp_path):
    files = [tmp_path / f"simulated-{seed}.csv" for seed in (1, 2)]
    for seed, file in enumerate(files, 1):
        write_game(file, "tag", np.random.default_rng(seed))
    return files


@pytest.mark.parametrize("line", COMMANDS, ids=lambda line: " ".join(line.split()[:4]))
def test_a_command_takes_its_options(line):
    name, *arguments = line.split()
    command = load_command_class(get_commands()[name], name)
    assert command.create_parser("chaselab", name).parse_known_args(arguments)[1] == []


def test_what_the_file_commands_print(games, tmp_path):
    (tmp_path / "set.json").write_text(json.dumps(SMALL_SET))
    with Installation() as site:
        predictions = site.run("predict", tmp_path / "set.json", "--model=H1")
        assert predictions.splitlines()[0] == "stimulus,agent,model,alpha,beta,gamma,p_approach"
        assert missing(STORY, json.loads(site.run("narrate", games[0], "--json"))) == []
        compared = json.loads(site.run("compare", *games, "--json"))
        assert missing("files method similarity", compared) == []


def test_a_studys_results_and_tables(study, owner_client):
    printed("simulate", study.slug, "--participants=8")
    analysed = json.loads(printed("analyze", study.slug, "--source=simulated", "--fit", "--json"))
    assert missing(ANALYSIS, analysed) == []
    api = f"/api/v1/studies/{study.slug}"
    filters = "source=simulated&version=1&excluded=1&unfinished=1"
    assert missing(ANALYSIS, owner_client.get(f"{api}/results?{filters}").json()) == []
    for address in ("/api/v1/studies", api, "/api/v1/schema", "/health", "/lab/"):
        assert owner_client.get(address).status_code == 200, address
    tables = {name: owner_client.get(f"{api}/tables/{name}.csv?{filters}") for name in TABLES}
    assert {reply.status_code for reply in tables.values()} == {200}
    columns = """participant stimulus agent response orientation position colour option_order score
        excluded late status simulated source stimulus_set rt_ms interruptions"""
    assert header(tables["judgments"].getvalue().decode()) >= set(columns.split())


def test_a_collections_endpoints(games, owner_client, run_jobs):
    def send(method, address, /, **body):
        reply = getattr(owner_client, method)(address, body, content_type="application/json")
        assert reply.status_code < 300, reply.content
        return reply

    slug = send("post", "/api/v1/collections", title="Games", method="paper").json()["slug"]
    api = f"/api/v1/collections/{slug}"
    send("patch", api, title="Simulated games", method="default")
    files = [SimpleUploadedFile(file.name, file.read_bytes()) for file in games]
    sent = owner_client.post(f"{api}/recordings", {"file": files, "time_unit": "s"}).json()
    assert missing("refused recordings.id,state,job,needs,problem", sent) == []
    number = sent["recordings"][0]["id"]
    recording = f"{api}/recordings/{number}"
    run_jobs()
    send("patch", recording, label="Tag", names={"A": "Ann"})
    send("patch", recording, options={"unit": "m"})
    run_jobs()
    assert owner_client.get(recording).json()["state"] == "done"
    assert missing(f"{STORY} simulated label", owner_client.get(f"{recording}/story").json()) == []
    assert owner_client.get(f"{api}/comparison").status_code == 409
    run_jobs()
    assert missing(COMPARISON, owner_client.get(f"{api}/comparison").json()) == []
    intervals = owner_client.get(f"/recordings/collections/{slug}/{number}/download/intervals.csv")
    columns = "file source method agent target relation start end confidence agent_name target_name"
    assert header(intervals.getvalue().decode()) >= set(columns.split())
    send("delete", recording)
    send("delete", api)
    assert owner_client.get(api).status_code == 404
