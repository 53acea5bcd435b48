"""A study with every kind of question, pauses, conditions, subsets, checks and questionnaires."""

from tests.results import crossed_set

EVERYTHING = {
    "stimuli": crossed_set().to_dict(),
    "questions": [
        {"id": "why", "kind": "text", "text": "Why?"},
        {"id": "sure", "kind": "scale", "text": "How sure are you?"},
        {
            "id": "chasing",
            "kind": "slider",
            "text": "Is it approaching?",
            "about": "each_agent",
            "pauses": [1],
            "hypothesis": "approach",
        },
        {
            "id": "leader",
            "kind": "choice",
            "text": "Who leads?",
            "options": [{"id": id, "label": id.title()} for id in ("red", "green", "neither")],
        },
        {"id": "steps", "kind": "number", "text": "How many more steps?", "min": 0, "whole": True},
        {"id": "title", "kind": "text", "text": "Give it a title.", "private": False},
    ],
    "conditions": [{"id": "plain"}, {"id": "warned", "wording": {"sure": "Are you really sure?"}}],
    "blocks": [{"id": "main", "each_sees": 3}],
    "procedure": {"attention_checks": 1},
    "exclusion": {"automation": False, "max_failed_attention": 0},
    "catch_trials": [{"stimulus": "meet-open", "question": "chasing", "min": 70.5}],
    "before": [
        {"id": "you", "questions": [{"id": "age", "kind": "number", "text": "Age", "min": 18}]}
    ],
    "after": [
        {"id": "end", "questions": [{"id": "comments", "kind": "text", "text": "Comments?"}]}
    ],
}
