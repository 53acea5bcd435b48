"""A slow, obvious float64 version of the four models, which shares no code with the engine.

It spells out every transition and solves by policy iteration, so it has no stopping tolerance.
"""

import itertools
import math
from functools import cache

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import shortest_path
from scipy.sparse.linalg import spsolve
from scipy.special import expit, log_softmax, logsumexp

APPROACH, AVOID = -1, 1


def neighbours(rows, square):
    def free(row, column):
        return 0 <= row < len(rows) and 0 <= column < len(rows[0]) and rows[row][column] == "."

    r, c = square
    return [
        (row, column)
        for row, column in itertools.product((r - 1, r, r + 1), (c - 1, c, c + 1))
        if (row, column) != square and free(row, column) and free(r, column) and free(row, c)
    ]


class Reference:
    def __init__(self, rows, start, parameters):
        self.alpha, self.beta, self.gamma = parameters.alpha, parameters.beta, parameters.gamma
        squares = [start]
        for square in squares:
            squares += [each for each in neighbours(rows, square) if each not in squares]
        self.next = {square: neighbours(rows, square) for square in squares}
        self.states = list(itertools.product(squares, squares))
        self.number = {state: number for number, state in enumerate(self.states)}
        steps = [[math.dist(p, q) * (q in self.next[p]) for q in squares] for p in squares]
        lengths = shortest_path(sparse.csr_array(steps)).ravel()
        self.geodesic = dict(zip(self.states, lengths, strict=True))
        self.values = cache(self.values)
        self.forecast = cache(self.forecast)

    def forecast(self, own, other, belief):
        """Pairs of the other's next square and its probability."""
        if belief is None:
            return [(square, 1 / len(self.next[other])) for square in self.next[other]]
        policy = self.log_policy("L1", other, own, belief, None)
        return [(square, math.exp(log_p)) for square, log_p in policy.items()]

    def values(self, goal, belief):
        count = len(self.states)
        rewards = np.full((count, 8), -np.inf)
        entries = []
        for state, (own, other) in enumerate(self.states):
            for move, target in enumerate(self.next[own]):
                reward = goal * self.alpha * self.geodesic[own, other]
                rewards[state, move] = reward - math.dist(own, target)
                for square, chance in self.forecast(own, other, belief):
                    entries.append((state * 8 + move, self.number[target, square], chance))
        sources, targets, chances = zip(*entries, strict=True)
        transitions = sparse.csr_array((chances, (sources, targets)), shape=(count * 8, count))
        every, policy = np.arange(count), rewards.argmax(1)
        while True:
            system = sparse.eye_array(count) - self.gamma * transitions[every * 8 + policy]
            values = spsolve(system.tocsc(), rewards[every, policy])
            q = rewards + self.gamma * (transitions @ values).reshape(count, 8)
            better = q.max(1) > q[every, policy] + 1e-12 * np.abs(values).max()
            if not better.any():
                return dict(zip(self.states, values, strict=True))
            policy = np.where(better, q.argmax(1), policy)

    def log_policy(self, model, own, other, goal, belief):
        def worth(state):
            if model == "H1":
                return goal * self.alpha * math.dist(*state)
            if model == "H2":
                return goal * self.alpha * self.geodesic[state]
            return self.gamma * self.values(goal, belief)[state]

        q = [
            sum(p * worth((target, square)) for square, p in self.forecast(own, other, belief))
            - math.dist(own, target)
            for target in self.next[own]
        ]
        return dict(zip(self.next[own], log_softmax(self.beta * np.array(q)), strict=True))

    def log_likelihood(self, model, own, other, goal, belief):
        return sum(
            self.log_policy(model, own[t], other[t], goal, belief)[own[t + 1]]
            for t in range(len(own) - 1)
        )

    def p_approach(self, model, own, other):
        beliefs = (APPROACH, AVOID) if model == "L2" else (None,)
        approach, avoid = (
            logsumexp([self.log_likelihood(model, own, other, goal, belief) for belief in beliefs])
            for goal in (APPROACH, AVOID)
        )
        return expit(approach - avoid)

    def predict(self, model, stimuli):
        return np.array(
            [[self.p_approach(model, s.a, s.b), self.p_approach(model, s.b, s.a)] for s in stimuli]
        )
