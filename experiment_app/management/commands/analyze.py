import json
from argparse import ArgumentParser
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from experiment_app.management.base import ChaselabCommand, find_study, progress_bar
from experiment_app.management.filters import add_filter_arguments, filters_from
from experiment_app.predictions.study_models import solve_protocol
from experiment_app.results.jobs.fit import run_here
from experiment_app.results.presentation import labels_for
from experiment_app.results.reports import Results, people_by_source
from experiment_app.results.stored_fits import latest_fit
from experiment_app.studies.provenance import simulated_notice
from models_engine.comparison import Fit, Report
from models_engine.figures import fits, report_tables
from models_engine.figures.labels import Labels
from models_engine.figures.tables import TextTable, number

SEPARATING_SHOWN = 20


class Command(ChaselabCommand):
    help = "Compare a study's participants with the models, as its results page does."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("study")
        add_filter_arguments(parser)
        parser.add_argument("--question", default="", help="default: the first with a model")
        parser.add_argument("--condition", default="", help="only the people in this condition")
        parser.add_argument("--fit", action="store_true", help="also fit the models' parameters")
        parser.add_argument("--json", action="store_true", help="print every number as JSON")

    def handle(self, *args: Any, **options: Any) -> None:
        study = find_study(options["study"])
        filters = replace(
            filters_from(options), question=options["question"], condition=options["condition"]
        )
        selection = filters.select(study)
        with progress_bar("Solving the mazes") as progress:
            solve_protocol(selection.protocol, progress)
        if options["fit"] and ((stored := latest_fit(selection)) is None or stored["outdated"]):
            with progress_bar("Solving the grid of parameters") as progress:
                run_here(study, filters, progress)
        answers = Results(selection)
        result = answers.analysis(options["fit"], filters.question)

        for version in result["versions_left_out"]:
            self.stderr.write(
                f"Version {version} has other stimuli and is left out; see it with "
                f"--protocol-version {version}."
            )
        if not result["participants"]:
            for source, count in people_by_source(study).items():
                advice = (
                    "--unfinished or --excluded"
                    if source == filters.source
                    else f"--source {source}"
                )
                self.stderr.write(f"Source {source} has answers from {count:,}; try {advice}.")
        if options["json"]:
            self.stdout.write(json.dumps(result, indent=1))
            return
        report, notice = answers.report(filters.question), simulated_notice(selection.participants)
        labels = labels_for(selection, filters, report)
        self.stdout.write("\n".join(_lines(result, report, labels, notice)))


def _lines(result: dict[str, Any], report: Report, labels: Labels, notice: str) -> Iterator[str]:
    yield (
        f"{result['study']}, source {result['source']}. Participants: {result['participants']:,}. "
        f"Judgments: {result['judgments']:,}."
    )
    if result["simulated"]:
        yield f"SIMULATED DATA. {notice} They are no evidence about people."
    yield from ("", result["verdict"])
    if not result["participants"]:
        return
    if fit := result.get("fit"):
        yield from ("", f"Fit: {fit['verdict']}", *fit["outdated"], "")
    yield from (note for note in result["notes"] if note != result["verdict"])
    yield result["context_test"]["text"]
    separating = labels.on_scale(report.separating_cells)
    shown = separating[:SEPARATING_SHOWN]
    title = f"Cells that separate the models ({len(shown)} of {len(separating)})"
    yield from _table(report_tables.cells_table(title, shown, labels))
    yield from _table(report_tables.agreement_table(report))
    yield f"Noise ceiling: {number(result['noise_ceiling'])}"
    yield from _table(report_tables.differences_table(report))
    yield from ("", "Counterbalancing")
    yield from (check["text"] for check in result["bias_checks"])
    if fit:
        fitted = Fit.from_dict(fit)
        yield from (*_table(fits.fit_table(fitted)), *_table(fits.parameters_table(fitted)))
        yield from (f"* {note}" for note in fits.fit_notes(fitted))
    yield from ("", f"Seed {result['seed']}, engine {result['engine_version']}.")


def _table(table: TextTable) -> list[str]:
    return ["", table.title, *table.lines()] if table.rows else []
