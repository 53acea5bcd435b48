"""The tuned numbers of the default method, by stage.

Lengths are in spacings (the median distance between two objects) and times in time scales (one
second for people; see `scales`), unless a name ends in _SECONDS. Weights are log odds. A pair is a
range over which an effect fades in. An object's pace is its speed averaged over distance rather
than time, so that rests do not lower it. `benchmarks/narratives_ablation.py` turns each rule off.
"""

# Scales and cleaning
CROSSINGS_PER_TIME_SCALE = (0.1, 2.5)
"""The time scale is one second, unless fast movers cover fewer or more spacings than this."""
FEWEST_TIME_SCALES = 5
"""A clip lasts at least this long, so the time scale of a brief one shrinks."""
MOVEMENT_OVER_NOISE = 7.0
"""Speed is measured over a lag at which travel is this many times the noise."""
JITTER_SHARE = 0.06
"""Tracks are smoothed until noise is this share of a fast (97th-percentile) speed."""
LEAST_SMOOTHING, LEAST_SMOOTHING_SAMPLES = 1 / 8, 0.6
LONGEST_GAP_SAMPLES = 3.5
"""Gaps of a time scale, or of this many samples, are bridged. Longer ones are absences."""
SPIKE_NOISES, SPIKE_STEPS, SPIKE_CHORD_SHARE, SPIKE_LENGTH = 8.0, 1.5, 0.25, 0.02
"""A spike's detour exceeds the noise or the steps beside it, plus shares of chord and spacing."""
JUMP_OVER_FAST_STEPS, JUMP_OVER_NEIGHBOURS, JUMP_NOISES, JUMP_LENGTH = 2.5, 3.0, 10.0, 0.15

# Rest
STILL_RADIUS = 0.01
"""An object that never leaves a circle this small did not move."""
STILL_NOISE_RADIUS = 4.0
"""Nor did one that stays within this many standard deviations of the tracker's noise."""
STILL_WINDOW, STILL_WINDOW_RADIUS = 2.0, 0.05
"""The same test is made within this time of each frame, for circles up to this size."""
REST_SHARE_OF_PACE = 0.3
"""Headings count half at this share of an object's pace. Below half of that, it is at rest."""
REST_SHARE_OF_SCENE, REST_JITTERS = 0.05, 3.0
"""That speed is at least this share of everyone's pace, and this many times the jitter."""
SHORTEST_REST, LONGEST_TWITCH = 3.0, 0.5

# Null models
SIGNIFICANCE = 0.015
"""The chance of any pursuit or role in a recording whose objects ignore each other."""
PAIR_SIGNIFICANCE = 0.05
"""Once some pursuit is established, the chance of naming any pair wrongly."""
LITTLE_MOVEMENT_SECONDS, LONGEST_CLIP_SECONDS = 15.0, 60.0
"""A recording this short, with so little movement, has too little to shift. It is a clip."""
BRIEF_SIGNIFICANCE = 0.05
"""`SIGNIFICANCE` for recordings under `LITTLE_MOVEMENT_SECONDS`, which hold little evidence."""
REMAINDER_OVER_CHANCE = 1.5
"""Beside a pursuit, a pair's other approaches must last this many times their chance level."""
ROLE_SIGNIFICANCE = 1e-4
"""For a role in a group. It is strict because its p-value is extrapolated from few surrogates."""
TURN_TAKING_SIGNIFICANCE = 0.1
"""For two to share a role, each one's pursuit of the other must reach this on its own."""
SHORTEST_RELATION = 0.25
TURN_BLOCK = 0.5
"""A random walk reuses the object's own turns in blocks of this length."""
TEMPO_SPREAD = 0.15
"""The standard deviation of the log of the rate at which a shifted track is replayed."""
UNBROKEN_PURSUIT, IN_STEP = 0.55, 0.1
"""A pursuit with this mean score fills the recording. Surrogates that lag the real track by under
this share of its length would still show that pursuit, so they are left out."""
NEAR_SHIFTS, NEAR_SHIFT_DRIFT = (10.0, 60.0), 5.0
"""In long recordings half the shifts are this small, and drift by only about this much."""
SHARED_ROUTE_MARGIN = 1.2
"""The factor by which any other pursuit's total must exceed those of the shifted tracks."""
SEDENTARY_PATH = 0.6
"""A target whose path is under this share of the scene's width is also moved round the scene."""

# Steering, which a pursuit must also show in a brief recording. Angles are in radians.
TURN_LAG, LEAST_TURN_RATE = 0.5, 0.3
"""Turning is measured over this time. Anything slower than this rate is holding a course."""
CORRECTION_TIME, LEAST_STEERING = 1.0, 2.0
"""An agent steers while it turns fast enough to undo its error of aim within the first time. It
must do that for the second in all, which is longer than a corner or two take."""
ON_TARGET_ANGLE, ON_TARGET_SHARE = 0.25, 0.85
"""An agent whose aim is this good, for this share of all its movement, need not turn."""

