"""The child process that runs the models on drawings: a line of JSON in, a line of JSON out.

`explaining.py` starts it. It needs no Django, and ends when its input does.
"""

import json
import os
import signal
import sys

from experiment_app.lab.readings import readings
from experiment_app.lab.reasoning import reasoning
from models_engine.stimuli import Episode, Stimulus, StimulusSet, builtin_stimuli, parse_stimuli
from models_engine.stimuli.base import Json
from models_engine.stimuli.grids import Maze

IDLE_SECONDS = 900
"""After this long without a question the process ends, which frees what it has solved."""


def answer(question: Json) -> Json:
    """What the models make of a set of one stimulus, as `api/explaining.py` describes it."""
    [stimulus], parameters = parse_stimuli(question["set"]), question["parameters"]
    return {"readings": readings(stimulus, parameters), "models": reasoning(stimulus, parameters)}


def _load_solver(kind: str) -> None:
    """Do it now, while the researcher is still drawing."""
    if kind == Episode.kind:
        sample = builtin_stimuli("helping-and-hindering").stimuli[0]
    else:
        sample = Stimulus("clip", Maze("maze", ("...",)), ((0, 0), (0, 1)), ((0, 2), (0, 1)))
    answer({"set": StimulusSet((sample,)).to_dict(), "parameters": {}})


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C on the server needs no traceback here
    if sys.platform != "win32":
        os.nice(10)  # participants' saves come first
    # Whatever an installed model prints goes to standard error, and so not into an answer.
    with os.fdopen(os.dup(1), "w") as answers:
        os.dup2(2, 1)
        _load_solver(sys.argv[1])
        while True:
            if sys.platform != "win32":
                signal.alarm(IDLE_SECONDS)
            if not (line := sys.stdin.readline()):
                return
            reply = answer(json.loads(line))
            print(json.dumps(reply, separators=(",", ":")), file=answers, flush=True)


if __name__ == "__main__":
    main()
