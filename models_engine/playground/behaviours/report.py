"""What the table of many recordings adds up to: its groups, and its agreement with scorers."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from models_engine.errors import InputError
from models_engine.playground.behaviours.agreement import (
    Agreement,
    agreement,
    scored_behaviours,
    subjects_among,
)
from models_engine.playground.behaviours.boris import Observation
from models_engine.playground.behaviours.groups import compare_groups
from models_engine.playground.behaviours.measures import Measures


@dataclass(frozen=True)
class Entry:
    """One recording, with its group and what a person scored on its video, if any."""

    file: str
    measures: Measures
    group: str = ""
    observation: Observation | None = None
    simulated: bool = False

    def about(self) -> dict[str, Any]:
        return {
            "file": self.file,
            "source": "simulated" if self.simulated else "recorded",
            "group": self.group,
            "pairs": len(self.measures.by_pair) // len(self.measures.behaviours),
        }


def summarise(entries: Sequence[Entry], reference: str | None = None) -> dict[str, Any]:
    """`groups` is a `GroupComparison` whose positions are those of `entries`, or else None, and
    `groups_problem` says why. `agreement` has a row for each scored behaviour and each of ours.
    """
    groups, problem = None, None
    try:
        groups = _groups(entries, reference)
    except InputError as error:
        problem = str(error)
    scored = {at: entry for at, entry in enumerate(entries) if entry.observation}
    return {
        "behaviours": list(entries[0].measures.behaviours) if entries else [],
        "groups": groups,
        "groups_problem": problem,
        "agreement": _agreement(scored),
        "scoring_notes": [note for entry in scored.values() for note in _scoring_notes(entry)],
    }


def _groups(entries: Sequence[Entry], reference: str | None) -> dict[str, Any]:
    grouped = [at for at, entry in enumerate(entries) if entry.group]
    recorded = [at for at in grouped if not entries[at].simulated]
    members = defaultdict(list)
    for at in sorted(recorded or grouped, key=lambda at: entries[at].group.casefold()):
        members[entries[at].group].append(at)
    if len(members) < 2:
        raise InputError("A comparison needs recordings in at least two groups.")
    groups = {name: [entries[at].measures for at in own] for name, own in members.items()}
    result = asdict(compare_groups(groups, reference if reference in groups else None))
    for key in ("used", "left_out"):
        result[key] = {name: [members[name][at] for at in own] for name, own in result[key].items()}
    if left_out := [entries[at].file for own in result["left_out"].values() for at in own]:
        result["notes"].append(
            "Left out, being far shorter than the rest or never showing two animals: "
            f"{', '.join(left_out)}."
        )
    if recorded and len(recorded) < len(grouped):
        result["notes"].append("Simulated recordings are not compared with real ones.")
    # The order is given apart, as a database may not keep that of a mapping's keys.
    return result | {"names": list(result["used"]), "simulated": not recorded}


def _agreement(entries: dict[int, Entry]) -> list[dict[str, Any]]:
    observations = {at: entry.observation for at, entry in entries.items() if entry.observation}
    rows = []
    for scored in scored_behaviours(observations.values()):
        for behaviour in next(iter(entries.values())).measures.behaviours:
            each = {
                at: agreement(entries[at].measures, observation, scored, behaviour)
                for at, observation in observations.items()
            }
            pooled = sum(each.values(), Agreement())
            by_recording = [{"position": at, **own.to_dict()} for at, own in each.items()]
            about = {"scored": scored, "behaviour": behaviour}
            rows.append(about | pooled.to_dict() | {"recordings": by_recording})
    return rows


def _scoring_notes(entry: Entry) -> list[str]:
    """Signs that an observation does not line up with its recording."""
    measures, observation, notes = entry.measures, entry.observation, []
    assert observation
    first, last = measures.start, measures.start + measures.duration
    if outside := sum(bout.end < first or bout.start >= last for bout in observation.bouts):
        notes.append(
            f"{outside} of {len(observation.bouts)} scored bouts lie outside the tracks, which run "
            f"from {first:.1f} s to {last:.1f} s of the video, and are left out."
        )
    subjects = {bout.subject for bout in observation.bouts} - {""}
    if unknown := sorted(subjects - subjects_among(measures, observation).keys()):
        notes.append(
            f"No animal is named “{unknown[0]}”, so for that subject’s behaviours a bout by any "
            "animal counts as a match."
        )
    return [f"{entry.file}: {note}" for note in notes]
