import subprocess

import pytest
from django.db import connection

from experiment_app.models import Check, Job, Trial
from experiment_app.participation.exclusion import decide
from experiment_app.studies.recruitment import set_recruitment
from tests.people import Visitor, everything_stored

RECRUITER_ID, SESSION, TELLTALE_RT = "5e9f00d1e2a7", "session77aa", 1_987_654
DOWNLOADS = ["judgments.csv", "participants.csv?recruiter_ids=1", "payments.csv"]


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("way", ["withdrawal", "receipt", "researcher"])
def test_nothing_of_an_erased_person_remains(study, owner, owner_client, client, run_jobs, way):
    set_recruitment(study, "prolific", {}, owner)
    for n, red in enumerate(["avoiding", "approaching", "cant_tell"]):
        Visitor(study, recruiter_id=f"other{n}").finished(red=red)
    leaver = Visitor(study, recruiter_id=RECRUITER_ID, recruiter_session=SESSION).enrolled()
    leaver.send("put", "run/comprehension/1", {"answers": [1, 2, 1]})
    person = leaver.finished(rt_ms=TELLTALE_RT).row
    decide(person, False, "Looked fine", owner)
    base = f"/studies/{study.slug}"
    owner_client.get(f"{base}/results/")
    run_jobs()
    owner_client.post(f"{base}/results/fit/")
    run_jobs()
    assert Job.objects.get(kind="fit").status == "done"

    def traces():
        places = [str(everything_stored())]
        for file in DOWNLOADS:
            response = owner_client.get(f"{base}/data/{file}")
            places.append(b"".join(response.streaming_content).decode())
        if connection.vendor == "sqlite":
            database = connection.settings_dict["NAME"]
            # Read by another process: closing the file here would drop SQLite's locks.
            places.append(
                subprocess.check_output(["cat", database, f"{database}-wal"], encoding="latin-1")
            )
        marks = [RECRUITER_ID, SESSION, person.label, person.token, str(TELLTALE_RT)]
        return [mark for mark in marks if any(mark in place for place in places)]

    assert len(traces()) == 5
    if way == "withdrawal":
        leaver.send("delete", "run")
    elif way == "receipt":
        client.post(f"/s/{study.link}/erase/", {"receipt": leaver.run["receipt"]})
    else:
        found = owner_client.post(f"{base}/participants/", {"query": RECRUITER_ID})
        owner_client.post(f"{base}/participants/{found.context['people'][0].pk}/erase/")
    assert traces() == []
    assert (Trial.objects.count(), Check.objects.count()) == (12, 0)
    assert not Job.objects.filter(kind="fit").exists()
    assert owner_client.get(f"/api/v1/studies/{study.slug}/results").json()["participants"] == 3
