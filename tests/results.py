"""A small study whose stimuli separate the models, and answers to it."""

import json
from io import StringIO

from django.core.management import call_command

from experiment_app.models import Participant, Trial
from experiment_app.studies.lifecycle import freeze
from models_engine.planning import parse_stimuli

PATHS = {
    "meet": {"a": [[2, 0], [2, 1], [2, 2]], "b": [[2, 6], [2, 5], [2, 4]]},
    "part": {"a": [[2, 2], [2, 1], [2, 0]], "b": [[2, 4], [2, 5], [2, 6]]},
    "chase": {"a": [[2, 0], [2, 1], [2, 2]], "b": [[2, 3], [2, 4], [2, 5]]},
}
MAZES = {"open": [".......", "##.####", "......."], "split": [".......", ".#####.", "......."]}


def crossed_set(rename=str):
    """Three movements in two mazes."""
    stimuli = [
        {
            "id": rename(f"{movement}-{maze}"),
            "maze": maze,
            "factors": {"movement": rename(movement), rename("maze"): maze},
            **paths,
        }
        for movement, paths in PATHS.items()
        for maze in MAZES
    ]
    return parse_stimuli({"mazes": MAZES, "stimuli": stimuli})


def store(study, label, trials, source="imported", status="finished", **fields):
    """Store a participant whose trials are dictionaries of Trial's fields."""
    person = Participant.objects.create(
        study=study,
        version=freeze(study),
        source=source,
        label=label,
        status=status,
        answered=len(trials),
        **fields,
    )
    Trial.objects.bulk_create(Trial(participant=person, **trial) for trial in trials)
    return person


def command(*arguments):
    """A command's standard output and standard error."""
    out, err = StringIO(), StringIO()
    call_command(*arguments, stdout=out, stderr=err)
    return out.getvalue(), err.getvalue()


def analyze(study, *options):
    def refuse(constant):
        raise AssertionError(f"{constant} is not JSON")

    return json.loads(command("analyze", study.slug, "--json", *options)[0], parse_constant=refuse)


def many_mazes(count):
    """A stimulus set's content: one agent's step, under `count` ids."""
    clips = [{"id": f"s{n}", "maze": "open", "a": [[0, 0], [0, 1]]} for n in range(count)]
    return {"mazes": {"open": ["...", "..."]}, "stimuli": clips}