# Pursuit scores, per time scale
AIM_COSINE, CLOSE_AIM_COSINE = 0.5, 0.6
"""The cosine between heading and bearing above which a frame counts for a pursuit."""
RETREAT_WEIGHT = 0.25
"""The weight of the cosine with which the target moves away."""
SPEED_MISMATCH = 2.0
"""Closeness falls with the difference in speed, as it does with this much time gap."""
CLOSE_ENOUGH = 1 / 3
"""For sustained pursuit, any closeness above this counts alike."""
IDLE_COST, BOUT_COST = 0.02, 0.5
FALSE_BOUT_RATE, STRONG_BOUT = 0.05, 0.5
"""Bouts are reported down to this false discovery rate, and always from this share of the best."""
BOUT_APPROACH_SHARE = 0.4
"""The relation model must also see an approach to this target in this much of a bout."""
CHASE_SPEED_SHARE, CHASE_PAUSE = 0.5, 2.0
"""A chase ends when the chaser is under this share of its pace in the bout for this long."""

# Following, as against chasing: any two of these four signs
SUSTAINED_BOUT = 20.0
STEADY_DISTANCE = 0.4
"""The distance's interquartile range over its median. The pursuer must also keep to the trail."""
OFF_TRAIL, TRAIL_LENGTH = 0.15, 10.0
"""How far from the target's recent path that may be, over the distance. A chaser cuts corners."""
WAITING_SHARE = 0.1
"""The share of the time in which the target is at under half its pace."""
UNHURRIED = 1.2
"""The pursuer's pace, over the pace that is usual outside the bouts."""
SPRINT = 1.5
"""A bout this much faster than a follower's others is a chase all the same."""

# Relations. Weights are per independent observation of a heading.
APPROACH_CONCENTRATION, AVOID_CONCENTRATION, STRAY_HEADINGS = 2.8, 1.3, 0.05
"""Headings are von Mises about the line to the target, or away from it, but for a uniform share."""
OBSERVATIONS, MOST_OBSERVATIONS_PER_FRAME = 12.0, 1.5
"""Independent observations in one time scale."""
NEUTRAL_PRIOR = 0.25
GROUP = (1, 3)
"""The number of others over which the settings for a pair give way to those for a group. In a
group, any heading points at someone, so it is weaker evidence."""
PAIR_BONUS, GROUP_PENALTY = 0.22, 0.6
PAIR_PERSISTENCE, GROUP_PERSISTENCE = 0.2, 4.0
"""How long a state lasts before it is drawn afresh."""
AT_REST = -2.0
"""Against an object that stands still approaching or avoiding anything."""
FARTHER_PENALTY, FARTHER_RANGE, NEAREST_AT_LEAST = 0.42, 6.0, 0.3
"""Against a target, for each factor of e by which it is beyond the nearest, up to a ratio."""
REMOTE_PENALTY, WITHIN_REACH, REMOTE_RANGE = 0.23, 2.0, 4.0
"""The same for a target who is further than the fastest object runs in this time."""
SPEED_WEIGHTS = (0.5, 5.0)
"""A frame counts by its speed over the object's mean, so a dash weighs as much as a long stroll."""

# Relations within a game
UNLIKELY, LIKELY, EXPECTED = -4.0, 1.0, 2.8
"""For a relation that the game gives no reason for, good reason, or strong reason."""
THREAT_FADES, LEAST_THREAT = (2 / 3, 19 / 15), 0.1
"""The need to flee a pursuer fades over these distances, in zones of influence."""
PRESSURE_FADES = (0.5, 2 / 3)
"""The same for a ball's holder and the one in the middle, in spacings."""
DRIVE_FADES = (0.8, 1.2)
"""The same for a driver and its animals, in units of the drive's reach."""
DRIVE_FARTHER_PENALTY = 2.0

