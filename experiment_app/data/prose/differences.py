"""How a study that follows Baker et al. differs from the Method section of their paper.

The paper paraphrases its cover story and quotes no other text. The instructions of `social-goals`
say what that paraphrase says, so a study's own wording is compared with those.
"""

import re

from experiment_app.data.prose.design import LONGEST_QUOTE, PAPER, grounds_for_exclusion
from experiment_app.protocol.design import Block
from experiment_app.protocol.format_1 import SOCIAL_GOALS
from experiment_app.protocol.schema import UNPOOLED_BY_WORDING, Protocol
from experiment_app.protocol.texts import DEFAULT_TEXTS, PAGES
from models_engine.questions import Choice, Question
from models_engine.stimuli import Stimulus

ORIGINAL_QUESTION = Choice(**SOCIAL_GOALS["questions"][0])

# The texts that could change how someone judges a clip.
INSTRUCTIONS = {
    "consent": "the consent page",
    "story": "the cover story",
    "example": "the example's caption",
    "questions": "the comprehension check",
    "ready": "the page before the trials",
    "watch": "the prompt during a clip",
    "question": "the question",
    "approaching": "the option “Approaching”",
    "avoiding": "the option “Avoiding”",
    "cant_tell": "the option “Can't tell”",
    "break": "the break page",
}


def follows_the_paper(protocol: Protocol) -> bool:
    """Whether everyone is asked the paper's question, and no other, about two agents in a maze."""
    stimuli = protocol.stimulus_set
    return (
        not protocol.conditions
        and [_structure(each) for each in protocol.questions] == [_structure(ORIGINAL_QUESTION)]
        and all(isinstance(each, Stimulus) and len(each.agents) == 2 for each in stimuli)
    )


def _structure(question: Question) -> object:
    unnamed = dict.fromkeys(UNPOOLED_BY_WORDING | {"id"}, True)
    return question.model_dump(exclude=unnamed | {"options": {"__all__": {"label", "stays_last"}}})


def differences_from_paper(protocol: Protocol) -> list[str]:
    """Nothing, for a study that does not follow it."""
    return [*_procedure(protocol), *_wording(protocol)] if follows_the_paper(protocol) else []


def _procedure(protocol: Protocol) -> list[str]:
    procedure, balance = protocol.procedure, protocol.counterbalance
    additions = {
        "an animated example": protocol.example,
        "advice on when to answer “Can't tell”": "Can't tell" in protocol.texts["story"],
        "a comprehension check": protocol.comprehension_questions(),
        "a practice trial": procedure.practice and protocol.practice_trials,
        "replays": procedure.max_replays,
        "attention checks": procedure.attention_checks,
        "catch trials": protocol.catch_trials,
        "a break": procedure.midway_break,
        "questionnaires": len(protocol.all_questions) > 1,
        "exclusion rules": grounds_for_exclusion(protocol),
    }
    settled = {
        True: "balanced between people",
        False: "the same for everyone",
    }
    assigned = f"colours and option order were {settled[balance.colours]}"
    if balance.colours != balance.option_order:
        assigned = (
            f"colours were {settled[balance.colours]} and option order was "
            f"{settled[balance.option_order]}"
        )
    [block, *other_blocks] = protocol.blocks
    differences = {
        "the stimuli were not that paper's set of 28": not protocol.is_reconstruction,
        "no clip was shown flipped": not balance.flip,
        "people did not each see all the clips in one random order": (
            other_blocks or block != Block(id=block.id)
        ),
        "the agents were a red disc and a green diamond, not two dots": True,
    }
    found = "; ".join(text for text, applies in differences.items() if applies)
    added = ", ".join(name for name, present in additions.items() if present)
    return [
        f"Differences from {PAPER}: {found}; and {assigned}, not randomised.",
        "That paper gives no timing"
        + f", and reports none of the following: {added}" * bool(added)
        + ".",
    ]


def _wording(protocol: Protocol) -> list[str]:
    procedure = protocol.procedure
    shown = {"questions": procedure.comprehension_check, "break": procedure.midway_break}
    shown["example"] = bool(protocol.example)
    own = protocol.texts | _labels(protocol.questions[0])
    original = DEFAULT_TEXTS | SOCIAL_GOALS["texts"] | _labels(ORIGINAL_QUESTION)
    changes = [
        f"{title} {change}"
        for name, title in INSTRUCTIONS.items()
        if shown.get(name, True)
        and (change := _change(name, protocol.fill(own[name]), protocol.fill(original[name])))
    ]
    pages = [page.text for page in protocol.before] + [block.text for block in protocol.blocks]
    changes += ["there were further pages of text (see the protocol file)"] * any(pages)
    sentences = []
    if procedure.language.lower().split("-")[0] != "en":
        sentences.append(f"The pages' language was set to “{procedure.language}”.")
    basis = "Chaselab's default instructions, which follow the paper's summary of its cover story"
    if changes:
        return [*sentences, f"The wording departed from {basis}: {'; '.join(changes)}."]
    return [*sentences, f"The study used {basis} and give no hint of the hypothesis."]


def _labels(question: Question) -> dict[str, str]:
    assert isinstance(question, Choice)
    return {"question": question.text} | {option.id: option.label for option in question.options}


def _change(name: str, text: str, original: str) -> str:
    """What a text says that its default does not, and the reverse."""
    own, default = _sentences(text), _sentences(original)
    if own == default:
        return ""
    new = " ".join(sentence for sentence in own if sentence not in default)
    dropped = " ".join(sentence for sentence in default if sentence not in own)
    if name == "consent":  # what it leaves out is no instruction
        dropped = ""
        if not new:
            return ""
    if not 0 < len(new + dropped) <= LONGEST_QUOTE:
        return "was rewritten (see the protocol file)"
    if name not in PAGES:
        return f"read “{' '.join(own)}”"
    if new and dropped:
        return f"had “{new}” in place of “{dropped}”"
    return f"added “{new}”" if new else f"left out “{dropped}”"


def _sentences(markdown: str) -> list[str]:
    parts = re.split(r"(?<=[.?!])\s+|\n", re.sub(r"[*#]", "", markdown))
    return [sentence for part in parts if (sentence := " ".join(part.strip(" -").split()))]
