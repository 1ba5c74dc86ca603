"""The first leg, which must also suit the way that the robot faces. In grid coordinates.

Pure pursuit sets out along an arc to its lookahead point. Beside a wall that arc can hit, although
the path is clear. Another way round is then often just as cheap.
"""

import cmath
import math

import numpy as np

from astar_planner.errors import NoPathError
from astar_planner.kernels.collision.line_of_sight import polyline_cost
from astar_planner.legs import endpoints
from astar_planner.legs.disc import smoothing
from astar_planner.legs.disc.leg import LOOKAHEAD, Leg, Route, search_leg, smooth_leg
from astar_planner.legs.endpoints import Endpoint
from astar_planner.legs.query import Query

STEEPEST_BEARING = math.pi / 4  # beyond it the robot first turns on the spot
SIDESTEP = math.radians(50)  # how much further from the robot's heading the other way sets out
ARC_SHARES = np.linspace(0, 1, 7)


def opening_leg(query: Query, route: Route, start: Endpoint, goal: Endpoint, yaw: float) -> Leg:
    """`route` smoothed, or another that costs no more than smoothing may."""
    yaw -= query.world.grid.origin[2]
    leg = smooth_leg(query, route, yaw)
    if route.on_lanes or not leg.grid_cost or (hit := _hit(query, leg, yaw)) is None:
        return leg
    carrot, bearing = hit
    point = complex(*start.point) + carrot * cmath.rect(1, math.copysign(SIDESTEP, bearing))
    place = point.real, point.imag
    is_on_map = query.world.grid.contains(endpoints.cell_of(place))
    aside = endpoints.in_own_cell(query.world.costmap, place) if is_on_map else None
    if aside is None or aside.region != start.region:
        return leg
    quiet = query._replace(observer=None, lanes=None)
    try:
        halves = search_leg(quiet, start, aside).corners, search_leg(quiet, aside, goal).corners
    except NoPathError:  # in a one-way zone
        return leg
    corners = smoothing.without_straight_points(np.concatenate(halves))
    other = smooth_leg(query, route._replace(corners=corners), yaw, leg.grid_cost)
    is_cheap = polyline_cost(leg.checker, other.points) <= leg.most_cost
    return other if is_cheap and not _hit(query, other, yaw) else leg


def _hit(query: Query, leg: Leg, yaw: float) -> tuple[complex, float] | None:
    """If the opening arc is not clear: the way to its end, and that way's bearing from `yaw`."""
    points = leg.points
    ahead = min(round(LOOKAHEAD / query.world.settings.path_spacing), len(points) - 1)
    carrot = complex(*(points[ahead] - points[0]))
    bearing = cmath.phase(carrot * cmath.rect(1, -yaw))
    bulge = math.tan(min(max(bearing, -STEEPEST_BEARING), STEEPEST_BEARING))
    # A parabola is close enough to the arc.
    arc = complex(*points[0]) + carrot * ARC_SHARES * (1 - 1j * bulge * (1 - ARC_SHARES))
    checker = query.world.costmap.checker  # which knows no one-way rules
    is_clear = polyline_cost(checker, arc.view(float).reshape(-1, 2)) < math.inf
    return None if is_clear else (carrot, bearing)
