"""`~/make_plan` and `~/cancel`."""

from nav_msgs.srv import GetPlan
from rclpy.node import Node
from std_msgs.msg import Header
from std_srvs.srv import Trigger

from astar_planner.model.path import Path
from astar_planner.replanning.goal import Trip
from astar_planner.replanning.requests import Request
from astar_planner.ros.convert.paths import NO_POSES, plan_reply
from astar_planner.ros.io.qos import BUSY_SERVICE
from astar_planner.ros.io.spinner import Reply, serve_deferred
from astar_planner.ros.planner.goal_topics import to_framed_pose
from astar_planner.ros.planner.loop import Loop


class Services:
    def __init__(self, node: Node, loop: Loop) -> None:
        self._clock = node.get_clock()
        self._loop = loop
        node.create_service(Trigger, "~/cancel", self._cancel, qos_profile=BUSY_SERVICE)
        serve_deferred(node, GetPlan, "~/make_plan", self._make_plan)

    def _cancel(self, _request: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        self._loop.cancel()
        response.success = True
        response.message = "there is no active goal now"
        return response

    def _make_plan(self, given: GetPlan.Request, reply: Reply) -> None:
        try:
            start = to_framed_pose(given.start, "the start")
            request = Request(start, [to_framed_pose(given.goal, "the goal")], given.tolerance)
        except ValueError as error:
            self._answer(reply, error, self._loop.frame)
        else:
            self._loop.ask(
                request, lambda: self._answer(reply, request.outcome, request.frame, request.trip)
            )

    def _answer(
        self, reply: Reply, outcome: Path | Exception | None, frame: str, trip: Trip | None = None
    ) -> None:
        if not isinstance(outcome, Path):
            self._loop.diagnostics.note_failure(f"make_plan failed: {outcome}", trip)
        poses = outcome.poses if isinstance(outcome, Path) else NO_POSES
        reply(plan_reply(poses, Header(stamp=self._clock.now().to_msg(), frame_id=frame)))
