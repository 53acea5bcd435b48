import json
from argparse import ArgumentParser
from typing import Any

from experiment_app.management.base import ChaselabCommand, find_study, progress_bar
from experiment_app.management.filters import (
    add_filter_arguments,
    add_question_arguments,
    filters_from,
)
from experiment_app.predictions.study_models import predictions_for
from experiment_app.results.jobs.fit import run_here
from experiment_app.results.plain_text import results_text
from experiment_app.results.reports import Results, people_by_source
from experiment_app.results.stored_fits import latest_fit
from models_engine.questions import Text


class Command(ChaselabCommand):
    help = "Summarise a study's answers and compare them with the models, as its results page does."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("study")
        add_filter_arguments(parser)
        add_question_arguments(parser)
        parser.add_argument("--fit", action="store_true", help="also fit the models' parameters")
        parser.add_argument("--json", action="store_true", help="print every number as JSON")

    def handle(self, *args: Any, **options: Any) -> None:
        study, with_fit = find_study(options["study"]), options["fit"]
        filters = filters_from(options)
        selection = filters.select(study)
        results = Results(selection)
        cells = results.cells(filters.question)
        if not isinstance(cells.question, Text):
            with progress_bar("Running the models") as progress:
                predictions_for(study, cells, progress)
        if with_fit and ((stored := latest_fit(selection, cells)) is None or stored["outdated"]):
            with progress_bar("Fitting the models") as progress:
                run_here(study, filters, progress)

        for version in selection.versions_left_out:
            self.stderr.write(
                f"Version {version.number} has other stimuli or questions and is left out; see it "
                f"with --protocol-version {version.number}."
            )
        if not selection.participants.exists():
            wider = f"--unfinished or --excluded{', or no --condition' * bool(filters.condition)}"
            for source, count in people_by_source(study).items():
                advice = wider if source == filters.source else f"--source {source}"
                self.stderr.write(f"Source {source} has answers from {count:,}; try {advice}.")
        if options["json"]:
            self.stdout.write(json.dumps(results.analysis(with_fit, filters.question), indent=1))
        else:
            self.stdout.write(results_text(results, filters, with_fit))
