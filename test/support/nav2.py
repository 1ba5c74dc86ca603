"""A client of the planner node's Nav2 actions."""

from nav2_msgs.action import ComputePathThroughPoses, ComputePathToPose
from rclpy.action import ActionClient

from support.planner_node import PlannerClient, stamped

ACTIONS = {"to_pose": ComputePathToPose, "through_poses": ComputePathThroughPoses}


class Nav2:
    """Asks as a behaviour tree does."""

    def __init__(self, probe, grid, **parameters):
        self.probe = probe
        self.planner = PlannerClient(probe, grid, serve_nav2_actions=True, **parameters)
        self.clients = {
            name: ActionClient(probe, action, f"astar_planner/compute_path_{name}")
            for name, action in ACTIONS.items()
        }
        probe.wait_for(lambda: all(each.server_is_ready() for each in self.clients.values()))

    def send(self, name, *goals, start=None, frame="map", planner_id="AnyName"):
        request = ACTIONS[name].Goal(planner_id=planner_id, use_start=start is not None)
        request.start = stamped(*(start or (9, 9)))
        stops = [stamped(*goal, frame=frame) for goal in goals]
        if name == "to_pose":
            request.goal = stops[0]
        else:
            request.goals = stops
        handle = self.probe.result_of(self.clients[name].send_goal_async(request))
        assert handle.accepted
        return handle

    def finish(self, handle):
        reply = self.probe.result_of(handle.get_result_async())
        return reply.status, reply.result

    def ask(self, *arguments, **options):
        return self.finish(self.send(*arguments, **options))
