"""The numbers that the results page, the API and `analyze` all show."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any
from urllib.parse import urlencode

from django.db.models import Count

from experiment_app.models import Source, Study
from experiment_app.predictions.study_models import predictions_for
from experiment_app.results.loading import load_judgments
from experiment_app.results.stored_fits import latest_fit
from experiment_app.studies.provenance import has_simulated
from experiment_app.studies.selection import Selection, select
from models_engine import __version__
from models_engine.comparison import Report, report
from models_engine.errors import InputError
from models_engine.planning import PAPER_PARAMETERS

SEED = 0
SWITCHES = {"": False, "0": False, "false": False, "1": True, "true": True}


@dataclass(frozen=True)
class Filters:
    """Whom to analyse. `excluded` and `unfinished` bring those people in."""

    source: str = Source.LIVE.value
    version: int | None = None
    excluded: bool = False
    unfinished: bool = False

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
            source, int(version) if version else None, *map(SWITCHES.__getitem__, switches.values())
        )

    @property
    def query(self) -> str:
        """The query string that `parse` reads back as these filters."""
        given = {name: value for name, value in asdict(self).items() if value}
        return urlencode({name: 1 if value is True else value for name, value in given.items()})

    def select(self, study: Study) -> Selection:
        return select(study, self.source, self.version, self.excluded, self.unfinished)


def people_by_source(study: Study) -> dict[str, int]:
    """How many have answered anything, for each source that has any."""
    people = study.participants.filter(source__in=Source.values, answered__gt=0).order_by("source")
    return dict(people.values_list("source").annotate(Count("pk")))


def study_report(selection: Selection) -> Report:
    """People against the models at the paper's parameters.

    This solves the mazes if their predictions are not cached, so a web process checks
    `has_predictions` first.
    """
    stimuli = selection.protocol.stimulus_set
    return report(
        stimuli,
        load_judgments(selection),
        predictions_for(selection.study, selection.protocol.cells["goal"]),
        SEED,
    )


def analysis(selection: Selection, with_fit: bool = False) -> dict[str, Any]:
    """What `analyze --json` prints. `fit` is the latest stored one, or None if there is none."""
    result = {
        "study": selection.study.slug,
        "source": str(selection.source),
        "simulated": has_simulated(selection.study, selection.source),
        "versions": [version.number for version in selection.versions],
        "versions_left_out": [version.number for version in selection.versions_left_out],
        "stimuli_digest": selection.protocol.stimulus_set.digest,
        "engine_version": __version__,
        "parameters": {model: asdict(values) for model, values in PAPER_PARAMETERS.items()},
        **study_report(selection).to_dict(),
    }
    if with_fit:
        result["fit"] = latest_fit(selection)
    return result
