"""An installation with something of everything in it, all simulated."""

import json
import random
from pathlib import Path

import numpy as np

from benchmarks.servers import Installation, Program, wait_until
from benchmarks.visitors import RESPONSES, Researcher
from models_engine.planning import MOVES, Stimulus, StimulusSet, builtin_stimuli, illegal_steps
from models_engine.playground import GAMES, simulate_game

USUAL = {"participants": 200, "studies": 5, "stimuli": 28, "recordings": 12}
STUDY, LAB_SET, COLLECTION = "many-stimuli", "many-stimuli", "games"
STOCK = """
from pathlib import Path
from django.core.files.uploadedfile import SimpleUploadedFile
from experiment_app.lab import sets
from experiment_app.protocol.loading import changed
from experiment_app.recordings import collections, uploads
from experiment_app.studies import lifecycle, templates
from models_engine.planning import load_stimuli

user, folder = User.objects.get(), Path({folder!r})
stimuli = load_stimuli(folder / "stimuli.json")
protocol = changed(templates.template("social-goals"), stimuli=stimuli)
for number in range({studies}):
    link = "" if number else "many-stimuli"
    study = lifecycle.create_study("Many stimuli", protocol, user, link)
    lifecycle.set_status(study, Study.Status.OPEN, user)
sets.create_set("Many stimuli", user, stimuli.stimuli)
games = collections.create_collection("Games", user)
for file in sorted(folder.glob("game-*.csv")):
    uploads.upload(games, [SimpleUploadedFile(file.name, file.read_bytes())], {{}}, user)
"""


def random_stimuli(count: int, rng: random.Random) -> StimulusSet:
    """Random walks in the built-in study's mazes."""
    models = builtin_stimuli("social-goals").stimuli
    found: list[Stimulus] = []
    while len(found) < count:
        maze, paths = rng.choice(models).maze, []
        for _ in "ab":
            path = [(rng.randrange(23), rng.randrange(23))]
            for down, across in rng.choices(MOVES, k=4):
                path.append((path[-1][0] + down, path[-1][1] + across))
            paths.append(tuple(path))
        if not any(illegal_steps(maze, path) for path in paths):
            found.append(Stimulus(f"s{len(found)}", maze, paths[0], paths[1], {"maze": maze.name}))
    return StimulusSet(tuple(found))


def write_game(path: Path, game: str, rng: np.random.Generator) -> None:
    trajectory, _ = simulate_game(game, rng)
    rows = [
        f"{time:.2f},{name},{x:.3f},{y:.3f}"
        for time, places in zip(trajectory.times, trajectory.positions, strict=True)
        for name, (x, y) in zip(trajectory.objects, places, strict=True)
    ]
    path.write_text("\n".join(["time,id,x,y", *rows]))


def write_files(folder: Path, sizes: dict[str, int], seed: int) -> None:
    rng, games = random.Random(seed), list(GAMES)
    (folder / "stimuli.json").write_text(
        json.dumps(random_stimuli(sizes["stimuli"], rng).to_dict())
    )
    for n in range(sizes["recordings"]):
        generator = np.random.default_rng([seed, n])
        write_game(folder / f"game-{n:03}.csv", games[n % len(games)], generator)
    rows = [
        f"p{person},{stimulus.id},{agent},{rng.choice(RESPONSES)}"
        for person in range(sizes["participants"])
        for stimulus in builtin_stimuli("social-goals").stimuli
        for agent in "aabb"
    ]
    (folder / "answers.csv").write_text("\n".join(["participant,stimulus,agent,response", *rows]))


def wait_for_jobs(installation: Installation) -> None:
    running = "SELECT id FROM experiment_app_job WHERE status = 'running'"
    wait_until(lambda: not installation.query(running), "the jobs to end", 600)


def stock(
    installation: Installation, sizes: dict[str, int], seed: int, simulated: int = 200
) -> tuple[Program, Researcher]:
    """Start a server, and give its first account studies, a stimulus set and recordings."""
    write_files(installation.folder, sizes, seed)
    server = installation.serve()
    researcher = Researcher(server)
    installation.python(STOCK.format(folder=str(installation.folder), **sizes))
    installation.run("simulate", STUDY, "--participants", simulated, "--seed", seed)
    wait_for_jobs(installation)
    return server, researcher
