"""The agents' names in a study's texts."""

import pytest

from models_engine.questions.naming import with_names


@pytest.mark.parametrize(
    ("text", "filled"),
    [
        ("What is the {a} doing?", "What is the red disc doing?"),
        ("The **{a}** waits.", "The **red disc** waits."),
        ("{a}", "Red disc"),
        ("Who?\n- {a}\n* **{b}**\n1. {a}", "Who?\n- Red disc\n* **Green diamond**\n1. Red disc"),
        ("Watch. {a} or {b}?", "Watch. Red disc or green diamond?"),
        ("{a}, {b}", "Red disc, green diamond"),
        ("Was tut die {c}? Ask {d}.", "Was tut die Blaue Scheibe? Ask Sally."),
        ("{e} and {trials}", "{e} and {trials}"),
    ],
)
def test_only_a_default_name_inside_a_sentence_loses_its_capital(text, filled):
    names = {"a": "Red disc", "b": "Green diamond", "c": "Blaue Scheibe", "d": "Sally"}
    assert with_names(text, names) == filled
