"""The box world's planners, slowly and obviously: recursion over frames, from the rules."""

import math
from dataclasses import replace
from functools import cache

from models_engine.stimuli.boxes_rules import legal_frames


def softmax(values, beta):
    best = max(values.values())
    weights = {option: math.exp(beta * (value - best)) for option, value in values.items()}
    return {option: weight / sum(weights.values()) for option, weight in weights.items()}


class Reference:
    """b with one goal. `number` is that of the frame about to be made from `now`."""

    def __init__(self, world, sign, beta, seeker_beta, bonus, effort, lapse):
        self.world, self.sign, self.bonus, self.effort = world, sign, bonus, effort
        self.beta, self.seeker_beta, self.lapse = beta, seeker_beta, lapse
        for name in ("path_length", "b_actions", "b_values", "a_values"):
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

    def a_moves(self, number, now):
        beside = self.world.neighbours(now.a) if "a" in self.world.movers(number) else []
        return [now.a, *(square for square in beside if square not in now.boxes)]

    def b_actions(self, number, now):
        """Frames in which only b has acted. When both move, b may try whatever a could allow."""
        world = self.world
        if world.turns == "alternating":
            return [each for each in legal_frames(world, number, now) if each.a == now.a]
        annex = {((world.rows - 1, n), (world.rows, n)) for n in range(world.columns)}
        wider, away = (
            replace(world, rows=world.rows + 1, walls=world.walls | annex),
            (world.rows, 0),
        )
        frames = legal_frames(wider, number, now._replace(a=away))
        return [each._replace(a=now.a) for each in frames if each.a == away]

    def result(self, now, action, a):
        return (now if a in action.boxes else action)._replace(a=a)

    def step_cost(self, number):
        return 1 if "a" in self.world.movers(number) else 0

    def final_reward(self, number, now):
        """a's, or None if the episode goes on."""
        if now.a == self.world.target:
            return self.bonus
        if self.world.steps_left(number) < 0:
            return -self.distance(now.a, now.boxes)
        return None

    def a_policy(self, depth, number, now):
        if depth == 2:
            return softmax(self.a_values(number, now), self.seeker_beta)
        nearness = {a: -self.distance(a, now.boxes) for a in self.a_moves(number, now)}
        return softmax(nearness, self.seeker_beta)

    def a_values(self, number, now):
        def worth(after):
            end = self.final_reward(number + 1, after)
            return max(self.a_values(number + 1, after).values()) if end is None else end

        expected = softmax(self.b_values(1, number, now), self.beta)
        return {
            a: sum(p * worth(self.result(now, action, a)) for action, p in expected.items())
            - self.step_cost(number)
            for a in self.a_moves(number, now)
        }

    def b_values(self, depth, number, now):
        def worth(after):
            end = self.final_reward(number + 1, after)
            if end is None:
                return max(self.b_values(depth, number + 1, after).values())
            return self.sign * end

        expected = self.a_policy(depth, number, now)
        return {
            action: sum(p * worth(self.result(now, action, a)) for a, p in expected.items())
            - self.sign * self.step_cost(number)
            - self.effort * (action != now)
            for action in self.b_actions(number, now)
        }

    def likelihood(self, depth, number, now, after):
        if now.a == self.world.target or "b" not in self.world.movers(number):
            return 1
        policy = softmax(self.b_values(depth, number, now), self.beta)
        return sum(
            (1 - self.lapse) * p + self.lapse / len(policy)
            for action, p in policy.items()
            if self.result(now, action, after.a) == after
        )


def probability_of_helping(episode, depth, parameters):
    """At the start and after each frame."""
    helper, hinderer = (Reference(episode.world, sign, **parameters) for sign in (1, -1))
    beliefs = [0.5]
    for number in range(1, len(episode.frames)):
        seen = depth, number, episode.frames[number - 1], episode.frames[number]
        helps = beliefs[-1] * helper.likelihood(*seen)
        beliefs.append(helps / (helps + (1 - beliefs[-1]) * hinderer.likelihood(*seen)))
    return beliefs
