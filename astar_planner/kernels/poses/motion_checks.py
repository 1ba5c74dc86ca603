"""What a motion costs on the map, if the body stays clear. In grid coordinates.

Most motions are turned down on a quick quote. The others are checked as the same straight steps
that a path's poses are later laid along, so no allowance is needed for an arc's chords.
"""

import math
from typing import NamedTuple

import numpy as np

from astar_planner.kernels.cells import BASE_WEIGHT
from astar_planner.kernels.collision.distance import HALF_DIAGONAL
from astar_planner.kernels.collision.line_of_sight import DiscChecker, line_cost
from astar_planner.kernels.collision.sweep import (
    Frame,
    PolygonChecker,
    field_near,
    frame_of,
    nearest_cell,
    pose_at,
    step_clearance,
    to_map,
)
from astar_planner.kernels.compiler import inline, kernel, subroutine, widen
from astar_planner.kernels.polyline import Point, distance, point_at, wrapped
from astar_planner.kernels.poses.motions import (
    ANY_GEAR,
    UNSEEN,
    Motion,
    MotionRules,
    arc,
    chord_share,
    effort,
    gear_after,
    moved,
    part_way,
    shift_cost,
    travel_of,
)
from astar_planner.model.arrays import Array, Costs, GridPoses, Weights
from astar_planner.model.geometry import Pose

MOST_TURN = 0.1  # radians in a step; more would let a clothoid's steps slip by over 0.01
FINEST_QUOTE = 1.0  # cells between samples; more would let the smoothing hide squeezes between them
LONGEST_SWEEP = 5.0  # cells, for one exact check; a longer one has more cells to look at
STRAY = MOST_TURN / 4  # of a step's sweep: the most by which it can leave the motion's own track


class MotionChecker(NamedTuple):
    """A robot on a costmap."""

    body: PolygonChecker
    probes: Array  # points on the body's outline
    trusts_probes: bool  # whatever the distance field shows at one is in the body's way
    rules: MotionRules
    weights: Weights
    margin: float
    comfort: float  # with less room than this beyond the margin, driving costs more:
    squeeze_cost: float  # this much more with none
    base: DiscChecker  # for the base alone: one-way rules, and a Nav2 costmap's own margin
    step: float  # the longest


@inline
def step_count(step: float, motion: Motion) -> int:
    return int(max(travel_of(motion) / step, _sharpest_turn(motion) / MOST_TURN) * (1 - 1e-12)) + 1


@inline
def _sharpest_turn(motion: Motion) -> float:
    """How far it would turn if it were all as sharp as its middle."""
    if motion.ramp:
        return abs(motion.turn * motion.length) / (abs(motion.length) - motion.ramp)
    return abs(motion.turn)


@inline
def cost_rate(checker: MotionChecker, weight: int, room: float) -> float:
    """What `effort` is multiplied by, over a cell of that weight and with that much room."""
    squeeze = min(max(1 - room / checker.comfort, 0.0), 1.5) ** 2
    return min(weight, checker.base.top_weight) / BASE_WEIGHT + checker.squeeze_cost * squeeze


@inline
def _sweep_of(motion: Motion, reach: float) -> float:
    """No point of the body moves further."""
    return travel_of(motion) + _sharpest_turn(motion) * reach


@subroutine
def quote(checker: MotionChecker, start: Pose, motion: Motion, limit: float) -> tuple[float, bool]:
    """A motion's cost, and whether it is plainly clear. If not, `is_clear` has the last word.

    Inf if it plainly collides, or costs more than `limit`.
    """
    steps = step_count(max(checker.step, FINEST_QUOTE), motion)
    total = effort(checker.rules, motion)
    each_effort = total / steps
    end = moved(start, motion) if motion.ramp else start

    # Without clothoids each step is the last one turned, which needs no trigonometry.
    each_turn = motion.turn / steps
    chord = chord_share(each_turn) / steps
    step = chord * motion.length, chord * motion.sideways
    _, _, cos, sin = frame_of((0.0, 0.0, start[2] + each_turn / 2))
    turn_cos, turn_sin = (math.cos(each_turn), math.sin(each_turn)) if each_turn else (1.0, 0.0)

    sweep = _sweep_of(motion, checker.body.reach) / steps
    stray = STRAY * sweep
    is_plain = not _has_rules(checker.base)
    a = start[:2]
    room = 0.0
    for number in range(steps):
        if motion.ramp:
            middle = frame_of(part_way(start, end, motion, (number + 0.5) / steps))
        else:
            b = to_map((a[0], a[1], cos, sin), step)
            middle = (a[0] + b[0]) / 2, (a[1] + b[1]) / 2, cos, sin
            cos, sin = cos * turn_cos - sin * turn_sin, sin * turn_cos + cos * turn_sin
            a = b
        if room < max(checker.comfort, sweep):
            room = least_room(checker, middle)
        probed = _probed_room(checker, middle) if room < checker.comfort else checker.comfort
        is_inside = probed == -checker.margin and checker.margin > stray
        is_hit = is_inside or probed < -HALF_DIAGONAL - stray
        total += (cost_rate(checker, _weight_under(checker, middle), probed) - 1) * each_effort
        if (is_hit and checker.trusts_probes) or not total < limit:
            return np.inf, False
        is_plain &= room >= sweep / 2 + stray and _is_on_map(checker.weights, middle[:2], sweep)
        room -= sweep
    return total, is_plain


