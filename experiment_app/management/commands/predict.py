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
        known = dict.fromkeys(name for model, _ in readable for name in model.parameters)
        if unknown := [name for name in given if name not in known]:
            have = ", ".join(known) or "none"
            raise InputError(f"No model here has the parameter {unknown[0]!r}; they have {have}.")
        given |= {name: options[name] for name in MAZE_PARAMETERS if options[name] is not None}
        settings = {
            model.name: complete(
                model, {n: value for n, value in given.items() if n in model.parameters}
            )
            for model, _ in readable
        }
        always = MAZE_PARAMETERS if any(model.name in MODELS for model, _ in readable) else ()
        parameters = list(dict.fromkeys([*always, *given]))
        hypotheses = list(dict.fromkeys(each for model, _ in readable for each in _listed(model)))
        columns = [
            Column("stimulus", "text", "The stimulus's id."),
            Column("agent", "text", "Empty for the whole clip."),
            Column("model", "text", "The model's name."),
            *(Column(name, "number", "A parameter's value.") for name in parameters),
            *(Column(f"p_{name}", "number", "A posterior probability.") for name in hypotheses),
        ]
        rows = [
            row
            for model, own in readable
            for row in _rows(model, own, settings[model.name], parameters, hypotheses)
        ]
        for chunk in csv_chunks(OutputTable("predictions", columns, lambda: [rows])):
            self.stdout.write(chunk.decode(), ending="")


def _readable(
    stimuli: StimulusSet, options: dict[str, Any]
) -> tuple[list[tuple[Observer, list[AnyStimulus]]], list[str]]:
    """The stimuli of each model that has any, and a sentence for each that is left out."""
    models = list(map(observer, options["model"] or installed()))
    readable: list[tuple[Observer, list[AnyStimulus]]] = [(model, []) for model in models]
    refused, unread = [], []
    for stimulus in stimuli:
        owed, readers = [], 0
        for model, own in readable:
            if not (reasons := refusals(model, stimulus)):
                own.append(stimulus)
                readers += 1
            elif stimulus.kind in model.kinds:  # Only a model for this kind owes a prediction.
                owed += reasons
        refused += [f"Stimulus {stimulus.id!r}: {why}" for why in dict.fromkeys(owed)]
        if not (owed or readers):
            which = "No chosen model" if options["model"] else "No installed model"
            unread.append(f"{which} reads {stimulus.id!r}, which is of the kind {stimulus.kind}.")
    used = [(model, own) for model, own in readable if own]
    if not used or (refused and not options["skip_unreadable"]):
        raise InputError(*(refused or unread), source=options["set"])
    idle = [model.name for model, own in readable if options["model"] and not own]
    return used, [*refused, *unread, *(f"{name} reads none of the stimuli." for name in idle)]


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
