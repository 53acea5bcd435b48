"""The tables that restate a report: cell means, model agreement and predictions."""

from experiment_app.data.exports import people
from experiment_app.data.exports.judgments import AGENT, STIMULUS
from experiment_app.downloads.tables import Column, OutputTable, Row
from experiment_app.studies.provenance import has_simulated
from experiment_app.studies.selection import Selection
from models_engine.comparison import RESPONSES, Report
from models_engine.planning import MODELS, PAPER_PARAMETERS

LABELS = [people.COLUMNS["source"], people.COLUMNS["simulated"]]
MODEL = [
    Column("model", "text", "L1, L2, H1 or H2."),
    Column("alpha", "number", "The paper's α for this model: the weight of the social goal."),
    Column("beta", "number", "The paper's β for this model: how firmly agents choose."),
    Column("gamma", "number", "The paper's γ: the discount. H1 and H2 do not look ahead."),
]
CELL = [
    Column("mean", "number", "The mean score across people, each person's answers averaged first."),
    Column("se", "number", "The standard error of that mean, across people."),
    Column("n", "integer", "How many people judged this agent in this stimulus."),
    *(
        Column(f"share_{answer}", "number", f"The share of {answer} answers; people weigh alike.")
        for answer in RESPONSES
    ),
    *(
        Column(model, "number", f"{model}'s P(approach), at the paper's parameters.")
        for model in MODELS
    ),
]
AGREEMENT = [
    Column("r", "number", "Pearson's r between the model and the cell means."),
    Column("r_low", "number", "The lower end of the 95% interval for the population's r."),
    Column("r_high", "number", "The upper end of that interval."),
    Column("rmse", "number", "The root mean squared difference between model and cell means."),
    Column("rmse_low", "number", "The lower end of the 95% interval for the population's RMSE."),
    Column("rmse_high", "number", "The upper end of that interval."),
]


def summary(selection: Selection, report: Report) -> OutputTable:
    factors = list(dict.fromkeys(name for cell in report.cells for name in cell.factors))
    design = [Column(f"factor_{name}", "text", f"The stimulus's {name}.") for name in factors]
    rows: list[Row] = [
        (
            cell.stimulus,
            cell.agent,
            *map(cell.factors.get, factors),
            cell.mean,
            cell.se,
            cell.n,
            *(cell.shares[answer] for answer in RESPONSES),
            *(cell.predictions[model] for model in MODELS),
        )
        for cell in report.cells
    ]
    return _labelled("summary", [STIMULUS, AGENT, *design, *CELL], rows, selection)


def models(selection: Selection, report: Report) -> OutputTable:
    unknown = (None, None)
    rows: list[Row] = [
        (
            *_model(model),
            agreement.r,
            *(agreement.r_interval or unknown),
            agreement.rmse,
            *(agreement.rmse_interval or unknown),
        )
        for model, agreement in report.models.items()
    ]
    return _labelled("models", [*MODEL, *AGREEMENT], rows, selection)


def predictions(report: Report) -> OutputTable:
    """Laid out as `predict` prints them."""
    posterior = Column("p_approach", "number", "The model's probability that the agent approaches.")
    rows = [
        (cell.stimulus, cell.agent, *_model(model), cell.predictions[model])
        for model in MODELS
        for cell in report.cells
    ]
    return OutputTable("predictions", [STIMULUS, AGENT, *MODEL, posterior], lambda: [rows])


def _model(name: str) -> Row:
    parameters = PAPER_PARAMETERS[name]
    return name, parameters.alpha, parameters.beta, parameters.gamma


def _labelled(
    name: str, columns: list[Column], rows: list[Row], selection: Selection
) -> OutputTable:
    labels = (str(selection.source), has_simulated(selection.study, selection.source))
    labelled = [(*row, *labels) for row in rows]
    return OutputTable(name, [*columns, *LABELS], lambda: [labelled])
