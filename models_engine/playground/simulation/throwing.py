"""Games of throwing: Catch and Keepaway. Each generator plays one tick a turn."""

from collections.abc import Iterator

from models_engine.playground.inference.relations import APPROACH, AVOID
from models_engine.playground.simulation.field import TICK, Body, Field, towards

HANDS = 0.25
STRETCH = 0.45


def catch(field: Field) -> Iterator[None]:
    """Players at their stations throw the ball to one another."""
    return _passing(field, middle=None)


def keepaway(field: Field) -> Iterator[None]:
    """One player chases the ball that the rest pass, and swaps with whoever loses it."""
    return _passing(field, middle=field.players[-1])


def _passing(field: Field, middle: Body | None) -> Iterator[None]:
    ball, thrower, receiver = field.ball, field.players[0], None
    assert ball
    stations = {player: player.place for player in field.players}
    if middle and len(field.players) == 3:
        stations[field.players[1]] = field.size - stations[thrower]
    throw_speed, throws_at, aim, low = field.rng.uniform(4.5, 6.5), 1.0, 0j, False
    while True:
        for player in field.players:
            if player is middle:
                _harry(field, middle, ball, thrower if receiver is None else None)
            elif player is receiver and abs(aim - player.place) > STRETCH:
                player.run_to(aim)
                field.intend(player, ball, APPROACH)
            elif (
                player is thrower
                and middle
                and not receiver
                and abs(middle.place - player.place) < 1.2
            ):
                player.run_to(player.place + towards(player.place - middle.seen), effort=0.4)
                field.intend(player, middle, AVOID)
            else:
                player.run_to(field.nearby(stations[player], 0.05), effort=0.6, brake=1.5)

        if receiver is None:
            hands = thrower.place + HANDS * towards(field.size / 2 - thrower.place)
            ball.place += 0.4 * (hands - ball.place)
            if field.time >= throws_at:
                receiver = field.rng.choice(
                    [p for p in field.players if p not in (thrower, middle)]
                )
                aim, low = field.nearby(receiver.place, 0.25), field.rng.random() < 0.25
        else:
            field.intend(ball, receiver, APPROACH)
            ball.place += towards(aim - ball.place) * min(throw_speed * TICK, abs(aim - ball.place))
            catcher = receiver if abs(ball.place - receiver.place) < STRETCH else None
            if middle and low and abs(ball.place - middle.place) < STRETCH:
                field.pass_role(middle, thrower)
                stations[middle], catcher, middle = stations[thrower], middle, thrower
            elif catcher and not middle:
                field.pass_role(thrower, catcher)
            if catcher:
                thrower, receiver = catcher, None
                throws_at = field.time + field.rng.uniform(0.8, 2.0)
        yield


def _harry(field: Field, middle: Body, ball: Body, holder: Body | None) -> None:
    """Run at the ball, but stop an arm's length short of someone holding it."""
    short = 0.7 * towards(middle.place - ball.place) if holder else 0
    middle.run_to(ball.place + short, effort=0.85)
    field.intend(middle, ball, APPROACH)
    if holder:
        field.intend(middle, holder, APPROACH)
