import math
import signal
import sys

import pytest
from geometry_msgs.msg import PoseStamped, Twist, TwistStamped
from nav_msgs.msg import Odometry, Path
from rclpy.time import Time
from rosgraph_msgs.msg import Clock

from astar_planner.ros.convert.messages import fill_pose, to_pose
from astar_planner.ros.io.qos import LATCHED

AHEAD = [(0, 0, 0), (5, 0, 0)]

# A process of its own, so that it can be frozen.
LEASED_PUBLISHER = """
import sys, rclpy
from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import Path
from rclpy.duration import Duration
from rclpy.qos import DurabilityPolicy, QoSProfile

rclpy.init()
node = rclpy.create_node("leased", namespace=sys.argv[1])
qos = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
qos.liveliness_lease_duration = Duration(seconds=1)
path = Path(poses=[PoseStamped(), PoseStamped()])
path.header.frame_id, path.poses[1].pose.position.x = "map", 5.0
node.create_publisher(Path, "plan", qos).publish(path)
rclpy.spin(node)
"""


def path_message(poses, frame="map"):
    message = Path(poses=[PoseStamped() for _ in poses])
    message.header.frame_id = frame
    for stamped, pose in zip(message.poses, poses, strict=True):
        fill_pose(stamped.pose, pose)
    return message


class Bench:
    """A follower whose robot is held at the origin. `time` is simulated if it is not None."""

    def __init__(self, probe, time=None, **parameters):
        self.probe, self.time, self.time_step, self.pose = probe, time, 0.02, (0, 0, 0)
        self.commands = probe.collect(Twist, "cmd_vel")
        self._odometry = probe.create_publisher(Odometry, "odom", 10)
        self._clock = probe.create_publisher(Clock, "clock", 10)
        probe.create_timer(0.02, self._tick)
        parameters = {"start_source": "odom", "use_sim_time": time is not None, **parameters}
        self.process = probe.start("follower_node", "-r", "/clock:=clock", **parameters)

    def _tick(self):
        now = self.probe.get_clock().now()
        if self.time is not None:
            self.time += self.time_step
            now = Time(seconds=self.time)
            self._clock.publish(Clock(clock=now.to_msg()))
        if self.pose is not None:
            odometry = Odometry()
            odometry.header.stamp, odometry.header.frame_id = now.to_msg(), "map"
            fill_pose(odometry.pose.pose, self.pose)
            self._odometry.publish(odometry)

    def set_off(self, qos=LATCHED):
        plan = self.probe.connected(Path, "plan", qos)
        plan.publish(path_message(AHEAD))
        self.wait_until_driving()
        return plan

    def wait_until_driving(self):
        self.commands.clear()
        self.probe.wait_for(lambda: self.commands and self.commands[-1].linear.x > 0, "motion")

    def wait_until_stopped(self, reason=""):

        self.probe.wait_for(lambda: reason in self.process.output, f"the reason '{reason}'")
        self.probe.wait_for(lambda: self.commands[-3:] == [Twist()] * 3, "zero commands")
        self.probe.idle(0.5)
        assert self.commands[-1] == Twist()
        assert self.process.alive


@pytest.mark.parametrize("stamped", [False, True])
def test_drives_the_kinematic_robot_along_a_path_latched_before_it_started(probe, stamped):
    goal = (0.6, 0.5, -0.5)
    probe.create_publisher(Path, "plan", LATCHED).publish(
        path_message([(0, 0, 0), (0.6, 0, 0), goal])
    )
    commands = probe.collect(TwistStamped if stamped else Twist, "cmd_vel")
    odometry = probe.collect(Odometry, "odom")
    probe.start("robot_node", enable_stamped_cmd_vel=stamped)
    probe.start("follower_node", start_source="odom", enable_stamped_cmd_vel=stamped)

    probe.wait_for(
        lambda: (
            odometry
            and odometry[-1].twist.twist == Twist()
            and to_pose(odometry[-1].pose.pose) == pytest.approx(goal, abs=0.05)
        ),
        "rest at the goal",
    )
    assert min(math.dist(to_pose(each.pose.pose)[:2], (0.6, 0)) for each in odometry) < 0.1
    if stamped:
        assert commands[-1].header.frame_id == "base_link"
        assert commands[-1].header.stamp.sec > 0


def test_drives_sideways_if_the_base_can(probe):
    bench = Bench(probe, allow_sideways=True)
    probe.connected(Path, "plan", LATCHED).publish(path_message([(0, 0, 0), (0, 5, 0)]))
    probe.wait_for(lambda: bench.commands and bench.commands[-1].linear.y > 0.4, "sliding")
    assert bench.commands[-1].linear.x == bench.commands[-1].angular.z == 0


