"""Bad protocols are refused, with the place and the cause."""

from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from experiment_app.participation.script import script
from experiment_app.protocol.loading import parse_protocol
from models_engine.errors import InputError
from tests.people import SMALL_SET

SLIDER = {"id": "rating", "kind": "slider", "text": "How much?"}
WHY = {"id": "why", "kind": "text", "text": "Why?"}
GOOD = {"stimuli": SMALL_SET, "questions": [SLIDER]}
IMAGE = {"id": "still", "file": "a.png", "sha256": "0" * 64}


def slider(**changes):
    return {"questions": [SLIDER | changes]}


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        (slider(kind="dial"), "questions.rating: Input tag 'dial'"),
        (slider(colour="red"), "questions.rating.colour: This key is not part of a protocol"),
        (slider(min=5, max=5), "questions.rating: min must be below max"),
        (slider(step=7), "step must divide"),
        (slider(pauses=[1]), "questions.rating.pauses: 1 is not before the end of any clip"),
        (slider(pauses=[0.5]), "not a whole number of steps"),
        (slider(pauses={"gone": [0]}), "there is no stimulus 'gone'"),
        (slider(about="c"), "never asked, because no stimulus has the agent"),
        (slider(at_end=False), "never asked, because it has no pauses"),
        (slider(text="Is {c} fast?"), "{c} would not be filled in"),
        ({"questions": [SLIDER, SLIDER]}, "2 have the id 'rating'"),
        ({"questions": [WHY | {"hypothesis": "help"}]}, "a hypothesis needs"),
        ({"questions": [WHY], "procedure": {"attention_checks": 1}}, "not free text"),
        ({"after": ["demography"]}, "no ready-made questionnaire 'demography'"),
        ({"after": [{"id": "page"}]}, "needs a text or a question"),
        ({"conditions": [{"id": "x", "questions": ["y"]}]}, "conditions.x: there is no trial"),
        ({"conditions": [{"id": "x", "texts": {"consent": "Hi"}}]}, "the same for everyone"),
        ({"blocks": [{"id": "x", "each_sees": 3}]}, "blocks.x: it has only 2 stimuli"),
        ({"blocks": [{"id": "x", "stimuli": {"factors": {"f": [1]}}}]}, "factor 'f' is '1'"),
        ({"catch_trials": [{"stimulus": "meet", "question": "rating"}]}, "give the min or max"),
        ({"catch_trials": [{"stimulus": "meet", "question": "rating", "min": 101}]}, "could pass"),
        ({"example": "gone"}, "example: there is no stimulus 'gone'"),
        ({"stimuli": SMALL_SET | {"speed": 2}}, "stimuli: The set’s key 'speed' is not read"),
        ({"stimuli": {"world": "image", "stimuli": [IMAGE]}, "counterbalance": {"flip": True}},
         "'still' cannot be shown upside down"),
        ({"format": 3}, "format: Input should be 2"),
    ],
)  # fmt: skip
def test_a_fault_is_named(changes, message):
    with pytest.raises(InputError) as refusal:
        parse_protocol(GOOD | changes, "study.json")
    assert message in str(refusal.value)
    assert str(refusal.value).startswith("study.json: ")


def test_free_text_and_questionnaires_are_private_unless_a_protocol_says_otherwise():
    page = {"id": "more", "questions": [SLIDER | {"id": "shared", "private": False}]}
    protocol = parse_protocol(GOOD | {"questions": [SLIDER, WHY], "after": ["demographics", page]})
    public = [id for id, question in protocol.all_questions.items() if not question.private]
    assert public == ["rating", "shared"]


def test_a_protocol_that_asks_its_own_questions_gets_none_of_the_built_in_story():
    protocol = parse_protocol(GOOD)
    assert "alien" not in protocol.to_json()
    assert parse_protocol(protocol.to_json().encode()).digest == protocol.digest


KEYS = st.sampled_from(["id", "kind", "text", "stimuli", "questions", "ids", "each_sees", "min"])
ANY_JSON = st.recursive(
    st.none() | st.integers(-1, 3) | st.sampled_from(["meet", "rating", "slider", "", "a"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=6,
)


@given(st.sampled_from(sorted(parse_protocol(GOOD).to_dict())), ANY_JSON, st.booleans())
def test_any_content_is_refused_or_can_be_run(section, value, has_questions):
    content = GOOD if has_questions else {"stimuli": SMALL_SET}
    protocol = parse_protocol(content)
    with suppress(InputError):
        protocol = parse_protocol(content | {section: value})
    assert all(script(protocol, group, 1)["trials"] for group in range(len(protocol.groups)))
