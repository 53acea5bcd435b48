"""Adding simulated participants to a study."""

from dataclasses import dataclass

from django.db import transaction
from django.db.models import Max

from experiment_app.models import Source, Study
from experiment_app.participation.enrolment import places_taken
from experiment_app.participation.records import insert_records
from experiment_app.predictions.cache import Predictions
from experiment_app.predictions.study_models import describe_models, predictions_for
from experiment_app.results.simulated_runs import LABEL_PREFIX, Simulator
from experiment_app.storage.transactions import short_transaction
from experiment_app.studies.lifecycle import freeze, lock
from models_engine.errors import InputError
from models_engine.progress import Progress, silent
from models_engine.wording import listed

MAX_PARTICIPANTS = 100_000
MAX_DROPOUT = 0.95
NO_MODEL = "none"
"""Stands for people whose answers do not depend on the stimuli."""
PREFERRED_MODEL = "L2"


@dataclass
class Tally:
    """How many have finished. Both methods are called inside a transaction."""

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
    simulator = Simulator(predictions, origin(model), dropout, seed)
    while True:
        with transaction.atomic():
            if (finished := tally.read()) is None or finished >= participants:
                return started
            version, last = freeze(study), _last_number(study)
        if version.stimuli_digest != digest:
            raise InputError("The study’s stimuli or design changed meanwhile. Simulate again.")
        # People are drawn while the database is free, and drawn again if others were added first.
        taken = places_taken(study, Source.SIMULATED, digest)
        records = simulator.batch(version, taken, last, participants - finished)
        with short_transaction():
            if tally.read() != finished:
                continue
            lock(study)
            if _last_number(study) != last:
                continue
            insert_records(records)
            finished += sum(each.person.finished_at is not None for each in records)
            tally.write(finished)
        started += len(records)
        progress(finished, participants)


def _last_number(study: Study) -> int:
    label = study.participants.filter(source=Source.SIMULATED).aggregate(last=Max("label"))["last"]
    return int(label.removeprefix(LABEL_PREFIX)) if label else 0
