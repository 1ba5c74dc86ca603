"""The route of the node's own goal, checked against each new scene."""

import math
from collections.abc import Callable

from astar_planner.errors import PlanningCancelledError, PlanningError
from astar_planner.model.geometry import Pose
from astar_planner.model.path import Path
from astar_planner.planning.planner import Planner
from astar_planner.planning.route_keeping import LEAST_GAIN, PathInUse, give_same_paths
from astar_planner.planning.validity import is_valid
from astar_planner.replanning.snapshot import Scene
from astar_planner.settings import Settings


class Route(PathInUse):
    def __init__(self, path: Path, scene: Scene) -> None:
        super().__init__(path)
        self._checked_on = scene

    def holds(self, scene: Scene, robot: Pose, settings: Settings) -> bool:
        """Follows the robot. False if it has strayed, the rules changed or the rest is blocked."""
        if not (self.follow(robot, settings) and same_rules(scene, self._checked_on)):
            return False
        if scene is not self._checked_on and not is_valid(scene, self.path, self.place.pose):
            return False
        self._checked_on = scene
        return True


def same_rules(one: Scene, other: Scene) -> bool:
    """If not, a route is planned afresh even though it is clear."""
    return one.route_graph is other.route_graph and give_same_paths(one.settings, other.settings)


def better_of(
    planner: Planner, old: Path, first: int, plan: Callable[[], Path], gain: float
) -> Path:
    """`old`, unless what `plan` gives is clearly better than its rest, from pose `first` on."""
    try:
        new = plan()
    except PlanningCancelledError:
        raise
    except PlanningError:
        return old
    offsets = zip(
        (new.goal_offset, *new.via_offsets[::-1]),
        (old.goal_offset, *old.via_offsets[::-1]),
        strict=False,
    )
    if sum(was - now for now, was in offsets) > planner.grid.resolution:
        return new  # a stop that had to be moved has its place back
    cost = planner.remaining_cost(old, first)
    worthwhile = cost - max(gain * cost, LEAST_GAIN) if math.isfinite(cost) else cost
    return new if planner.remaining_cost(new) < worthwhile else old
