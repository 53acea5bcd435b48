"""The numbers of a report or a summary, as tables."""

from collections.abc import Iterable, Mapping, Sequence

from models_engine.comparison import Cell, Report
from models_engine.comparison.agreement import Difference, ModelAgreement
from models_engine.comparison.summaries import Sample, Summary
from models_engine.figures.labels import Labels
from models_engine.figures.layout import level_name
from models_engine.figures.tables import (
    MISSING,
    TextTable,
    number,
    p_value,
    percent,
    with_interval,
)


def agreement_table(report: Report, parameters: Mapping[str, str] | None = None) -> TextTable:
    """`parameters` says, by model, which values its predictions used."""
    rows = [
        [model, (parameters or {}).get(model, ""), *_r_and_rmse(agreement)]
        for model, agreement in report.models.items()
    ]
    agreements = report.models.values()
    r = _heading("r", (each.r_interval for each in agreements))
    rmse = _heading("RMSE", (each.rmse_interval for each in agreements))
    header = ["Model", "Parameters", r, rmse]
    return TextTable("Each model against people", header, rows).without_empty_columns()


def differences_table(report: Report) -> TextTable:
    return TextTable(
        "Paired differences",
        ["Pair", "In r", "In RMSE", "Cells that separate them", "Reliably closer"],
        [
            [
                f"{pair.first} − {pair.second}",
                *_r_and_rmse(pair),
                str(pair.separating_cells),
                _closer(pair) if report.signal.found else MISSING,
            ]
            for pair in report.differences
        ],
    )


def levels_table(report: Report) -> TextTable:
    return TextTable(
        "r within each level, with 95% intervals",
        ["Within", "Participants", "Cells", *report.models, "Noise ceiling"],
        [
            [
                level_name(level.factor, level.level),
                f"{level.participants:,}",
                f"{len(level.cells):,}",
                *(_r_and_rmse(level.models.get(m, ModelAgreement()))[0] for m in report.models),
                number(level.noise_ceiling),
            ]
            for level in report.by_factor
        ],
    )


def cells_table(title: str, cells: Sequence[Cell], labels: Labels) -> TextTable:
    """`cells` are on the question's own scale."""
    options = list(cells[0].shares) if cells else []
    models = list(dict.fromkeys(model for cell in cells for model in cell.predictions))
    paused = any(cell.at is not None for cell in cells)
    mean = "Share ± SE" if cells and cells[0].option else "Mean ± SE"
    return TextTable(
        title,
        [
            "Stimulus",
            "Agent",
            "Asked at",
            "Option",
            "n",
            mean,
            *map(labels.option, options),
            *models,
        ],
        [
            [
                cell.stimulus,
                cell.agent and f"{labels.agent(cell.agent)} ({cell.agent})",
                labels.moment(cell) or ("the end" if paused else ""),
                labels.option(cell.option),
                f"{cell.n:,}",
                labels.mean(cell),
                *map(percent, cell.shares.values()),
                *(number(cell.predictions.get(model), labels.digits) for model in models),
            ]
            for cell in cells
        ],
    ).without_empty_columns()


def context_table(report: Report, labels: Labels) -> TextTable:
    low, span = labels.ends[0], labels.ends[1] - labels.ends[0]
    return TextTable(
        "Every group of stimuli with the same paths",
        ["Stimuli", "Agent", "Asked at", "Option", "Means", "Spread", "p (Holm)"],
        [
            [
                ", ".join(group.stimuli),
                labels.agent(group.agent),
                "" if group.at is None else f"step {group.at:g}",
                labels.option(group.option),
                ", ".join(number(low + span * mean, labels.digits) for mean in group.means),
                number(span * group.spread, labels.digits),
                p_value(group.p_value),
            ]
            for group in report.context_test.groups
        ],
    ).without_empty_columns()


def sample_table(summary: Summary, labels: Labels) -> TextTable:
    """Everyone, and each condition. The means are of each person's own mean."""

    def row(name: str, sample: Sample) -> list[str]:
        answers = "" if summary.in_questionnaire else f"{sample.answers:,}"
        sizes = [name, f"{sample.participants:,}", answers]
        if sample.mean is None:
            return [*sizes, "", "", ""]
        spread = (number(value, labels.digits) for value in (sample.sd, sample.median))
        return [*sizes, with_interval(sample.mean, sample.interval, labels.digits), *spread]

    return TextTable(
        f"Summary of {summary.question}",
        ["Who", "n", "Answers", _heading("Mean", [summary.interval]), "SD", "Median"],
        [row(name, sample) for name, sample in _samples(summary).items()],
    ).without_empty_columns()


def distribution_table(summary: Summary, labels: Labels) -> TextTable:
    samples = _samples(summary)
    return TextTable(
        f"Answers to {summary.question}",
        ["Words" if summary.kind == "text" else "Answer", *samples],
        [
            [labels.wording(bins[0].label), *(f"{b.count:,} ({percent(b.share)})" for b in bins)]
            for bins in zip(*(each.distribution for each in samples.values()), strict=True)
        ],
    )


def contrasts_table(summary: Summary, labels: Labels) -> TextTable:
    return TextTable(
        f"Contrasts in {summary.question}",
        ["Conditions", "Option", "Difference [95% interval]", "Cohen’s d", "p (corrected)"],
        [
            [
                f"{each.first} − {each.second}",
                labels.option(each.option),
                with_interval(each.difference, each.interval, labels.digits),
                number(each.effect_size, 2),
                p_value(each.p_value),
            ]
            for each in summary.contrasts
        ],
    ).without_empty_columns()


def _heading(name: str, intervals: Iterable[object]) -> str:
    return name + " [95% interval]" * any(intervals)


def _samples(summary: Summary) -> dict[str, Sample]:
    return {"All together": summary, **{each.condition: each for each in summary.conditions}}


def _r_and_rmse(each: ModelAgreement | Difference) -> list[str]:
    return [with_interval(each.r, each.r_interval), with_interval(each.rmse, each.rmse_interval)]


def _closer(pair: Difference) -> str:
    if not pair.closer:
        return "neither"
    return pair.closer + ("" if pair.separating_cells else ", but too alike to count")
