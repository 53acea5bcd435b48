"""Which figures a question has, given its kind, its design and its models."""

from collections.abc import Iterator

from models_engine.comparison import Report
from models_engine.comparison.summaries import Summary
from models_engine.figures.agreement import levels_figure, scatter_figure
from models_engine.figures.bars import context_figure, separating_figure
from models_engine.figures.cells import condition_means_figure, means_figure, shares_figure
from models_engine.figures.figure import Figure
from models_engine.figures.labels import Labels
from models_engine.figures.layout import lay_out
from models_engine.figures.summaries import conditions_figure, distribution_figure, factors_figure
from models_engine.figures.time_courses import time_course_figure
from models_engine.questions import Choice, Text


def question_figures(
    labels: Labels, report: Report | None = None, summary: Summary | None = None
) -> dict[str, Figure]:
    """Every figure that these results allow, by name. The first is the main one."""
    return {each.name: each for each in _figures(labels, report, summary) if each}


def _figures(
    labels: Labels, report: Report | None, summary: Summary | None
) -> Iterator[Figure | None]:
    question = labels.question
    cells = labels.on_scale(report.cells) if report else summary.cells if summary else []
    conditions = {each.condition: each.cells for each in summary.conditions} if summary else {}
    if any(cell.n for cell in cells) and not isinstance(question, Text):
        has_means = question.is_scored or not isinstance(question, Choice)
        if report and report.models:
            yield scatter_figure(report, labels, summary)
            yield levels_figure(report, labels)
            yield separating_figure(report, labels)
        if has_means:
            yield means_figure(cells, labels, report)
        if isinstance(question, Choice):
            yield shares_figure(cells, labels)
        # Where the factors are crossed, the figure of means is already laid out by them.
        if has_means and not lay_out(labels.stimuli).across:
            yield factors_figure(cells, labels)
        yield time_course_figure(cells, conditions, labels)
        if report:
            yield context_figure(report, labels)
        if has_means and len(conditions) > 1:
            yield condition_means_figure(conditions, labels)
    if summary:
        yield distribution_figure(summary, labels)
        yield conditions_figure(summary, labels)
