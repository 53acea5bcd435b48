"""A study's answers to one question, as the statistics take them."""

from experiment_app.participation.tables import trial_numbers
from experiment_app.results.stored_fits import SAMPLE_COLUMNS, Sample
from experiment_app.studies.selection import Selection
from models_engine.comparison import Judgments
from models_engine.questions import Cells


def load_sample_and_judgments(selection: Selection, cells: Cells) -> tuple[Sample, Judgments]:
    """The selected people's, whose ids are their primary keys.

    Both come from one query, so they agree even while answers are arriving.
    """
    sample, table = trial_numbers(selection.participants, selection.protocol, SAMPLE_COLUMNS)
    return sample, Judgments.from_table(table, cells)
