"""The story in English: a summary, then one or two sentences for each episode."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from models_engine.playground.arrays import NOBODY, length
from models_engine.playground.clauses import Stretch
from models_engine.playground.episodes import MOST_EPISODES, cut_by_relations, group_turns
from models_engine.playground.game import Game, Role
from models_engine.playground.headings import resting_speeds
from models_engine.playground.motion import Motion
from models_engine.playground.phrases import name, names, sentence, span, times
from models_engine.playground.relations import APPROACH, Relation, main_pursuer, time_held
from models_engine.playground.turns import Commentary, turns_of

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


class Narrator:
    """Puts one recording into words."""

    def __init__(
        self, motion: Motion, game: Game, relations: Sequence[Relation], duration: float
    ) -> None:
        self._motion, self._game, self._duration = motion, game, duration
        ball = game.ball.index if game.ball else NOBODY
        self._relations = [r for r in relations if ball not in (r.agent, r.target)]
        self._resting = motion.present & (motion.speeds < resting_speeds(motion))
        self._turns = turns_of(motion, game, duration)
        self._commentary = (
            Commentary(game, self._turns, self._relations) if game.changes() else None
        )

    def summary(self) -> str:
        """A few sentences on the whole recording."""
        present, game = self._motion.present, self._game
        count, most = int(present.any(axis=0).sum()), int(present.sum(axis=1).max())
        if most < 2:
            return "No two objects were in view together for long enough to relate them."
        at_once = f", at most {most} at a time" if most < count else ""
        parts = [f"the recording follows {count} objects for {span(self._duration)}{at_once}"]
        if game.ball:
            how = "carry" if game.ball.is_carried else "pass"
            parts.append(f"{name(game.ball.index)} moves as a ball that the others {how}")
        if game.drive:
            parts.append(f"{names(game.drive.drivers)} drove the others, who gave way")
        elif game.role is None:
            parts += self._overall(count)
        elif game.role in _PLOTS:
            holders = {turn.holder for turn in self._turns} - {NOBODY}
            others = [player for player in game.players.tolist() if player not in holders]
            rest = (
                "the others" if game.players.size > 2 else names(others) if others else "the other"
            )
            who = names(list(holders)) if len(holders) == 1 else "one player at a time"
            parts.append(_PLOTS[game.role].format(who=who, rest=rest))
        if self._commentary:
            parts += self._commentary.overview()
        return " ".join(map(sentence, parts))

    def episodes(self) -> tuple[Episode, ...]:
        """Episodes that cover the recording. They end where the role changes, if it does."""
        told = []
        if self._commentary:
            for turns in group_turns(self._turns, spotlight=self._game.role is not Role.HOLDER):
                start, end = turns[0].start, turns[-1].end
                held = any(turn.holder != NOBODY for turn in turns)
                told.append(
                    (start, end, self._commentary.on(turns) if held else self._text(start, end))
                )
        else:
            telling = [r for r in self._relations if r.sign == APPROACH or not self._game.drive]
            most = 4 if self._game.drive and self._game.role else MOST_EPISODES
            edges = cut_by_relations(telling, self._duration, self._motion.beat, most)
            told = [(start, end, self._text(start, end)) for start, end in pairwise(edges)]

        episodes: list[Episode] = []
        for start, end, text in told:
            if not self._commentary and episodes and episodes[-1].text == sentence(text):
                start = episodes.pop().start
                text = self._text(start, end)
            episodes.append(Episode(start, end, sentence(text)))
        return tuple(episodes)

    def _overall(self, count: int) -> list[str]:
        """What went on in a recording with no game."""
        if circled := self._circling(slice(None)):
            return [circled]
        if not (action := self._stretch(0, self._duration).action()):
            return [self._lull(slice(None))]
        if count == 2:
            return [f"in all, {action}"]
        attendance = self._motion.present.sum() * self._motion.step
        sparse = sum(relation.duration for relation in self._relations) < 0.4 * attendance
        lead = "for the most part they went their own ways, though" if sparse else "in all,"
        pursuer = main_pursuer(self._relations, None)
        if pursuer is None or sparse:
            return [f"{lead} {action}"]
        return [f"{lead} {action}", f"{name(pursuer)} did the most pursuing"]

    def _text(self, start: float, end: float) -> str:
        """What happened between two times in which the role, if any, did not change hands."""
        first, game = self._motion.frame_at(start), self._game
        frames = slice(first, max(self._motion.frame_at(end), first + 1))
        if game.drive:
            return self._driving(game.drive.drivers, start, end) or self._lull(frames)
        idle = [p for p in game.players.tolist() if self._resting[frames, p].mean() > 0.8]
        pursuer = int(game.holders[frames].max()) if game.role is Role.PURSUER else None
        action = self._circling(frames) or self._stretch(start, end).action(idle, pursuer)
        return action or self._lull(frames)

    def _stretch(self, start: float, end: float) -> Stretch:
        paces = self._motion.paces
        crowd = self._game.role is None and paces.size > 4
        strollers = np.flatnonzero(crowd & (paces < 1.5 * np.median(paces)))
        return Stretch(self._relations, start, end, set(strollers.tolist()))

    def _driving(self, drivers: Sequence[int], start: float, end: float) -> str:
        held, clauses = time_held(self._relations, start, end), []
        for driver in drivers:
            pressed = {key[1]: s for key, s in held.items() if key[::2] == (driver, APPROACH)}
            if (seconds := sum(pressed.values())) > 0.15 * (end - start):
                chief = [k for k, s in pressed.items() if s > 0.6 * max(pressed.values())]
                if self._game.role:
                    drove = "kept them moving" if start else "drove the others"
                    text = f"{drove} for {span(seconds)}, pressing hardest on {names(chief)}"
                else:
                    text = f"pressed {names(chief)} for {span(seconds)}"
                clauses.append(f"{name(driver)} {text}")
        return " while ".join(clauses[:2])

    def _circling(self, frames: slice) -> str:
        """For a lone pair, that one went round the other; else ""."""
        if self._motion.paces.size != 2:
            return ""
        offsets = np.diff(self._motion.positions[frames], axis=1)[:, 0] @ (1, 1j)
        turned = np.nansum(np.angle(offsets[1:] * offsets[:-1].conj()))
        laps, paths = int(abs(turned) / (2 * np.pi) + 0.15), self._motion.speeds[frames].sum(axis=0)
        # Darting in and out also adds up to laps, but not at a steady distance.
        radii = np.abs(offsets)
        if (
            not laps
            or paths.min() > 0.3 * paths.max()
            or np.nanstd(radii) > 0.35 * np.nanmean(radii)
        ):
            return ""
        return f"{name(int(paths.argmax()))} circled {name(int(paths.argmin()))} {times(laps)}"

    def _lull(self, frames: slice) -> str:
        """What there is to say when there were no relations."""
        present, speeds = self._motion.present[frames], self._motion.speeds[frames]
        if not present.any():
            return "nobody was in view"
        pair = present.shape[1] == 2
        if self._resting[frames].sum() > 0.8 * present.sum():
            return f"{'neither' if pair else 'nobody'} moved much"
        drift = length(np.nansum(self._motion.velocities[frames], axis=1)).sum()
        if drift > 0.85 * speeds.sum() and speeds.sum(axis=0).max() < 0.65 * speeds.sum():
            return f"{'the two' if pair else 'they'} moved along together"
        if pair:
            return "neither approached nor avoided the other"
        return "they moved about without approaching or avoiding each other"
