"""Model-driven participants, who pass through the same allocation and saving as people do."""

import numpy as np
from django.db import transaction
from django.db.models import Max
from django.utils import timezone

from experiment_app.models import Check, Participant, Source, Study
from experiment_app.participation.answering import Answer, Run, save_answers, save_check
from experiment_app.participation.enrolment import places_taken, take_place
from experiment_app.predictions.study_models import predictions_for, solve_protocol
from experiment_app.studies.lifecycle import freeze
from models_engine.comparison import AGENTS, RESPONSES, simulate_answers
from models_engine.errors import InputError
from models_engine.progress import Progress, silent

MAX_PARTICIPANTS = 100_000
MAX_DROPOUT = 0.95
TRIALS_PER_TRANSACTION = 1200  # few enough that a real participant's save hardly waits


def batch_size(study: Study) -> int:
    """How many people one transaction adds."""
    return max(1, TRIALS_PER_TRANSACTION // study.protocol.trial_count)


def simulate(
    study: Study,
    participants: int,
    model: str = "L2",
    dropout: float = 0,
    seed: int = 0,
    progress: Progress = silent,
) -> int:
    """Add simulated people until `participants` more have finished. Returns how many started."""
    if not 1 <= participants <= MAX_PARTICIPANTS:
        raise InputError(f"The number of participants must be from 1 to {MAX_PARTICIPANTS:,}.")
    if not 0 <= dropout <= MAX_DROPOUT:
        raise InputError(f"The dropout share must be from 0 to {MAX_DROPOUT}, not {dropout}.")
    if seed < 0:
        raise InputError("The seed must not be negative.")
    solve_protocol(study.protocol)  # solve before any lock is held
    # With the count in the seed, a second run adds new people rather than copies of the first.
    rng = np.random.default_rng([seed, _last_number(study)])
    started = finished = 0
    while finished < participants:
        arrivals = min(batch_size(study), participants - finished)
        finished += _run_batch(study, arrivals, model, dropout, rng)
        started += arrivals
        progress(finished, participants)
    return started


def _last_number(study: Study) -> int:
    last = study.participants.filter(source=Source.SIMULATED).aggregate(last=Max("label"))["last"]
    return int(last.removeprefix("sim")) if last else 0


@transaction.atomic
def _run_batch(
    study: Study, arrivals: int, model: str, dropout: float, rng: np.random.Generator
) -> int:
    version = freeze(study)
    protocol = version.protocol
    taken = places_taken(study, Source.SIMULATED)
    seeds = rng.integers(2**48, size=arrivals).tolist()
    people = [take_place(version, Source.SIMULATED, taken, seed) for seed in seeds]
    for number, person in enumerate(people, _last_number(study) + 1):
        person.label, person.origin = f"sim{number:07}", f"simulated from {model}"
    Participant.objects.bulk_create(people)

    choices = simulate_answers(
        predictions_for(study, protocol.cells["goal"])[model].reshape(-1, 2), arrivals, rng
    )
    dropouts = []
    for person, seed, chosen in zip(people, seeds, choices.tolist(), strict=True):
        assert person.cell is not None
        run = Run(person.pk, person.status, person.cell, seed, protocol)
        order = run.plan.trials
        if rng.random() < dropout:
            order = order[: rng.integers(1, len(order))]
            dropouts.append(person.pk)
        for number, check in enumerate(run.plan.checks, 1):
            if check.before <= len(order):
                save_check(run, Check.Kind.ATTENTION, number, check.expected.options * 2)
        given = [
            [RESPONSES[chosen[t.stimulus][t.flipped][AGENTS.index(ask.agent)]] for ask in t.asks]
            for t in order
        ]
        save_answers(run, [Answer(n, values) for n, values in enumerate(given, 1)])
    Participant.objects.filter(pk__in=dropouts).update(holds_until=timezone.now())
    return arrivals - len(dropouts)
