"""Games of running: Tag and Smear, and the controls. Each generator plays one tick a turn."""

import cmath
import math
from collections.abc import Iterator

from models_engine.playground.inference.relations import APPROACH, AVOID
from models_engine.playground.simulation.field import Body, Field, towards

ARM = 0.5
ALARM = 3.0


def tag(field: Field, whistle: bool = False) -> Iterator[None]:
    """ "It" passes by a touch, or with `whistle` to anyone at random times."""
    it, previous, since = field.players[0], None, -1.0
    victim, next_whistle = field.players[1], 7.0
    while True:
        runners = [player for player in field.players if player is not it]
        counting = field.time < since + 1.0
        if counting or field.time >= it.decides_at:
            fair = [p for p in runners if p is not previous or field.time > since + 3] or runners
            victim = min(fair, key=lambda p: abs(p.seen - it.place) * field.rng.uniform(0.8, 1.2))
            it.decides_at = field.time + field.rng.uniform(2, 4)
        if counting:
            it.stop()
        else:
            # The longer someone has been "it", the harder they try.
            _pursue(field, it, victim, effort=min(0.85 + 0.04 * (field.time - since), 1.3))
        for runner in runners:
            if abs(runner.place - it.seen) < ALARM or (runner is victim and not counting):
                _escape(field, runner, [it])
            else:
                runner.stop()

        touched = not counting and abs(victim.place - it.place) < ARM
        if (field.time >= next_whistle) if whistle else touched:
            successor = field.rng.choice(runners) if whistle else victim
            field.pass_role(it, successor)
            it, previous, since = successor, it, field.time
            next_whistle = field.time + field.rng.uniform(5, 12)
        yield


def smear(field: Field) -> Iterator[None]:
    """Everyone chases whoever carries the ball, and takes it by a touch."""
    ball, carrier, since = field.ball, field.players[0], 0.0
    assert ball
    rests_until = dict.fromkeys(field.players, 0.0)
    grip = 0j
    while True:
        chasers = [player for player in field.players if player is not carrier]
        _escape(field, carrier, chasers, effort=max(1.1 - 0.04 * (field.time - since), 0.7))
        for chaser in chasers:
            field.intend(ball, chaser, AVOID)
            if field.rng.random() < 0.004:
                rests_until[chaser] = field.time + field.rng.uniform(1.5, 3)
            if field.time < rests_until[chaser]:
                chaser.stop()
            else:
                _pursue(field, chaser, carrier, effort=0.85)
                field.intend(chaser, ball, APPROACH)
        grip += 0.25 * (0.18 * towards(carrier.velocity) * cmath.rect(1, 0.6) - grip)
        ball.place = carrier.place + grip

        nearest = min(chasers, key=lambda chaser: abs(chaser.place - carrier.place))
        if (
            field.time > max(since + 2.5, rests_until[nearest])
            and abs(nearest.place - carrier.place) < ARM
        ):
            field.pass_role(carrier, nearest)
            rests_until = {p: field.time + field.rng.uniform(0.6, 1.4) for p in field.players}
            carrier, since, grip = nearest, field.time, ball.place - nearest.place
        yield


def walkers(field: Field) -> Iterator[None]:
    """Everyone strolls and pauses without regard to the others."""
    while True:
        for walker in field.players:
            if field.time >= walker.decides_at:
                walker.waypoint = field.anywhere()
                walker.decides_at = field.time + field.rng.uniform(2, 7)
            walker.run_to(walker.waypoint, effort=0.5)
        yield


def drive(field: Field) -> Iterator[None]:
    """The first player weaves behind the rest, who bunch together and give way, as sheep do."""
    dog, *flock = field.players
    field.size *= 6
    for sheep in flock:
        sheep.place = field.size / 2 + sheep.place / 2
    dog.place, goal = field.size / 2 - 5, field.anywhere()
    while True:
        centre = sum(sheep.place for sheep in flock) / len(flock)
        if abs(goal - centre) < 5:
            goal = field.anywhere()
        behind = towards(centre - goal) * cmath.rect(1, 0.5 * math.sin(field.time))
        rear = min(flock, key=lambda sheep: abs(sheep.place - dog.place))
        # Round the flock, never through it.
        bearing = towards(towards(dog.place - centre) + 0.5 * behind)
        radius = max(abs(sheep.place - centre) for sheep in flock)
        dog.run_to(centre + bearing * (radius + 2), effort=1.5)
        field.intend(dog, rear, APPROACH)
        for sheep in flock:
            if field.time >= sheep.decides_at:
                sheep.waypoint = field.nearby(0.3 * (centre - sheep.place), 0.2)
                sheep.decides_at = field.time + field.rng.uniform(0.3, 1)
            alarmed = abs(away := sheep.place - dog.seen) < 9
            if alarmed:
                field.intend(sheep, dog, AVOID)
            sheep.run_to(
                sheep.place + sheep.waypoint + alarmed * towards(away), 0.6 if alarmed else 0.1
            )
        yield


def _pursue(field: Field, chaser: Body, victim: Body, effort: float) -> None:
    """Run for where the victim is about to be."""
    lead = min(abs(victim.seen - chaser.place) / chaser.top_speed, 0.4) + 0.2
    chaser.run_to(field.inside(victim.seen + lead * victim.velocity), effort, brake=10)
    field.intend(chaser, victim, APPROACH)


def _escape(field: Field, runner: Body, threats: list[Body], effort: float = 1.0) -> None:
    """Every so often, look at a few spots and run for the safest that is not in a corner."""

    def safety(spot: complex) -> float:
        midway = (spot + runner.place) / 2
        room = min(min(abs(spot - t.seen), 1.5 * abs(midway - t.seen)) for t in threats)
        return float(room - 0.3 * abs(spot - field.size / 2))

    if field.time >= runner.decides_at:
        turn = field.rng.uniform(0, cmath.tau)
        spots = [
            field.inside(runner.place + cmath.rect(1.8, turn + cmath.tau * k / 7)) for k in range(7)
        ]
        runner.waypoint = max(spots, key=safety)
        runner.decides_at = field.time + field.rng.uniform(0.3, 0.7)
    danger = min(abs(runner.place - threat.seen) for threat in threats)
    runner.run_to(runner.waypoint, effort * min(1.0, max(0.4, 1.4 - 0.3 * danger)))
    for threat in threats:
        field.intend(runner, threat, AVOID)
