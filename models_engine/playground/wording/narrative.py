"""The story in English: a summary, then one or two sentences for each episode."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from models_engine.playground.inference.game import Game, GameRole
from models_engine.playground.inference.relations import AVOID, Relation, time_held
from models_engine.playground.motion.activity import Inactivity
from models_engine.playground.motion.arrays import NOBODY, length
from models_engine.playground.motion.preparation import Motion
from models_engine.playground.wording.clauses import CHASE, Passage
from models_engine.playground.wording.episodes import MOST_EPISODES, cut_into_episodes, group_turns
from models_engine.playground.wording.phrases import name, names, sentence, span, times
from models_engine.playground.wording.turns import Commentary, turns_of
from models_engine.wording import listed

_GAME_SUMMARIES = {
    GameRole.PURSUER: "{who} gave chase while {rest} kept away",
    GameRole.QUARRY: "{who} ran off while {rest} gave chase",
    GameRole.MIDDLE: "{who} went after it while {rest} kept it away",
}
FEW_OBJECTS = 4
"""Up to this many, the rests and absences of each shape the episodes and are told by name."""
MOSTLY, THROUGHOUT, NOTABLY = 0.8, 0.93, 0.15
"""Shares of an episode."""
SLIVER = 0.4
"""In time scales, how little of an action may spill into an episode without being told there."""
CIRCLED_PATH, CIRCLED_RADIUS_SPREAD, LAP_SHORTFALL = 0.3, 0.35, 0.15
"""One is circled if it travels this share of the other's path, at a distance this steady."""
TOGETHER_ALIGNMENT, TOGETHER_LARGEST_SHARE = 0.85, 0.65
"""A group moves together if its velocities line up, and no one member does most of the moving."""


@dataclass(frozen=True)
class Episode:
    """`text` has {0}, {1}, ... where the objects' names go."""

    start: float
    end: float
    text: str


