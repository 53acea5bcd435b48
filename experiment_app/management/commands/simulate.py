import secrets
from argparse import ArgumentParser
from typing import Any

from experiment_app.accounts.teams import log
from experiment_app.management.base import ChaselabCommand, find_study, progress_bar
from experiment_app.results.simulation import simulate
from models_engine.planning import MODELS


class Command(ChaselabCommand):
    help = "Add model-driven participants to a study, kept apart as source `simulated`."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("study")
        parser.add_argument("--participants", type=int, required=True, help="how many finish")
        parser.add_argument("--model", type=str.upper, choices=MODELS, default="L2")
        parser.add_argument("--dropout", type=float, default=0, help="share who leave midway")
        parser.add_argument("--seed", type=int, help="default: a random one")

    def handle(self, *args: Any, **options: Any) -> None:
        study, model, count = (
            find_study(options["study"]),
            options["model"],
            options["participants"],
        )
        seed = secrets.randbits(32) if options["seed"] is None else options["seed"]
        with progress_bar("Simulating") as progress:
            started = simulate(study, count, model, options["dropout"], seed, progress)
        log(study.team_id, "Command line", f"added {count} participants simulated from {model}")
        self.stdout.write(
            f"{count} simulated participants finished {study.slug} and {started - count} dropped "
            f"out (model {model}, seed {seed})."
        )
