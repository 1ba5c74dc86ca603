"""`~/make_plan` and `~/cancel`."""

from nav_msgs.srv import GetPlan
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.node import Node
from std_msgs.msg import Header
from std_srvs.srv import Trigger

from astar_planner.errors import PlanningError
from astar_planner.replanning.requests import Request
from astar_planner.ros.convert.paths import NO_POSES, plan_reply
from astar_planner.ros.io.qos import BUSY_SERVICE
from astar_planner.ros.planner.goal_topics import to_framed_pose
from astar_planner.ros.planner.loop import Loop


class Services:
    def __init__(self, node: Node, loop: Loop) -> None:
        self._clock, self._loop = node.get_clock(), loop
        node.create_service(Trigger, "~/cancel", self._cancel, qos_profile=BUSY_SERVICE)
        node.create_service(
            GetPlan,
            "~/make_plan",
            self._make_plan,
            qos_profile=BUSY_SERVICE,
            callback_group=ReentrantCallbackGroup(),
        )

    def _cancel(self, _request: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        self._loop.cancel()
        response.success, response.message = True, "there is no active goal now"
        return response

    async def _make_plan(self, given: GetPlan.Request, _: GetPlan.Response) -> GetPlan.Response:
        try:
            start = to_framed_pose(given.start, "the start")
            request = Request(start, [to_framed_pose(given.goal, "the goal")], given.tolerance)
            poses, frame = (await self._loop.answer(request)).poses, request.frame
        except (PlanningError, ValueError) as error:
            self._loop.diagnostics.note_failure(f"make_plan failed: {error}")
            poses, frame = NO_POSES, self._loop.frame
        return plan_reply(poses, Header(stamp=self._clock.now().to_msg(), frame_id=frame))
