"""What a fit supports, and how that bears on the report's verdict, in sentences."""

from collections.abc import Iterator

from models_engine.comparison import selection
from models_engine.comparison.agreement import Comparison
from models_engine.comparison.selection import Estimate, Folds
from models_engine.comparison.verdicts import Verdict, shortfall, verdict
from models_engine.wording import listed


def fitted_verdict(
    estimates: dict[str, Estimate], folds: Folds, defaults: Comparison
) -> tuple[Verdict, str]:
    """The fit's verdict, and how it differs from that at the default parameters."""
    expected_scores = {
        model: each.search.likelihood.expected(each.chances) for model, each in estimates.items()
    }
    short = shortfall(Comparison(defaults.judgments, expected_scores, defaults.seed, folds.cells))
    subject = "every model" if len(estimates) > 1 else next(iter(estimates))
    opening = f"Even when fitted, {subject} falls clearly short of the noise ceiling: {short}."
    ranked, unfitted = selection.choose(estimates, folds, defaults), verdict(defaults)
    if short and ranked and not _same_choice(ranked, unfitted.supported):
        disagreement = (
            f"Held-out likelihood favours {ranked[0]}, but r at the default parameters favours "
            f"{unfitted.supported[0] if unfitted.supported else 'no model'}. When no model fits, "
            "their order depends on the measure, so the fit names none."
        )
        return Verdict(opening, [], True), disagreement
    text = " ".join([*([opening] if short else []), *_sentences(ranked, estimates, folds)])
    fitted = Verdict(text, ranked, bool(short))
    return fitted, " ".join(_disagreements(fitted, unfitted))


def _same_choice(ranked: list[str], supported: list[str]) -> bool:
    """Neither verdict rejects the other's first choice."""
    return bool(ranked and supported) and ranked[0] in supported and supported[0] in ranked


def _disagreements(fitted: Verdict, unfitted: Verdict) -> Iterator[str]:
    ranked, supported = fitted.supported, unfitted.supported
    if unfitted.falls_short and ranked and not fitted.falls_short:
        yield "Fitted models come nearer to the noise ceiling than those at the default parameters."
    if _same_choice(ranked, supported):
        if ranked[0] != supported[0]:
            yield (
                f"The fit names {ranked[0]} from a tie that includes {supported[0]}, which "
                "correlates best at the default parameters."
            )
        if rejected := [model for model in supported if model not in ranked]:
            yield (
                f"The fit counts against {listed(rejected)}, which r could not rule out: it scores "
                "single answers, where r scores only their means."
            )
        if rescued := [model for model in ranked if model not in supported]:
            yield f"With free parameters, {listed(rescued)} can no longer be ruled out."
    elif ranked and supported:
        yield (
            f"The two comparisons differ: the fit prefers {ranked[0]}, while {supported[0]} "
            "correlates best at the default parameters. The fit frees the parameters and scores "
            "single answers; r holds them fixed and scores the means. Report both."
        )
    elif ranked:
        yield f"No model is supported at the default parameters; {ranked[0]} needs its fitted ones."
    elif supported:
        yield (
            f"The fit does not bear out {supported[0]}, which correlates best at the default "
            "parameters."
        )


def _sentences(ranked: list[str], estimates: dict[str, Estimate], folds: Folds) -> Iterator[str]:
    if not ranked:
        yield "No model predicts held-out participants reliably better than ignoring the stimuli."
        return
    best, size = ranked[0], estimates[ranked[0]].free_parameters
    equals = [model for model in ranked[1:] if estimates[model].free_parameters == size]
    if len(estimates) == 1:
        yield (
            f"{best} predicts held-out participants better than ignoring the stimuli does. "
            "No other model was compared."
        )
    elif len(ranked) == 1:
        yield f"{best} predicts held-out participants best."
    rest = [model for model in estimates if model not in ranked]
    if beaten := [model for model in rest if selection.beats_guessing(estimates[model], folds)]:
        yield f"The fit reliably counts against {listed(beaten)}."
    if useless := [model for model in rest if model not in beaten]:
        yield f"Ignoring the stimuli does about as well as {listed(useless)}."
    if richer := sorted(model for model in ranked[1:] if model not in equals):
        yield (
            f"The extra parameters of {listed(richer)} do not reliably improve the prediction of "
            f"held-out participants, so the simpler {best} is preferred."
        )
    if equals:
        first, *others = sorted([best, *equals])
        yield (
            f"These data cannot tell {first} from {listed(others, 'or')}, so report them as tied. "
            f"Where only one model can be shown, it is {best}."
        )
