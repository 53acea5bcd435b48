from argparse import ArgumentParser
from dataclasses import asdict, replace
from typing import Any

from experiment_app.downloads.csv_files import csv_chunks
from experiment_app.downloads.tables import Column, OutputTable, Row
from experiment_app.management.base import ChaselabCommand, progress_bar
from models_engine.planning import AGENTS, MODELS, PAPER_PARAMETERS, load_stimuli, predict
from models_engine.planning.parameters import PLANNING_MODELS

PARAMETERS = {
    "alpha": "the reward for each square of distance",
    "beta": "how strictly agents choose their best move",
    "gamma": "the discount; H1 and H2 have none",
}
COLUMNS = [
    Column("stimulus", "text", "The stimulus's id."),
    Column("agent", "text", "a or b."),
    Column("model", "text", "L1, L2, H1 or H2."),
    *(Column(name, "number", meaning) for name, meaning in PARAMETERS.items()),
    Column("p_approach", "number", "The posterior probability that the agent is approaching."),
]


class Command(ChaselabCommand):
    help = "Print each model's probability that each agent in a stimulus set is approaching."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("set", metavar="SET.json")
        parser.add_argument(
            "--model",
            type=str.upper,
            choices=MODELS,
            action="append",
            help="may be repeated; default: all four",
        )
        for name, meaning in PARAMETERS.items():
            parser.add_argument(f"--{name}", type=float, help=f"{meaning} (default: the paper's)")

    def handle(self, *args: Any, **options: Any) -> None:
        given = {name: options[name] for name in PARAMETERS if options[name] is not None}
        models = {
            model: replace(PAPER_PARAMETERS[model], **given) for model in options["model"] or MODELS
        }
        stimuli = load_stimuli(options["set"])
        rows: list[Row] = []
        for model, parameters in models.items():
            with progress_bar(f"Solving {model}") as progress:
                posteriors = predict(stimuli, model, parameters, progress)
            alpha, beta, gamma = (f"{value or 0:.15g}" for value in asdict(parameters).values())
            settings = (model, alpha, beta, gamma if model in PLANNING_MODELS else "")
            rows += [
                (stimulus.id, agent, *settings, f"{p:.6f}")
                for stimulus, pair in zip(stimuli, posteriors, strict=True)
                for agent, p in zip(AGENTS, pair, strict=True)
            ]
        for chunk in csv_chunks(OutputTable("predictions", COLUMNS, lambda: [rows])):
            self.stdout.write(chunk.decode(), ending="")
