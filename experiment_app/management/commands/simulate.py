import secrets
from argparse import ArgumentParser
from typing import Any

import numpy as np

from experiment_app.accounts.teams import log
from experiment_app.management.base import ChaselabCommand, find_study, progress_bar
from experiment_app.results.simulation import (
    NO_MODEL,
    PREFERRED_MODEL,
    choose_model,
    origin,
    predictions_of,
    simulate,
)


class Command(ChaselabCommand):
    help = "Add model-driven participants to a study, kept apart as source `simulated`."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("study")
        parser.add_argument("--participants", type=int, required=True, help="how many finish")
        parser.add_argument(
            "--model",
            help=f"any that predicts the study, or {NO_MODEL} for random answers "
            f"(default: {PREFERRED_MODEL} for mazes, otherwise the first)",
        )
        parser.add_argument("--dropout", type=float, default=0, help="share who leave midway")
        parser.add_argument("--seed", type=int, help="default: a random one")

    def handle(self, *args: Any, **options: Any) -> None:
        study, count = find_study(options["study"]), options["participants"]
        model = choose_model(study, options["model"])
        seed = secrets.randbits(32) if options["seed"] is None else options["seed"]
        with progress_bar("Running the models") as progress:
            predictions = predictions_of(study, model, progress)
        with progress_bar("Simulating") as progress:
            started = simulate(study, count, model, options["dropout"], seed, progress)
        log(study.team_id, "Command line", f"added {count} participants {origin(model)}")
        for id in study.protocol.cells:
            if id not in predictions:
                self.stderr.write(f"The answers to {id} are random: no model gave them.")
            elif gaps := np.isnan(predictions[id]).sum():
                self.stderr.write(
                    f"The answers to {id} are random in {gaps:,} of its {len(predictions[id]):,} "
                    f"cells, which {model} does not predict."
                )
        self.stdout.write(
            f"{count} simulated participants finished {study.slug} and {started - count} dropped "
            f"out (model {model}, seed {seed})."
        )
