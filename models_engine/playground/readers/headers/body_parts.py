"""Tell from their names which points are parts of one body, so that none becomes an animal."""

import re
from collections.abc import Sequence

_HEAD = "nose snout head beak"
_PARTS = (
    f"{_HEAD} tail ear eye neck nape thorax abdomen spine shoulder elbow wrist hand finger hip "
    "knee ankle foot toe heel paw leg limb arm pelvis chest torso trunk rump mouth chin antenna fin"
)
# These say where on a body, but alone they may as well name players: "left wing", "centre back".
_PLACES = (
    "left right l r front back fore hind rear mid middle upper lower top base tip end start body "
    "center centre centroid wing side lat lateral point"
)
_PART, _PLACE = (f"(?:{'|'.join(words.split())})" for words in (_PARTS, _PLACES))
_BODY_WORD = rf"{_PLACE}{{0,3}}(?P<part>{_PART})?{_PLACE}{{0,2}}"
_WORDS = re.compile(r"\d+|[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[^\W\d_]+")


def is_body_part(name: str) -> bool:
    return any(_body_word(word) for word in _WORDS.findall(name))


def has_head(names: Sequence[str]) -> bool:
    return any(word in name.lower() for name in names for word in _HEAD.split())


def owners(names: Sequence[str]) -> list[str]:
    """Whose each point is: "" for a lone animal's part, and its own name if it is no part.

    `nose` and `tail_base` are one animal's. `rat1_nose` and `rat1_tail` are rat1's, and `Nose_2`
    and `Tail_2` are 2's. A part with no sibling, such as each of `ann_head` and `bo_head`, keeps
    its name.
    """
    every_name = " ".join(names).lower()
    if not any(part in every_name for part in _PARTS.split()):
        return list(names)
    split = [_owner_and_number(name) for name in names]
    # Beside an unnumbered part, spine1 and spine2 count along one spine.
    unnumbered = {
        owner.casefold()
        for (owner, number), name in zip(split, names, strict=True)
        if not number and is_body_part(name)
    }
    found = [
        owner if owner.casefold() in unnumbered else f"{owner} {number}".strip()
        for owner, number in split
    ]
    groups: dict[str, list[int]] = {}
    for at, owner in enumerate(found):
        groups.setdefault(owner.casefold(), []).append(at)
    result = list(names)
    bodies = {}
    for members in groups.values():
        if len(members) > 1 and any(is_body_part(names[at]) for at in members):
            bodies[found[members[0]]] = members
            for at in members:
                result[at] = found[members[0]]
    # rat1_implant is rat1's too, though "implant" is no word of anatomy.
    for at, name in enumerate(names):
        prefix = re.split(r"[_.: -]", name)[0]
        if result[at] == name and prefix and prefix in bodies:
            result[at] = prefix
    return result


def _body_word(word: str) -> bool | None:
    """True for a part, False for a place on the body, None for any other word."""
    found = re.fullmatch(_BODY_WORD, word.lower()) if len(word) < 30 else None
    return bool(found["part"]) if found else None


def _owner_and_number(name: str) -> tuple[str, str]:
    """The name without its words of anatomy, and the number that follows those words."""
    kept, number, after_part, end = "", "", False, 0
    for word in _WORDS.finditer(name):
        if after_part and word[0].isdigit():
            number = word[0]
        else:
            after_part = _body_word(word[0]) is not None
            kept += "" if after_part else name[end : word.end()]
        end = word.end()
    return kept.strip(" _.:-"), number
