"""Many stories together: groups, suggested labels, pooled rules and the paper's three tables."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations
from string import ascii_uppercase
from typing import Any

import numpy as np

from models_engine.errors import InputError
from models_engine.playground.inference.rules import pool
from models_engine.playground.paper.locations import CENTIMETRES, LocationRule, location_rules
from models_engine.playground.similarity.scores import compare
from models_engine.playground.story import Story, describe_rule
from models_engine.playground.wording.phrases import name, names, state_text

ALIKE = 0.5
"""The similarity from which two recordings count as the same activity."""
TOP = 5
MOST_LOCATION_RULES = 10


class Collection:
    """Stories told by one method, each with the researcher's label or None.

    Recordings are referred to by their position in `stories`. Every result is made of JSON types.
    """

    def __init__(
        self, stories: Sequence[Story], labels: Sequence[str | None] | None = None
    ) -> None:
        if labels is not None and len(labels) != len(stories):
            raise InputError(f"There are {len(stories)} stories but {len(labels)} labels.")
        self.stories = tuple(stories)
        self.labels = tuple(label or None for label in labels or [None] * len(stories))
        self.similarity = compare(stories)
        self._members = {
            label: [k for k, other in enumerate(self.labels) if other == label]
            for label in dict.fromkeys(self.labels)
            if label
        }

    def most_similar(self, index: int, count: int = TOP) -> list[int]:
        """The other recordings most like this one, the most alike first."""
        order = np.argsort(-self.similarity[index], kind="stable")
        return [int(k) for k in order[order != index][:count]]

    def groups(self) -> list[list[int]]:
        """Recordings that are alike on average (average linkage), the largest group first."""
        if len(self.stories) < 2:
            return [[0]] if self.stories else []
        # Imported here because it takes longer than narrating a game does.
        from scipy.cluster.hierarchy import fcluster, linkage

        distances = 1 - self.similarity[np.triu_indices(len(self.stories), 1)].astype(np.float64)
        clusters = fcluster(linkage(distances, "average"), 1 - ALIKE, "distance")
        groups = [np.flatnonzero(clusters == cluster).tolist() for cluster in np.unique(clusters)]
        return sorted(groups, key=lambda group: (-len(group), group[0]))

    def suggest_label(self, index: int) -> str | None:
        """A vote of the five most similar labelled others, or None for "unlike any".

        Only those that are alike may vote, and the more alike, the more a vote weighs.
        """
        labelled = [k for k in self.most_similar(index, len(self.stories)) if self.labels[k]]
        votes: dict[str | None, float] = defaultdict(float)
        for other in labelled[:TOP]:
            if self.similarity[index, other] >= ALIKE:
                votes[self.labels[other]] += (self.similarity[index, other] - ALIKE) ** 2
        return max(votes, key=votes.__getitem__, default=None)

    def table_one(self) -> dict[str, Any]:
        """Mean similarity between labels, leaving out each recording's similarity to itself."""

        def mean(rows: list[int], columns: list[int]) -> float | None:
            block = self.similarity[np.ix_(rows, columns)]
            values = block[np.not_equal.outer(rows, columns)]
            return float(values.mean()) if values.size else None

        groups = self._members.values()
        means = [[mean(rows, columns) for columns in groups] for rows in groups]
        return {"labels": list(self._members), "similarity": means}

    def table_two(self) -> list[dict[str, Any]]:
        """For each label, the share of its recordings' five most similar that have it too.

        Unlabelled recordings are left out. `best` is the most that so few recordings allow, and
        `chance` is what picking at random gives.
        """
        others = sum(map(len, self._members.values())) - 1
        rows = []
        for label, members in self._members.items() if others > 0 else ():
            hits = 0
            for member in members:
                ranked = [self.labels[k] for k in self.most_similar(member, len(self.stories))]
                hits += [other for other in ranked if other][:TOP].count(label)
            picks = min(TOP, others)
            rows.append(
                {
                    "label": label,
                    "recordings": len(members),
                    "rate": hits / (picks * len(members)),
                    "best": min(len(members) - 1, picks) / picks,
                    "chance": (len(members) - 1) / others,
                }
            )
        return rows

    def table_three(self, index: int) -> dict[str, Any]:
        """Mean distances between players at each change of role, in this and like recordings.

        Players are lettered in the order of their file. Recordings with another number of
        players, or in a unit that cannot be converted, are left out.
        """
        story = self.stories[index]
        pooled = [
            k for k in self.pool_of(index) if len(self.stories[k].players) == len(story.players)
        ]
        seen = defaultdict(list)
        for other in (self.stories[k] for k in pooled):
            for change in (change for change in other.role_changes if change.distances):
                key = other.players.index(change.old), other.players.index(change.new)
                seen[key].append(np.array(change.distances, float) * _conversion(other, story))
        rows = [
            {
                "from": ascii_uppercase[old],
                "to": ascii_uppercase[new],
                "count": len(distances),
                "distances": np.ma.masked_invalid(distances).mean(axis=0).tolist(),
            }
            for (old, new), distances in sorted(seen.items())
        ]
        letters = ascii_uppercase[: len(story.players) if rows else 0]
        pairs = [first + second for first, second in combinations(letters, 2)]
        return {"recordings": pooled, "unit": story.unit, "pairs": pairs, "rows": rows}

    def pool_of(self, index: int) -> list[int]:
        """This recording and its five most similar, as far as their units agree.

        The paper's method takes all five. The default method takes only those that are alike.
        """
        story = self.stories[index]
        return [index] + [
            k
            for k in self.most_similar(index)
            if _conversion(self.stories[k], story)
            and (story.method == "paper" or self.similarity[index, k] >= ALIKE)
        ]

    def pooled_rules(self, index: int) -> list[dict[str, Any]]:
        """The rules that hold over `pool_of(index)`, shaped like those of `narrate --json`."""
        story, others = self.stories[index], [self.stories[k] for k in self.pool_of(index)]
        by_kind = defaultdict(list)
        for other in others:
            for test in other.rule_tests:
                by_kind[test.kind].append(test.scaled(_conversion(other, story)))
        pooled = [test for test in map(pool, by_kind.values()) if test.found]
        located = location_rules(change for other in others for change in other.transitions)
        return [describe_rule(test, story.role, story.unit, pooled=True) for test in pooled] + [
            _describe_location(rule) for rule in located[:MOST_LOCATION_RULES]
        ]


def _conversion(source: Story, target: Story) -> float:
    """The factor from one story's unit to another's, or 0 if there is none."""
    if source.unit in CENTIMETRES and target.unit in CENTIMETRES:
        return CENTIMETRES[source.unit] / CENTIMETRES[target.unit]
    return float(source.unit == target.unit)


def _describe_location(rule: LocationRule) -> dict[str, Any]:
    begun = tuple(set(rule.after) - set(rule.before))
    ended = tuple(set(rule.before) - set(rule.after))
    event = f"it begins that {state_text(begun)}" if begun else f"it ends that {state_text(ended)}"
    if len(rule.objects) == 2:
        fact, measure = f"{names(rule.objects)} are close", "Mean distance"
    else:
        fact, measure = f"{name(rule.objects[0])} is in the same place", "Standard deviation"
    return {
        "kind": "location",
        "text": f"When {event}, {fact}.".format(*ascii_uppercase),
        "p_value": None,
        "support": rule.support,
        "evidence": f"{measure} {rule.centimetres:.0f} cm; changes of this kind: {rule.support}.",
    }
