"""The tables that the results page and `analyze` both show, from `analysis`'s numbers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from models_engine.planning import MODELS, PAPER_PARAMETERS
from models_engine.planning.parameters import SYMBOLS

MISSING = "–"


@dataclass(frozen=True)
class TextTable:
    """The first column names the rows."""

    title: str
    header: list[str]
    rows: list[list[str]]

    def lines(self) -> list[str]:
        """Aligned for a terminal."""
        rows = [self.header, *self.rows]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]


def number(value: float | None, digits: int = 3) -> str:
    return MISSING if value is None else f"{value:z.{digits}f}"


def with_interval(value: float | None, interval: Sequence[float] | None, digits: int = 3) -> str:
    ends = ", ".join(number(end, digits) for end in interval or ())
    return number(value, digits) + (f" [{ends}]" if ends else "")


def with_error(cell: dict[str, Any]) -> str:
    error = "" if cell["se"] is None else f" ± {number(cell['se'], 2)}"
    return number(cell["mean"], 2) + error


def p_value(p: float | None) -> str:
    return "< 0.001" if p is not None and p < 0.001 else number(p)


def paper_parameters(model: str) -> str:
    values = {symbol: getattr(PAPER_PARAMETERS[model], name) for name, symbol in SYMBOLS.items()}
    return ", ".join(f"{symbol} {value:g}" for symbol, value in values.items() if value is not None)


def agreement_table(analysis: dict[str, Any]) -> TextTable:
    return TextTable(
        "Each model at the paper’s parameters",
        ["Model", "Parameters", "r [95% interval]", "RMSE [95% interval]"],
        [
            [model, paper_parameters(model), *_r_and_rmse(agreement)]
            for model, agreement in analysis["models"].items()
        ],
    )


def differences_table(analysis: dict[str, Any]) -> TextTable:
    return TextTable(
        "Paired differences",
        ["Pair", "In r", "In RMSE", "Cells that separate them", "Reliably closer"],
        [
            [
                f"{pair['first']} − {pair['second']}",
                *_r_and_rmse(pair),
                str(pair["separating_cells"]),
                _closer(pair) if analysis["signal"]["found"] else MISSING,
            ]
            for pair in analysis["differences"]
        ],
    )


def cells_table(title: str, cells: list[dict[str, Any]]) -> TextTable:
    return TextTable(
        title,
        ["Stimulus", "Agent", "n", "Mean ± SE", "Approaching", "Avoiding", "Can’t tell", *MODELS],
        [
            [
                cell["stimulus"],
                cell["agent"],
                f"{cell['n']:,}",
                with_error(cell),
                *(
                    MISSING if share is None else f"{share:.0%}"
                    for share in cell["shares"].values()
                ),
                *(number(cell["predictions"][model], 2) for model in MODELS),
            ]
            for cell in cells
        ],
    )


def context_table(analysis: dict[str, Any]) -> TextTable:
    return TextTable(
        "Every group of stimuli with the same paths",
        ["Stimuli", "Agent", "Means", "Spread", "p (Holm)"],
        [
            [
                ", ".join(group["stimuli"]),
                group["agent"],
                ", ".join(number(mean, 2) for mean in group["means"]),
                number(group["spread"], 2),
                p_value(group["p_value"]),
            ]
            for group in analysis["context_test"]["groups"]
        ],
    )


def fit_table(fit: dict[str, Any]) -> TextTable:
    return TextTable(
        "Fitted parameters",
        [
            "Model",
            "The paper’s",
            *(f"Fitted {symbol}" for symbol in SYMBOLS.values()),
            "Held-out log likelihood",
            f"Against {fit['best_model'] or 'the best'}",
            "Best for",
        ],
        [
            [
                model,
                paper_parameters(model),
                *(_fitted(fit[model], name) for name in SYMBOLS),
                number(fit[model]["held_out"], 2),
                _against_best(fit, model),
                _best_for(fit, model),
            ]
            for model in MODELS
            if model in fit
        ],
    )


def _against_best(fit: dict[str, Any], model: str) -> str:
    if model == fit["best_model"]:
        return MISSING
    shown = with_interval(fit[model]["held_out_difference"], fit[model]["held_out_interval"], 2)
    return f"{shown}, counts as a tie" if model in fit["tied_with"] else shown


def _best_for(fit: dict[str, Any], model: str) -> str:
    counts = fit["participant_counts"]
    return f"{counts[model]:,} of {fit['participants']:,}" if any(counts.values()) else MISSING


def response_table(fit: dict[str, Any]) -> TextTable:
    return TextTable(
        "Fitted response models",
        ["Model", "Noise", "“Can’t tell” band", "Lapses", "Shrugs"],
        [
            [
                model,
                *(
                    number(fit[model]["response"][name])
                    for name in ("noise", "band", "lapse", "shrug")
                ),
            ]
            for model in MODELS
            if model in fit
        ],
    )


def fit_notes(fit: dict[str, Any]) -> list[str]:
    return [note for model in MODELS if model in fit for note in fit[model]["notes"]]


def _r_and_rmse(values: dict[str, Any]) -> list[str]:
    return [with_interval(values[name], values[f"{name}_interval"]) for name in ("r", "rmse")]


def _closer(pair: dict[str, Any]) -> str:
    if not pair["closer"]:
        return "neither"
    return str(pair["closer"]) + ("" if pair["separating_cells"] else ", but too alike to count")


def _fitted(model: dict[str, Any], name: str) -> str:
    if model[name] is None:
        return MISSING
    low, high = model["intervals"][name]
    return f"{model[name]:g} [{low:g}, {high:g}]" + ("" if model["pinned"][name] else " *")
