"""What the analysis of one recording found, and its two JSON forms."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields, replace
from typing import TYPE_CHECKING, Any

from models_engine.display import Displayed
from models_engine.playground.frames import story_frame
from models_engine.playground.inference.beliefs import Beliefs
from models_engine.playground.inference.game import GameRole
from models_engine.playground.inference.pursuits import Bout, PursuitTest
from models_engine.playground.inference.relations import RELATION_NAMES, ChanceLevel, Relation
from models_engine.playground.inference.rules import RuleTest
from models_engine.playground.motion.activity import Inactivity
from models_engine.playground.paper.transitions import Transition
from models_engine.playground.wording.narrative import Episode
from models_engine.playground.wording.phrases import rule_evidence, rule_text, state_text

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class RoleChange:
    """`distances` are between each two players, in the trajectory's unit; empty past eight."""

    time: float
    old: int
    new: int
    distances: tuple[float | None, ...]


@dataclass(frozen=True)
class RoleSpell:
    holder: int
    start: float
    end: float


@dataclass(frozen=True)
class Story(Displayed):
    """Objects are indices into `objects`, and stand in text as {0}, {1}, ... until `to_dict`.

    The default method compares `signature` or, for a clip of two, `verbs`. The paper's method
    compares `bigrams`, and pools `transitions` for its location rules. Neither it nor version 0.1
    tested against chance, so their stories have no `pursuit_tests` or `chance_levels`.
    """

    drawn_by = "stories"

    method: str
    objects: tuple[str, ...]
    duration: float
    unit: str
    players: tuple[int, ...]
    ball: int | None
    main_pursuer: int | None
    role: GameRole | None
    role_spells: tuple[RoleSpell, ...]
    role_changes: tuple[RoleChange, ...]
    relations: tuple[Relation, ...]
    rule_tests: tuple[RuleTest, ...]
    summary: str
    episodes: tuple[Episode, ...]
    warnings: tuple[str, ...]
    beliefs: Beliefs
    signature: tuple[float, ...] = ()
    verbs: tuple[float, ...] = ()
    bigrams: tuple[int, ...] = ()
    transitions: tuple[Transition, ...] = ()
    tested_against_chance: bool = False
    pursuit_tests: tuple[PursuitTest, ...] = ()
    chance_levels: tuple[ChanceLevel, ...] = ()
    states: tuple[Inactivity, ...] = ()
    simulated: bool = False

    def to_dict(self, names: Mapping[str, str] | None = None) -> dict[str, Any]:
        """One entry of `narrate --json`. Sentences use `names`; every other field keeps the ids."""
        ids, shown = self.objects, self._shown(names)
        rules = [
            describe_rule(test, self.role, self.unit) for test in self.rule_tests if test.found
        ]
        return {
            "method": self.method,
            "objects": list(ids),
            "names": {key: (names or {}).get(key) or key for key in ids},
            "duration": self.duration,
            "unit": self.unit,
            "ball": None if self.ball is None else ids[self.ball],
            "main_pursuer": None if self.main_pursuer is None else ids[self.main_pursuer],
            "role": self.role and self.role.value,
            "summary": " ".join([self.summary.format(*shown), *(rule["text"] for rule in rules)]),
            "narrative": [
                {"start": episode.start, "end": episode.end, "text": episode.text.format(*shown)}
                for episode in self.episodes
            ],
            "relations": [
                {
                    "agent": ids[relation.agent],
                    "target": ids[relation.target],
                    "relation": RELATION_NAMES[relation.sign],
                    "start": relation.start,
                    "end": relation.end,
                    "confidence": relation.confidence,
                }
                for relation in self.relations
            ],
            "pursuits": [_describe_pursuit(test, ids) for test in self.pursuit_tests if test.found],
            "states": [
                {"object": ids[s.index], "state": s.state, "start": s.start, "end": s.end}
                for s in self.states
            ],
            "role_spells": [
                {"holder": ids[spell.holder], "start": spell.start, "end": spell.end}
                for spell in self.role_spells
            ],
            "role_changes": [
                {"time": change.time, "from": ids[change.old], "to": ids[change.new]}
                for change in self.role_changes
            ],
            "rules": rules,
            "warnings": [warning.format(*shown) for warning in self.warnings],
        }

    def to_frame(
        self, table: str = "relations", names: Mapping[str, str] | None = None
    ) -> "pd.DataFrame":
        """One of `frames.STORY_TABLES`. Sentences use `names`; every other column keeps the ids."""
        return story_frame(self, table, names)

    def belief_curves(self, names: Mapping[str, str] | None = None) -> dict[str, Any]:
        """`{"times": [...], "curves": [{"label", "values"}]}`, as in the paper's Figure 1."""
        shown = self._shown(names)
        return {
            "times": list(self.beliefs.times),
            "curves": [
                {"label": state_text(state).format(*shown), "values": list(values)}
                for state, values in zip(self.beliefs.states, self.beliefs.values, strict=True)
            ],
        }

    def to_stored(self) -> dict[str, Any]:
        """Everything, as JSON types, with each record as a bare list."""
        return {field.name: _as_lists(getattr(self, field.name)) for field in fields(self)}

    @classmethod
    def from_stored(cls, stored: Mapping[str, Any]) -> "Story":
        """The story that `to_stored` was called on."""
        values = {_RENAMED.get(key, key): _as_tuples(value) for key, value in stored.items()}
        for key, record in _RECORDS.items():
            values[key] = tuple(record(*row) for row in values.get(key, ()))
        values["pursuit_tests"] = tuple(
            replace(test, bouts=tuple(Bout(*row) for row in test.bouts))
            for test in values["pursuit_tests"]
        )
        values["beliefs"] = Beliefs(*values["beliefs"])
        values["role"] = values["role"] and GameRole(values["role"])
        return cls(**values)

    def _shown(self, names: Mapping[str, str] | None) -> list[str]:
        """Names for sentences, where a bare number would read as a count."""
        chosen = [(names or {}).get(key) or key for key in self.objects]
        return [f"#{name}" if name.isdigit() else name for name in chosen]


