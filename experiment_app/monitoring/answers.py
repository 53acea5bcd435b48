"""One person's answers, as their page shows them."""

from dataclasses import dataclass

from experiment_app.models import Participant, Trial
from experiment_app.participation.slots import unpack
from models_engine.questions import Ask, Choice, Question, Value


@dataclass(frozen=True)
class TrialAnswers:
    headings: list[str]
    rows: list[tuple[Trial, str, list[str]]]
    """Each trial, its stimulus's id, and what stands under each heading."""

    @property
    def has_flipped(self) -> bool:
        return any(trial.flipped for trial, _, _ in self.rows)


def trial_answers(person: Participant) -> TrialAnswers:
    """A column for each question and agent. The answers given at pauses share their column."""
    protocol, trials = person.version.protocol, list(person.trials.order_by("position", "pk"))
    given = [unpack(protocol, trial.stimulus, trial.numbers, trial.texts) for trial in trials]
    order = list(protocol.all_questions)
    columns = {(ask.question, ask.agent) for answers in given for ask in answers}
    ordered = sorted(columns, key=lambda column: (order.index(column[0]), column[1]))

    def cell(answers: dict[Ask, Value], id: str, agent: str) -> str:
        return ", ".join(
            _shown(protocol.all_questions[id], value) + ("" if at is None else f" (at {at:g})")
            for (question, about, at), value in answers.items()
            if (question, about) == (id, agent)
        )

    stimuli = protocol.stimulus_set.stimuli
    return TrialAnswers(
        [f"{id}, agent {agent}" if agent else id for id, agent in ordered],
        [
            (trial, stimuli[trial.stimulus].id, [cell(answers, *column) for column in ordered])
            for trial, answers in zip(trials, given, strict=True)
        ],
    )


def page_answers(person: Participant) -> list[tuple[str, str]]:
    """Each answered question of the questionnaires, with its answer."""
    given = {id: value for page in person.pages.all() for id, value in page.answers.items()}
    questions = person.version.protocol.all_questions
    return [(each.text, _shown(each, given[id])) for id, each in questions.items() if id in given]


def _shown(question: Question, value: Value) -> str:
    if isinstance(question, Choice):
        label = question.options[question.codes[str(value)]].label
        return str(value) if "{" in label else label  # such as {a}, whose look differs by person
    return str(value)
