"""What a comparison at fixed parameters supports, in sentences."""

from collections.abc import Iterator
from dataclasses import dataclass

from models_engine.comparison.agreement import SEPARATING_GAP, Comparison
from models_engine.wording import listed

METHOD = 2
"""Raise this when verdicts or power are decided differently: stored ones are then withdrawn."""
ADEQUATE_R = 0.9
"""A model falls clearly short when the whole interval of its noise-free r lies below this."""


@dataclass(frozen=True)
class Verdict:
    text: str
    supported: list[str]
    """The closest model, then those that it does not beat."""
    falls_short: bool = False


def verdict(comparison: Comparison) -> Verdict:
    if not comparison.signal.found:
        return Verdict(comparison.signal.text, [])
    if not comparison.predictions:
        return Verdict(f"{comparison.signal.text} There is no model to compare them with.", [])
    short = shortfall(comparison)
    first, *rivals = comparison.predictions
    subject = "Every model" if rivals else first
    opening = [f"{subject} falls clearly short of the noise ceiling: {short}."] if short else []
    correlated = [model for model in comparison.predictions if comparison.correlates(model)]
    if not correlated:
        text = "No model's predictions correlate reliably with these judgments."
        return Verdict(" ".join([*opening, text]), [], bool(short))

    best = max(correlated, key=lambda model: comparison.r(model) or 0)
    others = [model for model in comparison.predictions if model != best]
    beaten = [model for model in others if comparison.beats(best, model)]
    tied = [model for model in others if model not in beaten]
    r = f"(r = {comparison.r(best):.3f})"
    if not rivals:
        closest = f"{best} correlates reliably with the judgments {r}. No other model was compared."
    elif short:
        closest = f"{best} comes nearest {r}"
        closest += f", and nearer than {listed(beaten)}" if beaten else ""
        closest += ", but that does not show that people reason as it does."
    elif beaten:
        closest = f"{best} follows the judgments most closely {r}"
        closest += f", reliably more so than {listed(beaten)}."
    else:
        closest = f"{best} correlates reliably with the judgments {r}, but beats no other model."
    text = " ".join([*opening, closest, *_ties(comparison, best, tied)])
    text = text.replace("..", ".")  # after a name such as "Wu et al."
    return Verdict(text, [best, *tied], bool(short))


def shortfall(comparison: Comparison) -> str:
    """The figures that show that every model falls clearly short, or nothing if one may not."""
    scored = [each for each in comparison.models.values() if each.r_interval]
    if not scored or any(each.r_interval and each.r_interval[1] >= ADEQUATE_R for each in scored):
        return ""
    best, ceiling = max(each.r or 0 for each in scored), comparison.noise_ceiling
    against = f", where a perfect model could expect {ceiling:.2f}" if ceiling else ""
    return f"the best r is {best:z.2f}{against}"


def _ties(comparison: Comparison, best: str, tied: list[str]) -> Iterator[str]:
    gaps = {other: comparison.gaps(best, other).max() for other in tied}
    if separable := [other for other in tied if gaps[other] >= SEPARATING_GAP]:
        reason = "the difference is within sampling error"
        yield f"These data cannot tell {_pair(comparison, best, separable)}: {reason}."
    if alike := [other for other in tied if other not in separable]:
        widest = max(0.01, *(gaps[other] for other in alike))
        reason = f"their predictions differ by at most {widest:.0%} of the scale"
        yield f"These data cannot tell {_pair(comparison, best, alike)}: {reason}."


def _pair(comparison: Comparison, best: str, others: list[str]) -> str:
    """As in "L2 from H1 or H2". Two models come in their given order, whichever is closer."""
    if len(others) > 1:
        return f"{best} from {listed(others, 'or')}"
    return " from ".join(model for model in comparison.predictions if model in (best, *others))