@subroutine
def is_clear(checker: MotionChecker, start: Pose, motion: Motion) -> bool:
    """Every rule about where a robot may drive is applied here."""
    steps = step_count(checker.step, motion)
    sweep = _sweep_of(motion, checker.body.reach) / steps
    end = moved(start, motion)
    margin = checker.margin
    # Several steps of an arc are checked as one, unless the difference could matter.
    most = 1 if motion.ramp else max(int(LONGEST_SWEEP / max(sweep, UNSEEN)), 1)
    proved = 0
    a = start
    if not _is_on_map(checker.weights, a[:2], 0.0):
        return False
    for number in range(steps):
        b = part_way(start, end, motion, (number + 1) / steps)
        if not _is_on_map(checker.weights, b[:2], 0.0):
            return False
        if _has_rules(checker.base) and line_cost(checker.base, a[:2], b[:2]) == np.inf:
            return False
        count = min(most, steps - number)
        while proved <= number:
            share = count / steps
            stray = travel_of(motion) * abs(motion.turn) * share**2 / 8 if count > 1 else 0.0
            ahead = part_way(start, end, motion, (number + count) / steps) if count > 1 else b
            gap = step_clearance(checker.body, a, ahead, margin + stray, margin - stray)
            if gap < margin - stray:
                return False
            if gap >= margin + stray:
                proved = number + count
            count //= 2
        a = b
    return True


@kernel
def price_straights(checker: MotionChecker, starts: GridPoses, length: float, costs: Costs) -> None:
    """With no length, a cost is 0 where the robot fits and inf where it does not."""
    for index in range(len(starts)):
        start = pose_at(starts, index)
        costs[index], is_plain = quote(checker, start, arc(length, 0.0), np.inf)
        if costs[index] < np.inf and not (is_plain or is_clear(checker, start, arc(length, 0.0))):
            costs[index] = np.inf


@kernel
def path_cost(checker: MotionChecker, poses: GridPoses) -> float:
    """Of steps that are known to be clear."""
    total = 0.0
    gear = ANY_GEAR
    for index in range(1, len(poses)):
        a = pose_at(poses, index - 1)
        b = pose_at(poses, index)
        turn = wrapped(b[2] - a[2])
        middle = frame_of(((a[0] + b[0]) / 2, (a[1] + b[1]) / 2, a[2] + turn / 2))
        motion = _as_motion(checker.rules, a, b, middle, turn)
        rate = cost_rate(checker, _weight_under(checker, middle), _probed_room(checker, middle))
        next_gear = gear_after(gear, motion)
        total += rate * effort(checker.rules, motion) + shift_cost(checker.rules, gear, next_gear)
        gear = next_gear
    return total


@inline
def _as_motion(rules: MotionRules, a: Pose, b: Pose, middle: Frame, turn: float) -> Motion:
    """A part of the step that the base cannot drive counts as forwards."""
    _, _, cos, sin = middle
    ahead = (b[0] - a[0]) * cos + (b[1] - a[1]) * sin
    left = (b[1] - a[1]) * cos - (b[0] - a[0]) * sin
    gear = -1.0 if ahead < -1e-9 and rules.reverse_penalty < np.inf else 1.0
    if rules.sideways_penalty < np.inf:
        return Motion(gear * abs(ahead), turn, left, 0.0)
    return arc(gear * distance(a[:2], b[:2]), turn)


@inline
def _has_rules(base: DiscChecker) -> bool:
    return base.forbidden != 0 or len(base.wrong_ways) > 0


@inline
def _is_on_map(weights: Weights, point: Point, rim: float) -> bool:
    rows, cols = weights.shape
    return rim <= point[0] < cols - 2 - rim and rim <= point[1] < rows - 2 - rim


@inline
def _weight_under(checker: MotionChecker, frame: Frame) -> int:
    rows, cols = checker.weights.shape
    row = min(np.uintp(frame[1] + 1), np.uintp(rows - 1))
    col = min(np.uintp(frame[0] + 1), np.uintp(cols - 1))
    return widen(checker.weights[row, col])


@inline
def least_room(checker: MotionChecker, frame: Frame) -> float:
    """A lower bound on the body's distance from obstacles, beyond the margin."""
    discs = checker.body.discs
    least = np.inf
    for disc in range(len(discs)):
        field, error = field_near(checker.body.distances, to_map(frame, point_at(discs, disc)))
        least = min(least, field - error - discs[disc, 2])
    return least - checker.margin


@inline
def _probed_room(checker: MotionChecker, frame: Frame) -> float:
    """About that distance, to a cell."""
    distances = checker.body.distances
    least = np.int32(2**30)
    for probe in range(len(checker.probes)):
        row, col = nearest_cell(distances, to_map(frame, point_at(checker.probes, probe)))
        least = min(least, distances[np.uintp(row + 1), np.uintp(col + 1)])
    return math.sqrt(least) / 2 - checker.margin
