"""From a posterior to one of the three answers, and simulated people who answer that way.

A person reads the evidence (the posterior's log odds) with logistic noise and says "Can't tell"
when the reading falls within a band around zero. On some trials they instead answer at random (a
lapse), or say "Can't tell" whatever the evidence (a shrug).
"""

from dataclasses import astuple, dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from models_engine.errors import InputError
from models_engine.observers.predicting import logistic
from models_engine.questions import Choice, Option

Floats = NDArray[np.float64]

GOAL_QUESTION = Choice(
    id="goal",
    text="What was each alien trying to do?",
    about="each_agent",
    hypothesis="approach",
    options=[
        Option(id="approaching", label="Approaching", score=1),
        Option(id="avoiding", label="Avoiding", score=0),
        Option(id="cant_tell", label="Can't tell", score=0.5, stays_last=True),
    ],
)
"""The question of Baker et al. (2008). It is meant wherever no other is given."""
RESPONSES = tuple(GOAL_QUESTION.codes)
"""Its answers. An answer's code is its index here."""
SCORES = tuple(option.score or 0.0 for option in GOAL_QUESTION.options)
"""The score of each answer code."""

DOUBT = 0.001
"""Nobody is surer than 1 - DOUBT, so odds of 10^6 and 10^40 lead to the same answers."""


@dataclass(frozen=True)
class ResponseModel:
    """How a posterior becomes an answer. The defaults describe the typical simulated person."""

    noise: float = 0.8
    """Scale of the logistic noise, in log odds. 1 with no band is probability matching."""
    band: float = 0.7
    """Half-width of the "Can't tell" band, in log odds."""
    lapse: float = 0.06
    """Share of answers picked at random from the three."""
    shrug: float = 0.02
    """Share of the other answers that are "Can't tell" whatever the evidence."""

    def __post_init__(self) -> None:
        problems = []
        if not 0 < self.noise < np.inf:
            problems.append(f"noise must be a number above 0, not {self.noise}.")
        if not 0 <= self.band < np.inf:
            problems.append(f"band must be a number from 0 up, not {self.band}.")
        for name, share in (("lapse", self.lapse), ("shrug", self.shrug)):
            if not 0 <= share <= 1:
                problems.append(f"{name} must be from 0 to 1, not {share}.")
        if problems:
            raise InputError(*problems)

    def probabilities(self, p_approach: ArrayLike) -> Floats:
        """The chance of each answer: the shape of `p_approach`, then 3."""
        return np.stack(answer_chances(evidence(p_approach), *astuple(self)), axis=-1)


TYPICAL = ResponseModel()
SPREAD = 0.4
"""How far simulated people differ from each other."""


def evidence(p_approach: ArrayLike) -> Floats:
    """The log odds of approaching, bounded by DOUBT."""
    p = DOUBT + (1 - 2 * DOUBT) * np.asarray(p_approach, dtype=np.float64)
    return np.asarray(np.log(p / (1 - p)))


def answer_chances(
    reading: Floats,
    noise: Floats | float,
    band: Floats | float,
    lapse: Floats | float,
    shrug: Floats | float,
) -> tuple[Floats, Floats, Floats]:
    """The response model: the probability of each of RESPONSES. All arguments broadcast."""
    attentive = (1 - lapse) * (1 - shrug)
    approaching = lapse / 3 + attentive * logistic((reading - band) / noise)
    avoiding = lapse / 3 + attentive * logistic((-reading - band) / noise)
    return approaching, avoiding, np.maximum(1 - approaching - avoiding, 0.0)


class People(NamedTuple):
    """Simulated people: each one's response model, and their lean towards high scores."""

    noise: Floats
    band: Floats
    lapse: Floats
    shrug: Floats
    lean: Floats

    @classmethod
    def draw(
        cls, count: int, rng: np.random.Generator, response: ResponseModel, spread: float
    ) -> "People":
        """`spread` is the standard deviation of the lean, in log odds, and the sigma of the
        log-normal factors on the noise, the band and the odds of a lapse and of a shrug.
        """
        factors = np.exp(rng.normal(0, spread, (4, count)))
        return cls(
            response.noise * factors[0],
            response.band * factors[1],
            _with_odds_times(response.lapse, factors[2]),
            _with_odds_times(response.shrug, factors[3]),
            rng.normal(0, spread, count),
        )

    def at(self, index: Any) -> "People":
        return People(*(trait[index] for trait in self))


class SimulatedAnswers(np.ndarray[Any, np.dtype[np.int8]]):
    """An array whose type marks it, and any part or copy of it, as simulated."""

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        """What is computed from the answers is a plain array or number."""
        return array[()] if return_scalar else np.asarray(array)


def simulate_answers(
    p_approach: ArrayLike,
    participants: int,
    rng: np.random.Generator,
    response: ResponseModel = TYPICAL,
    spread: float = SPREAD,
) -> NDArray[np.int8]:
    """Codes of answers to the built-in question: (participants, stimuli, 2 orientations, 2 agents).

    `p_approach` is (stimuli, 2). People differ as in `People.draw`. `spread` is also the standard
    deviation, in log odds, of their own view of each cell, which both orientations share.
    """
    reading = evidence(p_approach)[None, :, None, :]
    stimuli = reading.shape[1]
    *traits, lean = People.draw(participants, rng, response, spread).at(np.s_[:, None, None, None])
    view = rng.normal(0, spread, (participants, stimuli, 1, 2))
    approaching, avoiding, _ = answer_chances(reading + lean + view, *traits)
    draw = rng.random((participants, stimuli, 2, 2))
    codes = (draw >= approaching).astype(np.int8) + (draw >= approaching + avoiding)
    return codes.view(SimulatedAnswers)


def _with_odds_times(share: float, factor: Floats) -> Floats:
    """Scaling the odds keeps a share of 1 at 1: with a lapse rate of 1, everyone guesses."""
    return share * factor / (1 - share + share * factor)
