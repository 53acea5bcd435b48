"""A relation's confidence: the probability that it held at a random moment of its interval.

The relation model's posterior is too sure of itself, because its observations are not independent.
It is mapped to a probability by logistic regression (Platt scaling), with the interval's length.
`benchmarks/narratives_confidence.py` fits the coefficients and checks them on other recordings.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from models_engine.playground import parameters as p
from models_engine.playground.inference.game import Game
from models_engine.playground.inference.pursuits import PursuitTest
from models_engine.playground.inference.relations import APPROACH, Relation
from models_engine.playground.motion.arrays import Floats


def calibrated(
    relations: Sequence[Relation],
    game: Game,
    pursuits: Sequence[PursuitTest],
    screened: bool,
    time_scale: float,
) -> tuple[Relation, ...]:
    """The relations, with each mean posterior replaced by a calibrated probability."""
    grounds = grounds_for(relations, game, pursuits, screened)
    coefficients = np.reshape([p.CALIBRATION[why] for why in grounds], (-1, 3))
    odds = np.exp((coefficients * predictors(relations, time_scale)).sum(axis=1))
    probabilities = (odds / (1 + odds)).round(3).tolist()
    return tuple(replace(r, confidence=c) for r, c in zip(relations, probabilities, strict=True))


def grounds_for(
    relations: Sequence[Relation], game: Game, pursuits: Sequence[PursuitTest], screened: bool
) -> list[str]:
    """Why each relation is reported: a game, a drive, a test that it passed, or as description."""
    if game.drive or game.role:
        return ["drive" if game.drive else "game"] * len(relations)
    found = {(test.agent, test.target) for test in pursuits if test.found}
    pairs = ((r.agent, r.target) if r.sign == APPROACH else (r.target, r.agent) for r in relations)
    return ["tested" if screened or pair in found else "untested" for pair in pairs]


def predictors(relations: Sequence[Relation], time_scale: float) -> Floats:
    """(relations, 3): a constant, the log odds of the mean posterior, and the log of the length."""
    posteriors = np.clip([relation.confidence for relation in relations], 0.01, 0.99)
    lengths = np.clip([relation.duration / time_scale for relation in relations], 0.1, 20)
    log_odds = np.log(posteriors / (1 - posteriors))
    return np.column_stack([np.ones_like(lengths), log_odds, np.log(lengths)])
