"""Trials saved a second: Chaselab against oTree's live pages and its ordinary pages.

Each contender runs in production mode with its default settings, on a new SQLite database, and
they take turns. Every participant has a connection of their own and sends the next trial when the
last is acknowledged. Entering the study is not timed, and the stored rows are checked afterwards.
oTree is installed in an environment of its own, which is kept for the next run.
"""

import argparse
import asyncio
import html
import json
import os
import re
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections.abc import Awaitable, Callable, Sequence
from contextlib import closing
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks.servers import (
    Installation,
    Program,
    free_port,
    is_listening,
    run_benchmark,
    wait_until,
)
from benchmarks.visitors import TRIALS, Connection, Reply, Visitor, audit, expect, is_sound, report

OTREE = "otree==6.0.15"
GOALS = {"live": 5, "pages": 6}
STORED = {
    "live": "SELECT count(*) FROM live56_answer",
    "pages": "SELECT count(*) FROM pages56_player WHERE rt_ms IS NOT NULL",
}


class OTreeVisitor(Connection):
    page = ""
    sent = 0

    async def follow(self, reply: Reply) -> Reply:
        while reply.status in (302, 303, 307):
            self.page = re.sub(r"^http://[^/]+", "", reply.header("location"))
            reply = await self.send("GET", self.page)
        return expect(reply)

    async def arrive(self, code: str, kind: str) -> None:
        page = await self.follow(await self.send("GET", f"/InitializeParticipant/{code}"))
        if kind == "live":
            address = html.unescape(re.findall('socket-url="(/live.*?)"', page.body.decode())[0])
            upgrade = (
                "Upgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Version: 13\r\n"
                f"Sec-WebSocket-Key: {'A' * 22}==\r\n"
            )
            self.close()
            expect(await self.send("GET", address, headers=upgrade), 101)

    async def submit_page(self) -> Reply:
        """A trial is a POST, and the GET of the page that it redirects to."""
        if not self.sent:
            self.close()  # oTree drops a connection that idled while the others entered
        self.sent += 1
        form = "Content-Type: application/x-www-form-urlencoded\r\n"
        posted = await self.send("POST", self.page, "a=0&b=1&rt_ms=900", form)
        return await self.follow(expect(posted, 302))

    async def send_live(self) -> Reply:
        """A trial is one websocket message, and the reply to it."""
        assert self.streams
        reader, writer = self.streams
        self.sent += 1
        message = json.dumps({"index": self.sent, "a": 0, "b": 1, "rt_ms": 900}).encode()
        writer.write(bytes([0x81, 0x80 | len(message), 0, 0, 0, 0]) + message)
        while True:
            kind, length = await reader.readexactly(2)
            payload = await reader.readexactly(length)
            if kind != 0x89:
                saved = json.loads(payload)["live_method_payload"] == {"saved": self.sent}
                return Reply(200 if saved else 500)
            writer.write(bytes([0x8A, 0x80 | length, 0, 0, 0, 0]) + payload)  # a ping's pong


async def race(server: Program, savers: Sequence[Callable[[], Awaitable[Reply]]]) -> dict[str, Any]:
    async def take_part(save: Callable[[], Awaitable[Reply]]) -> None:
        for _ in range(TRIALS):
            expect(await save())

    server.wait_until_idle()
    cpu, start = server.cpu_seconds(), time.perf_counter()
    await asyncio.wait_for(asyncio.gather(*map(take_part, savers)), 600)
    seconds, trials = time.perf_counter() - start, TRIALS * len(savers)
    return {"rate": trials / seconds, "cpu_ms": 1000 * (server.cpu_seconds() - cpu) / trials}


async def time_chaselab(people: int) -> dict[str, Any]:
    with Installation() as installation:
        server = installation.serve()
        server.wait_until_idle()
        visitors = [Visitor(server.port) for _ in range(people)]
        for visitor in visitors:
            expect(await visitor.arrive())
        timed = await race(server, [visitor.answer for visitor in visitors])
        return timed | {"verified": is_sound(audit(installation, visitors))}


async def time_otree(environment: Path, kind: str, people: int) -> dict[str, Any]:
    env = {name: value for name, value in os.environ.items() if name != "DATABASE_URL"}
    env |= {"OTREE_PRODUCTION": "1", "PATH": f"{environment / 'bin'}{os.pathsep}{env['PATH']}"}
    with tempfile.TemporaryDirectory() as temporary:
        folder, port = Path(temporary), free_port()
        shutil.copytree(Path(__file__).parent / "otree_baseline", folder, dirs_exist_ok=True)
        (folder / "_static").mkdir()
        create = ["otree", "create_session", f"{kind}56", str(people)]
        subprocess.run(create, cwd=folder, env=env, check=True, capture_output=True)

        def query(sql: str) -> list[Any]:
            with closing(sqlite3.connect(folder / "db.sqlite3", timeout=20)) as database:
                return [row[0] for row in database.execute(sql)]

        command = ["otree", "prodserver", f"127.0.0.1:{port}"]
        server = Program(command, folder / "log", cwd=folder, env=env)
        try:
            wait_until(lambda: is_listening(port), "oTree to start")
            visitors = {
                code: OTreeVisitor(port) for code in query("SELECT code FROM otree_participant")
            }
            for code, visitor in visitors.items():
                await visitor.arrive(code, kind)
            savers = [v.send_live if kind == "live" else v.submit_page for v in visitors.values()]
            timed = await race(server, savers)
            time.sleep(0.5)  # a live page replies before it commits
            return timed | {"verified": query(STORED[kind]) == [people * TRIALS]}
        finally:
            server.kill()


def install_otree(environment: Path) -> None:
    if not (environment / "bin/otree").exists():
        subprocess.run([sys.executable, "-m", "venv", environment], check=True)
        install = [str(environment / "bin/pip"), "install", "--quiet", OTREE]
        subprocess.run(install, check=True, stdout=sys.stderr)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--participants", type=int, default=50)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--otree-env", type=Path, default=Path(sys.prefix) / "otree")
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()
    environment, people = options.otree_env.resolve(), options.participants
    install_otree(environment)
    runs: dict[str, list[dict[str, Any]]] = {"chaselab": [], "otree_live": [], "otree_pages": []}
    for number in range(1, options.rounds + 1):
        print(f"Round {number} of {options.rounds}", file=sys.stderr)
        runs["chaselab"].append(asyncio.run(time_chaselab(people)))
        for kind in GOALS:
            runs[f"otree_{kind}"].append(asyncio.run(time_otree(environment, kind, people)))
    figures: dict[str, Any] = {"participants": people, "trials_each": TRIALS, "peer": OTREE}
    rates = {name: median(run["rate"] for run in timed) for name, timed in runs.items()}
    for name, timed in runs.items():
        figures[name] = {
            "trials_per_second": round(rates[name]),
            "rounds": [round(run["rate"]) for run in timed],
            "cpu_ms_per_trial": round(median(run["cpu_ms"] for run in timed), 2),
            "rows_verified": all(run["verified"] for run in timed),
        }
    for kind in GOALS:
        figures[f"vs_otree_{kind}"] = round(rates["chaselab"] / rates[f"otree_{kind}"], 2)
    verified = all(figures[name]["rows_verified"] for name in runs)
    fast = all(figures[f"vs_otree_{kind}"] >= goal for kind, goal in GOALS.items())
    return report(figures | {"passed": verified and fast}, options.json)


if __name__ == "__main__":
    run_benchmark(main)
