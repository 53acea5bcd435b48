"""Limits on size and rate, hostile values, health, and what the log may say."""

import json
import logging
import re

import pytest
from django.db import OperationalError
from django.http import HttpResponse
from django.test import Client, RequestFactory
from django.urls import URLResolver, get_resolver, path
from hypothesis import given, settings
from hypothesis import strategies as st

from experiment_app import urls
from experiment_app.hosting import limits
from experiment_app.hosting.logs import PrivateFormatter, WithoutRepeats
from experiment_app.models import PageAnswers, Trial
from tests.people import Visitor, open_protocol

JSON, FORM = "application/json", "application/x-www-form-urlencoded"
UPLOAD = "multipart/form-data; boundary=b"


def declare(client, address, content_type, size):
    """A request that claims a body and has none, so that reading it would fail the test."""
    return client.generic("POST", address, CONTENT_TYPE=content_type, CONTENT_LENGTH=str(size))


@pytest.mark.parametrize(
    ("address", "content_type", "limit", "stated"),
    [
        ("/api/run/trials/1", JSON, 260_000, "253 KB"),
        ("/api/run/comprehension/1", JSON, 16 * 2**10, "16 KB"),
        ("/api/join/small/enrol", UPLOAD, 16 * 2**10, "16 KB"),
        ("/s/small/erase/", FORM, 16 * 2**10, "16 KB"),
        ("/new-study/", FORM, 4 * 2**20, "4 MB"),
        ("/new-study/", JSON, 4 * 2**20, "4 MB"),
        ("/new-study/", UPLOAD, 260 * 2**20, "260 MB"),
    ],
)
def test_a_large_body_is_refused_unread(owner_client, address, content_type, limit, stated):
    response = declare(owner_client, address, content_type, limit + 1)
    assert response.status_code == 413
    assert stated in response.json()["detail"]


def test_the_longest_answers_that_a_study_may_ask_for_are_stored(owner):
    def essays(prefix):
        essay = {"kind": "text", "text": "Why?", "max_length": 5000}
        return [essay | {"id": f"{prefix}{n}"} for n in range(8)]

    after = [{"id": "end", "questions": essays("page")}]
    study = open_protocol(owner, questions=essays("trial"), after=after)
    typed = "\0" + "語" * 4999  # six bytes each, as JSON escapes them
    assert Visitor(study).completed(lambda widget, rng: typed).row.status == "finished"
    for stored in (Trial.objects.first().texts, PageAnswers.objects.get().answers):
        assert list(stored.values()) == ["?" + typed[1:]] * 8


def test_only_researchers_may_send_a_large_upload(client, owner_client, tmp_path):
    assert declare(client, "/sign-in/", UPLOAD, 4 * 2**20 + 1).status_code == 413
    large = tmp_path / "large"
    large.write_bytes(bytes(5 * 2**20))
    with large.open("rb") as file:
        assert owner_client.post("/account/password/", {"file": file}).status_code == 200


def test_a_body_of_unknown_length_is_refused(client):
    headers = {"Transfer-Encoding": "chunked", "Accept": "text/html"}
    response = client.post("/sign-in/", headers=headers)
    assert response.status_code == 411
    assert b"<h1>" in response.content


def test_nul_is_refused_everywhere(study, owner_client, client):
    replies = [
        owner_client.get("/studies/sm%00all/"),
        owner_client.get("/studies/small/participants/?source=%00"),
        client.post("/sign-in/", "username=a%00&password=b", content_type=FORM),
        Visitor(study, pilot_key="\0").join(),
    ]
    assert [reply.status_code for reply in replies] == [400] * 4


@settings(derandomize=True, deadline=None)
@given(text=st.text("\\u0\0x"))
def test_json_is_refused_only_when_it_holds_nul(text):
    request = RequestFactory().post("/", json.dumps([text]), content_type=JSON)
    response = limits.limit_bodies(lambda request: HttpResponse())(request)
    assert (response.status_code == 400) == ("\0" in text)


def routes(patterns, prefix="/"):
    for entry in patterns:
        route = prefix + str(entry.pattern)
        yield from routes(entry.url_patterns, route) if isinstance(entry, URLResolver) else [route]


