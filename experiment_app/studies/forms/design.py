"""Forms for who is shown what: conditions, blocks, counterbalancing and the special trials."""

import hashlib
from collections import Counter, defaultdict

from django import forms
from django.http import QueryDict

from experiment_app.protocol.design import Counterbalance
from experiment_app.protocol.schema import Protocol
from experiment_app.protocol.texts import AFTER_ASSIGNMENT, PAGES, text_problem
from experiment_app.studies.forms.fields import Checkboxes, IdField, TextField, lines
from experiment_app.studies.forms.parts import PartForm
from experiment_app.studies.forms.protocol import fields_of
from experiment_app.studies.forms.texts import title_of, unused_labels
from models_engine.errors import InputError
from models_engine.questions import Choice, Text
from models_engine.stimuli.base import Json
from models_engine.wording import plain

MOST_LEVELS = 40
"""A factor with more, such as one with a level for each stimulus, is not offered for selecting."""
MAX_PRACTICE_TRIALS = 10
SOME_STIMULI, SOME_QUESTIONS = "Show only some stimuli", "Ask only some questions"


def stimulus_choices(protocol: Protocol) -> dict[str, str]:
    """Those that are kept apart for the example, practice and catch trials come first."""
    own = {id: f"{id} (also in the trials)" for id in protocol.stimulus_set.index}
    extra = {id: id for id in protocol.extra_set.index}
    return extra | own | extra


class SelectingForm(PartForm):
    """For a part that may keep to some of the stimuli and trial questions."""

    def add_selection(self) -> None:
        subset = self.stored.get("stimuli", {"ids": [], "factors": {}})
        counts: dict[str, Counter[str]] = defaultdict(Counter)
        for stimulus in self.protocol.stimulus_set:
            for factor, level in stimulus.factors.items():
                counts[factor][level] += 1
        self.factors = {
            f"factor_{hashlib.sha256(factor.encode()).hexdigest()[:8]}": factor
            for factor, levels in counts.items()
            if 1 < len(levels) <= MOST_LEVELS or factor in subset["factors"]
        }
        for name, factor in self.factors.items():
            levels = {level: f"{level} ({count})" for level, count in counts[factor].items()}
            field = Checkboxes(levels, label=f"Only where {factor} is")
            self.add(name, field, subset["factors"].get(factor), SOME_STIMULI)
        ids = TextField(
            3,
            label="Only these stimuli",
            required=False,
            max_length=None,
            help_text="An id on each line. With nothing ticked or listed, all are shown.",
        )
        self.add("ids", ids, "\n".join(subset["ids"]), SOME_STIMULI)
        if len(self.protocol.questions) > 1:
            questions = Checkboxes(
                {each.id: each.text for each in self.protocol.questions},
                label="Only these questions",
                help_text="With none ticked, all are asked.",
            )
            self.add("questions", questions, self.stored.get("questions"), SOME_QUESTIONS)

    def selection(self) -> Json:
        typed = self.cleaned_data
        factors = {factor: typed[name] for name, factor in self.factors.items() if typed[name]}
        subset = {"ids": lines(typed["ids"]), "factors": factors}
        return {"stimuli": subset, "questions": typed.get("questions", [])}


class ConditionForm(SelectingForm):
    part = "condition"
    stand_ins = {"id": "new_condition"}
    field_of_cause = {"no stimulus|no trials": "ids", "attention checks": "questions"}
    introduction = "Whatever you leave empty is as in the rest of the study, shown here in grey."

    def build(self, query: QueryDict) -> None:
        named = IdField(label="Name", help_text="It is in the data. Participants do not see it.")
        self.add("id", named, self.stored.get("id"))
        self._add_text("story", "")
        for id, question in self.protocol.all_questions.items():
            in_trial = question in self.protocol.questions
            attrs = {"placeholder": question.text, "data-shows": f"question:{id}"}
            field = TextField(2, attrs, label=f"Wording of “{id}”", required=False)
            own = self.stored.get("wording", {}).get(id)
            self.add(
                f"wording.{id}", field, own, "" if in_trial else "Its own questionnaire wording"
            )
        self.add_selection()
        unused = unused_labels(self.protocol) - self.stored.get("texts", {}).keys()
        for name in AFTER_ASSIGNMENT:
            if name != "story" and name not in unused:
                self._add_text(name, "Its own versions of other texts")

    def _add_text(self, name: str, group: str) -> None:
        attrs = {"placeholder": self.protocol.texts[name], "data-shows": f"text:{name}"}
        field = TextField(6 if name in PAGES else 0, attrs, label=title_of(name), required=False)
        self.add(f"texts.{name}", field, self.stored.get("texts", {}).get(name), group)

    def clean(self) -> None:
        for name, text in self._typed("texts").items():
            if problem := text_problem(name, text):
                self.add_error(f"texts.{name}", f"This text {problem}")

    def _typed(self, prefix: str) -> dict[str, str]:
        """An empty field means the study's own text, unless a file set it to be empty."""
        return {
            name.partition(".")[2]: text
            for name, text in self.cleaned_data.items()
            if name.startswith(f"{prefix}.") and (text or self.initial[name] == "")
        }

    def item(self) -> Json:
        own = {"texts": self._typed("texts"), "wording": self._typed("wording")}
        return {"id": self.cleaned_data["id"]} | own | self.selection()


