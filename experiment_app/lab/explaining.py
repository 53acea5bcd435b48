"""What the models make of a drawing, while a researcher waits.

Each web process hands the solving to one low-priority child, one drawing at a time. A thread would
not do: loading Numba holds the interpreter's lock for a second, and every save would wait for it.
"""

import json
import subprocess
import sys
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, astuple
from pathlib import Path
from typing import Any

from models_engine.planning import AGENTS, Maze, Parameters, Position, illegal_steps

MAX_SQUARES = 900
MAX_STEPS = 40
MAX_ALPHA, MAX_BETA, MAX_GAMMA = 3, 5, 0.97


class Busy(Exception):
    """The solver is solving another drawing."""


class Stopped(Exception):
    """The solver's process ended without an answer. The next question starts another."""


class Solver:
    def __init__(self) -> None:
        self.turn = threading.Lock()
        self.child: subprocess.Popen[bytes] | None = None

    def ask(self, question: dict[str, Any] | None) -> Any:
        """The child's answer. With no question, only see that it is running."""
        if not self.turn.acquire(blocking=False):
            if question:
                raise Busy
            return None
        try:
            child = self._running()
            return question and self._exchange(child, question)
        finally:
            self.turn.release()

    def _running(self) -> subprocess.Popen[bytes]:
        if self.child is None or self.child.poll() is not None:
            self.child = subprocess.Popen(
                [sys.executable, "-m", "experiment_app.lab.explainer"],
                cwd=Path(__file__).parents[2],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
            )
        return self.child

    @staticmethod
    def _exchange(child: subprocess.Popen[bytes], question: dict[str, Any]) -> Any:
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


def explain_drawing(
    maze: Maze, a: Sequence[Position], b: Sequence[Position], parameters: Mapping[str, Parameters]
) -> dict[str, Any]:
    """The illegal steps or, if there are none, the reasoning over the steps both paths have."""
    faults = [
        {"agent": agent, **asdict(fault)}
        for agent, path in zip(AGENTS, (a, b), strict=True)
        for fault in illegal_steps(maze, path)
    ]
    steps = max(0, min(len(a), len(b), MAX_STEPS + 1) - 1)
    obstacle = "Put the marked steps right first." if faults else _obstacle(maze, a, b)
    question = {
        "rows": maze.rows,
        "a": a[: steps + 1],
        "b": b[: steps + 1],
        "parameters": {model: astuple(values) for model, values in parameters.items()},
    }
    models = solver.ask(None if obstacle else question)
    return {"faults": faults, "obstacle": obstacle, "steps": steps, "models": models}


def _obstacle(maze: Maze, a: Sequence[Position], b: Sequence[Position]) -> str:
    if a and b and b[0] not in maze.region(a[0]):
        return "The agents cannot reach each other. Open a gap in the wall between them."
    if min(len(a), len(b)) < 2:
        return "Draw a start and at least one step for each agent."
    if maze.height * maze.width > MAX_SQUARES:
        return (
            f"This view solves mazes of up to {MAX_SQUARES} squares, such as 30 × 30. "
            "You can still save this one, and see its predictions on its set’s page."
        )
    return ""
