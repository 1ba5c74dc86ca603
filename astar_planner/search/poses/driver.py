"""From the settings that describe a robot to the motions, costs and bins of its search."""

import math

import numpy as np

from astar_planner.costmap.collision import polygon_of
from astar_planner.costmap.costmap import Costmap
from astar_planner.costmap.outline import COMFORT
from astar_planner.kernels import cells
from astar_planner.kernels.poses.curves import CURVE, FORWARD, MOST_CURVES, REVERSE, Steering
from astar_planner.kernels.poses.driving import Driver
from astar_planner.kernels.poses.space import Lattice
from astar_planner.model.arrays import WrongWays
from astar_planner.model.geometry import Point
from astar_planner.settings import Settings

LEAST_SIZE = 6.0  # cells; the map cannot show what a smaller robot would gain by finer motions
SQUEEZE_COST = 4.0  # added to a cell's cost where the body has no room beyond its margin
LEAST_RADIUS = 0.01  # cells; on a smaller circle, rounding would hide which way a step goes
STOP_COST = 0.6  # metres, for a change of direction, unless the robot is very large or small
# In robot sizes, which run from the base to the padded body's farthest point.
EASY_RADIUS = 1.25
EASY_TURN_COST = 0.1
SHARP_TURN_COST = 0.4
LEAST_STOP_COST, MOST_STOP_COST = 0.35, 1.2
HEADINGS = (16, 32, 64, 128, 256, 512)


def size_of(reach: float, margin: float) -> float:
    return max(reach + margin, LEAST_SIZE)


def driver_on(costmap: Costmap, settings: Settings, wrong_ways: WrongWays) -> Driver:
    resolution = costmap.resolution
    polygon = polygon_of(settings, resolution)
    size = size_of(polygon.reach, polygon.margin)
    radius = settings.minimum_turning_radius / resolution
    steering = Steering(
        least_radius=radius and max(radius, LEAST_RADIUS),
        easy_radius=radius if radius >= size / 2 else EASY_RADIUS * size,
        reverse_penalty=settings.reverse_penalty if settings.allow_reversing else math.inf,
        easy_turn_cost=EASY_TURN_COST * size,
        sharp_turn_cost=SHARP_TURN_COST * size,
        gear_change_cost=min(
            max(STOP_COST / resolution, LEAST_STOP_COST * size), MOST_STOP_COST * size
        ),
        curves=np.zeros(MOST_CURVES, CURVE),
    )
    return Driver(
        polygon.checker(costmap.codes, cells.INFLATED, costmap.distances),
        polygon.outline.probes,
        not settings.allow_unknown,  # else a probe may be beyond the map's edge
        steering,
        costmap.weights,
        polygon.margin,
        comfort=COMFORT / resolution,
        squeeze_cost=SQUEEZE_COST * min(settings.cost_travel_multiplier / 2, 1.0),
        base=costmap.checker._replace(
            radius=0.0, forbidden=cells.FORBIDDEN * settings.map_is_costmap, wrong_ways=wrong_ways
        ),
        step=min(settings.path_spacing / resolution, 2.0),
    )


def lattice_for(driver: Driver, anchor: Point) -> Lattice:
    steering, size = driver.steering, size_of(driver.body.reach, driver.margin)
    circle = math.tau * steering.easy_radius
    headings = next((count for count in HEADINGS if circle / count <= size), HEADINGS[-1])
    gears = (FORWARD, REVERSE) if steering.reverse_penalty < math.inf else (FORWARD,)
    motions = [(gear, side, steering.easy_radius) for gear in gears for side in (0, 1, -1)]
    if steering.least_radius < steering.easy_radius:
        gears = gears if steering.least_radius else (FORWARD,)
        motions += [(gear, side, steering.least_radius) for gear in gears for side in (1, -1)]
    return Lattice(circle / headings, headings, np.array(motions), anchor, size)
