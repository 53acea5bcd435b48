"""The tables that restate the results: cell means, contrasts, agreement, predictions and fits."""

import math
from collections.abc import Callable, Iterator, Sequence

from experiment_app.data.exports import people
from experiment_app.data.exports.analysis import Analysis
from experiment_app.data.exports.columns import (
    AGENT,
    AT,
    CONDITION,
    QUESTION,
    STIMULUS,
    either,
    factor_columns,
    needless_columns,
    on_own_scale,
)
from experiment_app.downloads.tables import Column, OutputTable, Row, renamed_apart
from experiment_app.studies.provenance import has_simulated
from models_engine.comparison import Fit
from models_engine.questions import Choice
from models_engine.wording import plain

LABELS = [people.COLUMNS["source"], people.COLUMNS["simulated"]]
OPTION = Column("option", "text", "For a choice without scores: the option whose share this is.")
OF_CELL = [QUESTION, STIMULUS, AGENT, AT, OPTION]
MEANS = [
    Column(
        "mean",
        "number",
        "The mean across people, each person's answers averaged first: of the numbers given, of "
        "the options' scores, or of whether `option` was chosen.",
    ),
    Column("se", "number", "The standard error of that mean, across people."),
    Column("n", "integer", "How many people gave such an answer."),
]
CONTRAST = [
    Column("first", "text", "One condition."),
    Column("second", "text", "The condition that it is compared with."),
    OPTION,
    Column("difference", "number", "`first` minus `second`, on the question's own scale."),
    Column("difference_low", "number", "The lower end of its 95% interval."),
    Column("difference_high", "number", "The upper end of that interval."),
    Column("cohens_d", "number", "The difference in standard deviations between people."),
    Column("p_corrected", "number", "The p value, corrected for all of the study's contrasts."),
    Column("shared_cells", "integer", "How many cells both judged. If 0, stimuli are confounded."),
]
AGREEMENT = [
    Column("r", "number", "Pearson's r between the model and the cell means."),
    Column("r_low", "number", "The lower end of the 95% interval for the population's r."),
    Column("r_high", "number", "The upper end of that interval."),
    Column(
        "rmse", "number", "The root mean squared difference between them, on a scale of 0 to 1."
    ),
    Column("rmse_low", "number", "The lower end of the 95% interval for the population's RMSE."),
    Column("rmse_high", "number", "The upper end of that interval."),
]
VERSION = Column("model_version", "text", "The model's version. Empty for one from a file.")
FITTED = [
    Column("best", "boolean", "True if the fit names this model, or cannot tell it from the best."),
    Column("held_out", "number", "The mean log likelihood of a person left out of the fit."),
    Column("parameter", "text", "The parameter's name. Empty for a model that has none."),
    Column("estimate", "number", "The parameter's fitted value."),
    Column("estimate_low", "number", "The lower end of its 95% profile interval."),
    Column("estimate_high", "number", "The upper end of that interval."),
    Column(
        "identified", "boolean", "True if that interval is narrow, and inside the search range."
    ),
]
UNKNOWN = (None, None)


def summary(analysis: Analysis) -> OutputTable:
    """Everyone's cells, with an empty `condition`, and then each condition's."""
    factors = factor_columns([analysis.protocol])
    choices = (each.question for each in analysis.cells if each.question.is_scored)
    options = list({id: 0 for each in choices if isinstance(each, Choice) for id in each.codes})
    shares = renamed_apart(
        Column(f"share_{id}", "number", f"The share of {id} answers; people weigh alike.")
        for id in options
    )
    ours = [CONDITION, *OF_CELL, *factors.values(), *MEANS, *shares]
    meaning = "The prediction of the model {}, on the scale of `mean`."
    predicted = (Column(model, "number", meaning.format(model)) for model in analysis.models)

    def rows() -> Iterator[Row]:
        for cells in analysis.cells:
            question, found = cells.question, analysis.summaries[cells.question.id]
            own = analysis.predictions[question.id]
            groups = {"": found.cells} | {each.condition: each.cells for each in found.conditions}
            for condition, described in groups.items():
                for number, cell in enumerate(described):
                    if condition and not cell.n:
                        continue
                    scores = (own[m][number] if m in own else math.nan for m in analysis.models)
                    yield (
                        *(condition, question.id, cell.stimulus, cell.agent, plain(cell.at)),
                        cell.option,
                        *map(cell.factors.get, factors),
                        *(cell.mean, cell.se, cell.n),
                        *map(cell.shares.get, options),
                        *(
                            None if math.isnan(p) else on_own_scale(question, float(p))
                            for p in scores
                        ),
                    )

    return _labelled(
        "summary", [*ours, *renamed_apart(predicted, [*ours, *LABELS])], rows, analysis
    )


