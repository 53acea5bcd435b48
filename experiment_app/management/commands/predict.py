from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Iterator
from typing import Any

from experiment_app.downloads.csv_files import csv_chunks
from experiment_app.downloads.tables import Column, OutputTable, Row
from experiment_app.management.base import ChaselabCommand, progress_bar
from models_engine.errors import InputError
from models_engine.observers import Observer, installed, observer
from models_engine.observers.predicting import complete, log_odds_of, logistic, refusals
from models_engine.planning import MODELS
from models_engine.stimuli import AnyStimulus, StimulusSet, load_stimuli

MAZE_PARAMETERS = ("alpha", "beta", "gamma")
"""These have options of their own, and always have columns when a maze model is listed."""


def setting(text: str) -> tuple[str, float]:
    name, _, value = text.partition("=")
    try:
        return name.strip(), float(value)
    except ValueError:
        raise ArgumentTypeError(f"{text!r} is not NAME=NUMBER") from None


class Command(ChaselabCommand):
    help = "Print what each model infers about each agent in a set of stimuli, as CSV."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("set", metavar="SET.json")
        parser.add_argument(
            "--model",
            action="append",
            help="may be repeated; default: every installed model for these stimuli",
        )
        parser.add_argument(
            "--parameter",
            type=setting,
            action="append",
            metavar="NAME=VALUE",
            help="for the models that have it; may be repeated",
        )
        for name in MAZE_PARAMETERS:
            parser.add_argument(f"--{name}", type=float, help=f"short for --parameter {name}=…")
        parser.add_argument(
            "--skip-unreadable",
            action="store_true",
            help="leave out a stimulus that a model refuses, rather than stop",
        )

    def handle(self, *args: Any, **options: Any) -> None:
        stimuli = load_stimuli(options["set"])
        readable, notes = _readable(stimuli, options)
        for note in (*stimuli.notes, *notes):
            self.stderr.write(f"{options['set']}: {note}")

        given = dict(options["parameter"] or ())
        known = dict.fromkeys(name for model in readable for name in model.parameters)
        if unknown := [name for name in given if name not in known]:
            have = ", ".join(known) or "none"
            raise InputError(f"No model here has the parameter {unknown[0]!r}; they have {have}.")
        given |= {name: options[name] for name in MAZE_PARAMETERS if options[name] is not None}
        settings = {
            model: complete(
                model, {n: value for n, value in given.items() if n in model.parameters}
            )
            for model in readable
        }
        always = MAZE_PARAMETERS if any(model.name in MODELS for model in readable) else ()
        parameters = list(dict.fromkeys([*always, *given]))
        hypotheses = list(dict.fromkeys(each for model in readable for each in _listed(model)))
        columns = [
            Column("stimulus", "text", "The stimulus's id."),
            Column("agent", "text", "Empty for the whole clip."),
            Column("model", "text", "The model's name."),
            *(Column(name, "number", "A parameter's value.") for name in parameters),
            *(Column(f"p_{name}", "number", "A posterior probability.") for name in hypotheses),
        ]
        rows = [
            row
            for model, own in readable.items()
            for row in _rows(model, own, settings[model], parameters, hypotheses)
        ]
        for chunk in csv_chunks(OutputTable("predictions", columns, lambda: [rows])):
            self.stdout.write(chunk.decode(), ending="")


def _readable(
    stimuli: StimulusSet, options: dict[str, Any]
) -> tuple[dict[Observer, list[AnyStimulus]], list[str]]:
    """The stimuli of each model that has any, and a sentence for each that is left out."""
    models = list(map(observer, options["model"] or installed()))
    readable: dict[Observer, list[AnyStimulus]] = {}
    refused, unread = [], []
    for stimulus in stimuli:
        reasons = {model: refusals(model, stimulus) for model in models}
        for model in (model for model, why in reasons.items() if not why):
            readable.setdefault(model, []).append(stimulus)
        # Only a model that is meant for this kind of stimulus owes a prediction of it.
        owed = [why for model in reasons if stimulus.kind in model.kinds for why in reasons[model]]
        refused += [f"Stimulus {stimulus.id!r}: {why}" for why in dict.fromkeys(owed)]
        if not owed and all(reasons.values()):
            which = "No chosen model" if options["model"] else "No installed model"
            unread.append(f"{which} reads {stimulus.id!r}, which is of the kind {stimulus.kind}.")
    if not readable or (refused and not options["skip_unreadable"]):
        raise InputError(*(refused or unread), source=options["set"])
    idle = [model for model in models if options["model"] and model not in readable]
    notes = [*refused, *unread, *(f"{model.name} reads none of the stimuli." for model in idle)]
    return {model: readable[model] for model in models if model in readable}, notes


def _listed(model: Observer) -> list[str]:
    """Of two hypotheses, the first says it all."""
    return list(model.hypotheses[:1] if len(model.hypotheses) == 2 else model.hypotheses)


def _rows(
    model: Observer,
    stimuli: list[AnyStimulus],
    settings: dict[str, float],
    parameters: list[str],
    hypotheses: list[str],
) -> Iterator[Row]:
    with progress_bar(f"Solving {model.name}") as progress:
        results = log_odds_of(model, stimuli, settings, progress)
    values = [f"{settings[name]:.15g}" if name in settings else "" for name in parameters]
    for stimulus, by_agent in zip(stimuli, results, strict=True):
        for agent, odds in by_agent.items():
            p = dict(zip(model.hypotheses, logistic(odds[-1]), strict=True))
            shown = [f"{p[name]:.6f}" if name in p else "" for name in hypotheses]
            yield stimulus.id, agent, model.name, *values, *shown
