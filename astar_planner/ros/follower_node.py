"""Follows `plan` with `cmd_vel`, for robots that have no controller yet."""

import sys
import time
from dataclasses import dataclass

from nav_msgs.msg import Path
from rclpy.node import Node

from astar_planner.errors import TransformError
from astar_planner.node_settings import PoseSettings
from astar_planner.options import option
from astar_planner.ros.convert.messages import frame_of, to_pose
from astar_planner.ros.io.cmd_vel import STAMPED_HELP, CommandPublisher
from astar_planner.ros.io.frames import Frames
from astar_planner.ros.io.parameters import Parameters
from astar_planner.ros.io.plan_listener import PlanListener
from astar_planner.ros.io.robot_pose import RobotPose
from astar_planner.ros.io.running import run_node
from astar_planner.ros.io.spinner import steady_timer
from astar_planner.sim.base import STOP, Velocity
from astar_planner.sim.clock_watch import ClockWatch
from astar_planner.sim.control import CONTROL_PERIOD, ControlSettings, OffPathError
from astar_planner.sim.follower import Follower

WATCH_PERIOD = 0.1
# Zero is repeated in case one is lost. Then the follower is silent and leaves cmd_vel to others.
STOP_REPEATS = 10


@dataclass(frozen=True, kw_only=True)
class FollowerSettings(ControlSettings, PoseSettings):
    start_source: str = option("tf", "Where the robot's pose comes from.", choices=("tf", "odom"))
    pose_timeout: float = option(
        0.5, "The robot stops when its pose is older than this.", unit="s", limits=(0.01, 86400)
    )
    enable_stamped_cmd_vel: bool = option(False, STAMPED_HELP)


class FollowerNode(Node):
    def __init__(self) -> None:
        super().__init__("follower")
        self._settings = Parameters(self, FollowerSettings)
        settings = self._settings.values
        self._frames = Frames(self)
        self._robot = RobotPose(self, self._frames, lambda: self._settings.values)
        self._commands = CommandPublisher(
            self, settings.enable_stamped_cmd_vel, settings.robot_base_frame
        )
        self._follower: Follower | None = None
        self._path_frame = ""
        self._stops_left = 0
        self._clock_watch = ClockWatch()
        self._plan = PlanListener(self, self._follow, self._abandon_path)
        self.create_timer(CONTROL_PERIOD, self._control)
        # On a steady clock, since a paused simulation stops the other timer.
        steady_timer(self, WATCH_PERIOD, self._watch)

    def destroy_node(self) -> None:
        for _ in range(3):  # a message sent in a process's last instant may never leave
            self._commands.publish(STOP)
            time.sleep(CONTROL_PERIOD)
        super().destroy_node()

    def _follow(self, message: Path) -> None:
        self._stops_left = STOP_REPEATS
        try:
            self._follower = self._follower_for(message)
        except ValueError as error:
            self._follower = None
            self.get_logger().error(f"Stopping, because the path is unusable: {error}")
        self._path_frame = frame_of(message.header)

    def _follower_for(self, message: Path) -> Follower | None:
        if not message.poses:
            return None
        if not message.header.frame_id:
            raise ValueError("it has no header.frame_id")
        poses = [to_pose(stamped.pose) for stamped in message.poses]
        if self._follower is None or frame_of(message.header) != self._path_frame:
            return Follower(poses, self._settings.values)
        self._follower.follow(poses, self._settings.values)
        return self._follower

    def _abandon_path(self) -> None:
        if self._follower is not None:
            self._follower = None
            self.get_logger().warning("Stopping, because plan has lost its publisher")

    def _control(self) -> None:
        if self._follower is None:
            self._send(STOP)
            return
        try:
            pose = self._robot.lookup(self._path_frame)
            self._send(self._follower.command(pose, self._settings.values))
        except (TransformError, OffPathError) as error:
            self._wait(str(error))
        if self._follower.arrived:
            self._follower = None

    def _watch(self) -> None:
        self._plan.check()
        stopped_for = self._clock_watch.stopped_for(self._frames.now(), time.monotonic())
        if self._follower is None:
            self._send(STOP)
        elif stopped_for > self._settings.values.pose_timeout:
            self._wait("the clock stands still: is the simulation paused?")

    def _wait(self, reason: str) -> None:
        self.get_logger().warning(f"Waiting, because {reason}", throttle_duration_sec=5)
        if self._follower is not None:
            self._follower.note_stop()
        self._send(STOP)

    def _send(self, velocity: Velocity) -> None:
        if velocity != STOP:
            self._stops_left = STOP_REPEATS
        elif self._stops_left:
            self._stops_left -= 1
        else:
            return
        self._commands.publish(velocity)


def main() -> int:
    return run_node(FollowerNode)


if __name__ == "__main__":
    sys.exit(main())
