"""A base with two driven wheels. It prefers gentle arcs, and turns on the spot where it must."""

from astar_planner.kernels.poses.motions import FORWARD
from astar_planner.motion.model import (
    EASY_RADIUS,
    MotionModel,
    Primitive,
    Turning,
    driving,
    rules_for,
    size_of,
    tight_turns,
)
from astar_planner.settings import Settings

TIGHT_RADIUS = 0.4  # robot sizes, for bends in which an easy arc does not fit; it saves two stops
# For a controller that does not stop to turn.
MISSED_STOP_COST = 3.3  # robot sizes; more also weaves past obstacles to save a turn at either end
PURSUED_RADIUS = 0.75  # lookaheads; on a tighter arc, pure pursuit's point is over 45 degrees off


def differential(settings: Settings, resolution: float) -> MotionModel:
    size = size_of(settings, resolution)
    radius = EASY_RADIUS * size
    spot_turns = [Primitive(FORWARD, side=side) for side in (1, -1)]
    tight = TIGHT_RADIUS * size
    if not settings.stops_to_turn:
        tight = min(max(tight, PURSUED_RADIUS * settings.lookahead_distance / resolution), radius)
    primitives = [*driving(settings, radius), *spot_turns, *tight_turns(settings, tight, 1)]
    turnings = [Turning(radius), Turning(0.0), Turning(tight, reach=2 * radius)]
    rules = rules_for(settings, resolution, primitives, turnings)
    if not settings.stops_to_turn:
        # A turn at either end, which it does make, pays for half a stop and little for its angle.
        stop_cost = MISSED_STOP_COST * size
        rules = rules._replace(gear_change_cost=stop_cost, sharp_turn_cost=rules.easy_turn_cost)
    return MotionModel(rules, size)
