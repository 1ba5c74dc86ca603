"""From a robot's settings and motion model to the checks and bins of its search."""

import math

from astar_planner.costmap.collision import polygon_of
from astar_planner.costmap.costmap import Costmap
from astar_planner.costmap.outline import COMFORT
from astar_planner.kernels import cells
from astar_planner.kernels.poses.motion_checks import MotionChecker
from astar_planner.kernels.poses.motions import MotionRules
from astar_planner.kernels.poses.space import Lattice
from astar_planner.model.arrays import WrongWays
from astar_planner.model.geometry import Point
from astar_planner.motion.model import MotionModel
from astar_planner.settings import Settings

SQUEEZE_COST = 4.0  # added where the body has no room to spare; more takes longer, roomier ways
LONGEST_STEP = 2.0  # cells; longer ones would miss the costs of the cells between
HEADINGS = (16, 32, 64, 128, 256, 512)


def checker_on(
    costmap: Costmap, settings: Settings, rules: MotionRules, wrong_ways: WrongWays
) -> MotionChecker:
    resolution = costmap.resolution
    polygon = polygon_of(settings, resolution)
    forbidden = cells.FORBIDDEN if settings.map_is_costmap else 0
    return MotionChecker(
        body=polygon.checker(costmap.codes, cells.INFLATED, costmap.distances),
        probes=polygon.outline.probes,
        trusts_probes=not settings.allow_unknown,  # else a probe may be beyond the map's edge
        rules=rules,
        weights=costmap.weights,
        margin=polygon.margin,
        comfort=COMFORT / resolution,
        squeeze_cost=SQUEEZE_COST * min(settings.cost_travel_multiplier / 2, 1.0),
        base=costmap.checker._replace(radius=0.0, forbidden=forbidden, wrong_ways=wrong_ways),
        step=min(settings.path_spacing / resolution, LONGEST_STEP),
    )


def lattice_for(model: MotionModel, anchor: Point) -> Lattice:
    """The fewest headings with which an arc from one to the next is no longer than the robot."""
    circle = math.tau * model.rules.easy_radius
    headings = next((count for count in HEADINGS if circle / count <= model.size), HEADINGS[-1])
    return Lattice(side=circle / headings, headings=headings, anchor=anchor, size=model.size)
