import numpy as np
import pytest

from models_engine.comparison import solve_grid
from models_engine.planning import MODELS, Maze, Stimulus, StimulusSet, builtin_stimuli, predict

ROOM = Maze("room", (".......", ".......", ".......", "##.####", ".......", "......."))
WALKS = [  # The first and last square of a, then of b. Between them they separate all four models.
    ((5, 2), (5, 5), (5, 3), (5, 6)),
    ((2, 0), (2, 3), (0, 2), (3, 2)),
    ((5, 3), (5, 0), (2, 2), (5, 2)),
    ((1, 2), (1, 5), (0, 1), (0, 4)),
    ((2, 2), (2, 5), (4, 6), (4, 3)),
    ((5, 5), (5, 2), (2, 6), (2, 3)),
    ((2, 5), (2, 2), (2, 5), (2, 2)),
    ((0, 2), (0, 5), (1, 3), (1, 6)),
]


def straight(start, end):
    return tuple(map(tuple, np.linspace(start, end, 4).round().astype(int).tolist()))


@pytest.fixture(scope="session")
def paper():
    return builtin_stimuli("social-goals")


@pytest.fixture(scope="session")
def predictions(paper):
    return {model: predict(paper, model) for model in MODELS}


@pytest.fixture(scope="session")
def small():
    return StimulusSet(
        tuple(
            Stimulus(f"s{index}", ROOM, straight(*walk[:2]), straight(*walk[2:]))
            for index, walk in enumerate(WALKS)
        )
    )


@pytest.fixture(scope="session")
def grid(small):
    return solve_grid(small)


@pytest.fixture
def rng():
    return np.random.default_rng(2008)
