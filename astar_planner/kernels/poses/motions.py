"""How a base can move, and what that costs on open floor. Lengths are in cells."""

import math
from typing import NamedTuple

import numpy as np

from astar_planner.kernels.compiler import inline, subroutine
from astar_planner.model.arrays import Array
from astar_planner.model.geometry import Pose

REVERSE, ON_THE_SPOT, FORWARD, ANY_GEAR = -1, 0, 1, 2
UNSEEN = 1e-5  # cells or radians; a motion this small gets no pose of its own
FRESNEL_TERMS = 16  # enough for a clothoid that turns by a radian

# One successor in the search. With no `side` it slides by (forward, sideways), in units of a bin.
# Otherwise it turns to that side, on a circle of `radius`, in the gear that `forward` gives.
PRIMITIVE = np.dtype(
    [(name, "f8") for name in ("forward", "sideways", "side", "radius")]
    + [(name, "i8") for name in ("least_level", "most_level")]
)
# One way to turn in a curve. Its straights touch a circle of `radius`, but the turn begins `lead`
# before that and ends as far after, since the steering takes `ramp` to reach `curvature`. It is
# tried between poses up to `reach` apart.
TURNING = np.dtype([(name, "f8") for name in ("radius", "lead", "ramp", "curvature", "reach")])
CURVE = np.dtype([("cost", "f8"), ("motions", "f8", (3, 4))], align=True)


class Motion(NamedTuple):
    """A line, an arc, a turn on the spot, a slide, or a turn with a clothoid at each end."""

    length: float  # along the heading; negative in reverse
    turn: float
    sideways: float  # to the left
    ramp: float  # the length of each clothoid


class MotionRules(NamedTuple):
    """What the kernels know of a motion model."""

    primitives: Array
    turnings: Array
    easy_radius: float  # of the turns that the robot prefers
    sharp_radius: float  # a turn within this is sharp
    reverse_penalty: float  # inf if it may not reverse
    sideways_penalty: float  # inf if it cannot move sideways
    easy_turn_cost: float  # for each radian
    sharp_turn_cost: float
    gear_change_cost: float
    jump_cost: float  # for each turn that has no clothoids
    shortest_stroke: float  # beside a cusp
    curves: Array  # scratch


@inline
def arc(length: float, turn: float) -> Motion:
    return Motion(length, turn, 0.0, 0.0)


@inline
def motion_at(motions: Array, index: int) -> Motion:
    return Motion(motions[index, 0], motions[index, 1], motions[index, 2], motions[index, 3])


@inline
def put_motion(motions: Array, index: int, motion: Motion) -> None:
    motions[index, 0], motions[index, 1], motions[index, 2], motions[index, 3] = motion


@inline
def travel_of(motion: Motion) -> float:
    if motion.sideways:
        return math.sqrt(motion.length**2 + motion.sideways**2)
    return abs(motion.length)


@inline
def chord_share(turn: float) -> float:
    """An arc's chord over its length."""
    return math.sin(turn / 2) / (turn / 2) if turn else 1.0


@subroutine
def clothoid_end(turn: float) -> tuple[float, float]:
    """Ahead and to the left, for one of length 1 that starts straight: Fresnel's integrals."""
    total = 0j
    term = 1 + 0j
    for power in range(FRESNEL_TERMS):
        total += term * (1 / (2 * power + 1))
        term *= 1j * (turn / (power + 1))
    return total.real, total.imag


@subroutine
def _stepped(pose: Pose, ahead: float, left: float, bearing: float, turn: float) -> Pose:
    """By a step that is given in a frame turned by `bearing` from the pose's."""
    cos = math.cos(pose[2] + bearing)
    sin = math.sin(pose[2] + bearing)
    return pose[0] + ahead * cos - left * sin, pose[1] + ahead * sin + left * cos, pose[2] + turn


@inline
def _along_arc(pose: Pose, length: float, turn: float, sideways: float) -> Pose:
    chord = chord_share(turn)
    return _stepped(pose, chord * length, chord * sideways, turn / 2, turn)


@inline
def _along_clothoid(pose: Pose, length: float, turn: float) -> Pose:
    ahead, left = clothoid_end(turn)
    return _stepped(pose, ahead * length, left * length, 0.0, turn)


@subroutine
def _into_turn(pose: Pose, motion: Motion, travelled: float) -> Pose:
    """Along the first clothoid and the arc after it."""
    gear = math.copysign(1.0, motion.length)
    curvature = motion.turn / (abs(motion.length) - motion.ramp)
    on_ramp = min(travelled, motion.ramp)
    on_arc = travelled - on_ramp
    pose = _along_clothoid(pose, gear * on_ramp, curvature * on_ramp**2 / (2 * motion.ramp))
    return _along_arc(pose, gear * on_arc, curvature * on_arc, 0.0) if on_arc else pose


@subroutine
def moved(pose: Pose, motion: Motion) -> Pose:
    if not motion.ramp:
        return _along_arc(pose, motion.length, motion.turn, motion.sideways)
    # The turn is symmetrical, so its chord runs along the heading at its middle.
    half_chord = _into_turn((0.0, 0.0, -motion.turn / 2), motion, abs(motion.length) / 2)[0]
    return _stepped(pose, 2 * half_chord, 0.0, motion.turn / 2, motion.turn)


@subroutine
def part_way(start: Pose, end: Pose, motion: Motion, share: float) -> Pose:
    """The pose after a share of a motion, which `moved` has found the end of."""
    if not motion.ramp:
        return _along_arc(
            start, motion.length * share, motion.turn * share, motion.sideways * share
        )
    if share <= 0.5:
        return _into_turn(start, motion, abs(motion.length) * share)
    return _into_turn(end, undone(motion), abs(motion.length) * (1 - share))


@inline
def undone(motion: Motion) -> Motion:
    return Motion(-motion.length, -motion.turn, -motion.sideways, motion.ramp)


@inline
def is_still(motion: Motion) -> bool:
    return motion.length == 0 and motion.turn == 0 and motion.sideways == 0


@inline
def gear_after(gear: int, motion: Motion) -> int:
    if motion.length < 0:
        return REVERSE
    if motion.length or motion.sideways:
        return FORWARD
    return ON_THE_SPOT if motion.turn else gear


@inline
def shift_cost(rules: MotionRules, gear: int, next_gear: int) -> float:
    """Stopping to turn on the spot is half of a change from forward to reverse."""
    if gear == ANY_GEAR or next_gear == ANY_GEAR:
        return 0.0
    return rules.gear_change_cost * abs(gear - next_gear) / 2


@inline
def effort(rules: MotionRules, motion: Motion) -> float:
    """The cost of a motion on open floor."""
    driving = -motion.length * rules.reverse_penalty if motion.length < 0 else motion.length
    if motion.sideways:
        driving = math.sqrt(driving**2 + (motion.sideways * rules.sideways_penalty) ** 2)
    is_sharp = travel_of(motion) < rules.sharp_radius * abs(motion.turn)
    turn_cost = rules.sharp_turn_cost if is_sharp else rules.easy_turn_cost
    return driving + turn_cost * abs(motion.turn)


@inline
def joining_cost(rules: MotionRules, gear: int, motion: Motion) -> float:
    """What it takes to begin a motion, after one in that `gear`."""
    steering_jumps = abs(motion.turn) > UNSEEN and not motion.ramp
    jump = rules.jump_cost if steering_jumps else 0.0
    return jump + shift_cost(rules, gear, gear_after(gear, motion))
