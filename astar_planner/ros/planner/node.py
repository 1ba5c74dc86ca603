"""The planner node: its parameters, goals and services."""

from geometry_msgs.msg import PoseStamped
from nav_msgs.srv import GetPlan
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.clock import Clock, ClockType
from rclpy.node import Node
from std_msgs.msg import Header
from std_srvs.srv import Trigger

from astar_planner.errors import PlanningError
from astar_planner.model.path import Path
from astar_planner.node_settings import NodeSettings
from astar_planner.planning.planner import Planner
from astar_planner.ros.convert.paths import NO_POSES, path_message
from astar_planner.ros.io.parameters import Parameters
from astar_planner.ros.io.qos import BUSY_SERVICE
from astar_planner.ros.io.running import forward_library_warnings
from astar_planner.ros.planner import diagnostics
from astar_planner.ros.planner.nav2_actions import Nav2Actions
from astar_planner.ros.planner.worker import Worker
from astar_planner.search.deadline import Cancelled


class PlannerNode(Node):
    def __init__(self) -> None:
        super().__init__("astar_planner")
        forward_library_warnings(self)
        self._worker = Worker(self)
        self._actions = Nav2Actions(self, self._worker)
        self._configure(Parameters(self, NodeSettings, self._configure).values)
        self.create_subscription(PoseStamped, "goal_pose", self._worker.set_goal, 10)
        self.create_service(Trigger, "~/cancel", self._cancel, qos_profile=BUSY_SERVICE)
        self.create_service(
            GetPlan,
            "~/make_plan",
            self._make_plan,
            qos_profile=BUSY_SERVICE,
            callback_group=ReentrantCallbackGroup(),
        )
        # On the wall's clock, so that a paused simulation still reports.
        steady = Clock(clock_type=ClockType.STEADY_TIME)
        self.create_timer(diagnostics.PERIOD, self._worker.diagnostics.publish, clock=steady)
        self._worker.start()

    def destroy_node(self) -> None:
        self._worker.stop()
        super().destroy_node()

    def _configure(self, settings: NodeSettings) -> None:
        if settings.serve_nav2_actions:
            self._actions.check_installed()
        self._worker.inputs.configure(settings)
        self._actions.enable(settings.serve_nav2_actions)
        self._worker.wake()

    def _cancel(self, _request: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        self._worker.cancel()
        response.success, response.message = True, "there is no active goal now"
        return response

    async def _make_plan(
        self, request: GetPlan.Request, response: GetPlan.Response
    ) -> GetPlan.Response:
        inputs = self._worker.inputs

        def job(planner: Planner, cancelled: Cancelled) -> Path:
            start = inputs.in_map_frame(request.start, "the start")
            goal = inputs.in_map_frame(request.goal, "the goal")
            return planner.plan(start, goal, goal_tolerance=request.tolerance, cancelled=cancelled)

        try:
            poses = (await self._worker.run(job)).poses
        except (PlanningError, ValueError) as error:
            self._worker.diagnostics.fault(f"make_plan failed: {error}")
            poses = NO_POSES
        header = Header(stamp=self.get_clock().now().to_msg(), frame_id=inputs.frame)
        response.plan = path_message(poses, header)
        return response
