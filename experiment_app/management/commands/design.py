import json
import secrets
from argparse import ArgumentParser
from typing import Any

import numpy as np

from experiment_app.management.base import ChaselabCommand, progress_bar
from models_engine.errors import InputError
from models_engine.planning import MODELS, design, graded_design


class Command(ChaselabCommand):
    help = "Print a stimulus set (JSON) that tells two models apart, or is graded for one."

    def add_arguments(self, parser: ArgumentParser) -> None:
        aim = parser.add_mutually_exclusive_group(required=True)
        aim.add_argument(
            "--separate", nargs=2, type=str.upper, choices=MODELS, help="two models to disagree"
        )
        aim.add_argument("--graded", metavar="MODEL", help="a model whose predictions to spread")
        parser.add_argument("--count", type=int, required=True, help="how many stimuli")
        parser.add_argument("--seed", type=int, help="default: a random one, which is reported")
        parser.add_argument(
            "--anchors", type=int, default=0, help="extra, easy stimuli on which all models agree"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        seed = secrets.randbelow(10**6) if options["seed"] is None else options["seed"]
        if seed < 0:
            raise InputError(f"--seed is {seed}; it must be 0 or more.")
        rng = np.random.default_rng(seed)
        with progress_bar("Searching") as progress:
            asked = options["count"], rng, progress, options["anchors"]
            if options["separate"]:
                first, second = options["separate"]
                found = design(first, second, *asked)
            else:
                found = graded_design(options["graded"], *asked)
        self.stdout.write(json.dumps(found.to_dict()))
        if options["seed"] is None:
            self.stderr.write(f"To find this set again, add --seed {seed}.", style_func=str)
