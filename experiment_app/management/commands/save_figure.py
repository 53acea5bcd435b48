from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from experiment_app.management.base import ChaselabCommand, find_study, progress_bar
from experiment_app.management.filters import (
    add_filter_arguments,
    add_question_arguments,
    filters_from,
)
from experiment_app.predictions.study_models import solve_protocol
from experiment_app.results.presentation import study_figures
from models_engine.figures.figure import choose


class Command(ChaselabCommand):
    help = "Save a figure of a study's results page at its printed size."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("study")
        parser.add_argument("file", type=Path, nargs="?", help="an .svg, .pdf, .png or .html file")
        add_filter_arguments(parser)
        add_question_arguments(parser)
        parser.add_argument("--figure", default="", help="its name; by default the main figure")
        parser.add_argument("--view", help="as on the figure's buttons, such as 'By experiment'")

    def handle(self, *args: Any, **options: Any) -> None:
        """Without a file, it lists the figures and their views."""
        filters = filters_from(options)
        selection = filters.select(find_study(options["study"]))
        with progress_bar("Running the models") as progress:
            solve_protocol(selection.protocol, progress)
        figures = study_figures(selection, filters)
        if options["file"]:
            choose(figures, options["figure"]).save(options["file"], options["view"])
            return
        for name, figure in figures.items():
            views = f" Views: {'; '.join(figure.views)}." if len(figure.views) > 1 else ""
            self.stdout.write(f"{name}: {figure.description}.{views}")
