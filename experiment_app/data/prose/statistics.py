"""Sentences that say how Chaselab analyses a protocol's answers. See docs/statistics.md."""

from collections.abc import Iterator

from experiment_app.data.exports.analysis import Analysis
from experiment_app.data.exports.columns import scoring
from experiment_app.data.prose.design import PAPER, Tense
from experiment_app.data.prose.differences import follows_the_paper
from models_engine import __version__
from models_engine.planning import MODELS
from models_engine.questions import Choice, Question
from models_engine.wording import listed


def statistics(analysis: Analysis, tense: Tense) -> Iterator[str]:
    were = tense.were
    for cells in analysis.cells:
        question = cells.question
        each = ["stimulus", *["agent"] * (question.about == "each_agent")]
        each += ["pause"] * bool(question.pauses)
        yield (
            f"Answers to “{question.id}” {were} {_scored(question)}averaged within each person and "
            f"then across people, for each {listed(each)}."
        )
    if analysis.cells and len(analysis.protocol.conditions) > 1:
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
    if follows_the_paper(analysis.protocol) and (
        own := [m for m in MODELS if m in analysis.observers]
    ):
        yield f"{listed(own)} are the models of {PAPER}, at that paper's parameters."
    if analysis.models:
        yield f"The 95% intervals {were} taken from a wild bootstrap over participants."
        yield (
            f"A model {tense.was} named as closest only if the answers varied with the stimuli, by "
            "a Cochran–Mantel–Haenszel test stratified by participant (p < .05)."
        )


def _scored(question: Question) -> str:
    if not isinstance(question, Choice):
        return ""
    if question.is_scored:
        return f"scored ({scoring(question)}), and "
    return "turned into each option's share, and "


def _model(analysis: Analysis, name: str) -> str:
    if (observer := analysis.observers.get(name)) is None:
        return f"{name} (predictions imported from a file)"
    values = [f"{p.symbol or key} = {p.default:g}" for key, p in observer.parameters.items()]
    return f"{name} ({', '.join([f'version {observer.version}', *values])})"
