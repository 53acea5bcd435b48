"""Forms for a question, and for a questionnaire."""

from collections import defaultdict

from django import forms
from django.http import QueryDict
from django.utils.html import format_html

from experiment_app.studies.forms.fields import (
    Checkboxes,
    IdField,
    OptionRows,
    OptionsField,
    PausesField,
    TextField,
    id_from,
    lines,
)
from experiment_app.studies.forms.parts import MORE, PartForm
from experiment_app.studies.parts import lists_of, locate
from models_engine.errors import InputError
from models_engine.observers import installed
from models_engine.questions import Choice, Number, Scale, Slider, Text
from models_engine.questions.base import BaseQuestion
from models_engine.stimuli import AnyStimulus
from models_engine.stimuli.base import Json
from models_engine.wording import plain

KINDS: dict[str, tuple[str, type[BaseQuestion]]] = {
    "choice": ("Choice", Choice),
    "slider": ("Slider", Slider),
    "scale": ("Scale", Scale),
    "number": ("Number", Number),
    "text": ("Free text", Text),
}
NAME_IN_DATA = "Name in the data"
PAUSES = "Ask at pauses during the clip"


class QuestionForm(PartForm):
    """The query gives its `kind` and, for a question that is not a trial's, its `page`."""

    part, tab = "question", "questions"
    stand_ins = {
        "text": "Your question",
        "options": '[["First option", "", "", false], ["Second option", "", "", false]]',
    }
    field_of_cause = {
        "^step": "step",
        "^min|at most 11": "max",
        "both ends": "high_label",
        "labels do not fall": "middle_labels",
        "hypothesis": "hypothesis",
        "option": "options",
        "no stimulus has the agent": "about",
        "no pauses": "pauses",
    }

    def build(self, query: QueryDict) -> None:
        stored, pages = self.stored, self.content["before"] + self.content["after"]
        self.kind = kind if (kind := query.get("kind")) in KINDS else stored.get("kind", "choice")
        holders = (page["id"] for page in pages if stored in page["questions"])
        self.page = next(holders, "") if stored else query.get("page", "")
        self.address |= {"kind": self.kind, "page": self.page}
        fields = KINDS[self.kind][1].model_fields
        values = {name: each.default for name, each in fields.items() if not each.is_required()}
        if stored.get("kind") == self.kind:
            values |= stored
        else:
            kept = (*BaseQuestion.model_fields, "labels")
            private = self.page or self.kind == "text" or stored.get("private")
            values |= {k: v for k, v in stored.items() if k in kept} | {"private": bool(private)}

        self.add("text", TextField(2, label="Question"), values.get("text"))
        if any(stored.get("id") in each.wording for each in self.protocol.conditions):
            self.introduction = "Some conditions word this question in their own way, under Design."
        if self.kind == "choice":
            self.add(
                "options",
                OptionsField(label="Options"),
                OptionRows.typed(values.get("options", [])),
            )
        elif self.kind == "text":
            self._add_box(values)
        else:
            self._add_range(values)
        if not self.page:
            self._add_trial_fields(values)
        self.add(
            "required",
            forms.BooleanField(required=False, label="It must be answered"),
            values["required"],
            MORE,
        )
        private_field = forms.BooleanField(
            required=False,
            label="Keep the answers private",
            help_text="They stay out of the shareable archive unless you ask for them.",
        )
        self.add("private", private_field, values["private"], MORE)
        hint = "If you leave it empty, it is made from the question’s first words."
        named = IdField(required=False, label=NAME_IN_DATA, help_text=hint)
        self.add("id", named, stored.get("id"), MORE)

    def _add_box(self, values: Json) -> None:
        for name, label in {"lines": "Height (lines)", "max_length": "Most characters"}.items():
            self.add(name, forms.IntegerField(label=label, min_value=1), values[name])

    def _add_range(self, values: Json) -> None:
        number = forms.IntegerField if self.kind == "scale" else forms.FloatField
        for name, label in {"min": "Minimum", "max": "Maximum", "step": "Step"}.items():
            if name in values:
                field = number(label=label, required=self.kind != "number")
                self.add(name, field, plain(values[name]))
        if self.kind == "number":
            unit = TextField(0, {"class": "third"}, label="Unit", required=False, max_length=40)
            self.add("unit", unit, values["unit"])
            whole = forms.BooleanField(required=False, label="Whole numbers only")
            self.add("whole", whole, values["whole"])
            return
        low, *middle, high = self.labels = values["labels"] or ["", ""]
        for end, label in {"low": low, "high": high}.items():
            words = TextField(0, {"class": "half"}, label=f"Label at the {end} end", required=False)
            self.add(f"{end}_label", words, label)
        between = TextField(
            2,
            label="Labels between the ends",
            help_text="One on each line. They are spaced evenly.",
            required=False,
        )
        self.add("middle_labels", between, "\n".join(middle), MORE)

    def _add_trial_fields(self, values: Json) -> None:
        stimuli = self.protocol.stimulus_set
        agents = sorted({agent for each in stimuli for agent in each.agents})
        about = {"clip": "The stimulus as a whole"}
        if agents:
            about |= {"each_agent": "Each agent in turn"} | {id: f"Agent {id}" for id in agents}
            names = ", ".join(f"<code>{{{id}}}</code>" for id in agents)
            self.fields["text"].help_text = f"To name an agent as each person sees it: {names}."
        hint = "" if agents else "To ask about agents in it, first name them under Stimuli."
        subject = forms.ChoiceField(choices=about, label="About", help_text=hint)
        self.add("about", subject, values["about"], "" if agents else MORE)
        if moving := [each for each in (*stimuli, *self.protocol.extra_set) if each.length]:
            self._add_pauses(values, moving)
        if self.kind != "text":
            end = "option that scores 1" if self.kind == "choice" else "high end"
            hypothesis = forms.ChoiceField(
                choices=_hypotheses(values["hypothesis"]),
                required=False,
                label="Compare with models",
                help_text=f"The hypothesis that the {end} stands for, and the models that test it.",
            )
            self.add("hypothesis", hypothesis, values["hypothesis"], MORE)

    def _add_pauses(self, values: Json, clips: list[AnyStimulus]) -> None:
        in_steps = {each.time_unit == "step" for each in clips}
        unit = "steps" if True in in_steps else "seconds"
        if len(in_steps) > 1:
            unit = "steps for a maze or box world, and otherwise in seconds"
        pauses = PausesField(
            1,
            label="Pause to ask at",
            required=False,
            max_length=None,
            help_text=format_html(
                "In {}: <code>3, 6</code>. Or a line for each stimulus: <code>{}: 2, 4</code>.",
                unit,
                clips[0].id,
            ),
        )
        self.add("pauses", pauses, PausesField.typed(values["pauses"]), PAUSES)
        at_end = forms.BooleanField(required=False, label="Ask when the clip has ended")
        self.add("at_end", at_end, values["at_end"], PAUSES)

    def switch(self) -> list[tuple[str, str, bool]]:
        return [(label, self.query(kind=k), k == self.kind) for k, (label, _) in KINDS.items()]

    def describe_conflict(self, name: str) -> str:
        message = super().describe_conflict(name)
        if name != "options":
            return message
        labels = ", ".join(row[0] for row in OptionRows.rows(self.initial[name]))
        return message.replace(self.initial[name], labels)

    def item(self) -> Json:
        item = {**self.cleaned_data, "kind": self.kind}
        item["id"] = item["id"] or id_from(item["text"], self.other_ids(), "question")
        if "low_label" in item:
            low, high = item.pop("low_label"), item.pop("high_label")
            between = lines(item.pop("middle_labels"))
            if between == lines(self.initial["middle_labels"]):
                between = self.labels[1:-1]  # a file may leave some points without a label
            item["labels"] = [low, *between, high] if low or high or between else []
        return item

    def home(self) -> list[Json]:
        holder = self.content
        if self.page:
            if not (place := locate(self.content, "questionnaire", self.page)):
                raise InputError("Its questionnaire was renamed or removed meanwhile.")
            holder = place[0][place[1]]
        questions: list[Json] = holder["questions"]
        return questions


