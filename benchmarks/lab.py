"""The stimulus lab on a real server: how soon an edit is explained, and what it costs participants.

Edits are random, on a built-in 23 × 23 maze or 5 × 7 room, and each wall edit makes one not yet
solved. A time runs from sending the drawing to holding every model's answer, retries included.
Participants' saves are timed with the lab idle and busy in alternating spells.
"""

import argparse
import asyncio
import itertools
import json
import random
import sys
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from benchmarks.servers import Installation
from benchmarks.visitors import TRIALS, Connection, Researcher, Visitor, expect, report
from models_engine.planning import MODELS, MOVES, Maze, Stimulus, builtin_stimuli, illegal_steps
from models_engine.stimuli import Episode
from models_engine.stimuli.boxes_rules import Frame, World

PATH_MS, WALL_MS = 100, 1000
ADDED_TO_A_SAVE_MS = 20
"""The most by which editing may lengthen the 95th percentile of saves."""
BUSY_WAITS = (0.1, 0.2, 0.4, 0.8)  # as in the page
SAVE_INTERVAL, SPELL_SECONDS, ROUNDS = 0.02, 3, 3
EXAMPLE: Stimulus = next(one for one in builtin_stimuli("social-goals") if one.id == "c3-RL")
EPISODE: Episode = builtin_stimuli("helping-and-hindering").stimuli[0]


class Tab(Connection):
    def __init__(self, port: int, researcher: Researcher) -> None:
        super().__init__(port)
        cookies = {cookie.name: cookie.value for cookie in researcher.cookies}
        self.headers = (
            "Content-Type: application/json\r\n"
            f"X-CSRFToken: {cookies['csrftoken']}\r\n"
            f"Cookie: {'; '.join(f'{name}={value}' for name, value in cookies.items())}\r\n"
        )

    async def explain(self, stimulus: Stimulus, **parameters: float) -> float:
        drawing = {"rows": stimulus.maze.rows, "a": stimulus.a, "b": stimulus.b}
        milliseconds, answer = await self.ask("explain", drawing | parameters)
        assert tuple(answer["models"]) == MODELS
        return milliseconds

    async def check_episode(self, episode: Episode) -> float:
        milliseconds, faults = await self.ask("check", {"kind": "boxes", **episode.to_entry({})})
        assert not faults
        return milliseconds

    async def explain_episode(self, episode: Episode) -> float:
        milliseconds, answer = await self.ask("explain", {"kind": "boxes", **episode.to_entry({})})
        assert answer["readings"]
        assert all(each["curves"] for each in answer["readings"])
        return milliseconds

    async def ask(self, endpoint: str, question: object) -> tuple[float, Any]:
        """Milliseconds until the answer, and the answer."""
        body, start = json.dumps(question), time.perf_counter()
        for wait in itertools.chain(BUSY_WAITS, itertools.repeat(BUSY_WAITS[-1])):
            reply = await self.send("POST", f"/api/lab/{endpoint}", body, self.headers)
            if reply.status != 429:
                break
            await asyncio.sleep(wait)
        answer = json.loads(expect(reply).body)
        return 1000 * (time.perf_counter() - start), answer


def move_edit() -> Episode:
    so_far = replace(EPISODE, frames=EPISODE.frames[:1])
    for _ in range(random.randint(1, EPISODE.world.steps_allowed)):
        so_far = so_far.extended(random.choice(so_far.next_frames()))
    return so_far


def room_edit(rows: int, columns: int, steps: int) -> Episode:
    """Two boxes, and three walls that are new."""
    squares = random.sample(list(itertools.product(range(rows), range(columns - 1))), 3)
    walls = frozenset(((row, column), (row, column + 1)) for row, column in squares)
    start = Frame((0, 0), (rows - 1, 3), ((1, 3), (3, 4)))
    return Episode("room", World(rows, columns, walls, (0, columns - 1), steps), (start, start))


def path_edit() -> Stimulus:
    while True:
        (row, column), (down, right) = EXAMPLE.a[-1], random.choice(MOVES)
        path = (*EXAMPLE.a[1:], (row + down, column + right))
        if not illegal_steps(EXAMPLE.maze, path):
            return replace(EXAMPLE, a=path)


