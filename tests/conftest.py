"""Fixtures that the app's tests and the browser's share."""

import os
import threading

import pytest
from django.contrib.auth.models import User
from django.db import connection
from django.test import Client
from django_q.models import OrmQ
from django_q.signing import SignedPackage

from experiment_app.models import Team, UsedSlug
from tests.people import open_study


@pytest.fixture(scope="session")
def require():
    """Skip a test for want of a tool, and say which. CI allows no skip."""

    def check(present, tool):
        if not present:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"This test needs {tool}.")

    return check


@pytest.fixture(scope="session")
def django_db_setup(django_db_setup, django_db_blocker):
    """Without the built-in studies, so that every test starts empty, whichever runs first."""
    with django_db_blocker.unblock():
        Team.objects.all().delete()
        UsedSlug.objects.all().delete()


@pytest.fixture
def owner(db):
    return User.objects.create_user("owner", password="a long test password")


@pytest.fixture
def owner_client(owner):
    client = Client()
    client.force_login(owner, backend="django.contrib.auth.backends.ModelBackend")
    return client


@pytest.fixture
def study(owner):
    return open_study(owner)


@pytest.fixture
def run_jobs(db):
    """Call it to do, in this process, what a worker would: run the queue until it is empty."""

    def run():
        while queued := OrmQ.objects.order_by("pk").first():
            task = SignedPackage.loads(queued.payload)
            task["func"](*task["args"])
            queued.delete()

    return run


@pytest.fixture
def worker(run_jobs, transactional_db):
    """Runs queued jobs in the background for as long as the test lasts."""
    stop = threading.Event()

    def work():
        while not stop.wait(0.05):
            run_jobs()
        connection.close()

    thread = threading.Thread(target=work)
    thread.start()
    yield
    stop.set()
    thread.join()
