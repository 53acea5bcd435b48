"""A game told turn by turn: who had the role, whom they were after, and how each turn ended."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import cycle, pairwise

import numpy as np

from models_engine.playground.inference.game import Game, GameRole
from models_engine.playground.inference.relations import AVOID, Relation, time_held
from models_engine.playground.motion.arrays import NOBODY, runs
from models_engine.playground.motion.preparation import Motion
from models_engine.playground.wording.phrases import name, names, span, times

LONGEST_CHAIN = 4
"""The most turns that are told one by one in a sentence."""
NOTABLE_SHARE = 0.3
"""A target is named if it was approached for this share of a turn."""


@dataclass(frozen=True)
class Turn:
    """`holder` had the role from `start` to `end`, and then `successor` did, or NOBODY."""

    holder: int
    successor: int
    start: float
    end: float

    @property
    def seconds(self) -> float:
        return self.end - self.start


@dataclass(frozen=True)
class _Voice:
    """The words of one kind of game: {a} has the role for a time {t}, and {b} has it next.

    `verb` is what {a} did to {b} to end a `turn`, and `events` is a name for many such endings.
    `what` is the thing that passes from one to the next, and `doing` is how a turn is spent.
    """

    verb: str
    events: str
    what: str
    doing: str
    turn: str
    endings: tuple[str, ...]


_TAG = _Voice(
    verb="caught",
    events="catches",
    what="the chase",
    doing="as the chaser",
    turn="chase",
    endings=(
        "{a} went after {b} and caught up after {t}",
        "it took {a} {t} to catch {b}",
        "{a} ran {b} down in {t}",
    ),
)
_RELIEF = _Voice(
    verb="handed over to",
    events="changes of chaser",
    what="the chase",
    doing="as the chaser",
    turn="chase",
    endings=(
        "{a} was the chaser for {t}, until {b} took over",
        "after {t} as the chaser, {a} gave way to {b}",
    ),
)
_FLIGHT = _Voice(
    verb="handed over to",
    events="changes of quarry",
    what="the lead",
    doing="being chased",
    turn="run",
    endings=(
        "the others chased {a} for {t}, then turned on {b}",
        "{a} was chased for {t}, until {b} became the target",
    ),
)
_TACKLE = _Voice(
    verb="lost the ball to",
    events="changes of possession",
    what="the ball",
    doing="with the ball",
    turn="run",
    endings=(
        "{a} ran with the ball for {t} before {b} took it",
        "{a} held the others off for {t}, then lost the ball to {b}",
        "{b} took the ball from {a} after a chase of {t}",
    ),
)
_INTERCEPTION = _Voice(
    verb="won the ball from",
    events="interceptions",
    what="the turn in the middle",
    doing="in the middle",
    turn="spell",
    endings=(
        "{a} was in the middle for {t} before winning the ball from {b}",
        "the others kept the ball from {a} for {t}, until {b} lost it and went into the middle",
        "it took {a} {t} to get the ball and send {b} into the middle",
    ),
)
_PASS = _Voice(
    verb="passed to",
    events="passes",
    what="the ball",
    doing="on the ball",
    turn="spell",
    endings=(
        "{a} had the ball, and {t} later it was with {b}",
        "{a} took {t} to get the ball to {b}",
    ),
)


def turns_of(motion: Motion, game: Game, duration: float) -> list[Turn]:
    """Turns that cover the recording. Where nobody has the role, the holder is NOBODY."""
    spells = runs(game.holders)
    successors = [holder for holder, _, _ in spells[1:]] + [NOBODY]
    edges = [0.0, *(motion.time_before(start) for _, start, _ in spells[1:]), duration]
    return [
        Turn(holder, NOBODY if holder == NOBODY else successors[k], edges[k], edges[k + 1])
        for k, (holder, _, _) in enumerate(spells)
    ]


class Commentary:
    """Sentences on a game whose role changes hands. Like events are worded differently in turn."""

    def __init__(self, game: Game, turns: Sequence[Turn], relations: Sequence[Relation]) -> None:
        self._game, self._relations, self._voice = game, relations, _voice_of(game)
        self._turns = [turn for turn in turns if turn.holder != NOBODY]
        self._end = turns[-1].end
        self._ended = [turn for turn in turns if turn.successor != NOBODY]
        self._longest = max(self._ended, key=lambda turn: turn.seconds)
        self._endings = cycle(self._voice.endings)
        self._chains = cycle((self._relay, self._route, self._opener))
        self._digests = cycle((self._favourite, self._busiest, self._slowest))

    def overview(self) -> list[str]:
        """The whole game in a few sentences."""
        voice, ended = self._voice, self._ended
        if len(ended) <= LONGEST_CHAIN:
            parts = [self._relay(ended)]
        else:
            count = f"there were {len(ended)} {voice.events}: {self._favourite(ended)}"
            parts = [count, self._busiest(self._turns), self._slowest(ended)]
        had_it = {turn.holder for turn in self._turns}
        spared = [player for player in self._game.players.tolist() if player not in had_it]
        if spared and len(spared) < len(had_it) and voice is _TAG:
            parts.append(f"{names(spared)} never got caught")
        return parts

    def on(self, turns: Sequence[Turn]) -> str:
        """One episode of consecutive turns, of which at least one has a holder."""
        ended = [turn for turn in turns if turn.successor != NOBODY]
        held = [turn for turn in turns if turn.holder != NOBODY]
        if len(held) == 1 or not ended:
            return self._single(max(held, key=lambda turn: turn.seconds))
        seconds, players = span(turns[-1].end - turns[0].start), {t.holder for t in held}
        players |= {turn.successor for turn in ended}
        if len(players) == 2 and len(ended) > 1:
            way = f"back and forth between {names(list(players))}"
            return f"{self._voice.what} went {way}, {times(len(ended))} in {seconds}"
        if len(ended) == len(held) <= LONGEST_CHAIN and len(held) == len(turns):
            return next(self._chains)(ended)
        if len(ended) == 1:
            return self._single(ended[0])
        return f"over {len(ended)} {self._voice.events} in {seconds}, {next(self._digests)(ended)}"

    def _single(self, turn: Turn) -> str:
        a, b, t = name(turn.holder), name(turn.successor), span(turn.seconds)
        held = time_held(self._relations, turn.start, turn.end)
        least = NOTABLE_SHARE * turn.seconds
        aims = [key[:2] for key, seconds in held.items() if key[2] != AVOID and seconds > least]
        chased = [target for agent, target in aims if agent == turn.holder]
        if self._game.role is not GameRole.PURSUER:
            chased = []
        if turn.successor == NOBODY:
            which = "last" if turn.end == self._end else "next"
            after = f", mostly after {name(chased[0])}" if chased else ""
            return f"{a} spent the {which} {t} {self._voice.doing}{after}"
        if chased and self._voice is _RELIEF:
            text = f"{a} went after {names(chased)}, and {t} later {b} took over"
        elif decoys := [target for target in chased if target != turn.successor]:
            text = f"{a} went after {names(decoys)}, but after {t} caught {b} instead"
        else:
            text = next(self._endings).format(a=a, b=b, t=t)
        pressing = [agent for agent, target in aims if target == turn.holder]
        if pressing and self._voice is _PASS:
            text += f", under pressure from {names(pressing)}"
        if turn is self._longest and len(self._ended) > 2:
            return f"in the longest {self._voice.turn}, {text}"
        return text

    def _event(self, turn: Turn) -> str:
        return f"{name(turn.holder)} {self._voice.verb} {name(turn.successor)}"

    def _relay(self, turns: Sequence[Turn]) -> str:
        text, verb = self._event(turns[0]), self._voice.verb.replace("the ball", "it")
        for last, turn in pairwise(turns):
            subject = ", who" if turn.holder == last.successor else f"; later {name(turn.holder)}"
            text += f"{subject} {verb} {name(turn.successor)}"
        return text

    def _route(self, turns: Sequence[Turn]) -> str:
        stops = [turns[0].holder, *(turn.successor for turn in turns)]
        legs = [
            f"{'back ' * (stop in stops[:k])}to {name(stop)}" for k, stop in enumerate(stops) if k
        ]
        way = f"from {name(stops[0])} {', '.join(legs[:-1])} and then {legs[-1]}"
        return f"in {span(turns[-1].end - turns[0].start)}, {self._voice.what} went {way}"

    def _opener(self, turns: Sequence[Turn]) -> str:
        first, *later = turns
        return f"{self._event(first)} after {span(first.seconds)}. Then {self._relay(later)}"

    def _favourite(self, turns: Sequence[Turn]) -> str:
        routes = Counter((turn.holder, turn.successor) for turn in turns)
        ((old, new), count), *_ = routes.most_common()
        if count == 1:
            return self._quickest(turns)
        reverse = routes[new, old]
        back = f", and {name(new)} did the same to {name(old)} {times(reverse)}" if reverse else ""
        return f"{name(old)} {self._voice.verb} {name(new)} {times(count)}{back}"

    def _quickest(self, turns: Sequence[Turn]) -> str:
        turn = min(turns, key=lambda turn: turn.seconds)
        return f"{self._event(turn)} after only {span(turn.seconds)}"

    def _busiest(self, turns: Sequence[Turn]) -> str:
        seconds = np.bincount([turn.holder for turn in turns], [turn.seconds for turn in turns])
        holder = name(int(seconds.argmax()))
        return f"{holder} spent the most time {self._voice.doing}, {span(seconds.max())} in all"

    def _slowest(self, turns: Sequence[Turn]) -> str:
        turn = max(turns, key=lambda turn: turn.seconds)
        return (
            f"the longest {self._voice.turn}, {span(turn.seconds)}, ended when {self._event(turn)}"
        )


def _voice_of(game: Game) -> _Voice:
    """Nobody is said to be caught unless the role was found to pass on contact."""
    if game.role is GameRole.PURSUER:
        return _TAG if game.swaps_on_contact else _RELIEF
    if game.role is GameRole.QUARRY:
        return _TACKLE if game.ball else _FLIGHT
    return _INTERCEPTION if game.role is GameRole.MIDDLE else _PASS
