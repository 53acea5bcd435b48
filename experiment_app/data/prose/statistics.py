"""Sentences that say how Chaselab analyses a protocol's answers. See docs/statistics.md."""

from collections.abc import Iterator

from experiment_app.data.exports.analysis import Analysis
from experiment_app.data.prose.design import FUTURE, PAPER, Tense, agent_names, quote
from experiment_app.data.prose.differences import follows_the_paper
from models_engine import __version__
from models_engine.comparison.agreement import SEPARATING_GAP
from models_engine.planning import MODELS
from models_engine.questions import Choice, Question
from models_engine.wording import listed


def statistics(analysis: Analysis, tense: Tense) -> Iterator[str]:
    """A plan names every test. A report names only those that its data were enough for."""
    were, is_plan = tense.were, tense == FUTURE
    for cells in analysis.cells:
        question = cells.question
        each = ["stimulus", *["agent"] * (question.about == "each_agent")]
        each += ["pause"] * bool(question.pauses)
        yield (
            f"Answers to “{question.id}” {were} {_scored(question, analysis)}averaged within "
            f"each person and then across people, for each {listed(each)}."
        )
    if (
        analysis.cells
        and len(analysis.protocol.conditions) > 1
        and (is_plan or _has_contrasts(analysis))
    ):
        yield (
            f"Each pair of conditions {tense.was} compared by a t test with the participant as the "
            "unit, within the stimuli that both judged if there are any, and with Holm's "
            "correction within each question's share of a 5% level."
        )
    for id, predictions in analysis.predictions.items():
        if predictions:
            models = listed(_model(analysis, name) for name in predictions)
            yield (
                f"The means for “{id}” {were} compared by Chaselab {__version__}, using "
                f"Pearson's r and RMSE, with the model{'s' * (len(predictions) > 1)} {models}."
            )
    if own := [model for model in analysis.observers if _is_bakers(analysis, model)]:
        yield f"{listed(own)} are the models of {PAPER}, at their published parameters."
    if analysis.models and (is_plan or _has_intervals(analysis)):
        yield f"The 95% intervals {were} taken from a wild bootstrap over participants."
        yield (
            f"A model {tense.was} named as closest only if the answers varied with the stimuli, by "
            "a Cochran–Mantel–Haenszel test stratified by participant (p < .05)."
        )
        if any(len(own) > 1 for own in analysis.predictions.values()):
            yield (
                f"One model {tense.was} counted as closer than another only if their difference in "
                "r passed a paired t test (p < .05), and their predictions differed by "
                f"{SEPARATING_GAP:.0%} of the scale or more for some stimulus."
            )


def _has_contrasts(analysis: Analysis) -> bool:
    summaries = analysis.summaries.values()
    return any(each.p_value is not None for summary in summaries for each in summary.contrasts)


def _has_intervals(analysis: Analysis) -> bool:
    return any(report.signal.p_value is not None for report in analysis.reports.values())


def model_descriptions(analysis: Analysis) -> Iterator[str]:
    """What each installed model assumes, and whom to cite for it."""
    for name, model in analysis.observers.items():
        if model.description:
            source = f" [{model.source}]" if model.source and not _is_bakers(analysis, name) else ""
            yield f"{name}{source}: {model.description}"


def _is_bakers(analysis: Analysis, model: str) -> bool:
    """Whether `statistics` already credits it to Baker et al."""
    return model in MODELS and follows_the_paper(analysis.protocol)


def _scored(question: Question, analysis: Analysis) -> str:
    if not isinstance(question, Choice):
        return ""
    if question.is_scored:
        names = agent_names(analysis.protocol)
        scores = (f"{each.score:g} for {quote(each.label, names)}" for each in question.options)
        return f"scored ({', '.join(scores)}), and "
    return "turned into each option's share, and "


def _model(analysis: Analysis, name: str) -> str:
    if (observer := analysis.observers.get(name)) is None:
        return f"{name} (predictions imported from a file)"
    values = [f"{p.symbol or key} = {p.default:g}" for key, p in observer.parameters.items()]
    return f"{name} ({', '.join([f'version {observer.version}', *values])})"
