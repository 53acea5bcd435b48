"""A stored protocol's content and hash never depend on later code."""

import gzip
import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from experiment_app.accounts.teams import create_team
from experiment_app.models import Study
from experiment_app.protocol.format_1 import FALLBACKS, KEYS, SOCIAL_GOALS
from experiment_app.protocol.loading import changed, parse_protocol, stored_protocol
from experiment_app.protocol.texts import DEFAULT_TEXTS
from experiment_app.studies.lifecycle import edit_protocol
from models_engine.errors import InputError
from tests.people import Visitor

RELEASED_HASH = "fcb79743245fe50adc79a2d8078b7be4a3ed63a72609579fe042171d88cb0cbd"


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    """The one version of `social-goals`, as release 0.1.0 stored it."""
    file = tmp_path_factory.mktemp("release") / "chaselab.sqlite3"
    kept = Path(__file__).parent / "0.1.0/chaselab.sqlite3.gz"
    file.write_bytes(gzip.decompress(kept.read_bytes()))
    with closing(sqlite3.connect(file)) as database:
        query = "SELECT protocol_json FROM experiment_app_version WHERE digest = ?"
        return database.execute(query, [RELEASED_HASH]).fetchone()[0]


@pytest.fixture
def old_study(released, owner):
    study = Study.objects.create(
        team=create_team(owner), slug="old", title="Old", status="open", protocol_json=released
    )
    study.versions.create(number=1, digest=RELEASED_HASH, protocol_json=released)
    return study


def test_a_released_protocol_keeps_its_hash_when_a_text_is_added(released, monkeypatch):
    monkeypatch.setitem(DEFAULT_TEXTS, "later", "Added later")
    protocol = stored_protocol(released)
    assert (protocol.digest, protocol.to_json()) == (RELEASED_HASH, released)
    assert protocol.texts["later"] == "Added later"
    assert protocol.to_dict()["texts"].keys() == set(KEYS["texts"])


def test_every_later_setting_has_a_fallback(released):
    protocol = stored_protocol(released)
    for section, added in FALLBACKS.items():
        assert protocol.model_dump()[section] == protocol.to_dict()[section] | added


def test_an_unedited_study_makes_no_new_version(old_study, released, owner, owner_client):
    shown = old_study.protocol.model_dump(exclude={"format"})
    edit_protocol(old_study, owner, **shown)  # as saving a page without a change does
    assert Visitor(old_study).enrolled().row.version.digest == RELEASED_HASH
    assert old_study.versions.count() == 1
    assert owner_client.get("/studies/old/protocol.json").text == released


def test_an_edit_stores_the_fallbacks_and_switches_on_no_rule(old_study, owner):
    edit_protocol(old_study, owner, procedure={"max_replays": 1})
    first, second = (version.protocol for version in old_study.versions.order_by("number"))
    assert first.digest == RELEASED_HASH
    assert second.to_dict() == second.model_dump()
    assert (second.texts, second.exclusion) == (first.texts, first.exclusion)
    assert not second.exclusion.automation


def test_a_released_file_replicates_with_its_hash(released):
    replica = parse_protocol(released.encode())
    assert (replica.digest, replica.to_dict()) == (RELEASED_HASH, json.loads(released))


def test_a_partial_file_is_stored_with_the_defaults_spelled_out(released):
    protocol = parse_protocol({"stimuli": json.loads(released)["stimuli"]})
    assert protocol.to_dict()["texts"] == DEFAULT_TEXTS | SOCIAL_GOALS["texts"]
    assert protocol.to_dict()["exclusion"]["automation"] is True


def test_a_later_check_refuses_only_new_texts(released):
    content = json.loads(released)
    content["texts"]["attention"] = "Show that you are reading."
    protocol = stored_protocol(json.dumps(content))
    assert parse_protocol(content).digest == protocol.digest
    assert changed(protocol, procedure={"step_ms": 300}).texts == protocol.texts
    with pytest.raises(InputError, match=r"attention must contain \{answer\}"):
        changed(protocol, texts={"attention": "Read this."})
