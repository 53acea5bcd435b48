import json

import pytest
from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext

from experiment_app.accounts.teams import role_of
from experiment_app.models import Role, Study
from experiment_app.participation.script import wording
from experiment_app.protocol.loading import changed, parse_protocol
from experiment_app.studies.lifecycle import edit_protocol
from experiment_app.studies.recruitment import set_recruitment
from experiment_app.studies.selection import select
from models_engine.errors import InputError
from tests.people import SMALL_SET, Visitor, open_study


def as_posted(form):
    """What a browser sends for an untouched form."""
    values = {field.name: field.value() for field in form}
    return {
        name: str(value).replace("\n", "\r\n")
        for name, value in values.items()
        if value is not None and value is not False
    }


@pytest.mark.parametrize(
    ("tab", "change"), [("procedure", {"step_ms": "300"}), ("texts", {"next": "Weiter"})]
)
def test_only_a_real_edit_makes_a_new_version(study, owner_client, tab, change):
    url = f"/studies/{study.slug}/{tab}/"
    untouched = as_posted(owner_client.get(url).context["form"])
    assert owner_client.post(url, untouched).status_code == 302
    assert study.versions.count() == 1
    owner_client.post(url, untouched | change)
    first, second = study.versions.order_by("number")
    assert first.protocol.digest == first.digest == study.protocol.digest != second.digest
    assert study.team.log.last().action == f"changed the {tab} (version 2)"


def test_a_protocol_file_replicates_a_study(study, owner, owner_client):
    edit_protocol(study, owner, texts={"agree": "Ich stimme zu"}, procedure={"language": "de"})
    file = owner_client.get(f"/studies/{study.slug}/protocol.json").content
    upload = SimpleUploadedFile("theirs.json", b"\xef\xbb\xbf" + file)
    owner_client.post("/new-study/", {"title": "Small", "start": "social-goals", "file": upload})
    replica = Study.objects.get(slug="small-2")
    assert (replica.protocol.digest, replica.status) == (study.protocol.digest, "draft")


def test_a_bad_protocol_is_refused_with_every_problem_named():
    bad = {"procedure": {"step_ms": 0, "speed": 1}, "texts": {"questions": "Why?"}, "stimuli": {}}
    with pytest.raises(InputError) as refusal:
        parse_protocol(json.dumps(bad).encode(), "theirs.json")
    places = [problem.split(":")[0] for problem in refusal.value.problems]
    assert sorted(places) == ["procedure.speed", "procedure.step_ms", "stimuli", "texts"]


@pytest.mark.parametrize("content", [b"", b"[]", b"\xff\xfe{}", b"[" * 100_000])
def test_a_file_that_is_no_protocol_is_refused(content):
    with pytest.raises(InputError):
        parse_protocol(content)


def test_markdown_is_rendered_without_scripts_or_images(study):
    text = "**{trials}** <script>x</script> [a](javascript:x) ![b](https://example.org/b.png)"
    html = wording(changed(study.protocol, texts={"consent": text}))["pages"]["consent"]
    assert "<strong>4</strong> &lt;script&gt;" in html
    assert "<img" not in html
    assert 'href="javascript' not in html


def test_results_never_pool_versions_whose_stimuli_differ(study, owner):
    first = Visitor(study).finished().row
    edit_protocol(study, owner, texts={"next": "Onward"})
    second = Visitor(study).finished().row
    assert set(select(study).participants) == {first, second}
    edit_protocol(study, owner, stimuli=SMALL_SET | {"stimuli": SMALL_SET["stimuli"][:1]})
    third = Visitor(study).finished().row
    selection = select(study)
    assert list(selection.participants) == [third]
    assert [version.number for version in selection.versions_left_out] == [1, 2]
    assert list(select(study, version=1).participants) == [first]


def test_a_copy_has_the_protocol_but_no_people_or_codes(study, owner, owner_client):
    Visitor(study).finished()
    set_recruitment(study, "prolific", {}, owner)
    owner_client.post(f"/studies/{study.slug}/copy/")
    copy = Study.objects.get(slug="copy-of-small")
    assert copy.protocol == study.protocol
    assert (copy.participants.count(), copy.exits, copy.status) == (0, {}, "draft")


def test_a_study_with_live_participants_cannot_be_deleted(study, owner, owner_client):
    Visitor(study).enrolled()
    unused = open_study(owner)
    for slug in (study.slug, unused.slug):
        owner_client.post(f"/studies/{slug}/delete/")
    assert list(Study.objects.filter(team__memberships__user=owner)) == [study]


@pytest.mark.parametrize(
    ("recruiter", "exits", "message"),
    [
        ("sona", {}, "completion URL"),
        ("connect", {}, "completion code or redirect"),
        ("prolific", {"completed": {"code": "X"}, "no_consent": {"code": "X"}}, "its own code"),
    ],
)
def test_recruitment_that_would_mispay_is_refused(study, owner, recruiter, exits, message):
    with pytest.raises(InputError, match=message):
        set_recruitment(study, recruiter, exits, owner)


def test_a_team_keeps_an_owner(study, owner, owner_client):
    colleague = User.objects.create_user("colleague")
    url = f"/studies/{study.slug}/team/"
    assert b"needs an owner" in owner_client.post(url, {"username": "owner", "role": 2}).content
    owner_client.post(url, {"username": "colleague", "role": 3})
    assert owner_client.post(url, {"username": "owner", "role": ""}).url == "/"
    assert [role_of(user, study.team_id) for user in (owner, colleague)] == [None, Role.OWNER]


@pytest.mark.parametrize("tab", ["", "participants/", "payments/", "procedure/", "team/"])
def test_a_page_asks_no_more_queries_as_it_fills(study, owner, owner_client, tab):
    def queries():
        Visitor(study, recruiter_id=f"id{study.participants.count()}").finished()
        edit_protocol(study, owner, procedure={"step_ms": 100 + study.versions.count()})
        with CaptureQueriesContext(connection) as captured:
            assert owner_client.get(f"/studies/{study.slug}/{tab}").status_code == 200
        return len(captured)

    set_recruitment(study, "prolific", {}, owner)
    assert queries() == queries() == queries()


def test_a_translated_placeholder_is_refused(study):
    with pytest.raises(InputError, match=r"consent has \{minuten\}"):
        changed(study.protocol, texts={"consent": "{trials} Clips, {minuten} Minuten"})


def test_a_protocol_in_another_encoding_is_never_garbled(study):
    text = changed(study.protocol, texts={"agree": "Einverständnis"}).to_json()
    assert parse_protocol(text.encode("utf-16")).texts["agree"] == "Einverständnis"
    with pytest.raises(InputError, match="save it as JSON in UTF-8"):
        parse_protocol(text.encode("cp1252", errors="ignore"))
    with pytest.raises(InputError, match=r"texts\.agree"):
        parse_protocol(text.replace("Einverständnis", r"\ud800").encode())