def describe_rule(
    test: RuleTest, role: GameRole | None, unit: str, pooled: bool = False
) -> dict[str, Any]:
    """A found rule as it appears in `narrate --json`."""
    return {
        "kind": test.kind,
        "text": rule_text(test.kind, role),
        "p_value": test.p_value,
        "support": test.support,
        "observed": test.observed,
        "expected": test.expected,
        "evidence": rule_evidence(test, unit, pooled),
    }


def _describe_pursuit(test: PursuitTest, ids: tuple[str, ...]) -> dict[str, Any]:
    return {
        "agent": ids[test.agent],
        "target": ids[test.target],
        "kind": test.kind,
        "seconds": test.seconds,
        "bouts": len(test.bouts),
        "chance_seconds": test.chance_seconds,
        "p_value": test.p_value,
        "intervals": [asdict(bout) for bout in test.bouts],
    }


_RENAMED = {"plot": "signature"}
"""Keys in stories that version 0.1 stored."""
_RECORDS = {
    "pursuit_tests": PursuitTest,
    "chance_levels": ChanceLevel,
    "states": Inactivity,
    "role_spells": RoleSpell,
    "role_changes": RoleChange,
    "relations": Relation,
    "rule_tests": RuleTest,
    "episodes": Episode,
    "transitions": Transition,
}


def _as_lists(value: Any) -> Any:
    if isinstance(value, tuple):
        return [_as_lists(item) for item in value]
    if isinstance(value, GameRole):
        return value.value
    if columns := getattr(value, "__match_args__", None):
        return [_as_lists(getattr(value, column)) for column in columns]
    return value


def _as_tuples(value: Any) -> Any:
    return tuple(map(_as_tuples, value)) if isinstance(value, list) else value
