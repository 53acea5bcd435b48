"""The numbers that the results page, the API and `analyze` all show."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any
from urllib.parse import urlencode

import polars as pl
from django.db.models import Count

from experiment_app.models import Source, Study
from experiment_app.participation.tables import answers_table
from experiment_app.predictions.cache import predicting_models
from experiment_app.predictions.study_models import model_problems, predictions_for
from experiment_app.results.stored_fits import latest_fit, question_cells
from experiment_app.studies.provenance import has_simulated
from experiment_app.studies.selection import Selection, select
from models_engine import __version__
from models_engine.comparison import Judgments, Report, Summary, report, summarise_all
from models_engine.errors import InputError
from models_engine.observers import defaults
from models_engine.planning import PAPER_PARAMETERS
from models_engine.questions import Cells, Question, Text
from models_engine.wording import listed

SEED = 0
SWITCHES = {"": False, "0": False, "false": False, "1": True, "true": True}


@dataclass(frozen=True)
class Filters:
    """Whom and what to analyse. `excluded` and `unfinished` bring those people in."""

    source: str = Source.LIVE.value
    version: int | None = None
    excluded: bool = False
    unfinished: bool = False
    question: str = ""
    """A trial question's id. Empty for the main question."""
    condition: str = ""
    """Empty for all conditions."""

    @classmethod
    def parse(cls, query: Mapping[str, Any]) -> "Filters":
        """Read a query string such as source=pilot&version=2&excluded=1&unfinished=1."""
        problems = []
        source = query.get("source") or Source.LIVE.value
        if source not in Source.values:
            problems.append(f"source must be one of {', '.join(Source.values)}.")
        version = query.get("version") or ""
        if version and not (version.isdecimal() and len(version) < 10):
            problems.append("version must be the number of one of the study’s versions.")
        switches = {name: query.get(name, "").lower() for name in ("excluded", "unfinished")}
        problems += [
            f"{name} must be 1 or 0." for name, value in switches.items() if value not in SWITCHES
        ]
        if problems:
            raise InputError(*problems)
        return cls(
            source,
            int(version) if version else None,
            SWITCHES[switches["excluded"]],
            SWITCHES[switches["unfinished"]],
            query.get("question", ""),
            query.get("condition", ""),
        )

    @property
    def query(self) -> str:
        """The query string that `parse` reads back as these filters."""
        given = {name: value for name, value in asdict(self).items() if value}
        return urlencode({name: 1 if value is True else value for name, value in given.items()})

    def select(self, study: Study) -> Selection:
        selection = select(study, self.source, self.version, self.excluded, self.unfinished)
        if self.question:
            question_cells(study, selection.protocol, self.question)
        if not self.condition:
            return selection
        if self.condition not in (ids := selection.protocol.condition_ids):
            known = f"Choose {listed(ids, 'or')}." if any(ids) else "It has no conditions."
            raise InputError(f"{study.slug} has no condition “{self.condition[:40]}”. {known}")
        people = selection.participants.filter(condition=self.condition)
        return replace(selection, participants=people)


def people_by_source(study: Study) -> dict[str, int]:
    """How many have answered anything, for each source that has any."""
    people = study.participants.filter(source__in=Source.values, answered__gt=0).order_by("source")
    return dict(people.values_list("source").annotate(Count("pk")))


class Results:
    """The reports and summaries of one selection. Its answers are read once, on first use.

    A report solves whatever is not cached, so a web process checks `has_predictions` first.
    """

    def __init__(self, selection: Selection) -> None:
        self.selection, self.protocol = selection, selection.protocol
        self._judgments: dict[str, Judgments] = {}

    @cached_property
    def table(self) -> pl.DataFrame:
        return answers_table(self.selection.participants, self.protocol)

    @cached_property
    def simulated(self) -> bool:
        return has_simulated(self.selection.study, self.selection.source)

    def cells(self, question: str | None = None) -> Cells:
        """Those of the trial question with this id, or else of the main one."""
        return question_cells(self.selection.study, self.protocol, question or "")

    def question(self, id: str | None = None) -> Question:
        return self.cells(id).question

    def judgments(self, question: str | None = None) -> Judgments:
        cells = self.cells(question)
        if cells.question.id not in self._judgments:
            judgments = Judgments.from_table(self.table, cells)
            self._judgments[cells.question.id] = replace(judgments, simulated=self.simulated)
        return self._judgments[cells.question.id]

    def report(self, question: str | None = None) -> Report:
        """People against the models at their default parameters."""
        judgments = self.judgments(question)
        cells = judgments.cells
        if isinstance(cells.question, Text):
            return report(cells, judgments, {}, SEED)
        found = report(cells, judgments, predictions_for(self.selection.study, cells), SEED)
        return replace(found, notes=[*found.notes, *model_problems(cells)])

    def summaries(self) -> list[Summary]:
        """Of the trials' questions, then of the questionnaires'."""
        protocol = self.protocol
        pages = [each for page in protocol.before + protocol.after for each in page.questions]
        present = set(self.table["condition"].unique()) if protocol.conditions else set()
        conditions = [id for id in protocol.condition_ids if id in present]
        trials = [self.judgments(question.id) for question in protocol.questions]
        return [
            replace(each, simulated=self.simulated, notes=[*each.notes, *self._wording_notes(each)])
            for each in summarise_all(self.table, trials, pages, conditions, SEED)
        ]

    def _wording_notes(self, summary: Summary) -> list[str]:
        wordings = {
            each.condition: self.protocol.condition(each.condition).wording.get(summary.question)
            or summary.text
            for each in summary.conditions
        }
        if len(set(wordings.values())) < 2:
            return []
        quoted = listed(f"“{text}” in {condition}" for condition, text in wordings.items())
        return [f"The conditions were asked in different words: {quoted}."]

    def analysis(self, with_fit: bool = False, question: str | None = None) -> dict[str, Any]:
        """What `analyze --json` prints: one question's report, and every question's summary.

        `fit` is the latest stored one, or None if there is none.
        """
        selection, found = self.selection, self.report(question)
        result = {
            "study": selection.study.slug,
            "source": str(selection.source),
            "versions": [version.number for version in selection.versions],
            "versions_left_out": [version.number for version in selection.versions_left_out],
            "stimuli_digest": self.protocol.stimulus_set.digest,
            "engine_version": __version__,
            "parameters": _parameters(found),
            **found.to_dict(),
            "summaries": {summary.question: summary.to_dict() for summary in self.summaries()},
        }
        if with_fit:
            result["fit"] = latest_fit(selection, found.design)
        return result


def analysis(
    selection: Selection, with_fit: bool = False, question: str | None = None
) -> dict[str, Any]:
    return Results(selection).analysis(with_fit, question)


def _parameters(found: Report) -> dict[str, dict[str, float | None]]:
    """Each model's defaults. A model from a file has none, and H1 and H2 have None for γ."""
    models = {model.name: defaults(model) for model in predicting_models(found.design)}
    named = {name: asdict(values) for name, values in PAPER_PARAMETERS.items()}
    return {name: named.get(name, {}) | models.get(name, {}) for name in found.models}
