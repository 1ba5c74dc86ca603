"""Nav2's ComputePathToPose and ComputePathThroughPoses."""

import time
from functools import partial
from typing import Any

from nav_msgs.msg import Path as PathMessage
from rclpy.action import ActionServer, CancelResponse, GoalResponse
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.duration import Duration
from rclpy.node import Node
from std_msgs.msg import Header

from astar_planner.errors import PlanningError
from astar_planner.model.path import Path
from astar_planner.planning.planner import Planner
from astar_planner.replanning.hysteresis import RouteKeeper
from astar_planner.ros.convert.nav2_fields import report_error, stops_of
from astar_planner.ros.convert.paths import NO_POSES, path_bytes, path_message
from astar_planner.ros.io.qos import BUSY_SERVICE
from astar_planner.ros.planner.worker import Worker
from astar_planner.search.deadline import Cancelled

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
    def __init__(self, node: Node, worker: Worker) -> None:
        self._node, self._worker = node, worker
        self._servers: list[ActionServer] = []
        self._enabled = False

    def check_installed(self) -> None:
        if not ACTIONS:
            raise ValueError(
                "serve_nav2_actions needs nav2_msgs: sudo apt install ros-$ROS_DISTRO-nav2-msgs"
            )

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
        try:
            poses = (await self._worker.run(partial(self._plan, handle, keeper))).poses
        except (PlanningError, ValueError) as error:
            failure = error
        result.planning_time = Duration(seconds=time.perf_counter() - began).to_msg()
        if handle.is_cancel_requested:
            poses = NO_POSES
            handle.canceled()
        elif failure:
            self._worker.diagnostics.fault(f"Nav2's request failed: {failure}")
            report_error(result, failure)
            handle.abort()
        else:
            handle.succeed()
        stamp = self._node.get_clock().now().to_msg()
        header = Header(stamp=stamp, frame_id=self._worker.inputs.frame)
        result.path = path_message(poses, header)
        if self._shown.get_subscription_count():
            self._shown.publish(path_bytes(poses, header))
        return result

    def _plan(self, handle: Any, keeper: RouteKeeper, planner: Planner, stop: Cancelled) -> Path:
        inputs, request = self._worker.inputs, handle.request
        stops = [inputs.in_map_frame(pose, "the goal") for pose in stops_of(request)]
        start = (
            inputs.in_map_frame(request.start, "the start") if request.use_start else inputs.robot()
        )

        def plan() -> Path:
            return planner.plan(
                start, stops[-1], stops[:-1], cancelled=lambda: stop() or handle.is_cancel_requested
            )

        return keeper.route(planner, start, stops, inputs.settings, plan)
