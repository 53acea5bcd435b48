"""A study's results as figures and words, for its pages and for `save_figure`."""

from dataclasses import dataclass

import numpy as np

from experiment_app.models import Study
from experiment_app.predictions.cache import default_predictions, predicting_models
from experiment_app.predictions.study_models import describe_models
from experiment_app.protocol.schema import Protocol
from experiment_app.protocol.texts import LOOKS
from experiment_app.results.image_thumbnails import image_thumbnails
from experiment_app.results.reports import Filters, Results, people_by_source
from experiment_app.results.stored_fits import latest_fit
from experiment_app.studies.provenance import has_simulated
from experiment_app.studies.selection import Selection
from models_engine.comparison import Cell, Fit, Report, Summary
from models_engine.errors import InputError
from models_engine.figures import Figure, Stamp
from models_engine.figures.catalogue import question_figures
from models_engine.figures.fits import fit_figures
from models_engine.figures.labels import Labels
from models_engine.figures.summaries import distribution_figure
from models_engine.figures.thumbnails import Thumbnail, thumbnail
from models_engine.observers import Observer, Parameter, observer
from models_engine.questions import Cells, Slider
from models_engine.stimuli import AGENT_IDS, StimulusSet, TrackClip
from models_engine.wording import listed

PURSUIT = "pursuit"


def stamp_for(selection: Selection, filters: Filters, participants: int) -> Stamp:
    simulated = has_simulated(selection.study, selection.source)
    stamp = Stamp.of(participants, simulated, filters.source)
    return Stamp(f"{stamp.text} in {filters.condition}", simulated) if filters.condition else stamp


def labels_for(selection: Selection, filters: Filters, result: Report | Summary) -> Labels:
    """Agents go by the study's own names for the looks that researchers see them in."""
    texts = selection.protocol.texts
    names = {agent: texts[look] for agent, look in zip(AGENT_IDS, LOOKS, strict=True)}
    stamp = stamp_for(selection, filters, result.participants)
    stimuli = selection.protocol.stimulus_set
    pictures = image_thumbnails(selection.study, stimuli)
    return Labels(result.design.question, stimuli, stamp, names, pictures)


@dataclass(frozen=True)
class ModelNote:
    """A model, for a reader who has not met it. One from a file has no `observer`."""

    name: str
    description: str
    observer: Observer | None

    @property
    def source(self) -> str:
        return self.observer.source if self.observer else ""

    @property
    def parameters(self) -> dict[str, Parameter]:
        """By symbol."""
        parameters = self.observer.parameters.items() if self.observer else ()
        return {each.symbol or name: each for name, each in parameters}

    @property
    def defaults(self) -> str:
        return ", ".join(f"{symbol} = {each.default:g}" for symbol, each in self.parameters.items())


def model_notes(study: Study, cells: Cells) -> list[ModelNote]:
    from_files = set(study.outside_models.values_list("name", flat=True))
    installed = {
        each.name: each for each in predicting_models(cells) if each.name not in from_files
    }
    return [
        ModelNote(name, description, installed.get(name))
        for name, description in describe_models(study, cells).items()
    ]


@dataclass(frozen=True)
class RecordedClip:
    """A clip of tracks, with people's final judgments and the pursuit strength inferred for it."""

    id: str
    picture: Thumbnail | None
    strength: float | None
    judgments: list[tuple[str, str, float | None]]
    """What was judged, the mean as text, and its place on the scale from 0 to 1 if it has one."""


def pursuit_cells(protocol: Protocol) -> list[Cells]:
    """What must be solved for `recorded_clips`, whatever the study asks. Empty without tracks."""
    if not any(isinstance(each, TrackClip) for each in protocol.stimulus_set):
        return []
    question = Slider(id=PURSUIT, text="Pursuit", hypothesis=observer(PURSUIT).hypotheses[0])
    return [Cells(protocol.stimulus_set, question)]


def recorded_clips(protocol: Protocol, summary: Summary, labels: Labels) -> list[RecordedClip]:
    """Strongest pursuit first."""
    stimuli: StimulusSet = protocol.stimulus_set
    final: dict[str, dict[tuple[str, str], Cell]] = {}
    for cell in summary.cells:
        final.setdefault(cell.stimulus, {})[cell.agent, cell.option] = cell
    clips = [
        RecordedClip(
            stimulus.id,
            thumbnail(stimulus),
            None if np.isnan(strength) else strength,
            [_judgment(cell, summary, labels) for cell in final[stimulus.id].values()],
        )
        for cells in pursuit_cells(protocol)
        for strengths in [default_predictions(cells).get(PURSUIT, np.full(len(stimuli), np.nan))]
        for stimulus, strength in zip(stimuli, strengths.tolist(), strict=True)
        if isinstance(stimulus, TrackClip) and stimulus.id in final
    ]
    return sorted(clips, key=lambda clip: -(clip.strength or 0))


def _judgment(cell: Cell, summary: Summary, labels: Labels) -> tuple[str, str, float | None]:
    low, high = labels.ends
    share = None if cell.mean is None or not summary.scale else (cell.mean - low) / (high - low)
    return ", ".join(labels.details(cell)) or labels.stamp.subjects, labels.mean(cell), share


def study_figures(selection: Selection, filters: Filters) -> dict[str, Figure]:
    """The figures of the chosen question's results page, then those of the questionnaires."""
    if not selection.participants.exists():
        others = [
            source for source in people_by_source(selection.study) if source != filters.source
        ]
        advice = f" There are {listed(others)} ones; choose a source." if others else ""
        raise InputError(f"{selection.study.slug} has no {filters.source} answers to draw.{advice}")
    answers = Results(selection)
    report = answers.report(filters.question)
    summaries = answers.summaries()
    summary = next(each for each in summaries if each.question == report.question)
    figures = question_figures(labels_for(selection, filters, report), report, summary)
    if (
        report.models
        and (stored := latest_fit(selection, report.design))
        and not stored["outdated"]
    ):
        stamp = stamp_for(selection, filters, stored["participants"])
        figures |= fit_figures(Fit.from_dict(stored), stamp)
    for item in (each for each in summaries if each.in_questionnaire):
        if figure := distribution_figure(item, labels_for(selection, filters, item)):
            figures[figure.name] = figure
    return figures
