import json
import secrets
from argparse import ArgumentParser
from typing import Any

import numpy as np

from experiment_app.management.base import ChaselabCommand, progress_bar
from models_engine.errors import InputError
from models_engine.planning import MODELS, design


class Command(ChaselabCommand):
    help = "Print a stimulus set (JSON) on which two models disagree."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--separate", nargs=2, type=str.upper, choices=MODELS, required=True)
        parser.add_argument("--count", type=int, required=True, help="how many stimuli")
        parser.add_argument("--seed", type=int, help="default: a random one, which is reported")
        parser.add_argument(
            "--anchors", type=int, default=0, help="extra, easy stimuli on which all models agree"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        seed = secrets.randbelow(10**6) if options["seed"] is None else options["seed"]
        if seed < 0:
            raise InputError(f"--seed is {seed}; it must be 0 or more.")
        first, second = options["separate"]
        rng = np.random.default_rng(seed)
        with progress_bar("Searching") as progress:
            found = design(first, second, options["count"], rng, progress, options["anchors"])
        self.stdout.write(json.dumps(found.to_dict()))
        if options["seed"] is None:
            self.stderr.write(f"To find this set again, add --seed {seed}.", style_func=str)
