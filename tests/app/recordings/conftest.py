"""Fixtures for the tests of recordings: a collection called Yard, and a way to fill it."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from tests.app.recordings.yard import API, JSON


@pytest.fixture
def client(owner_client):
    assert owner_client.post("/api/v1/collections", {"title": "Yard"}, JSON).status_code == 201
    return owner_client


@pytest.fixture
def upload(client, run_jobs):
    def send(files, wait=True, **options):
        sent = [SimpleUploadedFile(name, content) for name, content in files.items()]
        response = client.post(f"{API}/recordings", {"file": sent, **options})
        if wait:
            run_jobs()
        return [recording["id"] for recording in response.json()["recordings"]]

    return send


@pytest.fixture
def settled(client, run_jobs):
    """Get an address once the job that it starts has ended."""

    def get(address):
        client.get(address)
        run_jobs()
        return client.get(address)

    return get
