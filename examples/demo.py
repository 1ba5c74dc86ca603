"""Starts the nodes, sends a goal, waits while the robot drives there, and draws the trip."""

import math
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import rclpy
from diagnostic_msgs.msg import DiagnosticStatus
from geometry_msgs.msg import PoseStamped
from matplotlib.figure import Figure
from nav_msgs.msg import OccupancyGrid, Odometry
from nav_msgs.msg import Path as PathMessage
from numpy.typing import NDArray
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions

from astar_planner import load_map
from astar_planner.model.geometry import Pose
from astar_planner.ros.convert.messages import fill_pose, to_pose
from astar_planner.ros.io.qos import LATCHED

MAP = Path(__file__).resolve().parents[1] / "maps/office.yaml"
PICTURE = Path("out/demo.png")
GOAL = (13.6, 5.4, math.pi / 2)  # in the library
PATIENCE = 300.0
NODES = {
    "map_server_node": f"yaml_filename:={MAP}",
    "planner_node": "start_source:=odom",
    "follower_node": "start_source:=odom",
    "robot_node": "start_pose:=[0, 0, 0]",
}


class DemoError(Exception):
    """The robot will not arrive."""


@contextmanager
def running_nodes() -> Iterator[list[subprocess.Popen]]:
    processes = [
        subprocess.Popen(
            [sys.executable, "-m", f"astar_planner.ros.{node}", "--ros-args", "-p", parameter]
        )
        for node, parameter in NODES.items()
    ]
    try:
        yield processes
    finally:
        for process in processes:
            process.terminate()
        for process in processes:
            process.wait()


class Client(Node):
    """All that a program needs to send the robot somewhere: `goal_pose` out and `status` in."""

    def __init__(self, processes: list[subprocess.Popen]) -> None:
        super().__init__("demo")
        self._processes = processes
        self.track: list[Pose] = []
        self._paths: list[PathMessage] = []
        self._costmaps: list[OccupancyGrid] = []
        self._status: dict[str, str] = {}
        self._goals = self.create_publisher(PoseStamped, "goal_pose", 1)
        self.create_subscription(DiagnosticStatus, "astar_planner/status", self._note, LATCHED)
        self.create_subscription(PathMessage, "plan", self._paths.append, LATCHED)
        self.create_subscription(
            OccupancyGrid, "astar_planner/costmap", self._costmaps.append, LATCHED
        )
        self.create_subscription(
            Odometry, "odom", lambda message: self.track.append(to_pose(message.pose.pose)), 100
        )

    def wait_until_ready(self) -> None:
        self._wait_for(
            lambda: self._costmaps and self._goals.get_subscription_count(), "the planner"
        )
        # A second of odometry, by when the planner has heard some too.
        self._wait_for(lambda: len(self.track) > 50, "the robot")

    def plan_to(self, goal: Pose) -> NDArray:
        message = PoseStamped()
        message.header.frame_id = "map"
        fill_pose(message.pose, goal)
        self._goals.publish(message)
        self._wait_for(lambda: self._paths and self._paths[-1].poses, "a path")
        return np.array([to_pose(stamped.pose) for stamped in self._paths[-1].poses])

    def wait_for_arrival(self) -> None:
        self._wait_for(lambda: self._status.get("state") == "reached", "the robot to arrive")

    def _note(self, status: DiagnosticStatus) -> None:
        self._status = {pair.key: pair.value for pair in status.values}

    def _wait_for(self, condition: Callable[[], object], what: str) -> None:
        deadline = time.monotonic() + PATIENCE
        while not condition():
            if any(process.poll() is not None for process in self._processes):
                raise DemoError("a node has ended: see its message above")
            if self._status.get("state") == "failed":
                raise DemoError(f"the goal failed with {self._status['error']}")
            if time.monotonic() > deadline:
                raise DemoError(f"gave up waiting for {what}")
            rclpy.spin_once(self, timeout_sec=0.1)


def draw(planned: NDArray, driven: NDArray) -> None:
    grid = load_map(MAP)
    figure = Figure(figsize=(10, 6.4), layout="tight")
    axes = figure.subplots()
    shades = np.where(grid.occupancy < 0, 20, grid.occupancy)
    axes.imshow(shades, cmap="Greys", origin="lower", extent=grid.extent())
    axes.plot(planned[:, 0], planned[:, 1], color="lightskyblue", linewidth=5, label="planned")
    axes.plot(driven[:, 0], driven[:, 1], color="crimson", linewidth=1.2, label="driven")
    axes.set(xlabel="x (m)", ylabel="y (m)")
    axes.legend(loc="upper left")
    PICTURE.parent.mkdir(exist_ok=True)
    figure.savefig(PICTURE, dpi=130)


def run(client: Client) -> None:
    print("Starting four nodes. The first run compiles the search, which takes a while.")
    client.wait_until_ready()

    started = time.monotonic()
    path = client.plan_to(GOAL)
    answered = time.monotonic()
    length = np.hypot(*np.diff(path[:, :2], axis=0).T).sum()
    print(
        f"Received a path of {length:.2f} m, {1000 * (answered - started):.0f} ms after the goal."
    )

    print("Driving there, in real time.")
    client.wait_for_arrival()
    duration = time.monotonic() - answered
    miss = math.dist(client.track[-1][:2], GOAL[:2])
    draw(path, np.array(client.track))
    print(f"Arrived in {duration:.0f} s, {miss:.3f} m from the goal. See {PICTURE}")


def main() -> int:
    # On this machine only and in a domain of its own, so that no real robot hears it.
    os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
    if (
        os.environ.get("ROS_DISTRO") == "humble"
    ):  # which ignores that; later releases warn about this
        os.environ["ROS_LOCALHOST_ONLY"] = "1"
    os.environ["ROS_DOMAIN_ID"] = str(10 + os.getpid() % 90)
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    try:
        with running_nodes() as processes:
            run(Client(processes))
    except DemoError as error:
        print(f"The demo failed: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    finally:
        rclpy.shutdown()
    return 0


if __name__ == "__main__":
    sys.exit(main())