def test_a_car_waits_for_its_wheels_only_once_however_often_the_path_comes(probe):
    bench = Bench(probe, minimum_turning_radius=1.0)
    plan = bench.set_off()
    assert bench.commands[0].linear.x < 0.01
    probe.wait_for(lambda: bench.commands[-1].linear.x == 0.5, "full speed")
    bench.commands.clear()
    for poses in (AHEAD, [(0, 0, 0), (4, 0, 0)]):
        plan.publish(path_message(poses))
        probe.idle(0.3)
    assert {command.linear.x for command in bench.commands} == {0.5}


@pytest.mark.parametrize("qos", [LATCHED, 1], ids=["latched", "volatile"])
def test_stops_on_an_empty_path_and_then_leaves_cmd_vel_to_others(probe, qos):
    bench = Bench(probe)
    bench.set_off(qos).publish(Path())
    bench.wait_until_stopped()

    def silent():
        bench.commands.clear()
        probe.idle(0.5)
        return not bench.commands

    probe.wait_for(silent, "silence")


@pytest.mark.parametrize(
    ("pose", "reason"),
    [(None, "stale"), ((math.nan, 0, 0), "stale"), ((0, 3, 0), "max_deviation")],
    ids=["silent", "nan", "far away"],
)
def test_stops_on_a_bad_pose_and_resumes_on_a_good_one(probe, pose, reason):
    bench = Bench(probe)
    bench.set_off()
    bench.pose = pose
    bench.wait_until_stopped(reason)
    bench.pose = (1, 0, 0)
    bench.wait_until_driving()


def test_stops_on_unusable_paths_and_follows_the_next(probe):
    bench = Bench(probe)
    plan = bench.set_off()
    for message, reason in [
        (path_message([(0, 0, 0), (math.nan, 0, 0)]), "finite"),
        (path_message(AHEAD, frame=""), "frame_id"),
        (path_message(AHEAD, frame="elsewhere"), "'elsewhere'"),
    ]:
        plan.publish(message)
        bench.wait_until_stopped(reason)
        plan.publish(path_message([(0.3, 0, 0)]))
        bench.wait_until_driving()


def test_stops_when_plan_loses_its_publisher_and_forgets_the_path(probe):
    bench = Bench(probe)
    probe.destroy_publisher(bench.set_off())
    bench.wait_until_stopped("lost its publisher")
    plan = probe.connected(Path, "plan", 1)
    bench.wait_until_stopped()
    plan.publish(path_message(AHEAD))
    bench.wait_until_driving()


def test_stops_when_a_publisher_misses_its_lease_and_resumes_when_it_recovers(probe):
    bench = Bench(probe)
    publisher = probe.run([sys.executable, "-c", LEASED_PUBLISHER, probe.get_namespace()])
    bench.wait_until_driving()
    probe.wait_for(lambda: probe.count_publishers("plan"), "the probe to find the publisher too")
    probe.idle(2.5)  # a lease is not reliably watched until it has been renewed once
    publisher.popen.send_signal(signal.SIGSTOP)
    try:
        bench.wait_until_stopped("lost its publisher")
        assert probe.count_publishers("plan") == 1, "discovery noticed before the lease did"
    finally:
        publisher.popen.send_signal(signal.SIGCONT)
    bench.wait_until_driving()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_its_last_command_is_zero(probe, number):
    bench = Bench(probe)
    bench.set_off()
    assert bench.process.stop(number) == 0
    probe.wait_for(lambda: bench.commands[-1] == Twist(), "a zero command")
    assert "Traceback" not in bench.process.output


def test_stops_while_the_clock_is_paused(probe):
    bench = Bench(probe, time=100.0)
    plan = bench.set_off()
    bench.time_step = 0.0
    bench.wait_until_stopped("paused")
    bench.time_step = 0.02
    bench.wait_until_driving()

    bench.time_step = 0.0
    probe.destroy_publisher(plan)
    bench.wait_until_stopped()
    bench.time_step = 0.02
    bench.wait_until_stopped()


def test_a_pose_from_before_a_rewind_is_stale(probe):
    bench = Bench(probe, time=1000.0)
    bench.set_off()
    bench.time, bench.pose = 1.0, None
    bench.wait_until_stopped("stale")
    bench.pose = (0, 0, 0)
    bench.wait_until_driving()


def test_refuses_a_pose_source_that_never_moves(probe):
    process = probe.start("follower_node", start_source="initialpose")
    probe.wait_for(lambda: not process.alive, "the exit")
    assert process.popen.returncode == 2
    assert "start_source must be one of tf, odom" in process.output


def test_follows_by_tf_unless_told_otherwise(probe):
    pytest.importorskip("tf2_ros")
    probe.create_publisher(Path, "plan", LATCHED).publish(path_message([(0, 0, 0), (1, 0, 0)]))
    odometry = probe.collect(Odometry, "true_odom")
    probe.start("robot_node", "-r", "odom:=true_odom")
    probe.start("follower_node")
    probe.wait_for(lambda: odometry and odometry[-1].pose.pose.position.x > 0.97, "arrival")
