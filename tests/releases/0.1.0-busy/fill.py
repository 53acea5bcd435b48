"""Leave an installation of release 0.1.0 in the middle of everything. All data are simulated."""

from contextlib import suppress
from unittest.mock import patch

import numpy as np
from django.conf import settings
from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from django_q.models import OrmQ
from django_q.signing import SignedPackage
from experiment_app.jobs.worker import LeasedQueue
from experiment_app.operations import lab, recordings, simulation, staging, studies
from experiment_app.operations.exclusion import decide
from experiment_app.operations.results import Filters

from experiment_app.jobs import (
    compare,
    design,
    fit,
    importing,
    narrate,
    plan,
    predict,
    queue,
    simulate,
)
from experiment_app.models import Job
from models_engine.planning import parse_stimuli
from models_engine.playground import simulate_game
from tests.people import SMALL_SET, Visitor, open_study

settings.ALLOWED_HOSTS = ["*"]
user = User.objects.create_superuser("researcher")
# Small batches, so that small jobs can be stopped half-way.
simulation.TRIALS_A_TRANSACTION, staging.TRIALS_A_TRANSACTION = 12, 24


class Killed(BaseException):
    """Stands for `kill -9`: no handler of the release catches it."""


def next_task(job):
    pieces = set(job.pieces.values_list("pk", flat=True))
    tasks = (
        (row, *SignedPackage.loads(row.payload)["args"]) for row in OrmQ.objects.order_by("pk")
    )
    return next(((row, piece) for row, piece in tasks if piece in pieces), None)


def run(job, tasks=1000):
    while tasks and (task := next_task(job)):
        queue.run_piece(task[1])
        task[0].delete()
        tasks -= 1


def kill(job, when=lambda done, total: True):
    """Lease the job's next task, and die at the first report of progress that satisfies `when`."""
    row, piece = next_task(job)
    OrmQ.objects.filter(pk=row.pk).update(lock=LeasedQueue().timeout())
    reporter = queue._reporter

    def fatal(piece):
        def report(done, total):
            reporter(piece)(done, total)
            if when(done, total):
                raise Killed

        return report

    with (
        patch.object(queue, "_reporter", fatal),
        patch.object(staging, "discard"),
        suppress(Killed),
    ):
        queue.run_piece(piece)
    assert job.pieces.filter(pk=piece, done=False, attempts=1).exists(), job.kind


def answers(people):
    rows = [
        f"p{person},{stimulus},{agent},{response}"
        for person in people
        for stimulus, agent, response in [
            ("meet", "a", "approaching"),
            ("meet", "b", "approaching"),
            ("chase", "a", "cant_tell"),
            ("chase", "b", "avoiding"),
        ]
    ]
    text = "\n".join(["participant,stimulus,agent,response", *rows])
    return SimpleUploadedFile("answers.csv", text.encode())


def upload_game(collection, name, seed, clock="time"):
    game, _ = simulate_game("tag", np.random.default_rng(seed), duration=30, players=3)
    rows = [
        f"{frame if clock == 'frame' else round(time, 1)},{who},{x:.2f},{y:.2f}"
        for frame, (time, places) in enumerate(zip(game.times, game.positions, strict=True))
        for who, (x, y) in zip(game.objects, places, strict=True)
    ]
    file = SimpleUploadedFile(name, "\n".join([f"{clock},id,x,y", *rows]).encode())
    return narrate.upload(collection, file, {}, user).analyses.get().job


# A live study: seven finishers, one of them excluded, and someone in mid-study.
live = open_study(user, title="Live")
studies.set_recruitment(live, "prolific", {}, user)
finishers = [Visitor(live, recruiter_id=f"scripted-{n}").finished() for n in range(7)]
decide(finishers[0].row, True, "Scripted exclusion", user)
Visitor(live, recruiter_id="unfinished").enrolled().answer(1)
waiting_fit = fit.start(live, Filters(), user)
run(waiting_fit, tasks=2)
kill(waiting_fit)

# A finished fit, and a waiting one after relabelling, which the release took for new stimuli.
maze = {"door": ["..#..", ".....", "..#..", "..#..", "....."]}
fitted = open_study(user, parse_stimuli(SMALL_SET | {"mazes": maze}), title="Fitted")
run(simulate.start(fitted, user, 8, "L2"))
run(fit.start(fitted, Filters("simulated"), user))
labelled = [each | {"factors": {"kind": each["id"]}} for each in SMALL_SET["stimuli"]]
studies.edit_protocol(fitted, user, stimuli={"mazes": maze, "stimuli": labelled})
run(simulate.start(fitted, user, 2, "L2"))
fit.start(fitted, Filters("simulated"), user)

# A power analysis with one task and its final step left.
power = plan.start(fitted, user, [6, 8], runs=2, seed=0, noise=0.8, lapse=0.06)
run(power, tasks=power.pieces.count() - 2)

# Ten simulated participants, asked for by a double click. Three are stored.
growing = open_study(user, title="Growing")
first, _ = (simulate.start(growing, user, 10, "L2") for _ in range(2))
kill(first)

# Imports: p0 and p1 finished, p2 and p3 stored by a job that has yet to end, p1 and p4 to p9 half
# staged, and p10 waiting.
imported = open_study(user, title="Imported")
run(importing.start(imported, user, answers([0, 1])))
run(importing.start(imported, user, answers([2, 3])), tasks=1)
kill(importing.start(imported, user, answers([1, *range(4, 10)])), lambda done, of: done > of / 2)
assert staging.staged(imported).exists()
importing.start(imported, user, answers([10]))

# The lab.
drawn = parse_stimuli(SMALL_SET | {"mazes": {"door": ["..#..", ".....", "..#..", "....."]}})
predict.start(drawn, user, lab.create_set("Drawn", user, drawn.stimuli).team_id)
kill(design.start(user, "H1", "H2", count=1, anchors=0, seed=1))

# Recordings: two stories and their waiting comparison; then one half stored, one waiting, and one
# that will ask for its frame rate.
told = recordings.create_collection("Told", user)
for seed in (1, 2):
    run(upload_game(told, f"simulated-{seed}.csv", seed))
compare.comparison(told, user)
telling = recordings.create_collection("Telling", user)
kill(upload_game(telling, "simulated-3.csv", 3), lambda done, total: done >= 85)
upload_game(telling, "simulated-4.csv", 4)
upload_game(telling, "simulated-frames.csv", 5, clock="frame")

assert not Job.objects.filter(status="failed").exists()
