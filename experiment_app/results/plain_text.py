"""A study's results as `analyze` prints them."""

from collections.abc import Iterator
from typing import Any

from experiment_app.results.presentation import labels_for, model_notes
from experiment_app.results.reports import Filters, Results
from experiment_app.results.stored_fits import latest_fit
from experiment_app.studies.provenance import simulated_notice
from models_engine import __version__
from models_engine.comparison import Fit, Report, Summary
from models_engine.figures import fits, report_tables
from models_engine.figures.labels import Labels
from models_engine.figures.tables import TextTable, number

ROWS_SHOWN = 20
TEXTS_SHOWN = 10


def results_text(results: Results, filters: Filters, with_fit: bool) -> str:
    """Control characters become spaces, so that no participant's text can steer a terminal."""
    lines = _lines(results, filters, with_fit)
    return "\n".join("".join(c if c.isprintable() else " " for c in line) for line in lines)


def _lines(results: Results, filters: Filters, with_fit: bool) -> Iterator[str]:
    selection, report = results.selection, results.report(filters.question)
    condition = f", condition {filters.condition}" if filters.condition else ""
    yield (
        f"{selection.study.slug}, source {selection.source}{condition}. "
        f"Participants: {report.participants:,}. Judgments: {report.judgments:,}."
    )
    if report.simulated:
        notice = simulated_notice(selection.participants)
        yield f"SIMULATED DATA. {notice} They are no evidence about people."
    if results.table.is_empty():
        yield from ("", report.verdict)
        return
    for summary in sorted(results.summaries(), key=lambda each: each.question != report.question):
        labels = labels_for(selection, filters, summary)
        yield from ("", f"== {summary.question} ({summary.kind}): {labels.wording(summary.text)}")
        if summary.question == report.question:
            fit = latest_fit(selection, report.design) if with_fit else None
            yield from _verdicts(report, fit)
            yield from _comparison(results, report, labels)
            yield from _fit(Fit.from_dict(fit)) if fit else ()
        yield from _summary(summary, labels, said=report.notes)
    yield from ("", f"Seed {report.seed}, engine {__version__}.")


def _verdicts(report: Report, fit: dict[str, Any] | None) -> Iterator[str]:
    yield from ("", report.verdict)
    if fit:
        yield from ("", f"Fit: {fit['verdict']}", *fit["outdated"], "")
    yield from (note for note in report.notes if note != report.verdict)
    if report.context_test.applies:
        yield report.context_test.text


def _comparison(results: Results, report: Report, labels: Labels) -> Iterator[str]:
    if report.models:
        notes = model_notes(results.selection.study, report.design)
        yield from ("", *(f"{each.name}: {each.description}" for each in notes if each.description))
        defaults = {each.name: each.defaults for each in notes}
        yield from _table(report_tables.agreement_table(report, defaults))
        ceiling = number(report.noise_ceiling)
        yield f"Noise ceiling (the r that a perfect model could expect): {ceiling}"
        yield from _table(report_tables.differences_table(report))
        yield from _table(report_tables.levels_table(report))
        separating = labels.on_scale(report.separating_cells)
        shown = separating[:ROWS_SHOWN]
        title = f"Cells that separate the models ({len(shown)} of {len(separating):,})"
        yield from _table(report_tables.cells_table(title, shown, labels))
    if report.bias_checks:
        yield from ("", "Counterbalancing", *(check.text for check in report.bias_checks))


def _fit(fit: Fit) -> Iterator[str]:
    yield from (*_table(fits.fit_table(fit)), *_table(fits.parameters_table(fit)))
    yield from (f"* {note}" for note in fits.fit_notes(fit))


def _summary(summary: Summary, labels: Labels, said: list[str]) -> Iterator[str]:
    if summary.participants:
        yield from _table(report_tables.sample_table(summary, labels))
    if summary.kind == "text":
        yield from _texts(summary)
    elif summary.participants:
        yield from _table(report_tables.distribution_table(summary, labels))
        yield from _table(_time_courses(summary, labels))
    sentences = [*(labels.wording(each.text) for each in summary.contrasts), *summary.notes]
    if summary.participants and summary.kind != "text" and not summary.in_questionnaire:
        sentences += [text for text in [summary.reliability.text] if text not in said]
    yield from ("", *sentences) if sentences else ()


def _time_courses(summary: Summary, labels: Labels) -> TextTable:
    courses = [each for each in summary.time_courses if not each.condition]
    rows = [
        [
            each.stimulus,
            labels.agent(each.agent),
            labels.option(each.option),
            ", ".join(
                f"{'end' if at is None else f'{at:g}'}: {number(mean, labels.digits)}"
                for at, mean in zip(each.at, each.means, strict=True)
            ),
        ]
        for each in courses[:ROWS_SHOWN]
    ]
    title = f"Time courses ({len(rows)} of {len(courses):,})"
    header = ["Stimulus", "Agent", "Option", "Mean at each pause"]
    return TextTable(title, header, rows).without_empty_columns()


def _texts(summary: Summary) -> Iterator[str]:
    if summary.private and summary.participants:
        yield "Its answers are private, so they are not printed. The responses download has them."
    yield from (f"- {each.text}" for each in summary.texts[:TEXTS_SHOWN])
    if (rest := len(summary.texts) - TEXTS_SHOWN) > 0:
        yield f"…and {rest:,} more, which --json gives."


def _table(table: TextTable) -> list[str]:
    return ["", table.title, *table.lines()] if table.rows else []
