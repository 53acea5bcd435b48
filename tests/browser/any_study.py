"""Completing any study from its script, and working out what its export should then hold."""

import csv
import io
import json
import random
from itertools import count, groupby

from django.core.management import call_command

from experiment_app.protocol.texts import LOOKS
from models_engine.stimuli import AGENT_IDS
from tests.browser.participant import click, completion_code, press, unlocked, wait_for

AWKWARD_TEXT = 'Ünïcode, "quotes" & <b>tags</b> \\u0000 😀'
SHOWN = """(form) => [...document.querySelectorAll(`${form} .ask`)].map(
    (field) => [field.dataset.question, field.querySelector("legend")?.textContent])"""


def enter(page, field, question, rng):
    """Give a random answer through the widget at a selector, and return it."""
    kind = question["kind"]
    if kind == "slider":
        slider = page.locator(f"{field} input")
        slider.click(position={"x": rng.randrange(5, 300), "y": 20})
        return float(slider.input_value())
    if kind == "choice":
        value = rng.choice(question["options"])["id"]
    elif kind == "text":
        value = f"{rng.randrange(1000)} {AWKWARD_TEXT}" + "\nmore" * (question["lines"] > 1)
        value = value[: question["max_length"]]
    else:
        value = rng.randint(int(question["min"] or 0), int(question["max"] or 1000))
    if kind in ("text", "number"):
        page.fill(f"{field} [name]", str(value))
    elif page.locator(f"{field} select").count():
        page.select_option(f"{field} select", value)
    else:
        click(page, f"{field} input[value='{value}']")
    return value


class Taker:
    """`entered` gets a (stimulus, question, agent, pause, value) for each answer that is data."""

    def __init__(self, page, study, seed=0, look=lambda: None):
        """`look` is called on each screen, once it has been filled in."""
        self.page, self.study, self.look = page, study, look
        self.rng, self.entered = random.Random(seed), []

    def complete(self):
        """Go from the link to the last page, and return the completion code."""
        page = self.page
        page.goto(f"/s/{self.study.link}/")
        with page.expect_response("**/enrol") as enrolled:
            press(page, self.study.protocol.texts["agree"])
        self.script = script = enrolled.value.json()["run"]["script"]
        for questionnaire in script["before"]:
            self._questionnaire(questionnaire)
        wait_for(page, ".screen .receipt")
        for n, question in enumerate(script["comprehension"]):
            click(page, f"input[name=q{n}][value='{question['correct']}']")
        self._go_on()
        for trial in script["practice"]:
            self._trial(trial)
        self._go_on()
        self._trials()
        for questionnaire in script["after"]:
            self._questionnaire(questionnaire)
        return completion_code(page)

    def _trials(self):
        script, done = self.script, count(1)
        total = len(script["trials"]) + sum(not check["answer"] for check in script["attention"])
        for position, trial in enumerate(script["trials"], 1):
            if any(block["before"] == position for block in script["blocks"]):
                self._go_on()
            checks = [check for check in script["attention"] if check["before"] == position]
            for shown in (*checks, trial):
                answers = self._trial(shown)
                if shown is trial:
                    self._note(trial, answers)
                counted = not shown.get("answer") and next(done)
                if script["procedure"]["midway_break"] and counted and counted == total // 2:
                    self._go_on()

    def _go_on(self):
        wait_for(self.page, ".screen .primary")
        self.look()
        click(self.page, ".screen .primary")

    def _fill(self, form, questions):
        fields = self.page.evaluate(SHOWN, form)
        assert [id for id, _ in fields] == [question["id"] for question in questions]
        answers = []
        for n, question in enumerate(questions):
            nth = [each["id"] for each in questions[: n + 1]].count(question["id"])
            field = f"{form} .ask:nth-child({nth} of [data-question='{question['id']}'])"
            answers.append(enter(self.page, field, question, self.rng))
        return [(*field, answer) for field, answer in zip(fields, answers, strict=True)]

    def _questionnaire(self, questionnaire):
        wait_for(self.page, ".questionnaire")
        questions = [self.script["questions"][n] for n in questionnaire["questions"]]
        answers = self._fill(".questionnaire", questions)
        self.entered += [("", id, "", "", value) for id, _, value in answers]
        self._go_on()

    def _trial(self, trial):
        answers = []
        for at, asks in groupby(trial["asks"], lambda ask: ask["at"]):
            unlocked(self.page)
            questions = [self.script["questions"][ask["question"]] for ask in asks]
            answers += [(at, *answer) for answer in self._fill(".trial", questions)]
            self.look()
            click(self.page, ".trial .row .primary")
        return answers

    def _note(self, trial, answers):
        """The stimulus and the agents are told from what was shown, not from the server's books."""
        scene, labels = trial["scene"], self.script["wording"]["labels"]
        scene = scene | {"background": self.script["backgrounds"][scene["background"]]}
        matches = [
            (stimulus, order)
            for stimulus in self.study.protocol.stimulus_set
            for shown in ([stimulus, stimulus.flipped()] if stimulus.can_flip else [stimulus])
            for order in (AGENT_IDS, ("b", "a", *AGENT_IDS[2:]))
            if json.loads(json.dumps(shown.scene(order[: max(2, len(shown.agents))]))) == scene
        ]
        assert len({stimulus.id for stimulus, _ in matches}) == 1
        stimulus, order = matches[0]
        agents = {labels[look]: agent for look, agent in zip(LOOKS, order, strict=True)}
        agents |= {name: agent for agent, name in stimulus.agent_names.items()} | {None: ""}
        for at, id, legend, value in answers:
            self.entered.append((stimulus.id, id, agents[legend], "" if at is None else at, value))


def exported(study):
    """`export --table responses`, in the shape of `Taker.entered`."""
    out = io.StringIO()
    call_command("export", study.slug, "--table", "responses", stdout=out)
    return [
        (
            *(row[name] for name in ("stimulus", "question", "agent")),
            row["at"] and float(row["at"]),
            row["value"] if row["kind"] in ("choice", "text") else float(row["value"]),
        )
        for row in csv.DictReader(io.StringIO(out.getvalue()))
    ]
