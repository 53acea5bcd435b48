"""Simulated participants, who pass through the same allocation and saving as people do."""

from dataclasses import dataclass

import numpy as np
from django.db.models import Max
from django.utils import timezone

from experiment_app.models import Check, Participant, Source, Study
from experiment_app.participation.answering import Answer, Run, save_answers, save_check, save_page
from experiment_app.participation.enrolment import places_taken, take_place
from experiment_app.predictions.cache import Predictions
from experiment_app.predictions.study_models import describe_models, predictions_for
from experiment_app.protocol.schema import Protocol
from experiment_app.results.simulated_answers import Answers, simulated_answers
from experiment_app.storage.transactions import short_transaction
from experiment_app.studies.lifecycle import freeze
from models_engine.errors import InputError
from models_engine.progress import Progress, silent
from models_engine.wording import listed

MAX_PARTICIPANTS = 100_000
MAX_DROPOUT = 0.95
NO_MODEL = "none"
"""Stands for people whose answers do not depend on the stimuli."""
PREFERRED_MODEL = "L2"
TRIALS_PER_TRANSACTION = 1700  # few enough that a real participant's save hardly waits
TRIALS_PER_SAVE = 25
"""Storing a check, a questionnaire or the end of a run takes as long as this many trials."""


@dataclass
class Tally:
    """How many have finished. Both methods are called inside a batch's transaction."""

    finished: int = 0

    def read(self) -> int | None:
        """None if the simulation has been called off."""
        return self.finished

    def write(self, finished: int) -> None:
        self.finished = finished


def answering_models(study: Study) -> dict[str, str]:
    """A description of each model that can give answers, the default first. Solves nothing."""
    described: dict[str, str] = {}
    for cells in study.protocol.cells.values():
        described |= describe_models(study, cells)
    return dict(sorted(described.items(), key=lambda model: model[0] != PREFERRED_MODEL))


def choose_model(study: Study, name: str | None) -> str:
    """The model of that name, in any letter case, or else the default."""
    names = [*answering_models(study), NO_MODEL]
    wanted = (name or names[0]).casefold()
    if found := next((each for each in names if each.casefold() == wanted), None):
        return found
    raise InputError(
        f"No model named “{name}” predicts {study.slug}. Choose {listed(names, 'or')}; "
        f"with {NO_MODEL}, the answers are random."
    )


def origin(model: str) -> str:
    return f"simulated from {'random guessing' if model == NO_MODEL else model}"


def predictions_of(study: Study, model: str, progress: Progress = silent) -> Predictions:
    """By question, for those that the model predicts."""
    if model == NO_MODEL:
        return {}
    found = {
        id: predictions[model]
        for id, cells in study.protocol.cells.items()
        if model in (predictions := predictions_for(study, cells, progress))
    }
    if not found:
        raise InputError(f"{model} gave no predictions for {study.slug}; `analyze` says why.")
    return found


def simulate(
    study: Study,
    participants: int,
    model: str | None = None,
    dropout: float = 0,
    seed: int = 0,
    progress: Progress = silent,
    tally: Tally | None = None,
) -> int:
    """Add simulated people until `participants` more have finished. Returns how many started."""
    if not 1 <= participants <= MAX_PARTICIPANTS:
        raise InputError(f"The number of participants must be from 1 to {MAX_PARTICIPANTS:,}.")
    if not 0 <= dropout <= MAX_DROPOUT:
        raise InputError(f"The dropout share must be from 0 to {MAX_DROPOUT}, not {dropout}.")
    if seed < 0:
        raise InputError("The seed must not be negative.")
    model, tally, started = choose_model(study, model), tally or Tally(), 0
    digest, predictions = study.stimuli_digest, predictions_of(study, model)  # before any lock
    finished: int | None = 0
    while finished is not None and finished < participants:
        with short_transaction():
            if (finished := tally.read()) is None or finished >= participants:
                break
            arrivals = min(_batch_size(study.protocol), participants - finished)
            finished += _run_batch(study, digest, arrivals, model, predictions, dropout, seed)
            tally.write(finished)
        started += arrivals
        progress(finished, participants)
    return started


def _batch_size(protocol: Protocol) -> int:
    """How many people one transaction adds."""
    checks = protocol.procedure.attention_checks + len(protocol.catch_trials)
    saves = 1 + checks + len(protocol.before) + len(protocol.after)
    return max(1, TRIALS_PER_TRANSACTION // (protocol.trial_count + TRIALS_PER_SAVE * saves))


def _run_batch(
    study: Study,
    digest: str,
    arrivals: int,
    model: str,
    predictions: Predictions,
    dropout: float,
    seed: int,
) -> int:
    """Returns how many finished."""
    version = freeze(study)
    if version.stimuli_digest != digest:
        raise InputError("The study’s stimuli or design changed meanwhile. Simulate again.")
    simulated = study.participants.filter(source=Source.SIMULATED)
    last = int((simulated.aggregate(last=Max("label"))["last"] or "0").removeprefix("sim"))
    # With the count in the seed, a second run adds new people rather than copies of the first.
    rng = np.random.default_rng([seed, last])
    taken = places_taken(study, Source.SIMULATED, digest)
    seeds = rng.integers(2**48, size=arrivals).tolist()
    people = [take_place(version, Source.SIMULATED, taken, each) for each in seeds]
    for number, person in enumerate(people, last + 1):
        person.label, person.origin = f"sim{number:07}", origin(model)
    Participant.objects.bulk_create(people)

    runs = [
        Run(person.pk, person.status, person.cell or 0, each, version.protocol)
        for person, each in zip(people, seeds, strict=True)
    ]
    given = simulated_answers(version.protocol, [run.plan for run in runs], predictions, rng)
    dropouts = []
    for run, answers in zip(runs, given, strict=True):
        trials, leaves = len(answers.trials), rng.random() < dropout
        _save(run, answers, int(rng.integers(min(1, trials - 1), trials)) if leaves else trials)
        if leaves:
            dropouts.append(run.participant_id)
    Participant.objects.filter(pk__in=dropouts).update(holds_until=timezone.now())
    return arrivals - len(dropouts)


def _save(run: Run, answers: Answers, trials: int) -> None:
    """All that someone gives who stays for this many trials."""
    planned = run.plan
    for number, (check, values) in enumerate(zip(planned.checks, answers.checks, strict=True), 1):
        if check.before <= trials:
            save_check(run, Check.Kind.ATTENTION, number, values)
    for page in planned.questionnaires:
        if trials == len(planned.trials) or page in planned.before:
            save_page(run, page.id, answers.pages[page.id])
    if trials:
        save_answers(run, [Answer(n, each) for n, each in enumerate(answers.trials[:trials], 1)])
