"""A lab's numbers: behaviours by pair, differences between groups, and agreement with scorers.

docs/behaviours.md describes each measure and its method.
"""

from models_engine.playground.behaviours.agreement import Agreement, agreement, scored_behaviours
from models_engine.playground.behaviours.boris import Observation, ScoredBout, read_boris
from models_engine.playground.behaviours.definition import ChaseDefinition
from models_engine.playground.behaviours.groups import GroupComparison, compare_groups
from models_engine.playground.behaviours.matching import match_observations
from models_engine.playground.behaviours.measures import BEHAVIOURS, Measures, measure

__all__ = [
    "BEHAVIOURS",
    "Agreement",
    "ChaseDefinition",
    "GroupComparison",
    "Measures",
    "Observation",
    "ScoredBout",
    "agreement",
    "compare_groups",
    "match_observations",
    "measure",
    "read_boris",
    "scored_behaviours",
]
