"""Participants and researchers who use a running server, and the audit of what it stored.

The participants' client is bare HTTP on asyncio, because it shares the cores with the server.
"""

import asyncio
import json
import random
import re
import secrets
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from http.cookiejar import CookieJar
from typing import Any
from urllib.parse import urlencode
from urllib.request import HTTPCookieProcessor, ProxyHandler, Request, build_opener

from benchmarks.servers import Installation, Program

STUDY = "social-goals"
TRIALS = 56
RESPONSES = ("approaching", "avoiding", "cant_tell")
TIMEOUT_SECONDS = 15  # as in the participant's browser


@dataclass
class Reply:
    status: int  # 0 if none came
    head: bytes = b""
    body: bytes = b""

    def header(self, name: str) -> str:
        found = re.search(rb"\r\n%b: *([^\r]*)" % name.encode(), self.head, re.IGNORECASE)
        return found[1].decode() if found else ""


class Connection:
    """One browser's connection, kept alive, and reopened after a failure."""

    def __init__(self, port: int) -> None:
        self.port = port
        self.streams: tuple[asyncio.StreamReader, asyncio.StreamWriter] | None = None

    async def send(self, method: str, path: str, body: str = "", headers: str = "") -> Reply:
        message = (
            f"{method} {path} HTTP/1.1\r\nHost: 127.0.0.1:{self.port}\r\n{headers}"
            f"Content-Length: {len(body)}\r\n\r\n{body}"
        )
        try:
            async with asyncio.timeout(TIMEOUT_SECONDS):
                reader, writer = self.streams = self.streams or await asyncio.open_connection(
                    "127.0.0.1", self.port
                )
                writer.write(message.encode())
                head = await reader.readuntil(b"\r\n\r\n")
                reply = Reply(int(head[9:12]), head)
                if length := reply.header("content-length"):
                    reply.body = await reader.readexactly(int(length))
                elif reply.header("transfer-encoding"):
                    while size := int(await reader.readuntil(b"\r\n"), 16):
                        reply.body += (await reader.readexactly(size + 2))[:-2]
                    await reader.readexactly(2)
                return reply
        except (OSError, EOFError):
            self.close()
            return Reply(0)

    def close(self) -> None:
        if self.streams:
            self.streams[1].close()
        self.streams = None


class Visitor(Connection):
    """A participant in the built-in study, who remembers what the server acknowledged."""

    def __init__(self, port: int) -> None:
        super().__init__(port)
        self.token = secrets.token_hex(16)
        self.headers = f"Content-Type: application/json\r\nAuthorization: Bearer {self.token}\r\n"
        self.answers = [
            (random.randrange(3), random.randrange(3), random.randrange(300, 9000))
            for _ in range(TRIALS)
        ]
        self.acknowledged = 0

    async def arrive(self) -> Reply:
        """Open the page, ask to start, and consent. The reply is the first failure, if any."""
        page = await self.send("GET", f"/s/{STUDY}/")
        if page.status != 200:
            return page
        digest = re.findall(rb'"digest": "(\w+)"', page.body)[0].decode()
        body = json.dumps({"token": self.token, "consented_to": digest})
        reply = await self.send("POST", f"/api/join/{STUDY}/visit", body, self.headers)
        if reply.status != 200:
            return reply
        return await self.send("POST", f"/api/join/{STUDY}/enrol", body, self.headers)

    async def answer(self) -> Reply:
        """Send the first answer that is not yet acknowledged."""
        red, green, rt_ms = self.answers[self.acknowledged]
        body = (
            f'{{"answers":["{RESPONSES[red]}","{RESPONSES[green]}"],"rt_ms":{rt_ms},"replays":0,'
            '"shown_ms":2500,"frames":150,"longest_gap_ms":17,"hidden_ms":0,"interruptions":0}'
        )
        path = f"/api/run/trials/{self.acknowledged + 1}"
        reply = await self.send("PUT", path, body, self.headers)
        self.acknowledged += reply.status == 200
        return reply


def expect(reply: Reply, status: int = 200) -> Reply:
    if reply.status != status:
        raise RuntimeError(f"Expected {status}, got {reply.status}: {reply.body[:300]!r}")
    return reply


def audit(installation: Installation, visitors: Iterable[Visitor]) -> dict[str, int]:
    """Compare the database with what these visitors sent and were told."""
    people = {visitor.token: visitor for visitor in visitors}
    rows = installation.query(
        "SELECT token, position, a_is_red, numbers, rt_ms FROM experiment_app_trial t"
        " JOIN experiment_app_participant p ON p.id = t.participant_id"
    )

    def red_first(numbers: str, a_is_red: bool) -> tuple[int, int]:
        a, b = map(int, numbers.split(","))
        return (a, b) if a_is_red else (b, a)

    stored = Counter(
        (token, position, (*red_first(numbers, a_is_red), rt_ms))
        for token, position, a_is_red, numbers, rt_ms in rows
        if token in people
    )
    acknowledged = {
        (token, position, answer)
        for token, visitor in people.items()
        for position, answer in enumerate(visitor.answers[: visitor.acknowledged], 1)
    }
    totals = Counter(token for token, _, _ in stored)
    runs = installation.query("SELECT token, answered, status FROM experiment_app_participant")
    return {
        "acknowledged": len(acknowledged),
        "lost": len(acknowledged - stored.keys()),
        "doubled": stored.total() - len({key[:2] for key in stored}),
        "miscounted_runs": sum(
            answered != totals[token] or (status == "finished") != (answered == TRIALS)
            for token, answered, status in runs
            if token in people
        ),
    }


def milliseconds(seconds: list[float]) -> dict[str, float]:
    ordered = sorted(seconds)
    shares = {"p50_ms": 0.5, "p99_ms": 0.99, "max_ms": 1}
    return {
        name: round(1000 * ordered[round(share * (len(ordered) - 1))], 1)
        for name, share in shares.items()
    }


def is_sound(audited: dict[str, Any]) -> bool:
    faults = audited["lost"] + audited["doubled"] + audited["miscounted_runs"]
    return bool(audited["acknowledged"] and not faults)


class Researcher:
    """The first account, made through the link that the server printed."""

    def __init__(self, server: Program) -> None:
        self.site, self.cookies = f"http://127.0.0.1:{server.port}", CookieJar()
        self.opener = build_opener(ProxyHandler({}), HTTPCookieProcessor(self.cookies))
        link = re.findall(r"/setup/\?key=\w+", server.log.read_text())[0]
        password = secrets.token_hex(12)
        self.get(link)
        self.post(link, username="researcher", password1=password, password2=password)

    def get(self, path: str) -> bytes:
        return self._open(Request(self.site + path))

    def post(self, path: str, **fields: object) -> bytes:
        token = next(str(cookie.value) for cookie in self.cookies if cookie.name == "csrftoken")
        return self._open(
            Request(self.site + path, urlencode(fields).encode(), {"X-CSRFToken": token})
        )

    def start_fit(self, source: str) -> None:
        self.post(f"/studies/{STUDY}/results/fit/?source={source}")

    def _open(self, request: Request) -> bytes:
        with self.opener.open(request, timeout=300) as response:
            return bytes(response.read())


def report(figures: dict[str, Any], as_json: bool) -> int:
    """Print a benchmark's figures, and return its exit code."""
    if as_json:
        print(json.dumps(figures, indent=2))
    else:
        for name, value in figures.items():
            print(f"{name:<28} {value}")
    return 0 if figures["passed"] else 1
