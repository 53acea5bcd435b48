"""Someone is taking part, with release 0.1.0's own pages, while the server is upgraded."""

import json
import mimetypes
import zipfile
from pathlib import Path

import pytest

from experiment_app.models import Participant, Study
from experiment_app.protocol.loading import parse_protocol
from experiment_app.studies.lifecycle import create_study, set_status
from tests.browser.participant import (
    answer,
    answer_trials,
    begin,
    come_online,
    completion_code,
    expect_heading,
    expect_trial,
    press,
    wait_for_offline_copy,
)

SERVED = zipfile.Path(Path(__file__).parents[2] / "releases/0.1.0-browser/served.zip")
FOR_EVER = "max-age=315360000, public, immutable"


class Site:
    """`state` is "released", "down" or "upgraded". In the first, browsers get what the release
    sent, and today's code stores their answers."""

    def __init__(self, today):
        self.today, self.state, self.refuses = today, "released", ""

    def __call__(self, environ, start_response):
        path = environ["PATH_INFO"]
        if self.state == "down" or (self.refuses and path.startswith(self.refuses)):
            start_response("503 Service Unavailable", [])
            return [b""]
        if self.state == "upgraded" or not (reply := self._released(path, environ)):
            return self.today(environ, start_response)
        body, kind, caching = reply
        start_response("200 OK", [("Content-Type", kind), ("Cache-Control", caching)])
        return [body]

    def _released(self, path, environ):
        if path == "/s/small/":
            return (SERVED / "page.html").read_bytes(), "text/html", "no-cache, private"
        if path.startswith("/static/"):
            return (SERVED / path[1:]).read_bytes(), mimetypes.guess_type(path)[0], FOR_EVER
        if path.endswith("/enrol"):
            plain = {"HTTP_AUTHORIZATION": "", "HTTP_ACCEPT_ENCODING": ""}
            response = self.today(environ | plain, lambda *_: None)
            token = json.loads(response.content)["run"]["token"]
            Participant.objects.update(seed=int((SERVED / "seed.txt").read_text()))
            response.close()
            run = json.loads((SERVED / "enrol.json").read_text())["run"] | {"token": token}
            return json.dumps({"run": run}).encode(), "application/json", "no-store"
        return None


@pytest.fixture
def site(live_server):
    server = live_server.thread.httpd
    site = Site(server.get_app())
    server.set_app(site)
    yield site
    server.set_app(site.today)


@pytest.fixture
def study(owner, transactional_db):
    protocol = parse_protocol((SERVED / "protocol.json").read_bytes())
    study = create_study("Small", protocol, owner, slug="small")
    set_status(study, Study.Status.OPEN, owner)
    return study


def is_released_page(page):
    return "/js/runner/" in page.get_attribute("script[type=module]", "src")


@pytest.mark.parametrize(
    "way", ["not reloaded", "reloaded", "reloaded twice", "no API yet", "old page from the cache"]
)
def test_the_run_finishes_with_the_answers_that_were_waiting(page, site, study, way):
    begin(page, study)
    wait_for_offline_copy(page)
    with page.expect_response("**/trials/1"):
        answer_trials(page, study, [1], lambda _: ("approaching", "cant_tell"))
    site.state = "down"
    answer_trials(page, study, [2], lambda _: ("cant_tell", "avoiding"))
    answer(page, "avoiding", "avoiding")  # the attention check
    expect_trial(page, 3)
    assert Participant.objects.get().answered == 1

    site.state = "upgraded"
    site.refuses = {"no API yet": "/api/", "old page from the cache": "/s/"}.get(way, "")
    if way != "not reloaded":
        page.reload()
    answer_trials(page, study, [3], lambda _: ("avoiding", "approaching"))
    if way == "reloaded twice":  # the second time, today's page must come from the offline copy
        while "/js/runner/" in page.evaluate("caches.match(location.href).then((r) => r.text())"):
            page.wait_for_timeout(50)
        site.state = "down"
        page.context.new_cdp_session(page).send("Network.clearBrowserCache")
        page.reload()
    assert is_released_page(page) == (way in ("not reloaded", "old page from the cache"))
    answer_trials(page, study, [4], lambda _: ("cant_tell", "cant_tell"))
    site.state, site.refuses = "upgraded", ""
    come_online(page)

    assert completion_code(page) == Participant.objects.get().completion_code
    person = Participant.objects.get()
    trials = person.trials.order_by("position")
    assert [trial.numbers for trial in trials] == ["0,2", "2,1", "1,0", "2,2"]
    assert not person.checks.filter(passed=False).exists()
    assert person.checks.count() == 2
    # Each answer is stored for the clip that the release showed at that position.
    shown = json.loads((SERVED / "enrol.json").read_text())["run"]["script"]["trials"]
    paths = [study.protocol.shown(trial.stimulus, trial.flipped).a for trial in trials]
    assert [[list(square) for square in path] for path in paths] == [clip["red"] for clip in shown]


def test_someone_who_was_reading_the_consent_page_starts_on_todays(page, site, study):
    page.goto("/s/small/")
    expect_heading(page, "Chasing or fleeing?")
    site.state = "upgraded"
    with page.expect_navigation():
        press(page, "I agree to take part")
    assert not is_released_page(page)
    press(page, "I agree to take part")
    expect_heading(page, "Meet the aliens")
    assert Participant.objects.count() == 1