# Roles. Weights are per time scale, against nobody having a role.
PLAYER_PRESENCE = 0.2
"""Only objects in view for this share of the recording can be players, or the ball."""
SHORTEST_GAME = 4.0
ROLE_BASELINE, HOLDER_AT_REST, OTHER_AT_REST, HOLDER_ABSENT = 1.5, 0.15, -2.6, -2.0
ZONE_OVER_NEAREST, WIDEST_ZONE = 1.35, 8.0
"""A zone of influence reaches at least this many times as far as the nearest neighbour."""
REACTION_FADES, REACTION_CHANCES = (0.733, 1.627), (0.85, 0.18)
"""Over these distances, in zones, the chance that a player reacts falls between these values."""
FLOCK_ALIGNMENTS, FLOCK_SIZES = (0.35, 0.9), (4, 7)
FLOCK_MEMBER, FLOCK_OUTSIDER = -3.1, 1.2
"""In a flock, against a role for one of its members, and for a role for an outsider."""
OUTSIDER_APARTNESS, STRAYING_FLOOR = (1.5, 3.0), 0.3
REACTION_TIME = 0.4
"""How long a change of role takes to show in the headings."""
SWAP_COST, BEGIN_OR_END_COST = 2.5, 8.0
SWAP_AT_CONTACT_COST, SWAP_APART_COST = 0.6, 6.0
"""Once the role is known to pass on contact, the cost of a swap grows from one to the other."""
ROLE_MARGIN, ROLE_MARGIN_SPREAD = 0.2, 3.7
"""A role's score must exceed the first times the duration plus the second times its root."""
LEAST_RESPONSE, UNRESPONSIVE_PLAYERS = 0.35, 0.25
"""Players must spend this share of their running fleeing or chasing the role's holder. The second
is the share of the players who need not."""
LARGE_GAME, UNRESPONSIVE_IN_LARGE_GAME = 8, 0.4
BALL_CHASED_BY, MIDDLE_CHASING = 0.5, 0.3
"""The share of the players who must chase a carrier; how much the middle must chase the ball."""
MIDDLE_WITH_BALL, BALL_AIM_BONUS = -3.0, 0.5

# Ball. Its "grip" is its usual distance from the nearest player, and "slip" their relative speed.
CANDIDATE_QUANTILE, GRIP_QUANTILE, CLOSEST_QUANTILE = 0.7, 0.25, 0.03
"""Of the distance to the nearest: for ranking candidates, for the grip, and between players."""
GRIP_OVER_SECOND = 0.3
"""In a huddle everyone is near someone. A ball is much nearer to one than to the second."""
CARRIED_GRIP, THROWN_GRIP, TIGHT_GRIP = 0.75, 1.5, 0.2
"""The largest grip, over the players' closest approach. A tight one needs only two handovers."""
REACH_IN_GRIPS, REACH_OVER_SECOND = 2.5, 0.15
HELD_WEIGHT, DISTANCE_WEIGHT, SLIP_WEIGHT, TOUCH_WEIGHT = 2.0, 1.5, 1.5, 3.0
"""For holding the ball; against its distance and relative speed; for a sharp turn beside one."""
SLIP_SHARE_OF_PACE, SLIP_JITTERS = 0.6, 4.0
LEAST_HOLDING_ODDS, UNSEEN_HOLDING_ODDS, RELEASE_COST, HOLDING_OBSERVATIONS = -6.0, -1.0, 1.0, 5.0
CARRIED_SPREAD, CARRIED_SLACK = 2.0, 0.1
CARRIED_HELD_SHARE, CARRIED_SLIP, CARRIED_TRAILING = 0.93, 0.35, 0.5
"""A carried ball is nearly always held, moves with its holder, and is no pursuer just behind."""
FLIGHT_STRAIGHTNESS, FLIGHT_SPEED, FLIGHT_PATH_SHARE, FLIGHT_TIME_SHARE = 0.9, 1.3, 0.25, 0.75
"""A thrown ball flies straight, outruns everyone, travels much in flight, and is also held."""
CARRIED_PATH_SHARE = 0.7

# Driving
FLOCK_ALIGNMENT, FLOCK_RETREAT = 0.65, 0.5
"""These shares of a driven flock's speed go one way, and away from its driver."""
DRIVER_APARTNESS, DRIVER_SPEED, LEAST_STRAYING = 2.0, 0.8, 0.7
"""A driver's least `flocks.apartness` and speed, and the floor on how much its velocity differs
from the flock's. Each is relative to the median member."""
DRIVE_BLOCK = 1.0
"""The time over which an animal's giving way counts as one observation."""
HERDER_PACE, HERDER_PACE_GAP, TYPICAL_ANIMAL = 3.0, 2.0, 0.4
"""A herder's pace over a typical animal's (this quantile), and over the fastest one's."""
HERDER_REACH, HERDER_NEAR_SHARE = 0.75, 0.05

# Rules
RULE_SIGNIFICANCE = 0.005
CONTACT_RATIO, CARRIED_RATIO, STATION_RATIO = 0.78, 0.5, 0.25
"""A rule must also be strong: its distance at most this share of the distance by chance."""
CONTACT_WINDOW = 0.8

# Confidence
CALIBRATION = {
    "game": (-0.95, 0.65, 0.67),
    "drive": (-2.84, 0.19, 1.26),
    "tested": (-0.14, 0.64, 0.09),
    "untested": (-0.94, 0.52, 0.23),
}
"""For each kind of grounds for a relation, the coefficients of `confidence.predictors`."""