def contrasts(analysis: Analysis) -> OutputTable:
    def rows() -> Iterator[Row]:
        for question, found in analysis.summaries.items():
            for each in found.contrasts:
                sizes = (each.difference, *(each.interval or UNKNOWN), each.effect_size)
                yield (
                    question,
                    each.first,
                    each.second,
                    each.option,
                    *sizes,
                    each.p_value,
                    each.cells,
                )

    return _labelled("contrasts", [QUESTION, *CONTRAST], rows, analysis, trim=False)


def models(analysis: Analysis) -> OutputTable:
    (columns, described), labels = _model_columns(analysis), _labels(analysis)

    def rows() -> Iterator[Row]:
        for question, report in analysis.reports.items():
            for model, each in report.models.items():
                r = (each.r, *(each.r_interval or UNKNOWN))
                rmse = (each.rmse, *(each.rmse_interval or UNKNOWN))
                observer = analysis.observers.get(model)
                yield question, *described[model], *r, *rmse, *labels, observer and observer.version

    header = [QUESTION, *columns, *AGREEMENT, *LABELS, VERSION]
    return OutputTable("models", header, lambda: [list(rows())]).without(_needless(analysis))


def predictions(analysis: Analysis) -> OutputTable:
    """For one choice with a hypothesis, it is laid out as `predict` prints it."""
    columns, described = _model_columns(analysis)
    last = Column("prediction", "number", "The model's prediction, on the scale of `mean`.")
    match [cells.question for cells in analysis.cells]:
        case [Choice(hypothesis=hypothesis)] if hypothesis:
            last = Column(f"p_{hypothesis}", "number", f"The model's P({hypothesis}).")

    def rows() -> Iterator[list[Row]]:
        for cells in analysis.cells:
            question, stimuli = cells.question, cells.stimuli.stimuli
            for model, values in analysis.predictions[question.id].items():
                yield [
                    (
                        *(question.id, stimuli[index].id, agent, plain(at), option),
                        *described[model],
                        on_own_scale(question, p),
                    )
                    for (index, agent, at, option), p in zip(
                        cells.keys, values.tolist(), strict=True
                    )
                    if not math.isnan(p)
                ]

    table = OutputTable("predictions", [*OF_CELL, *columns, *renamed_apart([last], columns)], rows)
    return table.without(_needless(analysis))


def fit(analysis: Analysis) -> OutputTable:
    def rows() -> Iterator[Row]:
        for question, stored in analysis.fits.items():
            found = Fit.from_dict(stored)
            for model, own in found.models.items():
                shared = (
                    question,
                    model,
                    model in (found.best_model, *found.tied_with),
                    own.held_out,
                )
                for each in own.parameters:
                    yield *shared, each.name, each.estimate, *each.interval, each.identified
                if not own.parameters:
                    yield *shared, *[None] * 5

    return _labelled("fit", [QUESTION, _model_column(analysis), *FITTED], rows, analysis)


def _model_column(analysis: Analysis) -> Column:
    return Column("model", "text", f"{either(analysis.models)}.")


def _model_columns(analysis: Analysis) -> tuple[list[Column], dict[str, Row]]:
    """The model and every parameter that any has; and by model, its values for these."""
    defaults: dict[str, dict[str, float]] = {model: {} for model in analysis.models}
    meanings: dict[str, dict[str, None]] = {}
    for model, observer in analysis.observers.items():
        for name, parameter in observer.parameters.items():
            defaults[model][name] = float(parameter.default)
            meanings.setdefault(name, {})[parameter.meaning] = None
    parameters = (
        Column(name, "number", f"The default of a parameter ({'; or '.join(own)}).")
        for name, own in meanings.items()
    )
    named = _model_column(analysis)
    ours = [*OF_CELL, named, *AGREEMENT, VERSION, *LABELS]
    values: dict[str, Row] = {m: (m, *map(own.get, meanings)) for m, own in defaults.items()}
    return [named, *renamed_apart(parameters, ours)], values


def _needless(analysis: Analysis) -> list[Column]:
    has_options = any(key.option for cells in analysis.cells for key in cells.keys[:1])
    return [*needless_columns([analysis.protocol]), *([] if has_options else [OPTION])]


def _labels(analysis: Analysis) -> Row:
    source = analysis.selection.source
    return str(source), has_simulated(analysis.selection.study, source)


def _labelled(
    name: str,
    columns: Sequence[Column],
    rows: Callable[[], Iterator[Row]],
    analysis: Analysis,
    trim: bool = True,
) -> OutputTable:
    """With the source on every row. `trim` drops the columns that this study has no use for."""
    labels = _labels(analysis)
    table = OutputTable(name, [*columns, *LABELS], lambda: [[(*row, *labels) for row in rows()]])
    return table.without(_needless(analysis) if trim else [])
