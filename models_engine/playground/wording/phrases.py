"""Pieces of English. Objects stand in sentences as {0}, {1}, ... until they are given names."""

from collections.abc import Sequence

from models_engine.playground.inference.game import GameRole
from models_engine.playground.inference.relations import APPROACH, State
from models_engine.playground.inference.rules import CARRIED_OBJECT, CONTACT_SWAP, RuleTest
from models_engine.wording import listed

ROLE_NAMES = {
    GameRole.PURSUER: "the chaser",
    GameRole.QUARRY: "the one being chased",
    GameRole.MIDDLE: "the one in the middle",
    GameRole.HOLDER: "the holder of the ball",
}


def name(index: int) -> str:
    return f"{{{index}}}"


def names(indices: Sequence[int]) -> str:
    """Up to three by name; of more, two and a count."""
    named = [name(index) for index in sorted(indices)]
    return listed(named if len(named) <= 3 else [*named[:2], f"{len(named) - 2} others"])


def span(seconds: float) -> str:
    """A length of time, no finer than a reader cares for."""
    if seconds < 9.95:
        return f"{round(seconds, 1):g} s" if seconds >= 0.05 else "an instant"
    rounded = round(seconds)
    if rounded < 90:
        return f"{rounded} s"
    if rounded < 600:
        minutes, rest = divmod(rounded, 60)
        return f"{minutes} min {rest} s" if rest else f"{minutes} min"
    hours, minutes = divmod(round(seconds / 60), 60)
    return " ".join(f"{count} {unit}" for count, unit in ((hours, "h"), (minutes, "min")) if count)


def distance(value: float, unit: str) -> str:
    """To two figures, and in centimetres below a metre."""
    if unit == "m" and value < 0.995:
        value, unit = 100 * value, "cm"
    return f"{float(f'{value:.2g}'):,.10g} {unit or 'units'}"


def times(count: int) -> str:
    return {1: "once", 2: "twice"}.get(count, f"{count} times")


def sentence(text: str) -> str:
    return f"{text[0].upper()}{text[1:]}."


def state_text(state: State) -> str:
    """A joint state in the present tense."""
    targets: dict[tuple[int, int], list[int]] = {}
    for agent, target, sign in sorted(state):
        targets.setdefault((agent, sign), []).append(target)
    clauses = [
        f"{name(agent)} {'approaches' if sign == APPROACH else 'avoids'} {names(others)}"
        for (agent, sign), others in targets.items()
    ]
    return "; ".join(clauses) or "everyone is neutral"


def rule_text(kind: str, role: GameRole | None) -> str:
    if kind == CONTACT_SWAP:
        return sentence(
            f"{ROLE_NAMES[role or GameRole.PURSUER]} changes only when the two are close"
        )
    if kind == CARRIED_OBJECT:
        return "One object is carried: wherever it goes, another is right beside it."
    return "The players keep to their own places."


def rule_evidence(test: RuleTest, unit: str, pooled: bool) -> str:
    """The figures behind a rule, in a sentence."""
    observed, expected = distance(test.observed, unit), distance(test.expected, unit)
    claim = {
        CONTACT_SWAP: f"At {test.support} changes the two were about {observed} apart",
        CARRIED_OBJECT: f"At {test.support} moments it was about {observed} from a player",
    }.get(
        test.kind,
        f"At {test.support} moments they were about {observed} from their own places",
    )
    if test.p_value is None:
        return f"{claim}; Crick and Scassellati's threshold is {expected}."
    method = "combined permutation tests" if pooled else "permutation test"
    return f"{claim}; chance gives {expected} ({method}, p = {test.p_value:.2g})."
