"""The solver's values, rather than the posteriors, in which most of their errors cancel."""

import pytest
from numpy.testing import assert_allclose

from models_engine.planning import Maze, Parameters, clear_cache, solver
from models_engine.planning.agents import solve_agent
from models_engine.planning.arena import board_at
from models_engine.planning.symmetry import symmetry_of
from tests.engine.planning.reference import APPROACH, AVOID, Reference

MAZES = {
    "a loop to run laps of": (".........", ".###.###.", ".........", "..#....#."),
    "whole blocks of wall": ("." * 11, "#" * 10 + ".", "#" * 10 + ".", "." * 11),
    "mirrored through a row": ("..#...", "......", "..#..."),
    "mirrored between rows": (".#...", "...#.", "...#.", ".#..."),
    "mirrored in a diagonal": ("....", "..#.", ".#..", "...#"),
    "the same when turned": (".#...", "....#", ".....", "#....", "...#."),
    "symmetric in every way": (".....", ".....", "..#..", ".....", "....."),
}


def assert_values_are_optimal(rows, parameters, strictness=1.0):
    reference, board = Reference(rows, (0, 0), parameters), board_at(Maze("m", rows), (0, 0))
    own, other = board.squares(reference.states).T
    agent = solve_agent(board, "L2", parameters, strictness)
    bound = solver.LOGIT_TOLERANCE / parameters.beta / strictness
    for goal, sign in enumerate((APPROACH, AVOID)):
        tables = [agent.other.values[goal][0], *agent.values[goal]]
        for table, belief in zip(tables, (None, APPROACH, AVOID), strict=True):
            expected = list(reference.values(sign, belief).values())
            assert_allclose(table[own, other], expected, atol=bound, rtol=0)


@pytest.mark.parametrize("rows", MAZES.values(), ids=MAZES)
@pytest.mark.parametrize(
    ("parameters", "strictness"),
    [(Parameters(0.5, 1, 0.9), 1), (Parameters(0.5, 1, 0.97), 1), (Parameters(1, 2, 0.97), 20)],
)
def test_values_are_within_the_stated_bound(rows, parameters, strictness):
    assert_values_are_optimal(rows, parameters, strictness)


@pytest.mark.parametrize(
    ("name", "rows_solved"),
    [
        ("a loop to run laps of", 28),
        ("mirrored through a row", 11),
        ("mirrored between rows", 8),
        ("mirrored in a diagonal", 8),
        ("the same when turned", 6),
        ("symmetric in every way", 5),
    ],
)
def test_squares_that_are_images_of_each_other_are_solved_once(name, rows_solved):
    arena = board_at(Maze("m", MAZES[name]), (0, 0)).arena
    assert symmetry_of(arena).solved.sum() == rows_solved


def test_value_iteration_takes_over_if_the_shortcuts_never_converge(monkeypatch):
    jumps = []

    def jump_backwards(earlier, later):
        jumps.append(later)
        return -1e6  # Which undoes the round.

    monkeypatch.setattr(solver, "_common_ratio", jump_backwards)
    clear_cache()
    assert_values_are_optimal(MAZES["a loop to run laps of"], Parameters(0.5, 1, 0.8))
    assert jumps
    clear_cache()
