"""The shipped world in a headless Gazebo, bridged to ROS."""

import math
import os
import signal
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

from ament_index_python.packages import PackageNotFoundError, get_package_prefix
from nav_msgs.msg import Odometry
from sensor_msgs.msg import LaserScan

from astar_planner.model.geometry import wrap_angle
from astar_planner.ros.convert.messages import seconds, to_pose
from astar_planner.ros.io.qos import NEWEST_READING
from support.dds import ROOT

WHEELS_FLAG = "_ROS_WHEELS_BOOTSTRAP_COMPLETE"
SLOWEST_PACE = 0.1  # simulated seconds in a real one, below which a test gives up


def outside_the_wheels(command):
    """The ROS wheels put their libraries on the search path, where Gazebo must not find them."""
    prefix = ["env", "-u", WHEELS_FLAG, "-u", "LD_LIBRARY_PATH"] * (WHEELS_FLAG in os.environ)
    return [*prefix, *map(str, command)]


def gz(*arguments):
    return outside_the_wheels(["gz", *arguments])


def bridge_command():
    try:
        return [Path(get_package_prefix("ros_gz_bridge"), "lib/ros_gz_bridge/parameter_bridge")]
    except PackageNotFoundError:
        return [sys.executable, "-m", "support.gz_bridge"]


class Gazebo:
    """A context manager. `odometry` fills with the robot's true poses."""

    def __init__(self, probe, world="office.sdf"):
        self.probe = probe
        self._name = ElementTree.parse(ROOT / "worlds" / world).find("world").get("name")
        server = gz("sim", "-s", "-r", "--headless-rendering", ROOT / "worlds" / world)
        self._own = [
            probe.run(server, {"GZ_SIM_RESOURCE_PATH": str(ROOT / "worlds/models")}),
            probe.run(gz("topic", "--echo", "--topic", "/bumper")),
        ]
        arguments = ["--ros-args", "-r", f"__ns:={probe.get_namespace()}"]
        arguments += ["-p", f"config_file:={ROOT / 'config/gazebo_bridge.yaml'}"]
        search_path = os.pathsep.join([str(ROOT / "test"), os.environ.get("PYTHONPATH", "")])
        probe.run([*bridge_command(), *arguments], {"PYTHONPATH": search_path})
        self.odometry = probe.collect(Odometry, "odom")
        self.scans = probe.collect(LaserScan, "scan", NEWEST_READING)

    def __enter__(self):
        return self

    def __exit__(self, *_exception):
        for process in self._own:
            process.stop(signal.SIGKILL)  # an orderly shutdown sometimes hangs
        self.probe.processes.remove(self._own[1])  # its output is long and says little

    @property
    def contacts(self):
        """Everything that the bumper has reported."""
        return self._own[1].output

    @property
    def pose(self):
        return to_pose(self.odometry[-1].pose.pose)

    @property
    def time(self):
        return seconds(self.odometry[-1].header.stamp) if self.odometry else 0.0

    def is_at(self, pose, distance=0.1, angle=0.2):
        near = math.dist(self.pose[:2], pose[:2]) <= distance
        return near and abs(wrap_angle(self.pose[2] - pose[2])) <= angle

    def wait_for(self, condition, what, timeout=120.0):
        """`timeout` is in simulated seconds, so that a busy machine only takes longer."""
        deadline = self.time + timeout

        def check():
            ended = [each.popen.args for each in self.probe.processes if not each.alive]
            assert not ended, f"while waiting for {what}, these ended: {ended}"
            assert self.time < deadline, f"gave up waiting for {what}, at {self.pose}"
            return condition()

        return self.probe.wait_for(check, what, max(timeout / SLOWEST_PACE, 60))

    def idle(self, duration):
        end = self.time + duration
        self.wait_for(lambda: self.time >= end, "time to pass", duration + 10)

    def place_robot(self, pose):
        x, y, yaw = pose
        turn = f"z: {math.sin(yaw / 2)}, w: {math.cos(yaw / 2)}"
        request = f'name: "robot", position: {{x: {x}, y: {y}}}, orientation: {{{turn}}}'
        self.request("set_pose", "Pose", request)
        self.wait_for(lambda: self.is_at(pose), "the robot to be placed", 20)

    def add(self, model_file, x, y, z=0.0):
        place = f"pose: {{position: {{x: {x}, y: {y}, z: {z}}}}}"
        self.request("create", "EntityFactory", f'sdf_filename: "{model_file}", {place}')

    def remove(self, name):
        self.request("remove", "Entity", f'name: "{name}", type: MODEL')

    def request(self, service, request_type, request):
        """Repeats an unanswered request, as Gazebo sometimes drops its reply to a new client."""
        command = gz("service", "-s", f"/world/{self._name}/{service}", "--timeout", "3000")
        command += ["--reqtype", f"gz.msgs.{request_type}", "--reptype", "gz.msgs.Boolean"]

        def accepted():
            reply = subprocess.run([*command, "--req", request], capture_output=True, timeout=60)
            return b"data: true" in reply.stdout

        self.probe.wait_for(accepted, f"Gazebo's {service} service")