def wall_edit(side: int = 23) -> Stimulus:
    grid = [list(row.ljust(side, ".")) for row in EXAMPLE.maze.rows + ("",) * (side - 23)]
    for _ in range(3):
        grid[random.randrange(17)][random.randrange(side)] = "#"
    return replace(EXAMPLE, maze=Maze("edited", tuple(map("".join, grid))))


def spread(times: list[float]) -> dict[str, float]:
    median, high, longest = np.percentile(times, [50, 95, 100]).round(1).tolist()
    return {"n": len(times), "median": median, "p95": high, "max": longest}


async def saves_during(work: Awaitable[object], visitors: Iterator[Visitor]) -> list[float]:
    task, times = asyncio.ensure_future(work), []
    while not task.done():
        visitor, start = next(visitors), time.perf_counter()
        if visitor.acknowledged == TRIALS:
            raise RuntimeError("The participants ran out of trials; the machine is too busy.")
        expect(await visitor.answer())
        times.append(1000 * (time.perf_counter() - start))
        await asyncio.sleep(SAVE_INTERVAL)
    await task
    return times


async def edit_rapidly(tabs: list[Tab], edit: Callable[[], Stimulus]) -> None:
    end = time.perf_counter() + SPELL_SECONDS

    async def keep_editing(tab: Tab) -> None:
        while time.perf_counter() < end:
            await tab.explain(edit())
        tab.close()  # or the server may, while it lies idle until the next spell

    await asyncio.gather(*map(keep_editing, tabs))


async def measure(port: int, researcher: Researcher) -> dict[str, Any]:
    people = [Visitor(port) for _ in range(80)]
    for person in people:
        expect(await person.arrive())
        expect(await person.answer())
    visitors = itertools.cycle(people)
    tabs = [Tab(port, researcher) for _ in range(10)]
    tab = tabs[0]

    saves: dict[str, list[float]] = defaultdict(list)
    first = asyncio.ensure_future(tab.explain(EXAMPLE))
    saves["solver_start"] = await saves_during(first, visitors)
    for _ in range(ROUNDS):
        spells: dict[str, Awaitable[None]] = {
            "idle": asyncio.sleep(SPELL_SECONDS),
            "path_edits": edit_rapidly([tab], path_edit),
            "wall_edits": edit_rapidly([tab], wall_edit),
            "ten_tabs": edit_rapidly(tabs, wall_edit),
        }
        for name, spell in spells.items():
            saves[name] += await saves_during(spell, visitors)
    # These come last, since the server closes the participants' connections if they lie idle.
    await tab.explain_episode(EPISODE)  # loads that solver
    edits = {
        "episode_check": [await tab.check_episode(move_edit()) for _ in range(50)],
        "episode_move": [await tab.explain_episode(move_edit()) for _ in range(50)],
        "episode_wall": [await tab.explain_episode(room_edit(5, 7, 12)) for _ in range(20)],
        "episode_wall_8x8": [await tab.explain_episode(room_edit(8, 8, 16)) for _ in range(3)],
        "path_edit": [await tab.explain(path_edit()) for _ in range(50)],
        "wall_edit": [await tab.explain(wall_edit()) for _ in range(20)],
        "slider": [await tab.explain(EXAMPLE, gamma=random.uniform(0.5, 0.97)) for _ in range(10)],
        "wall_edit_30x30": [await tab.explain(wall_edit(30)) for _ in range(5)],
    }

    edit_times = {f"{name}_ms": spread(times) for name, times in edits.items()}
    save_times = {f"save_{name}_ms": spread(times) for name, times in saves.items()}
    added = max(times["p95"] for times in save_times.values()) - save_times["save_idle_ms"]["p95"]
    passed = (
        edit_times["path_edit_ms"]["p95"] <= PATH_MS
        and edit_times["wall_edit_ms"]["p95"] < WALL_MS
        and added <= ADDED_TO_A_SAVE_MS
    )
    return {"first_answer_ms": round(first.result()), **edit_times, **save_times, "passed": passed}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()
    with Installation() as installation:
        server = installation.serve()
        researcher = Researcher(server)
        server.wait_until_idle()
        return report(asyncio.run(measure(server.port, researcher)), options.json)


if __name__ == "__main__":
    sys.exit(main())
