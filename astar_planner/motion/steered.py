"""A base that steers, such as a car or a forklift. Its steering may take time."""

import math

from astar_planner.kernels.poses.motions import clothoid_end
from astar_planner.motion.model import (
    EASY_RADIUS,
    MotionModel,
    Turning,
    driving,
    rules_for,
    size_of,
    tight_turns,
)
from astar_planner.settings import Settings

LEAST_RADIUS = 0.01  # cells; on a smaller circle, rounding would hide which way a step goes
RATE_SHARE = 0.97  # of the steering's speed, since a chord is a little shorter than its arc
LONGEST_RAMP_TURN = 1.0  # radians; a clothoid that turns further curls up on itself
SHORTEST_STROKE = 0.15  # metres; a shorter one is over before a controller has settled
FULL_LOCK_REACH = 5.0  # easy radii; further apart, a link gains too little by it to pay for trying
SLIGHT_TURNS = (4, 16)  # times less lock, for poses that are too close together for whole turns


def steered(settings: Settings, resolution: float) -> MotionModel:
    size = size_of(settings, resolution)
    least_radius = max(settings.minimum_turning_radius / resolution, LEAST_RADIUS)
    ramp_to_full_lock = settings.steering_distance / resolution / RATE_SHARE

    def turning(curvature: float) -> Turning:
        return _turning(curvature, ramp_to_full_lock * least_radius)

    is_nimble = least_radius < size / 2
    sharpest = turning((1 - settings.steering_reserve) / least_radius)
    easy = turning(1 / (EASY_RADIUS * size)) if is_nimble else sharpest

    # The search drives plain arcs, round the circles that the finished turns will have.
    at_full_lock = tight_turns(settings, least_radius, least_level=0 if is_nimble else 1)
    primitives = driving(settings, easy.radius)
    if not is_nimble:  # an easy arc would take the bin of one at full lock, and then not fit
        primitives = [each._replace(most_level=0) if each.side else each for each in primitives]
    primitives += at_full_lock
    reach = math.inf if is_nimble else FULL_LOCK_REACH * easy.radius
    arcs = [Turning(easy.radius), Turning(least_radius, reach=reach)]
    rules = rules_for(settings, resolution, primitives, arcs)
    rules = rules._replace(sharp_radius=0.99 / easy.curvature)
    if not easy.lead:
        return MotionModel(rules, size)

    turnings = [easy, sharpest] if is_nimble else [easy]
    for share in SLIGHT_TURNS:
        slight = turning(easy.curvature / share)
        turnings.append(slight._replace(reach=24 * slight.lead))  # past where the last one begins
    steerable = rules_for(settings, resolution, primitives, turnings)._replace(
        sharp_radius=rules.sharp_radius, shortest_stroke=SHORTEST_STROKE / resolution
    )
    return MotionModel(rules, size, steerable)


def _turning(curvature: float, ramp_per_curvature: float) -> Turning:
    """The circle of a turn that a clothoid leads into, as Fraichard and Scheuer give it."""
    if ramp_per_curvature:
        curvature = min(curvature, math.sqrt(2 * LONGEST_RAMP_TURN / ramp_per_curvature))
    ramp = ramp_per_curvature * curvature
    turn = curvature * ramp / 2
    ahead, left = clothoid_end(turn)
    return Turning(
        radius=ramp * left + math.cos(turn) / curvature,
        lead=ramp * ahead - math.sin(turn) / curvature,
        ramp=ramp,
        curvature=curvature,
    )
