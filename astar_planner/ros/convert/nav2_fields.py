"""Nav2's actions and services: their error codes, and how they differ between distributions."""

from typing import Any

from geometry_msgs.msg import PoseStamped

from astar_planner import errors

ENTIRE_CLEAR = "clear_entirely_global_costmap"
CLEAR_TYPES = {
    ENTIRE_CLEAR: "ClearEntireCostmap",
    "clear_around_global_costmap": "ClearCostmapAroundRobot",
    "clear_except_global_costmap": "ClearCostmapExceptRegion",
    "clear_around_pose_global_costmap": "ClearCostmapAroundPose",  # not on Humble
}

try:
    from nav2_msgs import action, srv
except ImportError:
    PLANNING_ACTIONS = NAVIGATION_ACTIONS = CLEAR_SERVICES = {}
else:
    CLEAR_SERVICES = {
        name: getattr(srv, kind) for name, kind in CLEAR_TYPES.items() if hasattr(srv, kind)
    }
    PLANNING_ACTIONS = {
        "compute_path_to_pose": action.ComputePathToPose,
        "compute_path_through_poses": action.ComputePathThroughPoses,
    }
    NAVIGATION_ACTIONS = {
        "navigate_to_pose": action.NavigateToPose,
        "navigate_through_poses": action.NavigateThroughPoses,
    }


class NoGoalsError(ValueError):
    """A request through poses has none."""


# By name, since each action numbers them differently. Any other error is UNKNOWN.
ERROR_CODES = {
    errors.TransformError: "TF_ERROR",
    errors.StartOutsideMapError: "START_OUTSIDE_MAP",
    errors.GoalOutsideMapError: "GOAL_OUTSIDE_MAP",
    errors.StartBlockedError: "START_OCCUPIED",
    errors.GoalBlockedError: "GOAL_OCCUPIED",
    errors.PlanningTimeoutError: "TIMEOUT",
    errors.NoPathError: "NO_VALID_PATH",
    NoGoalsError: "NO_VIAPOINTS_GIVEN",
}


def stops_of(request: Any) -> list[PoseStamped]:
    """The via points, then the goal."""
    if hasattr(request, "goal"):
        return [*getattr(request, "viapoints", ()), request.goal]  # viapoints: from Lyrical
    goals = getattr(request.goals, "goals", request.goals)  # in a nav_msgs/Goals from Kilted
    if not goals:
        raise NoGoalsError("the request has no goals: give at least one pose")
    return list(goals)


def report_error(result: Any, error: Exception) -> None:
    if hasattr(result, "error_code"):  # Humble has none
        result.error_code = getattr(result, ERROR_CODES.get(type(error), "UNKNOWN"))
        result.error_msg = str(error)