def _hypotheses(present: str) -> dict[str, str]:
    models = defaultdict(list)
    for model in installed().values():
        for hypothesis in model.hypotheses:
            models[hypothesis].append(model.name)
    known = {name: f"{name} ({', '.join(names)})" for name, names in models.items()}
    return {"": "No comparison"} | ({present: present} if present else {}) | known


class QuestionnaireForm(PartForm):
    part, tab = "questionnaire", "questions"
    stand_ins = {"id": "new_page", "text": "# Your heading"}
    field_of_cause = {"needs a text": "text"}

    def build(self, query: QueryDict) -> None:
        stored = self.stored
        self.add(
            "id", IdField(label="Name", help_text="Participants do not see it."), stored.get("id")
        )
        text = TextField(
            6,
            label="Text at the top",
            required=not stored.get("questions"),
            help_text="Markdown: <code># </code> begins a heading. Save the page, and then add its "
            "questions. With none, it is a page of instructions.",
        )
        self.add("text", text, stored.get("text"))
        times = {"before": "Before the instructions", "after": "After the trials"}
        when = "before" if stored in self.content["before"] else "after"
        self.add("when", forms.ChoiceField(choices=times, label="Shown"), when)
        if self.protocol.conditions:
            conditions = Checkboxes(
                self.protocol.condition_ids,
                label="Only in these conditions",
                help_text="With none ticked, everyone sees it.",
            )
            self.add("conditions", conditions, stored.get("conditions"))

    def item(self) -> Json:
        typed = {name: value for name, value in self.cleaned_data.items() if name != "when"}
        return {"questions": [], "conditions": []} | self.stored | typed

    def home(self) -> list[Json]:
        before, after = lists_of(self.content, self.part)
        return before if self.cleaned_data["when"] == "before" else after
