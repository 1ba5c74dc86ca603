"""Nav2's action messages: their error codes, and how they differ between distributions."""

from typing import Any

from geometry_msgs.msg import PoseStamped

from astar_planner import errors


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


def planning_actions() -> dict[str, Any]:
    """By planner_server's names for them."""
    try:
        from nav2_msgs.action import ComputePathThroughPoses, ComputePathToPose
    except ImportError:
        raise ValueError(
            "serve_nav2_actions needs nav2_msgs: sudo apt install ros-$ROS_DISTRO-nav2-msgs"
        ) from None
    return {
        "compute_path_to_pose": ComputePathToPose,
        "compute_path_through_poses": ComputePathThroughPoses,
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
