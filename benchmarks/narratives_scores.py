"""Scores of stories against the truth. Both are shaped like an entry of `narrate --json`."""

from collections.abc import Iterable, Sequence
from itertools import product
from typing import Any

import numpy as np

from models_engine.playground.motion.arrays import Floats, Ints

Entry = dict[str, Any]
Pairs = Sequence[tuple[Entry, Entry]]
"""(story, truth)"""


def relation_f1(pairs: Pairs) -> float:
    """Macro-F1 over approach, avoid and neutral, for all ordered pairs at 5 Hz, pooled."""
    confusion = np.zeros((3, 3))
    for story, truth in pairs:
        told, true = (_sampled(e, truth["objects"], story["duration"]) for e in (story, truth))
        confusion += np.bincount(3 * true + told, minlength=9).reshape(3, 3)
    totals = confusion.sum(axis=0) + confusion.sum(axis=1)
    return float((2 * confusion.diagonal()[totals > 0] / totals[totals > 0]).mean())


def role_change_f1(pairs: Pairs) -> float:
    """A change counts when `from` and `to` match within a second; each is matched once."""
    matched = total = 0
    for story, truth in pairs:
        unmatched = list(story["role_changes"])
        total += len(unmatched) + len(truth["role_changes"])
        for true in truth["role_changes"]:
            for told in unmatched:
                same = (told["from"], told["to"]) == (true["from"], true["to"])
                if same and abs(told["time"] - true["time"]) <= 1:
                    unmatched.remove(told)
                    matched += 1
                    break
    return 2 * matched / max(total, 1)


def rules_found(pairs: Pairs, that_hold: bool) -> tuple[int, int]:
    """How many of the rules that hold (or do not) were reported, and how many there are."""
    reported = [
        any(rule["kind"] == kind for rule in story["rules"])
        for story, truth in pairs
        for kind, holds in truth["rules"].items()
        if holds is that_hold
    ]
    return sum(reported), len(reported)


def top_five(
    similarity: Floats, labels: Sequence[object], among: Iterable[int] | None = None
) -> float:
    """The share of each recording's five most similar that have its label.

    Ties are broken at random, since recordings are listed label by label.
    """
    shuffle = np.random.default_rng(0).permutation(len(labels))
    hits = []
    for index in range(len(labels)) if among is None else among:
        order = shuffle[np.argsort(-similarity[index, shuffle], kind="stable")]
        hits += [labels[other] == labels[index] for other in order[order != index][:5]]
    return float(np.mean(hits))


def net_approach(story: Entry, agent: str, weighted: bool = False) -> float:
    """Seconds that one object spent approaching less those avoiding, times confidence if asked."""
    return float(
        sum(
            (r["end"] - r["start"])
            * (1 if r["relation"] == "approach" else -1)
            * (r["confidence"] if weighted else 1)
            for r in story["relations"]
            if r["agent"] == agent
        )
    )


def approach_seconds(story: Entry) -> Floats:
    """How long each object spent approaching, summed over its targets."""
    seconds = np.zeros(len(story["objects"]))
    for r in story["relations"]:
        if r["relation"] == "approach":
            seconds[story["objects"].index(r["agent"])] += r["end"] - r["start"]
    return seconds


def herding_f1(pairs: Pairs) -> float:
    """F1, over labelled frames and both herders, of "this herder is approaching this cow"."""
    right = total = 0
    for (story, truth), herder in product(pairs, ("herder1", "herder2")):
        times, true = np.array(truth["t"]), np.array(truth[f"{herder}_target"])
        told = np.zeros_like(true)
        for r in story["relations"]:
            if (r["agent"], r["relation"], r["target"][:3]) == (herder, "approach", "cow"):
                told[(times >= r["start"]) & (times < r["end"])] = int(r["target"][3:])
        right += int(((told == true) & (true > 0)).sum())
        total += int((told > 0).sum() + (true > 0).sum())
    return 2 * right / max(total, 1)


def _sampled(entry: Entry, objects: list[str], duration: float) -> Ints:
    times = np.arange(0, duration, 0.2) + 1e-6
    states = np.zeros((times.size, len(objects), len(objects)), np.intp)
    for relation in entry["relations"]:
        span = slice(*np.searchsorted(times, (relation["start"], relation["end"])))
        pair = objects.index(relation["agent"]), objects.index(relation["target"])
        states[span, *pair] = 1 if relation["relation"] == "approach" else 2
    return states[:, ~np.eye(len(objects), dtype=bool)].ravel()
