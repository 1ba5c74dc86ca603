"""Nav2's ComputePathToPose and ComputePathThroughPoses."""

import time
from typing import Any

from nav_msgs.msg import Path as PathMessage
from rclpy.action import ActionServer, CancelResponse, GoalResponse
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.duration import Duration
from rclpy.node import Node
from std_msgs.msg import Header

from astar_planner.errors import PlanningError
from astar_planner.replanning.hysteresis import RouteKeeper
from astar_planner.replanning.requests import Request
from astar_planner.ros.convert.nav2_fields import report_error, stops_of
from astar_planner.ros.convert.paths import NO_POSES, path_bytes, path_message
from astar_planner.ros.io.qos import BUSY_SERVICE
from astar_planner.ros.planner.goal_topics import to_framed_pose
from astar_planner.ros.planner.loop import Loop

try:
    from nav2_msgs.action import ComputePathThroughPoses, ComputePathToPose

    ACTIONS = {
        "~/compute_path_to_pose": ComputePathToPose,
        "~/compute_path_through_poses": ComputePathThroughPoses,
    }
except ImportError:
    ACTIONS = {}

RESULT_KEPT_SECONDS = 10  # the default of 15 minutes would hoard a path for every second


class Nav2Actions:
    def __init__(self, node: Node, loop: Loop) -> None:
        self._node, self._loop = node, loop
        self._servers: list[ActionServer] = []
        self._enabled = False

    def enable(self, wanted: bool) -> None:
        """Once made, the servers stay, for the requests in flight; disabled, they reject goals."""
        self._enabled = wanted
        if wanted and not self._servers:
            self._shown = self._node.create_publisher(PathMessage, "~/action_path", 1)
            self._servers = [self._serve(name, action) for name, action in ACTIONS.items()]

    def _serve(self, name: str, action: Any) -> ActionServer:
        keeper = RouteKeeper()

        async def execute(handle: Any) -> Any:
            return await self._execute(handle, action.Result(), keeper)

        return ActionServer(
            self._node,
            action,
            name,
            execute,
            callback_group=ReentrantCallbackGroup(),
            goal_callback=lambda _: GoalResponse.ACCEPT if self._enabled else GoalResponse.REJECT,
            cancel_callback=lambda _: CancelResponse.ACCEPT,
            goal_service_qos_profile=BUSY_SERVICE,
            result_service_qos_profile=BUSY_SERVICE,
            result_timeout=RESULT_KEPT_SECONDS,
        )

    async def _execute(self, handle: Any, result: Any, keeper: RouteKeeper) -> Any:
        began, poses, failure = time.perf_counter(), NO_POSES, None
        frame = self._loop.frame
        try:
            request = _request_of(handle, keeper)
            poses, frame = (await self._loop.answer(request)).poses, request.frame
        except (PlanningError, ValueError) as error:
            failure = error
        result.planning_time = Duration(seconds=time.perf_counter() - began).to_msg()
        if handle.is_cancel_requested:
            poses = NO_POSES
            handle.canceled()
        elif failure:
            self._loop.diagnostics.note_failure(f"Nav2's request failed: {failure}")
            report_error(result, failure)
            handle.abort()
        else:
            handle.succeed()
        stamp = self._node.get_clock().now().to_msg()
        header = Header(stamp=stamp, frame_id=frame)
        result.path = path_message(poses, header)
        if self._shown.get_subscription_count():
            self._shown.publish(path_bytes(poses, header))
        return result


def _request_of(handle: Any, keeper: RouteKeeper) -> Request:
    given = handle.request
    stops = [to_framed_pose(pose, "the goal") for pose in stops_of(given)]
    start = to_framed_pose(given.start, "the start") if given.use_start else None
    return Request(start, stops, keeper=keeper, cancelled=lambda: handle.is_cancel_requested)
