"""Labels are not part of what participants were shown."""

from copy import deepcopy
from importlib import import_module

from django.apps import apps

from experiment_app.models import Job
from experiment_app.monitoring.overview import monitor
from experiment_app.protocol.loading import changed
from experiment_app.studies.lifecycle import edit_protocol
from experiment_app.studies.selection import select
from models_engine.planning import builtin_stimuli
from tests.people import SMALL_SET, Visitor, default_protocol


def labelled(stimuli=SMALL_SET, **factors):
    stimuli = deepcopy(stimuli)
    stimuli["mazes"] = {f"the {name}": rows for name, rows in stimuli["mazes"].items()}
    for stimulus in stimuli["stimuli"]:
        stimulus |= {"maze": f"the {stimulus['maze']}", "factors": factors}
    return stimuli


MOVED = SMALL_SET | {"mazes": {"door": ["..#..", ".....", "..#..", "....."]}}


def test_earlier_people_stay_in_the_analysis_and_the_balance(study, owner):
    first = Visitor(study).finished().row
    edit_protocol(study, owner, stimuli=labelled(kind="door"))
    for selection in (select(study), select(study, version=1)):
        assert list(selection.participants) == [first]
        assert selection.protocol.stimulus_set.stimuli[0].factors == {"kind": "door"}
    second = Visitor(study).finished().row
    assert (first.cell, second.cell, second.version.number) == (0, 1, 2)
    assert (select(study).participants.count(), select(study).versions_left_out) == (2, [])
    assert monitor(study, "live").total.usable == 2


def test_another_maze_is_other_stimuli(study, owner):
    Visitor(study).finished()
    edit_protocol(study, owner, stimuli=labelled(kind="door"))
    edit_protocol(study, owner, stimuli=MOVED)
    assert select(study).protocol.stimulus_set.stimuli[0].factors == {"kind": "door"}
    newcomer = Visitor(study).finished().row
    assert (newcomer.cell, list(select(study).participants)) == (0, [newcomer])


def test_a_relabelled_reconstruction_is_still_one():
    protocol = default_protocol(builtin_stimuli("social-goals"))
    assert changed(protocol, stimuli=labelled(protocol.stimuli, mine="yes")).is_reconstruction
    assert not changed(protocol, stimuli=SMALL_SET).is_reconstruction


def test_the_migration_pools_versions_that_the_first_release_kept_apart(study, owner):
    edit_protocol(study, owner, stimuli=labelled(kind="door"))
    edit_protocol(study, owner, stimuli=MOVED)
    versions = study.versions.order_by("number")
    own = [version.protocol.stimulus_set.digest for version in versions]
    versions.filter(number=2).update(stimuli_digest=own[1])
    fit = Job.objects.create(kind="fit", team=study.team, inputs={"stimuli_digest": own[1]})
    import_module("experiment_app.migrations.0003_data").pool_relabelled_stimuli(apps, None)
    assert list(versions.values_list("stimuli_digest", flat=True)) == [own[0], own[0], own[2]]
    assert Job.objects.get(pk=fit.pk).inputs == {"stimuli_digest": own[0]}
