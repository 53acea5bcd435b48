"""What the participant's browser is told to show. Clips arrive already flipped and coloured.

static/js/participation/types.js describes the same shapes.
"""

import json
from collections.abc import Sequence
from dataclasses import asdict
from functools import lru_cache
from typing import Any

from django.conf import settings

from experiment_app.participation.checking import COMPREHENSION_TRIES
from experiment_app.participation.exclusion import CHOPPY_GAP_MS
from experiment_app.protocol.counterbalance import CounterbalanceGroup
from experiment_app.protocol.design import Questionnaire
from experiment_app.protocol.markdown import to_html
from experiment_app.protocol.plans import Plan, plan
from experiment_app.protocol.schema import Protocol
from experiment_app.protocol.texts import LABELS
from models_engine.questions import Ask, Choice, Question
from models_engine.stimuli import AnyStimulus

Json = dict[str, Any]

WIDGET_FIELDS = {"kind", "required", "min", "max", "step", "whole", "unit", "lines", "max_length"}
"""What a widget gets of its question, besides the wording. Nothing else concerns participants."""

_page_html = lru_cache(maxsize=1024)(to_html)


def wording(protocol: Protocol, group: CounterbalanceGroup | None = None) -> Json:
    """The protocol's texts, filled in: pages as safe HTML, labels as plain text."""
    language, texts = protocol.procedure.language, protocol.texts_for(group)
    return {
        "language": language,
        "direction": "rtl" if language.split("-")[0].lower() in settings.LANGUAGES_BIDI else "ltr",
        "pages": {name: _page_html(text) for name, text in protocol.pages(group).items()},
        "labels": {name: texts[name] for name in LABELS},
    }


def script(protocol: Protocol, group_number: int, seed: int) -> Json:
    """Everything that one person will see, in order."""
    run = plan(protocol, group_number, seed)
    parts, group = _Parts(protocol, run.group), run.group
    return {
        "wording": wording(protocol, group),
        "procedure": protocol.procedure.model_dump(
            include={"step_ms", "lead_in_ms", "max_replays", "midway_break"}
        ),
        "reports_webdriver": protocol.exclusion.automation,
        "choppy": _choppy_rule(protocol),
        "comprehension": [asdict(each) for each in protocol.comprehension_questions(group)],
        "tries": COMPREHENSION_TRIES,
        "before": [parts.page(page) for page in run.before],
        "example": parts.scene(protocol.stimulus(protocol.example)) if protocol.example else None,
        "practice": [parts.trial(stimulus, asks) for stimulus, asks in run.practice],
        "attention": [
            parts.trial(check.stimulus, check.asks)
            | {
                "before": check.before,
                "answer": protocol.fill(check.named_answer, group, check.stimulus),
            }
            for check in run.checks
        ],
        "blocks": _block_pages(protocol, run),
        "trials": [
            parts.trial(protocol.shown(trial.stimulus, trial.flipped), trial.asks)
            for trial in run.trials
        ],
        "after": [parts.page(page) for page in run.after],
        "questions": parts.questions.values,
        "backgrounds": parts.backgrounds.values,
    }


class _Shared:
    """Values that many trials have in common. Each is sent once, and referred to by its index."""

    def __init__(self) -> None:
        self.values: list[Any] = []
        self._indices: dict[str, int] = {}

    def index(self, value: Any) -> int:
        index = self._indices.setdefault(json.dumps(value), len(self.values))
        if index == len(self.values):
            self.values.append(value)
        return index


class _Parts:
    """Makes the parts of a script, as someone in one group sees them."""

    def __init__(self, protocol: Protocol, group: CounterbalanceGroup) -> None:
        self.protocol, self.group = protocol, group
        self.questions, self.backgrounds = _Shared(), _Shared()
        self._widgets: dict[tuple[str, ...], int] = {}

    def scene(self, stimulus: AnyStimulus) -> Json:
        scene = stimulus.scene(self.group.looks[: max(2, len(stimulus.agents))])
        return scene | {"background": self.backgrounds.index(scene["background"])}

    def trial(self, stimulus: AnyStimulus, asks: Sequence[Ask]) -> Json:
        """An ask's `look` indexes the scene's `paths`. A video's agents have a `name` instead."""
        shown = []
        for ask in asks:
            entry: Json = {"question": self._question(ask.question, stimulus), "at": ask.at}
            if ask.agent in stimulus.agent_names:
                entry["name"] = stimulus.agent_names[ask.agent]
            elif ask.agent:
                entry["look"] = self.group.looks.index(ask.agent)
            shown.append(entry)
        return {"scene": self.scene(stimulus), "asks": shown}

    def page(self, page: Questionnaire) -> Json:
        return {
            "id": page.id,
            "html": _page_html(self.protocol.fill(page.text, self.group)),
            "questions": [self._question(question.id) for question in page.questions],
        }

    def _question(self, id: str, stimulus: AnyStimulus | None = None) -> int:
        key = (id, *(stimulus.agent_names.values() if stimulus else ()))
        if key not in self._widgets:
            widget = self._widget(self.protocol.all_questions[id], stimulus)
            self._widgets[key] = self.questions.index(widget)
        return self._widgets[key]

    def _widget(self, question: Question, stimulus: AnyStimulus | None) -> Json:
        def fill(text: str) -> str:
            return self.protocol.fill(text, self.group, stimulus)

        own_wording = self.protocol.condition(self.group.condition).wording
        widget = question.model_dump(include=WIDGET_FIELDS) | {
            "id": question.id,
            "text": fill(own_wording.get(question.id, question.text)),
        }
        if isinstance(question, Choice):
            reverse = not self.group.listed_order and question in self.protocol.questions
            options = question.shown_options(reverse)
            widget["options"] = [{"id": each.id, "label": fill(each.label)} for each in options]
        elif labels := getattr(question, "labels", None):
            widget["labels"] = list(map(fill, labels))
        return widget


def _block_pages(protocol: Protocol, run: Plan) -> list[Json]:
    """The page of each block that has one, and the position of the trial that it precedes."""
    firsts: dict[str, int] = {}
    for position, trial in enumerate(run.trials, 1):
        firsts.setdefault(trial.block, position)
    return [
        {"before": firsts[block.id], "html": _page_html(protocol.fill(block.text, run.group))}
        for block in protocol.blocks
        if block.text and block.id in firsts
    ]


def _choppy_rule(protocol: Protocol) -> dict[str, int] | None:
    """The rule that the playback check tries to spare people from breaking, if there is one."""
    percent = protocol.exclusion.max_choppy_percent
    return None if percent is None else {"gap_ms": CHOPPY_GAP_MS, "max_percent": percent}
