"""A planner node in another process, as a client sees it."""

import numpy as np
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from geometry_msgs.msg import PoseStamped, PoseWithCovarianceStamped
from nav_msgs.msg import OccupancyGrid, Odometry, Path
from rcl_interfaces.srv import SetParametersAtomically
from rclpy.parameter import Parameter
from rclpy.qos import DurabilityPolicy, QoSProfile
from std_msgs.msg import Header
from std_srvs.srv import Trigger

from astar_planner.ros.convert.messages import fill_pose, yaw_of
from support.messages import grid_message
from support.worlds import room

LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
EVERY_LATCHED = QoSProfile(depth=1000, durability=DurabilityPolicy.TRANSIENT_LOCAL)


def stamped(x, y, yaw=0.0, frame="map"):
    message = PoseStamped(header=Header(frame_id=frame))
    fill_pose(message.pose, (x, y, yaw))
    return message


def poses_of(path):
    poses = (each.pose for each in path.poses)
    return np.array([(p.position.x, p.position.y, yaw_of(p.orientation)) for p in poses])


def _as_dict(status):
    keys = {each.key: each.value for each in status.values}
    return {"message": status.message, "level": status.level[0], **keys}


class PlannerClient:
    """Publishes `pose` as odometry while it is not None. `launch` replaces the usual start."""

    def __init__(
        self, probe, grid=None, pose=(1, 1, 0), launch=None, env=None, raw=False, **parameters
    ):
        self.probe, self.pose = probe, pose
        self.plans = probe.collect(Path, "plan", EVERY_LATCHED, raw=raw)
        self._diagnostics = probe.collect(DiagnosticArray, "/diagnostics")
        self._statuses = probe.collect(DiagnosticStatus, "astar_planner/status", EVERY_LATCHED)
        self._publishers, self._read = {}, 0
        self._odometry = probe.create_publisher(Odometry, "odom", 10)
        self._estimates = probe.create_publisher(PoseWithCovarianceStamped, "initialpose", 10)
        self._cancel = probe.create_client(Trigger, "astar_planner/cancel")
        probe.create_timer(0.05, self._publish_odometry)
        if grid is not None:
            self.send_grid(grid)
        parameters = {"start_source": "odom", **parameters}
        self.process = launch() if launch else probe.start("planner_node", env=env, **parameters)
        self._goals = probe.connected(PoseStamped, "goal_pose")
        probe.wait_for(lambda: self.plans and self.status, "the planner")
        self.plans.clear()  # the empty path that it starts with

    def _publish_odometry(self):
        if self.pose is not None:
            message = Odometry(header=self.header())
            fill_pose(message.pose.pose, self.pose)
            self._odometry.publish(message)

    def header(self, frame="map"):
        return Header(stamp=self.probe.get_clock().now().to_msg(), frame_id=frame)

    def send_grid(self, grid, topic="map", frame="map"):
        if topic not in self._publishers:
            self._publishers[topic] = self.probe.create_publisher(OccupancyGrid, topic, LATCHED)
        is_message = isinstance(grid, OccupancyGrid)
        message = grid if is_message else grid_message(grid, self.header(frame))
        self._publishers[topic].publish(message)

    def send_goal(self, *pose, frame="map"):
        self._goals.publish(stamped(*pose, frame=frame))

    def send_estimate(self, *pose):
        message = PoseWithCovarianceStamped(header=Header(frame_id="map"))
        message.pose.pose = stamped(*pose).pose
        self.probe.wait_for(self._estimates.get_subscription_count)
        self._estimates.publish(message)

    def cancel(self):
        self.probe.wait_for(self._cancel.service_is_ready)
        return self.probe.result_of(self._cancel.call_async(Trigger.Request()))

    def next_plan(self):
        """The poses of the first path that has not been read yet."""
        self.probe.wait_for(lambda: len(self.plans) > self._read, "a path")
        self._read += 1
        return poses_of(self.plans[self._read - 1])

    def plan_to(self, *pose, frame="map"):
        self.send_goal(*pose, frame=frame)
        return self.next_plan()

    def is_quiet(self, seconds=0.7):
        self.probe.idle(seconds)
        return len(self.plans) == self._read

    def set(self, **values):
        parameters = [Parameter(n, value=v).to_parameter_msg() for n, v in values.items()]
        request = SetParametersAtomically.Request(parameters=parameters)
        service = "astar_planner/set_parameters_atomically"
        return self.probe.call(SetParametersAtomically, service, request).result

    @property
    def status(self):
        name = f"{self.probe.get_namespace()}/astar_planner".lstrip("/")
        for message in reversed(self._diagnostics):
            if (status := message.status[0]).name == name:
                return _as_dict(status)
        return {}

    @property
    def outcomes(self):
        """Everything that has come on `~/status`."""
        return list(map(_as_dict, self._statuses))

    def wait_for_state(self, state):
        self.probe.wait_for(lambda: self.status["state"] == state, f"the state {state}")

    def wait_for_failure(self, words):
        self.probe.wait_for(lambda: words in self.status["last_failure"], f"'{words}'")

    def wait_for_map(self):
        self.probe.wait_for(lambda: self.status["message"] == "idle", "the map to be in use")


def start_a_robot(probe, **parameters):
    """The planner, the follower and the kinematic robot, at (0, 0) on an open floor."""
    probe.start("robot_node")
    probe.start("follower_node", start_source="odom", max_speed=1.0)
    planner = PlannerClient(probe, room(origin=(-2, -1.5, 0)), None, **parameters)
    planner.wait_for_map()
    return planner
