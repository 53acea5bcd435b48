"""How a study's procedure and instructions differ from those in the paper's Method section.

The paper paraphrases its cover story and quotes no other text. Chaselab's default instructions say
what that paraphrase says, so a study's own wording is compared with the defaults.
"""

import re

from experiment_app.protocol.schema import Protocol
from experiment_app.protocol.texts import DEFAULT_TEXTS, PAGES

PAPER = "Baker, Goodman and Tenenbaum (2008)"
LONGEST_QUOTE = 300  # characters; a text with more new wording is reported as rewritten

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


def differences_from_paper(protocol: Protocol) -> list[str]:
    return [*_procedure(protocol), *_wording(protocol)]


def _procedure(protocol: Protocol) -> list[str]:
    procedure = protocol.procedure
    additions = {
        "an animated example": True,
        "advice on when to answer “Can't tell”": "Can't tell" in protocol.texts["story"],
        "a comprehension check": protocol.comprehension_questions(),
        "a practice trial": procedure.practice,
        "replays": procedure.max_replays,
        "attention checks": procedure.attention_checks,
        "a break": procedure.midway_break,
        "exclusion rules": _has_rules(protocol),
    }
    added = ", ".join(name for name, present in additions.items() if present)
    stimuli = "" if protocol.is_reconstruction else "the stimuli were not that paper's set of 28; "
    return [
        f"Differences from {PAPER}: {stimuli}the agents were a red disc and a green diamond, not "
        "two dots; and colours and option order were balanced between people, not randomised.",
        f"That paper gives no timing, and reports none of the following: {added}.",
    ]


def _has_rules(protocol: Protocol) -> bool:
    rules = protocol.exclusion.model_dump()
    if not protocol.procedure.attention_checks:
        del rules["max_failed_attention"]
    return any(limit is not None and limit is not False for limit in rules.values())


def _wording(protocol: Protocol) -> list[str]:
    procedure = protocol.procedure
    shown = {"questions": procedure.comprehension_check, "break": procedure.midway_break}
    changes = [
        f"{title} {change}"
        for name, title in INSTRUCTIONS.items()
        if shown.get(name, True) and (change := _change(protocol, name))
    ]
    sentences = []
    if procedure.language.lower().split("-")[0] != "en":
        sentences.append(f"The pages' language was set to “{procedure.language}”.")
    basis = "Chaselab's default instructions, which follow the paper's summary of its cover story"
    if changes:
        return [*sentences, f"The wording departed from {basis}: {'; '.join(changes)}."]
    return [*sentences, f"The study used {basis} and give no hint of the hypothesis."]


def _change(protocol: Protocol, name: str) -> str:
    """What a text says that its default does not, and the reverse."""
    own, default = (_sentences(protocol.fill(t[name])) for t in (protocol.texts, DEFAULT_TEXTS))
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
