"""Putting the agents' names into a text that calls them {a}, {b} and so on."""

import re
from collections.abc import Mapping

LOOK_NAMES = (
    *("Red disc", "Green diamond", "Blue square"),
    *("Orange triangle", "Purple star", "Grey ring"),
)
"""The agents' default names, in the order of AGENT_IDS, as they stand alone or open a sentence."""

# The group matches if no word of the sentence precedes the placeholder. Quotation marks, bullets
# and Markdown's emphasis are no words.
_PLACEHOLDER = re.compile(r"((?:^|[.?!] )[^\w\n{]{0,8})?\{([a-z])\}", re.MULTILINE)


def with_names(text: str, names: Mapping[str, str]) -> str:
    """A default name loses its capital inside a sentence.

    Any other stays as it was typed, since it may be a proper name or a German noun.
    """

    def named(found: re.Match[str]) -> str:
        opening, name = found[1], names.get(found[2])
        if name is None:
            return found[0]
        if opening is not None:
            return opening + name
        return name.lower() if name in LOOK_NAMES else name

    return _PLACEHOLDER.sub(named, text)
