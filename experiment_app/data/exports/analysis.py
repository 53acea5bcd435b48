"""The results that a download holds: those of its questions, each worked out once."""

from collections.abc import Container
from functools import cached_property
from typing import Any

from experiment_app.predictions.cache import Predictions, predicting_models
from experiment_app.predictions.outside import outside_predictions
from experiment_app.predictions.study_models import predictions_for
from experiment_app.results.reports import Results
from experiment_app.results.stored_fits import latest_fit
from experiment_app.studies.selection import Selection
from models_engine.comparison import Report, Summary
from models_engine.observers import Observer


class Analysis:
    """Nothing in it rests on the `hidden` questions' answers. Its dicts are by question."""

    def __init__(self, selection: Selection, hidden: Container[str] = ()) -> None:
        self.selection, self.protocol = selection, selection.protocol
        self.cells = [cells for id, cells in self.protocol.cells.items() if id not in hidden]
        self._hidden, self._results = hidden, Results(selection)

    @cached_property
    def predictions(self) -> dict[str, Predictions]:
        return {
            each.question.id: predictions_for(self.selection.study, each) for each in self.cells
        }

    @cached_property
    def models(self) -> list[str]:
        return list({model: None for own in self.predictions.values() for model in own})

    @cached_property
    def observers(self) -> dict[str, Observer]:
        """Those of `models` that are installed, and did not come from a file."""
        study = self.selection.study
        from_files = {model for each in self.cells for model in outside_predictions(study, each)}
        installed = {model.name: model for each in self.cells for model in predicting_models(each)}
        return {name: installed[name] for name in self.models if name not in from_files}

    @cached_property
    def summaries(self) -> dict[str, Summary]:
        """They are worked out together, so that p values are corrected as on the results page."""
        found = self._results.summaries()
        return {each.question: each for each in found if each.question not in self._hidden}

    @cached_property
    def reports(self) -> dict[str, Report]:
        """Those of the questions that some model predicts or, if there is none, of the first."""
        predicted = [id for id, own in self.predictions.items() if own]
        return {id: self._results.report(id) for id in predicted or list(self.predictions)[:1]}

    @cached_property
    def stored_fits(self) -> dict[str, dict[str, Any]]:
        found = {each.question.id: latest_fit(self.selection, each) for each in self.cells}
        return {id: fit for id, fit in found.items() if fit and fit["models"]}

    @property
    def fits(self) -> dict[str, dict[str, Any]]:
        """The stored fits of exactly these data and models."""
        return {id: fit for id, fit in self.stored_fits.items() if not fit["outdated"]}

    @property
    def trial_answers(self) -> int:
        """How many there are, to any question."""
        return self._results.table["stimulus"].count()