@pytest.mark.parametrize("number", [2**31, 2**63, 10**400])
def test_absurd_numbers_in_addresses_are_refused(study, owner_client, number):
    visitor = Visitor(study).enrolled()
    numbered = [route for route in routes(get_resolver().url_patterns) if "<int:" in route]
    assert len(numbered) > 5
    for route in numbered:
        address = re.sub("<.*?>", study.slug, re.sub("<int:.*?>", str(number), route))
        for reply in (owner_client.get(address), owner_client.post(address)):
            assert 400 <= reply.status_code < 500, route
    assert visitor.answer(number).status_code == 400
    assert visitor.send("put", f"run/attention/{number}", {"answers": []}).status_code == 400


def test_a_flood_from_one_participant_leaves_the_others_alone(study, monkeypatch):
    monkeypatch.setattr(limits, "REQUESTS_PER_PARTICIPANT", 2)
    flooder, neighbour = Visitor(study).enrolled(), Visitor(study).enrolled()
    neighbour.client = flooder.client
    replies = [flooder.answer(position) for position in (1, 2, 3)]
    assert [reply.status_code for reply in replies] == [200, 200, 429]
    assert 0 < int(replies[-1]["Retry-After"]) <= 60
    assert neighbour.answer(1).status_code == 200
    assert Trial.objects.count() == 3


def test_made_up_tokens_count_against_their_address(db, client, monkeypatch):
    monkeypatch.setattr(limits, "REQUESTS_PER_ADDRESS", 2)

    def ask(token, address):
        return client.get("/api/run", HTTP_AUTHORIZATION=token, REMOTE_ADDR=address).status_code

    assert [ask(token, "192.0.2.1") for token in "abc"] == [401, 401, 429]
    assert ask("d", "192.0.2.2") == 401


@pytest.mark.parametrize(("proxy", "last"), [(None, 429), (("HTTP_X_PROTO", "https"), 404)])
def test_guesses_are_limited_by_the_address_that_a_proxy_saw(study, client, settings, proxy, last):
    settings.SECURE_PROXY_SSL_HEADER = proxy

    def guess(forwarded):
        return client.post(f"/s/{study.link}/erase/", HTTP_X_FORWARDED_FOR=forwarded).status_code

    replies = [guess(f"{n}, 192.0.2.1") for n in range(limits.GUESSES_PER_ADDRESS + 1)]
    assert replies == [404] * limits.GUESSES_PER_ADDRESS + [429]
    assert guess("192.0.2.2") == last


def test_health_needs_no_account(db, client):
    assert client.get("/health").json() == {"status": "ok"}


def failing(request, kind, secret):
    raise {"bug": KeyError(secret), "outage": OperationalError(f"gone\nDETAIL: {secret}")}[kind]


urlpatterns = [path("fail/<kind>/<secret>", failing), *urls.urlpatterns]
handler500 = urls.handler500


@pytest.mark.urls(__name__)
def test_the_log_says_what_failed_and_not_for_whom(study, owner_client, caplog):
    caplog.handler.setFormatter(PrivateFormatter())
    secret = "5f3c" + "9a1b"
    owner_client.raise_request_exception = False
    replies = [
        Client().get(f"/s/small/&PROLIFIC_PID={secret}?x={secret}", REMOTE_ADDR="192.0.2.1"),
        Client(enforce_csrf_checks=True).post("/sign-in/", HTTP_ORIGIN=f"http://{secret}"),
        owner_client.get(f"/fail/bug/{secret}"),
        owner_client.get(f"/fail/outage/{secret}"),
    ]
    assert [reply.status_code for reply in replies] == [404, 403, 500, 503]
    for told in ("CSRF", "GET /fail/<kind>/<secret>: 500", "in failing", "KeyError", "gone"):
        assert told in caplog.text
    assert secret not in caplog.text
    assert "192.0.2.1" not in caplog.text


def test_a_repeated_line_is_logged_once():
    once = WithoutRepeats()
    records = [logging.makeLogRecord({"msg": line}) for line in "aab"]
    assert list(map(once.filter, records)) == [True, False, True]