class Narrator:
    """Puts one recording into words, given its `clauses.actions`, rests and absences.

    `screened` says that the actions were tested against chance, and are those that passed.
    """

    def __init__(
        self,
        motion: Motion,
        game: Game,
        actions: Sequence[Relation],
        states: Sequence[Inactivity],
        duration: float,
        screened: bool,
    ) -> None:
        self._motion, self._game, self._duration = motion, game, duration
        self._states, self._screened = states, screened
        ball = game.ball.index if game.ball else NOBODY
        self._actions = [a for a in actions if ball not in (a.agent, a.target)]
        self._seen = np.flatnonzero(motion.present.any(axis=0)).tolist()
        self._turns = turns_of(motion, game, duration)
        self._commentary = Commentary(game, self._turns, self._actions) if game.changes() else None

    def summary(self, main_pursuer: int | None) -> str:
        """A few sentences on the whole recording."""
        game, count = self._game, len(self._seen)
        most = int(self._motion.present.sum(axis=1).max())
        if count == 1:
            alone = f"the recording shows one object for {span(self._duration)}"
            return f"{sentence(alone)} {sentence(self._quiet(0, self._duration))}"
        if most < 2:
            return "No two objects were in view together for long enough to relate them."
        at_once = f", at most {most} at a time" if most < count else ""
        parts = [f"the recording shows {count} objects for {span(self._duration)}{at_once}"]
        if game.ball:
            how = "carry" if game.ball.is_carried else "pass"
            parts.append(f"{name(game.ball.index)} moves as a ball that the others {how}")
        if game.drive:
            parts.append(f"{names(game.drive.drivers)} drove the others, who gave way")
        elif game.role is None:
            parts += self._without_game(main_pursuer)
        elif game.role in _GAME_SUMMARIES:
            holders = {turn.holder for turn in self._turns} - {NOBODY}
            rest = "the others" if game.players.size > 2 else "the other"
            who = names(list(holders)) if len(holders) == 1 else "one player at a time"
            parts.append(_GAME_SUMMARIES[game.role].format(who=who, rest=rest))
        if self._commentary:
            parts += self._commentary.overview()
        return " ".join(map(sentence, parts))

    def episodes(self) -> tuple[Episode, ...]:
        """Episodes that cover the recording. They end where the role changes, if it does."""
        passages = []
        if self._commentary:
            for turns in group_turns(self._turns, spotlight=self._game.role is not GameRole.HOLDER):
                start, end = turns[0].start, turns[-1].end
                held = any(turn.holder != NOBODY for turn in turns)
                passages.append(
                    (start, end, self._commentary.on(turns) if held else self._text(start, end))
                )
        else:
            drive, scale = self._game.drive, self._motion.time_scale
            actions = [action for action in self._actions if action.sign != AVOID or not drive]
            states = self._states if len(self._seen) <= FEW_OBJECTS else ()
            most = MOST_EPISODES // 3 if drive and self._game.role else MOST_EPISODES
            edges = cut_into_episodes(actions, states, self._duration, scale, most)
            passages = [(start, end, self._text(start, end)) for start, end in pairwise(edges)]

        episodes: list[Episode] = []
        for start, end, text in passages:
            if not self._commentary and episodes and episodes[-1].text == sentence(text):
                start = episodes.pop().start
                text = self._text(start, end)
            episodes.append(Episode(start, end, sentence(text)))
        return tuple(episodes)

    def _without_game(self, main_pursuer: int | None) -> list[str]:
        action = Passage(self._actions, 0, self._duration).text()
        if not self._has_pursuit(0, self._duration):
            action = self._circling(slice(None)) or action
        if not action:
            return [self._quiet(0, self._duration)]
        parts = [action]
        if main_pursuer is not None and len({action.agent for action in self._actions}) > 2:
            parts.append(f"{name(main_pursuer)} did the most pursuing")
        return parts + self._absences(0, self._duration)

    def _text(self, start: float, end: float) -> str:
        """What happened between two times in which the role, if any, did not change hands."""
        if self._game.drive:
            return self._driving(self._game.drive.drivers, start, end) or self._quiet(start, end)
        circling = "" if self._has_pursuit(start, end) else self._circling(self._frames(start, end))
        idle = [k for k, share in self._shares("rest", start, end).items() if share > MOSTLY]
        passage = Passage(self._actions, start, end, SLIVER * self._motion.time_scale)
        if not (action := circling or passage.text(idle)):
            return self._quiet(start, end)
        return "; ".join([action, *self._absences(start, end)])

    def _has_pursuit(self, start: float, end: float) -> bool:
        return any(sign >= CHASE for _, _, sign in time_held(self._actions, start, end))

    def _frames(self, start: float, end: float) -> slice:
        first = self._motion.frame_at(start)
        return slice(first, max(self._motion.frame_at(end), first + 1))

    def _shares(self, state: str, start: float, end: float) -> dict[int, float]:
        """The share of the time that each object spent in a state."""
        shares = dict.fromkeys(self._seen, 0.0)
        for s in self._states:
            if s.state == state and s.start < end and s.end > start and s.index in shares:
                shares[s.index] += (min(s.end, end) - max(s.start, start)) / (end - start)
        return shares

    def _absences(self, start: float, end: float) -> list[str]:
        """A clause on those who were notably out of view, among a few objects."""
        shares = self._shares("absent", start, end) if len(self._seen) <= FEW_OBJECTS else {}
        if gone := [k for k, share in shares.items() if share > THROUGHOUT]:
            return [f"{names(gone)} {_was(gone)} out of view"]
        lasting = {k: span(s * (end - start)) for k, s in shares.items() if s > NOTABLY}
        clauses = [f"{name(k)} was out of view for {seconds}" for k, seconds in lasting.items()]
        return [listed(clauses)] if clauses else []

    def _driving(self, drivers: Sequence[int], start: float, end: float) -> str:
        held, clauses = time_held(self._actions, start, end), []
        for driver in drivers:
            pressed = {t: s for (a, t, sign), s in held.items() if a == driver and sign >= CHASE}
            if (seconds := sum(pressed.values())) > NOTABLY * (end - start):
                chief = [k for k, s in pressed.items() if 2 * s > max(pressed.values())]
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
        laps = int(abs(turned) / (2 * np.pi) + LAP_SHORTFALL)
        paths, radii = self._motion.speeds[frames].sum(axis=0), np.abs(offsets)
        # Darting in and out also adds up to laps, but not at a steady distance.
        if (
            not laps
            or paths.min() >= CIRCLED_PATH * paths.max()
            or np.nanstd(radii) > CIRCLED_RADIUS_SPREAD * np.nanmean(radii)
        ):
            return ""
        return f"{name(int(paths.argmax()))} circled {name(int(paths.argmin()))} {times(laps)}"

    def _quiet(self, start: float, end: float) -> str:
        """What there is to say when nobody approached or avoided anybody."""
        absent, resting = (self._shares(state, start, end) for state in ("absent", "rest"))
        # In a crowd that comes and goes, each is absent nearly throughout.
        most_absent = THROUGHOUT if len(self._seen) <= FEW_OBJECTS else 0.999
        here = [k for k in self._seen if absent[k] <= most_absent]
        in_view = sum(1 - absent[k] for k in here)
        if in_view < 1 - THROUGHOUT or not here:
            return "nobody was in view"
        at_rest = sum(resting[k] for k in here) / in_view
        mostly = "" if at_rest > THROUGHOUT else "mostly "
        if len(here) == 1:
            rested = f", and rested for {span(resting[here[0]] * (end - start))}"
            moved = f"moved about{rested if at_rest > NOTABLY else ''}"
            doing = f"{name(here[0])} {f'was {mostly}at rest' if at_rest > MOSTLY else moved}"
        elif at_rest > MOSTLY:
            nobody, everybody = ("neither", "both") if len(here) == 2 else ("nobody", "all")
            doing = f"{nobody} moved{' much' if mostly else ''}: {everybody} were {mostly}at rest"
        else:
            still = [k for k in here if resting[k] > MOSTLY]
            doing = self._wandering([k for k in here if k not in still], still, start, end)
        return "; ".join([doing, *self._absences(start, end)])

    def _wandering(self, movers: list[int], still: list[int], start: float, end: float) -> str:
        frames, pair = self._frames(start, end), len(movers) + len(still) == 2
        speeds = self._motion.speeds[frames]
        drift = length(np.nansum(self._motion.velocities[frames], axis=1)).sum()
        shared = speeds.max(axis=1).sum() < TOGETHER_LARGEST_SHARE * speeds.sum()
        if drift > TOGETHER_ALIGNMENT * speeds.sum() and shared:
            return f"{'the two' if pair else 'they'} moved along together"
        if still and movers and len(self._seen) <= FEW_OBJECTS:
            return f"{names(movers)} moved about while {names(still)} {_was(still)} at rest"
        nobody = "neither approached nor avoided the other"
        text = nobody if pair else "they moved about, and none approached or avoided another"
        return f"{text} more than chance gives" if self._screened else text


def _was(subjects: Sequence[int]) -> str:
    return "was" if len(subjects) == 1 else "were"
