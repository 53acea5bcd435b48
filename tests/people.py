"""Participants who use the real endpoints, and small studies for them."""

import random
import secrets
import threading
from concurrent.futures import ThreadPoolExecutor

from django.db import connection
from django.test import Client
from django.utils import timezone

from experiment_app.models import Participant, Study
from experiment_app.protocol.format_1 import SOCIAL_GOALS
from experiment_app.protocol.loading import changed, parse_protocol
from experiment_app.studies.lifecycle import create_study, set_status
from models_engine.planning import parse_stimuli

MEASURES = {
    "rt_ms": 900,
    "replays": 0,
    "shown_ms": 2500,
    "frames": 150,
    "longest_gap_ms": 17,
    "hidden_ms": 0,
    "interruptions": 0,
}
SONA_URL = "https://school.sona-systems.com/webstudy_credit.aspx?experiment_id=1&credit_token=t"
SMALL_SET = {
    "mazes": {"door": ["..#..", ".....", "..#..", "..#.."]},
    "stimuli": [
        {"id": "meet", "maze": "door", "a": [[1, 0], [1, 1]], "b": [[1, 4], [1, 3]]},
        {"id": "chase", "maze": "door", "a": [[0, 0], [1, 1]], "b": [[2, 3], [3, 4]]},
    ],
}


def default_protocol(stimuli):
    """The social-goals study, on these mazes."""
    return parse_protocol(SOCIAL_GOALS | {"stimuli": stimuli.to_dict()})


def open_study(owner, stimuli=None, title="Small", automation=False, **procedure):
    """An open study, by default of four trials in a tiny maze, that lets scripts take part."""
    protocol = changed(
        default_protocol(stimuli or parse_stimuli(SMALL_SET)),
        procedure=procedure,
        exclusion={"automation": automation},
    )
    study = create_study(title, protocol, owner)
    set_status(study, Study.Status.OPEN, owner)
    return study


def open_protocol(owner, title="Any", **content):
    """An open study of any design, by default on the two small stimuli, that scripts may take."""
    defaults = {"stimuli": SMALL_SET, "exclusion": {"automation": False}}
    study = create_study(title, parse_protocol(defaults | content), owner)
    set_status(study, Study.Status.OPEN, owner)
    return study


def any_answer(widget, rng):
    """A random answer that a script's question takes."""
    if widget["kind"] == "choice":
        return rng.choice(widget["options"])["id"]
    if widget["kind"] == "text":
        return f"text {rng.randrange(1000)}"
    low = int(widget["min"] or 0)
    return rng.randint(low, int(widget["max"] or low + 100))


class Visitor:
    def __init__(self, study, **arrival):
        self.study, self.arrival = study, arrival
        self.token = secrets.token_hex(16)
        self.client = Client()

    def send(self, method, path, body=""):
        headers = {"Authorization": f"Bearer {self.token}"}
        call = getattr(self.client, method)
        return call(f"/api/{path}", body, content_type="application/json", headers=headers)

    def join(self, action="enrol"):
        self.study.refresh_from_db()
        body = {"token": self.token, "consented_to": self.study.protocol.digest, **self.arrival}
        response = self.send("post", f"join/{self.study.link}/{action}", body)
        if run := response.json().get("run"):
            self.token, self.script = run["token"], run["script"]
        return response

    def enrolled(self):
        response = self.join()
        assert response.status_code == 200, response.json()
        return self

    def answer(self, position, red="approaching", green="avoiding", **measures):
        """`answers=` gives any other question's."""
        body = {"answers": [red, green], **MEASURES, **measures}
        return self.send("put", f"run/trials/{position}", body)

    def finished(self, **answer):
        self.enrolled()
        for position in range(1, len(self.script["trials"]) + 1):
            assert self.answer(position, **answer).status_code == 200
        return self

    def completed(self, choose=None, seed=0):
        """Answer the trials and questionnaires of any study. `given` keeps what was sent, by path.

        `choose(widget, rng)` gives each answer.
        """
        self.enrolled()
        rng, script, self.given = random.Random(seed), self.script, {}

        def put(path, questions, **measures):
            answers = [(choose or any_answer)(script["questions"][n], rng) for n in questions]
            response = self.send("put", f"run/{path}", {"answers": answers, **measures})
            assert response.status_code == 200, response.json()
            self.given[path] = answers

        for position, trial in enumerate(script["trials"], 1):
            put(f"trials/{position}", [ask["question"] for ask in trial["asks"]], **MEASURES)
        for page in script["before"] + script["after"]:
            if page["questions"]:
                put(f"pages/{page['id']}", page["questions"])
        return self

    @property
    def run(self):
        return self.send("get", "run").json()["run"]

    @property
    def row(self):
        return Participant.objects.get(token=self.token)


def at_once(calls):
    """Run the calls together, each on its own database connection, and return their results."""
    start = threading.Barrier(len(calls))

    def run(call):
        start.wait()
        try:
            return call()
        finally:
            connection.close()

    with ThreadPoolExecutor(len(calls)) as pool:
        return list(pool.map(run, calls))


def go_quiet(visitor):
    """As if the visitor had been idle for longer than the study allows."""
    Participant.objects.filter(token=visitor.token).update(holds_until=timezone.now())


def everything_stored():
    """Every row of every table."""
    with connection.cursor() as cursor:
        tables = {}
        for table in connection.introspection.table_names(cursor):
            cursor.execute(f'SELECT * FROM "{table}"')
            tables[table] = sorted(map(repr, cursor.fetchall()))
    return tables


def exclusion_reason(person):
    """Empty for someone who is not excluded."""
    return (person.decision or "; ".join(person.broken_rules)) if person.excluded else ""
