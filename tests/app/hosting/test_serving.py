"""`serve`, as real processes."""

import asyncio
import os
import re
import signal
from http.client import HTTPConnection

import psutil
import pytest

from benchmarks.servers import Installation, is_listening, wait_until
from benchmarks.visitors import Researcher, Visitor, expect
from experiment_app.hosting.web import site_address
from experiment_app.storage.database import configure_database
from experiment_app.studies.built_in import BUILT_IN
from tests.installations import new_database, new_installation

SIMULATE = """
from experiment_app.results.jobs import simulate
simulate.start(Study.objects.first(), User.objects.create_user("someone"), 2, "H1")
"""


def get(port, path, **headers):
    connection = HTTPConnection("127.0.0.1", port, timeout=20)
    connection.request("GET", path, headers={k.replace("_", "-"): v for k, v in headers.items()})
    response = connection.getresponse()
    response.read()
    connection.close()
    return response


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_two_servers_start_together_and_act_as_one():
    with (
        new_database() as url,
        Installation(url) as one,
        Installation(url, data=None if url else one.data) as two,
    ):
        servers = [host.launch("--no-worker", "--processes=1") for host in (one, two)]
        first, second = (server.wait_for("is running") for server in servers)
        assert one.query("SELECT count(*) FROM experiment_app_study") == [(len(BUILT_IN),)]

        researcher = Researcher(first)
        researcher.site = f"http://127.0.0.1:{second.port}"
        assert b"Sign out" in researcher.get("/")

        async def take_part():
            visitor = Visitor(first.port)
            expect(await visitor.arrive())
            visitor.close()
            visitor.port = second.port
            expect(await visitor.answer())
            visitor.close()

        asyncio.run(take_part())

        taken = one.attempt("serve", f"--port={first.port}")
        assert taken.returncode == 1
        assert f"Port {first.port} is in use" in taken.stderr

        family = first.family() + second.family()
        first.process.terminate()
        os.killpg(second.process.pid, signal.SIGINT)  # as Ctrl-C does
        for server in servers:
            assert server.process.wait(30) == 0
            assert server.log.read_text().endswith("Chaselab has stopped.\n")
        wait_until(lambda: all(map(is_gone, family)), "the children to end", 10)


def test_a_dead_worker_is_replaced_and_nothing_outlives_a_killed_server():
    with new_installation() as installation:
        server = installation.serve("--processes=1")

        def workers():
            living = (process for process in server.family() if not is_gone(process))
            return [process for process in living if process.nice() > psutil.Process().nice()]

        wait_until(workers, "the worker", 30)
        (worker,) = workers()
        server.wait_until_idle()
        worker.kill()
        server.wait_for("Starting another")
        wait_until(workers, "the second worker", 60)
        (worker,) = workers()
        worker.parent().kill()  # django-q2's own supervisor
        wait_until(lambda: is_gone(worker), "its children to end", 10)
        installation.python(SIMULATE)
        wait_until(lambda: installation.jobs("simulate") == ["done"], "another worker's work", 60)

        family = server.family()
        server.process.kill()
        wait_until(lambda: all(map(is_gone, family)), "the children to end", 10)
        assert not is_listening(server.port)


def test_the_public_url_alone_secures_the_site():
    with new_installation(CHASELAB_URL="https://Lab.example.org/") as installation:
        assert "no issues" in installation.run("check", "--deploy", "--fail-level=WARNING")
        server = installation.serve("--no-worker", "--processes=1")
        [setup] = re.findall(r"https://lab\.example\.org(/setup/\S+)", server.log.read_text())
        assert "Take part" not in server.log.read_text()

        page = get(server.port, setup, Host="lab.example.org", X_Forwarded_Proto="https")
        assert page.status == 200
        assert "Secure" in page.headers["Set-Cookie"]
        assert page.headers["Strict-Transport-Security"] == "max-age=31536000"
        plain = get(server.port, "/sign-in/", Host="lab.example.org")
        assert plain.headers["Location"] == "https://lab.example.org/sign-in/"
        assert get(server.port, "/", Host="192.0.2.7", X_Forwarded_Proto="https").status == 400
        assert get(server.port, "/health", Host="192.0.2.7").status == 200
        assert "set CHASELAB_URL" in server.log.read_text()
        assert "192.0.2.7" not in server.log.read_text()


@pytest.mark.parametrize(
    "url", ["chaselab", "mysql://a:hunter2@127.0.0.1/b", "postgres://a:hunter2@127.0.0.1:x/b"]
)
def test_a_malformed_database_url_is_explained(url, tmp_path):
    with pytest.raises(SystemExit, match="DATABASE_URL: expected a form like") as stopped:
        configure_database(url, tmp_path)
    assert "hunter2" not in str(stopped.value)


def test_an_unreachable_database_is_explained(tmp_path):
    with Installation(f"postgres://a:hunter2@/chaselab?host={tmp_path}") as installation:
        done = installation.attempt("serve", "--port=0")
    (message,) = done.stderr.splitlines()
    assert done.returncode == 1
    assert message.startswith("DATABASE_URL: cannot use the PostgreSQL database chaselab")
    assert "hunter2" not in message


def test_links_name_an_address_that_a_browser_can_open():
    assert site_address("0.0.0.0", 8000) != "http://0.0.0.0:8000"
    assert site_address("::1", 8000) == "http://[::1]:8000"
