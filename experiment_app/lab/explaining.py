"""What the models make of a drawing, while a researcher waits.

Each web process hands the solving to one low-priority child, one drawing at a time. A thread would
not do: loading Numba holds the interpreter's lock for a second, and every save would wait for it.
"""

import json
import subprocess
import sys
import threading
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from models_engine.stimuli import AnyStimulus, Episode, Stimulus, StimulusSet
from models_engine.stimuli.base import Json
from models_engine.stimuli.grids import illegal_steps

NAMES = ("Red", "Green")
"""What the editors call agents a and b."""
MAX_SQUARES = 900
MAX_STEPS = 40

Settings = Mapping[str, Mapping[str, float]]
"""Parameter values by model. Those that are left out keep their defaults."""


class Busy(Exception):
    """The solver is solving another drawing."""


class Stopped(Exception):
    """The solver's process ended without an answer. The next question starts another."""


class Solver:
    def __init__(self) -> None:
        self.turn = threading.Lock()
        self.child: subprocess.Popen[bytes] | None = None

    def ask(self, kind: str, question: Json | None) -> Any:
        """The child's answer. With no question, only see that it is running."""
        if not self.turn.acquire(blocking=False):
            if question:
                raise Busy
            return None
        try:
            child = self._running(kind)
            return self._exchange(child, question) if question else None
        finally:
            self.turn.release()

    def _running(self, kind: str) -> subprocess.Popen[bytes]:
        if self.child is None or self.child.poll() is not None:
            self.child = subprocess.Popen(
                [sys.executable, "-m", "experiment_app.lab.explainer", kind],
                cwd=Path(__file__).parents[2],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
            )
        return self.child

    @staticmethod
    def _exchange(child: subprocess.Popen[bytes], question: Json) -> Any:
        assert child.stdin
        assert child.stdout
        with suppress(BrokenPipeError):
            child.stdin.write(json.dumps(question).encode() + b"\n")
            child.stdin.flush()
        line = child.stdout.readline()
        if not line.endswith(b"\n"):
            child.wait()
            raise Stopped
        return json.loads(line)


solver = Solver()


def explain_maze(drawn: Stimulus, parameters: Settings) -> Json:
    """The illegal steps or, if there are none, the models' view of the steps both paths have."""
    faults = [
        {"agent": agent, **asdict(fault)}
        for agent, path in drawn.paths.items()
        for fault in illegal_steps(drawn.maze, path, may_wait=True)
    ]
    shared = min(*map(len, drawn.paths.values()), MAX_STEPS + 1)
    clip = replace(drawn, a=drawn.a[:shared], b=drawn.b[:shared])
    return _explain(clip, faults, "" if faults else _maze_obstacle(drawn), parameters)


def explain_episode(drawn: Episode, parameters: Settings) -> Json:
    """The faults of the first illegal frame or, if there is none, the models' view."""
    obstacle = "" if drawn.steps else "Give Red or Green a move, and the models start to guess."
    return _explain(drawn, episode_faults(drawn), obstacle, parameters)


def episode_faults(drawn: Episode) -> list[Json]:
    return [asdict(fault) for fault in drawn.first_faults(NAMES)]


def _explain(clip: AnyStimulus, faults: list[Json], obstacle: str, parameters: Settings) -> Json:
    if faults:
        obstacle = "Put the marked steps right first."
    question = (
        None if obstacle else {"set": StimulusSet((clip,)).to_dict(), "parameters": parameters}
    )
    answer = solver.ask(clip.kind, question)
    found = {"faults": faults, "obstacle": obstacle, "steps": max(0, int(clip.length))}
    return found | (answer or {"readings": [], "models": None})


def _maze_obstacle(drawn: Stimulus) -> str:
    maze, a, b = drawn.maze, drawn.a, drawn.b
    if a and b and b[0] not in maze.region(a[0]):
        return "The agents cannot reach each other. Open a gap in the wall between them."
    if min(map(len, drawn.paths.values())) < 2:
        return "Draw a start and at least one step for Red and, if you want two agents, for Green."
    if maze.height * maze.width > MAX_SQUARES:
        return (
            f"This view solves mazes of up to {MAX_SQUARES} squares, such as 30 × 30. "
            "You can still save this one, and see its predictions on its set’s page."
        )
    return ""