class BlockForm(SelectingForm):
    part = "block"
    stand_ins = {"id": "new_block"}
    field_of_cause = {"no stimulus|only 0 ": "ids", "it has only|groups to balance": "each_sees"}

    def build(self, query: QueryDict) -> None:
        stored = self.stored
        self.add(
            "id", IdField(label="Name", help_text="Participants do not see it."), stored.get("id")
        )
        orders = {"random": "Shuffled for each person", "fixed": "As listed, for everyone"}
        self.add(
            "order", forms.ChoiceField(choices=orders, label="Order"), stored.get("order", "random")
        )
        each_sees = forms.IntegerField(
            min_value=1,
            required=False,
            label="Stimuli for each person",
            help_text="Leave it empty to show all. With a number, each sees a balanced subset.",
            widget=forms.NumberInput({"class": "whole"}),
        )
        self.add("each_sees", each_sees, stored.get("each_sees"))
        text = TextField(
            4,
            {"data-shows": "text:block"},
            label="A page before it",
            required=False,
            help_text="Optional instructions, in Markdown.",
        )
        self.add("text", text, stored.get("text"))
        self.add_selection()

    def is_about_me(self, place: list[str]) -> bool:
        return place in (["blocks"], ["blocks", self.saved_id])

    def item(self) -> Json:
        names = ("id", "text", "order", "each_sees")
        return {name: self.cleaned_data[name] for name in names} | self.selection()


class CatchTrialForm(PartForm):
    """The query gives its `question`."""

    part = "catch-trial"
    field_of_cause = {"not asked": "stimulus", "could pass": "min"}
    introduction = (
        "It looks like any other trial but has a right answer, and counts as an attention check."
    )

    def build(self, query: QueryDict) -> None:
        self.questions = {q.id: q for q in self.protocol.questions if not isinstance(q, Text)}
        if not self.questions:
            raise InputError("A catch trial needs a trial question that is not free text.")
        wanted = query.get("question") or self.stored.get("question")
        question = self.questions.get(wanted or "") or next(iter(self.questions.values()))
        self.address["question"] = question.id
        stimulus = forms.ChoiceField(
            choices=stimulus_choices(self.protocol),
            label="Stimulus",
            help_text="To keep one out of the ordinary trials, edit it under Stimuli.",
        )
        self.add("stimulus", stimulus, self.stored.get("stimulus"))
        stored = self.stored if self.stored.get("question") == question.id else {}
        self.introduction += f" The question is: “{question.text}”"
        if question.about == "each_agent":
            self.introduction += " The answer about each agent must pass."
        if question.pauses:
            self.introduction += " Only the last time that it is asked counts."
        if isinstance(question, Choice):
            labels = {each.id: each.label for each in question.options}
            self.add(
                "options", Checkboxes(labels, label="Answers that pass"), stored.get("options")
            )
            self.stand_ins = {"options": question.options[0].id}
            return
        self.stand_ins = {"min": str(min(0, question.bounds[1]))}
        for name, label in {"min": "Lowest to pass", "max": "Highest to pass"}.items():
            self.add(name, forms.FloatField(label=label, required=False), plain(stored.get(name)))

    def switch(self) -> list[tuple[str, str, bool]]:
        chosen, ids = self.address["question"], self.questions if len(self.questions) > 1 else ()
        return [(id, self.query(question=id), id == chosen) for id in ids]

    def clean(self) -> None:
        typed = self.cleaned_data
        if typed.get("options") == []:
            self.add_error("options", "Tick the answers that pass.")
        if "min" in self.fields and typed.get("min", 0) is None and typed.get("max", 0) is None:
            self.add_error("min", "Give the lowest answer to pass, the highest, or both.")

    def is_about_me(self, place: list[str]) -> bool:
        return place[0] == "catch"

    def item(self) -> Json:
        return self.cleaned_data | {"question": self.address["question"]}


class DesignForm(PartForm):
    """The Design page's own settings. One that could do nothing in this study is not offered."""

    part = "design"
    field_of_cause = {"groups to balance": "block_order"}

    def build(self, query: QueryDict) -> None:
        protocol, stimuli = self.protocol, self.protocol.stimulus_set
        applies = {
            "colours": any(each.agents[1:] and not each.agent_names for each in stimuli),
            "option_order": any(isinstance(each, Choice) for each in protocol.questions),
            "block_order": len(protocol.blocks) > 1,
            "flip": all(each.can_flip for each in stimuli),
        }
        for name, field in fields_of(Counterbalance).items():
            if applies[name]:
                self.add(name, field, getattr(protocol.counterbalance, name), "balance")
        choices = {"": "None"} | stimulus_choices(protocol)
        example = forms.ChoiceField(
            choices=choices, required=False, label="Example beside the instructions"
        )
        self.add("example", example, protocol.example, "special")
        for number, id in enumerate([*protocol.practice_trials, ""][:MAX_PRACTICE_TRIALS], 1):
            field = forms.ChoiceField(
                choices=choices, required=False, label=f"Practice trial {number}"
            )
            self.add(f"practice_{number}", field, id, "special")

    def by_group(self) -> dict[str, list[forms.BoundField]]:
        return {title: fields for title, fields, _ in self.groups()}

    def is_about_me(self, place: list[str]) -> bool:
        return True

    def draft(self) -> Json:
        typed = self.content["counterbalance"] | self.cleaned_data
        return self.content | {
            "counterbalance": {name: typed[name] for name in Counterbalance.model_fields},
            "example": typed["example"],
            "practice_trials": [id for name, id in typed.items() if "practice" in name and id],
        }
