"""The box world's planners, slowly and obviously: recursion over frames, from the rules."""

import math
from functools import cache

from models_engine.stimuli.boxes_rules import legal_frames


def softmax(values, beta):
    best = max(values.values())
    weights = {option: math.exp(beta * (value - best)) for option, value in values.items()}
    return {option: weight / sum(weights.values()) for option, weight in weights.items()}


def mean(policy, worth):
    return sum(probability * worth(option) for option, probability in policy.items())


class Reference:
    """b with one goal. Steps count from 1, and in each a moves and then b acts."""

    def __init__(self, world, sign, beta, seeker_beta, idle):
        self.world, self.sign, self.bonus, self.idle = world, sign, world.steps_allowed, idle
        self.beta, self.seeker_beta = beta, seeker_beta
        for name in ("path_length", "b_actions", "b_values", "a_values", "b_worth", "a_worth"):
            setattr(self, name, cache(getattr(self, name)))

    def path_length(self, start, boxes):
        reached = {start}
        for steps in range(self.world.rows * self.world.columns):
            if self.world.target in reached:
                return steps
            reached |= {to for at in reached for to in self.world.neighbours(at) if to not in boxes}
        return math.inf

    def distance(self, a, boxes):
        clear = min(self.path_length(a, ()), self.world.rows * self.world.columns)
        return min(self.path_length(a, boxes), clear + self.world.steps_allowed)

    def a_moves(self, now):
        beside = [square for square in self.world.neighbours(now.a) if square not in now.boxes]
        return [now._replace(a=square) for square in (now.a, *beside)]

    def b_actions(self, now):
        frames = legal_frames(self.world, self.world.frames_per_step, now)
        return [frame for frame in frames if frame.a == now.a]

    def a_policy(self, depth, step, now):
        if depth == 2:
            return softmax(self.a_values(step, now), self.seeker_beta)
        nearness = {moved: -self.distance(moved.a, now.boxes) for moved in self.a_moves(now)}
        return softmax(nearness, self.seeker_beta)

    def b_policy(self, depth, step, moved):
        return softmax(self.b_values(depth, step, moved), self.beta)

    def a_values(self, step, now):
        """Of each move, to an a who foresees a b of depth 1."""

        def onward(moved):
            if moved.a == self.world.target:
                return self.bonus
            return mean(self.b_policy(1, step, moved), lambda after: self.a_worth(step + 1, after))

        return {moved: onward(moved) - 1 for moved in self.a_moves(now)}

    def a_worth(self, step, now):
        if step > self.world.steps_allowed:
            return -self.distance(now.a, now.boxes)
        return mean(self.a_policy(2, step, now), self.a_values(step, now).get)

    def b_values(self, depth, step, moved):
        return {
            after: self.b_worth(depth, step + 1, after) - (after != moved)
            for after in self.b_actions(moved)
        }

    def b_worth(self, depth, step, now):
        def onward(moved):
            if moved.a == self.world.target:
                return self.sign * self.bonus
            return mean(self.b_policy(depth, step, moved), self.b_values(depth, step, moved).get)

        if step > self.world.steps_allowed:
            return self.sign * -self.distance(now.a, now.boxes)
        return mean(self.a_policy(depth, step, now), onward) - self.sign

    def likelihood(self, depth, number, before, after):
        """Of what b did to make the frame with this number."""
        if after.a == self.world.target or "b" not in self.world.movers(number):
            return 1
        a = before.a if after.a in before.boxes else after.a
        moved, after = before._replace(a=a), after._replace(a=a)
        policy = self.b_policy(depth, number // self.world.frames_per_step, moved)
        return (1 - self.idle) * policy[after] + self.idle * (after == moved)


def probability_of_helping(episode, depth, parameters):
    """At the start and after each frame."""
    helper, hinderer = (Reference(episode.world, sign, **parameters) for sign in (1, -1))
    odds = [1]
    for number in range(1, len(episode.frames)):
        seen = depth, number, episode.frames[number - 1], episode.frames[number]
        odds.append(odds[-1] * helper.likelihood(*seen) / hinderer.likelihood(*seen))
    return [each / (1 + each) for each in odds]
