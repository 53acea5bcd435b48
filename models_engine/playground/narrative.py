"""The story in English: a summary, then one or two sentences for each episode."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from models_engine.playground.arrays import NOBODY, Ints
from models_engine.playground.clauses import Stretch
from models_engine.playground.episodes import cut_at_changes, cut_by_relations
from models_engine.playground.game import Game, Role
from models_engine.playground.headings import resting_speeds
from models_engine.playground.motion import Motion
from models_engine.playground.phrases import ROLE_NAMES, name, names, sentence, span, times
from models_engine.playground.relations import Relation, main_pursuer

_PLOTS = {
    Role.PURSUER: "{who} gave chase while {rest} kept away",
    Role.QUARRY: "{who} ran off while {rest} gave chase",
    Role.MIDDLE: "{who} went after it while {rest} kept it away",
}


@dataclass(frozen=True)
class Episode:
    """`text` has {0}, {1}, ... where the objects' names go."""

    start: float
    end: float
    text: str


def summarize(motion: Motion, game: Game, relations: Sequence[Relation], duration: float) -> str:
    """A few sentences on the whole recording."""
    count, most = int(motion.present.any(axis=0).sum()), int(motion.present.sum(axis=1).max())
    if most < 2:
        return "No two objects were in view together for long enough to relate them."
    at_once = f", at most {most} at a time" if most < count else ""
    parts = [f"the recording follows {count} objects for {span(duration)}{at_once}"]
    if game.ball:
        how = "carry" if game.ball.is_carried else "pass"
        parts.append(f"one of them, {name(game.ball.index)}, is a ball that the others {how}")

    if game.role is None:
        overall = Stretch(relations, 0, duration, _is_crowd(motion, game)).action()
        parts.append(f"overall, {overall}" if overall else "nobody approached or avoided anyone")
        if count > 2 and (pursuer := main_pursuer(relations, None)) is not None:
            parts.append(f"{name(pursuer)} did the most pursuing")
    else:
        holder, frames = _longest_holder(game.holders)
        changes = len(game.changes())
        if game.role in _PLOTS:
            others = [player for player in game.players.tolist() if player != holder]
            alone = frames == (game.holders != NOBODY).sum()
            who = name(holder) if alone else "one player at a time"
            rest = "the others" if len(others) > 1 else names(others) if alone else "the other"
            parts.append(_PLOTS[game.role].format(who=who, rest=rest))
        if changes:
            held = span(min(frames * motion.step, duration))
            parts.append(f"{_changed(game, changes)}; {_longest(game, holder)}, {held} in all")
    return " ".join(map(sentence, parts))


def tell(
    motion: Motion, game: Game, relations: Sequence[Relation], duration: float
) -> tuple[Episode, ...]:
    """Episodes that cover the recording. They end where the role changes, if it does."""
    changes = [(motion.time_before(frame), old, new) for frame, old, new in game.changes()]
    ball = game.ball.index if game.ball else NOBODY
    among_players = [r for r in relations if ball not in (r.agent, r.target)]
    if changes or (game.holders != NOBODY).all():
        edges = cut_at_changes([time for time, _, _ in changes], duration)
    else:
        edges = cut_by_relations(among_players, duration, motion.beat)
    resting = motion.present & (motion.speeds < resting_speeds(motion))

    episodes: list[Episode] = []
    for start, end in pairwise(edges):
        first = motion.frame_at(start)
        frames = slice(first, max(motion.frame_at(end), first + 1))
        inside = [(old, new) for time, old, new in changes if start < time <= end]
        idle = [p for p in game.players.tolist() if resting[frames, p].mean() > 0.8]
        holder = _longest_holder(game.holders[frames])[0]
        if len(inside) > 1:
            text = _chapter(game, inside, holder, end - start)
        else:
            stretch = Stretch(among_players, start, end, _is_crowd(motion, game))
            text = _spell(game, stretch, holder, idle, end - start)
            if inside:
                handover = _handover(game, *inside[0])
                text = f"{text}. Then {handover}" if text else handover
        if not text:
            text = _lull(bool(motion.present[frames].any()), 0 < len(idle) == game.players.size)
            if episodes and episodes[-1].text == sentence(text):
                start = episodes.pop().start
        episodes.append(Episode(start, end, sentence(text)))
    return tuple(episodes)


def _is_crowd(motion: Motion, game: Game) -> bool:
    return game.role is None and motion.paces.size > 4


def _spell(game: Game, stretch: Stretch, holder: int, idle: list[int], seconds: float) -> str:
    """What happened while one object had the role, or nobody did."""
    if game.role is Role.MIDDLE:
        passers = names([p for p in game.players.tolist() if p != holder])
        return f"{name(holder)} went after the ball for {span(seconds)} while {passers} passed it"
    if game.role is Role.QUARRY and holder != NOBODY and (chasers := stretch.approaching(holder)):
        ran = "ran with the ball" if game.ball else "ran"
        return f"{name(holder)} {ran} for {span(seconds)}, chased by {names(chasers)}"
    action = stretch.action(idle, holder if game.role is Role.PURSUER else None)
    return action or (f"{name(holder)} had the ball" if game.ball else "")


def _handover(game: Game, old: int, new: int) -> str:
    if game.role is Role.HOLDER:
        return f"the ball went from {name(old)} to {name(new)}"
    if game.role is Role.MIDDLE:
        return f"{name(old)} won it, and {name(new)} went into the middle"
    if game.ball:
        return f"{name(new)} took the ball"
    return f"{name(new)} became {ROLE_NAMES[game.role or Role.PURSUER]}"


def _chapter(game: Game, changes: list[tuple[int, int]], holder: int, seconds: float) -> str:
    """Many changes of the role at once."""
    (old, new), repeats = Counter(changes).most_common(1)[0]
    route = f", most often from {name(old)} to {name(new)}" if repeats > 1 else ""
    return f"{_changed(game, len(changes))} in {span(seconds)}{route}; {_longest(game, holder)}"


def _lull(anyone_present: bool, all_idle: bool) -> str:
    if not anyone_present:
        return "nobody was in view"
    return "nobody moved much" if all_idle else "nobody approached or avoided anyone"


def _changed(game: Game, count: int) -> str:
    if game.ball and game.role is not Role.MIDDLE:
        return f"the ball changed hands {times(count)}"
    return f"{ROLE_NAMES[game.role or Role.PURSUER]} changed {times(count)}"


def _longest(game: Game, holder: int) -> str:
    if game.role is Role.MIDDLE:
        return f"{name(holder)} was in the middle longest"
    if game.ball:
        return f"{name(holder)} had it longest"
    return f"{name(holder)} {'chased' if game.role is Role.PURSUER else 'was chased'} longest"


def _longest_holder(holders: Ints) -> tuple[int, int]:
    """Who has the role in most frames, and in how many."""
    counts = Counter(holders[holders != NOBODY].tolist())
    return counts.most_common(1)[0] if counts else (NOBODY, 0)
