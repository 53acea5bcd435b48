"""The archive's results and models as JSON, with nothing that points at a person."""

from collections.abc import Mapping
from dataclasses import replace
from operator import itemgetter
from typing import Any

import numpy as np

from experiment_app.data.exports.analysis import Analysis
from experiment_app.data.exports.roster import Roster
from models_engine.comparison.agreement import common_cells
from models_engine.observers import defaults, fingerprint
from models_engine.questions import Cells, Choice
from models_engine.questions.kinds import Numeric

NOT_ARCHIVED = ("fitted_at", "data_digest", "filters", "outdated")
"""Of a stored fit: its time, a hash of the real ids, and what only the dashboard needs."""


def files(analysis: Analysis, roster: Roster, labels: Mapping[str, Any]) -> dict[str, Any]:
    """By their paths. The main question's report is at the top level of `analysis.json`."""
    main, *others = [report.to_dict() for report in analysis.reports.values()] or [{}]
    # A summary lists free text in the order in which it arrived. The responses table has it too.
    summaries = {id: replace(each, texts=[]).to_dict() for id, each in analysis.summaries.items()}
    found: dict[str, Any] = {
        "results/analysis.json": {
            **labels,
            **main,
            "other_reports": others,
            "summaries": summaries,
            "scoring": {cells.question.id: _scoring(analysis, cells) for cells in analysis.cells},
        }
    }
    if analysis.models:
        found["materials/models.json"] = {name: _model(analysis, name) for name in analysis.models}
    if analysis.fits:
        fits = {id: _anonymous_fit(fit, roster) for id, fit in analysis.fits.items()}
        found["results/fit.json"] = {**labels, "fits": fits}
    return found


def _scoring(analysis: Analysis, cells: Cells) -> dict[str, Any]:
    """What `reproduce.py` must know of a question."""
    question = cells.question
    judged = np.array([cell.n > 0 for cell in analysis.summaries[question.id].cells])
    _, compared_alone = common_cells(judged, analysis.predictions[question.id])
    options = question.options if isinstance(question, Choice) else []
    return {
        "range": question.bounds
        if isinstance(question, Numeric) and question.is_scored
        else (0, 1),
        "scores": {option.id: option.score for option in options},
        "compared_alone": list(compared_alone),
    }


def _model(analysis: Analysis, name: str) -> dict[str, Any]:
    if (observer := analysis.observers.get(name)) is None:
        return {"from_file": True, "description": "Predictions that were imported from a file."}
    return {
        "from_file": False,
        "description": observer.description,
        "source": observer.source,
        "version": observer.version,
        "fingerprint": fingerprint(observer),
        "parameters": defaults(observer),
    }


def _anonymous_fit(fit: dict[str, Any], roster: Roster) -> dict[str, Any]:
    assert roster.aliases is not None
    numbers = dict(roster.people.values_list("label", "pk"))
    people = [
        person | {"participant": roster.aliases[numbers[person["participant"]]]}
        for person in fit["by_participant"]
    ]
    kept = {key: value for key, value in fit.items() if key not in NOT_ARCHIVED}
    return kept | {"by_participant": sorted(people, key=itemgetter("participant"))}
