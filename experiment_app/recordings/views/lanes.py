"""The timeline's rows below those of the story: the lab's own chase, and what a person scored."""

from collections import defaultdict
from typing import Any

from experiment_app.models import Analysis, Scoring
from experiment_app.recordings.behaviours import measures_of
from experiment_app.recordings.playback import TIMELINE_ROWS
from experiment_app.recordings.scoring import observation_of
from models_engine.errors import InputError
from models_engine.playground.behaviours import scored_behaviours
from models_engine.playground.behaviours.measures import DEFINED_CHASE

Lane = dict[str, Any]
"""`Lane` in static/js/recordings/types.js."""


def lanes_of(analysis: Analysis) -> tuple[list[Lane], int]:
    """The lanes that fit, and how many more there are."""
    defined, scored = _defined(analysis), _scored(analysis)
    shown = [*defined[: TIMELINE_ROWS // 3], *scored][:TIMELINE_ROWS]
    return shown, len(defined) + len(scored) - len(shown)


def _defined(analysis: Analysis) -> list[Lane]:
    chase = analysis.recording.collection.chase
    if not chase:
        return []
    try:
        measures = measures_of(analysis, chase)
    except InputError:  # the table's page measures it, or says why it cannot
        return []
    by_agent: dict[int, list[list[float]]] = defaultdict(list)
    for entry in measures.of(DEFINED_CHASE):
        by_agent[entry.agent] += entry.bouts.tolist()
    return [
        {"kind": "defined", "name": measures.names[agent], "bouts": bouts}
        for agent, bouts in sorted(by_agent.items(), key=lambda item: -len(item[1]))
    ]


def _scored(analysis: Analysis) -> list[Lane]:
    scoring = Scoring.objects.filter(recording=analysis.recording).first()
    if scoring is None:
        return []
    assert analysis.facts
    start = analysis.facts.get("start", 0) if scoring.start is None else scoring.start
    observation = observation_of(scoring)
    order = {
        name.casefold(): (at, name) for at, name in enumerate(scored_behaviours([observation]))
    }
    rows = defaultdict(list)
    for bout in observation.bouts:
        key = *order[bout.behaviour.casefold()], bout.subject
        rows[key].append([round(bout.start - start, 3), round(bout.end - start, 3)])
    return [
        {"kind": "scored", "name": f"{subject}: {name}" if subject else name, "bouts": bouts}
        for (_, name, subject), bouts in sorted(rows.items())
    ]
