"""How a result shows itself in a notebook: its figures by name, and a few sentences and tables."""

from functools import singledispatch

from models_engine.comparison import Fit, Power, Report, Summary
from models_engine.figures import fits, power, report_tables
from models_engine.figures.catalogue import question_figures
from models_engine.figures.figure import Figure, Stamp
from models_engine.figures.labels import Labels
from models_engine.figures.tables import TextTable, number


@singledispatch
def figures_of(result: object, simulated: bool) -> dict[str, Figure]:
    """By name, with the main one first."""
    raise TypeError(f"A {type(result).__name__} has no figures.")


@singledispatch
def display_of(result: object) -> list[str | TextTable]:
    """Sentences and tables."""
    raise TypeError(f"A {type(result).__name__} has no display.")


def _labels(result: Report | Summary, simulated: bool = False) -> Labels:
    stamp = Stamp.of(result.participants, simulated or result.simulated)
    return Labels(result.design.question, result.design.stimuli, stamp)


@figures_of.register
def _report_figures(result: Report, simulated: bool) -> dict[str, Figure]:
    return question_figures(_labels(result, simulated), report=result)


@figures_of.register
def _summary_figures(result: Summary, simulated: bool) -> dict[str, Figure]:
    return question_figures(_labels(result, simulated), summary=result)


@display_of.register
def _report_display(result: Report) -> list[str | TextTable]:
    return [
        _warning(result.simulated),
        *dict.fromkeys([result.verdict, *result.notes]),
        report_tables.agreement_table(result),
        f"{Stamp.of(result.participants).text}. Noise ceiling: {number(result.noise_ceiling)}.",
    ]


@display_of.register
def _summary_display(result: Summary) -> list[str | TextTable]:
    labels = _labels(result)
    table = report_tables.distribution_table if result.mean is None else report_tables.sample_table
    return [
        _warning(result.simulated),
        labels.wording(result.text),
        table(result, labels),
        result.reliability.text,
        *(contrast.text for contrast in result.contrasts),
        *result.notes,
    ]


@figures_of.register
def _fit_figures(result: Fit, simulated: bool) -> dict[str, Figure]:
    return fits.fit_figures(result, Stamp.of(result.participants, simulated or result.simulated))


@display_of.register
def _fit_display(result: Fit) -> list[str | TextTable]:
    tables = fits.fit_table(result), fits.parameters_table(result)
    return [_warning(result.simulated), result.verdict, *tables, *fits.fit_notes(result)]


@figures_of.register
def _power_figures(result: Power, simulated: bool) -> dict[str, Figure]:
    return power.power_figures(result)


@display_of.register
def _power_display(result: Power) -> list[str | TextTable]:
    return [_warning(simulated=True), power.headline(result), power.power_table(result)]


def _warning(simulated: bool) -> str:
    return "Simulated data. They are no evidence about people." if simulated else ""
