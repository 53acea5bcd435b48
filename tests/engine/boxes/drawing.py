"""Episodes for tests: drawn as text, or made of random legal moves."""

from hypothesis import strategies as st

from models_engine.stimuli import Episode
from models_engine.stimuli.boxes_rules import Frame, World, shifted

WAYS = {"N": (-1, 0), "E": (0, 1), "S": (1, 0), "W": (0, -1), ".": (0, 0)}


def drawn(rows, a, b, walls=(), turns="together", steps_allowed=10):
    """Rows hold a, b, X for a box and * for the target. The moves are N, E, S, W and a dot.

    For b, a small letter takes hold of the box that way, and - lets go. Nothing is checked.
    """
    marks = [(mark, (r, c)) for r, row in enumerate(rows) for c, mark in enumerate(row)]
    at = dict(marks)
    frames = [Frame(at["a"], at["b"], tuple(square for mark, square in marks if mark == "X"))]
    for a_move, b_move in zip(a, b.ljust(len(a), "."), strict=True):
        now = frames[-1]._replace(a=shifted(frames[-1].a, WAYS[a_move]))
        if turns == "alternating":
            frames.append(now)
        frames.append(_after_b(now, b_move))
    world = World(len(rows), len(rows[0]), frozenset(walls), at["*"], steps_allowed, turns)
    return Episode("e", world, tuple(frames))


def _after_b(frame, move):
    if move == "-":
        return frame._replace(held=None)
    if move.islower():
        return frame._replace(held=shifted(frame.b, WAYS[move.upper()]))
    held = frame.held and shifted(frame.held, WAYS[move])
    boxes = tuple(held if box == frame.held else box for box in frame.boxes)
    return Frame(frame.a, shifted(frame.b, WAYS[move]), boxes, held)


@st.composite
def episodes(draw, steps=4):
    """Any legal episode on a small grid. Half of its moves are of a box, where one can move."""
    rows, columns = draw(st.sampled_from([(1, 5), (2, 3), (2, 4), (3, 3), (4, 2)]))
    squares = [(row, column) for row in range(rows) for column in range(columns)]
    edges = [(one, other) for one in squares for other in squares if _is_edge(one, other)]
    walls = frozenset(draw(st.lists(st.sampled_from(edges), max_size=3)))
    a, *others = draw(st.permutations(squares))
    boxes = tuple(others[: draw(st.sampled_from([1, 1, 2, 2, 0]))])
    b = draw(st.sampled_from([*others[len(boxes) :], a]))
    turns = draw(st.sampled_from(["together", "alternating"]))
    allowed = draw(st.integers(1, steps))
    world = World(rows, columns, walls, draw(st.sampled_from(others)), allowed, turns)
    held = draw(st.sampled_from([*(box for box in boxes if box in world.neighbours(b)), None]))
    episode = Episode("e", world, (Frame(a, b, boxes, held),))
    for _ in range(max(1, allowed * world.frames_per_step - draw(st.integers(0, 2)))):
        options = episode.next_frames()
        carrying = [frame for frame in options if frame.boxes != episode.frames[-1].boxes]
        chosen = carrying if carrying and draw(st.booleans()) else options
        episode = episode.extended(draw(st.sampled_from(chosen)))
    return episode


def _is_edge(one, other):
    return other in (shifted(one, (0, 1)), shifted(one, (1, 0)))


def transposed(episode):
    """The same episode with rows and columns exchanged."""
    world = episode.world
    walls = frozenset(tuple(sorted(square[::-1] for square in wall)) for wall in world.walls)
    frames = tuple(
        Frame(a[::-1], b[::-1], tuple(box[::-1] for box in boxes), held and held[::-1])
        for a, b, boxes, held in episode.frames
    )
    turned = World(
        world.columns, world.rows, walls, world.target[::-1], world.steps_allowed, world.turns
    )
    return Episode(episode.id, turned, frames, episode.factors)
