import math

import pytest
from geometry_msgs.msg import Quaternion, TransformStamped
from rclpy.parameter import Parameter
from rclpy.time import Time
from rosgraph_msgs.msg import Clock

from astar_planner.errors import TransformError
from astar_planner.ros.io.frames import Frames

tf2_ros = pytest.importorskip("tf2_ros", reason="tf2_ros is absent: source a ROS 2 installation")

MAX_AGE = 2.0
QUARTER_TURN = Quaternion(z=math.sqrt(0.5), w=math.sqrt(0.5))
SECOND = 10**9
EPOCH = 1_800_000_000 * SECOND


class World:
    """Publishes the simulated time and transforms, and waits until `frames` has heard them."""

    def __init__(self, probe):
        self._probe = probe
        probe.set_parameters([Parameter("use_sim_time", value=True)])
        self.frames = Frames(probe)
        self._clock = probe.connected(Clock, "/clock")
        self._moving = tf2_ros.TransformBroadcaster(probe)
        self._fixed = tf2_ros.StaticTransformBroadcaster(probe)
        probe.wait_for(self._moving.pub_tf.get_subscription_count, "a listener")
        self.set_time(EPOCH)

    def set_time(self, nanoseconds):
        self._clock.publish(Clock(clock=Time(nanoseconds=nanoseconds).to_msg()))
        self._probe.wait_for(lambda: self._probe.get_clock().now().nanoseconds == nanoseconds)

    def place(self, parent, child, x, rotation=None, stamp=None):
        message = TransformStamped(child_frame_id=child)
        message.header.frame_id = parent
        message.header.stamp = Time(nanoseconds=stamp or SECOND).to_msg()
        message.transform.translation.x = x
        message.transform.rotation = rotation or Quaternion()
        (self._moving if stamp else self._fixed).sendTransform(message)
        self._probe.wait_for(lambda: self._x_of(child, parent) == x, f"the frame {child}")

    def _x_of(self, child, parent):
        try:
            return self.frames.lookup(parent, child, math.inf)[0]
        except TransformError:
            return None


@pytest.fixture
def world(probe):
    return World(probe)


def test_a_pose_goes_through_a_chain_of_frames(world):
    world.place("map", "odom", 1.0, QUARTER_TURN)
    world.place("odom", "base_link", 2.0, stamp=EPOCH)
    pose = world.frames.express((0.5, 0.0, 0.1), "base_link", "map", MAX_AGE)
    assert pose == pytest.approx((1.0, 2.5, math.pi / 2 + 0.1))


@pytest.mark.parametrize("frame", ["base_link", "/base_link", ""])
def test_a_missing_transform_names_both_frames_in_one_line(world, frame):
    with pytest.raises(TransformError, match=rf"^no transform from '{frame}' to 'map' [^\n]*$"):
        world.frames.lookup("map", frame, MAX_AGE)


def test_a_moving_frame_goes_stale_and_a_fixed_one_never(world):
    world.place("map", "base_link", 1.0, stamp=EPOCH)
    world.place("base_link", "lidar", 0.2)
    world.set_time(EPOCH + 3 * SECOND)
    assert world.frames.lookup("base_link", "lidar", MAX_AGE) == (0.2, 0.0, 0.0)
    with pytest.raises(TransformError, match=r"'lidar' to 'map' is stale.*use_sim_time"):
        world.frames.lookup("map", "lidar", MAX_AGE)


def test_a_time_between_transforms_is_interpolated_and_a_later_one_refused(world):
    world.place("map", "base_link", 1.0, stamp=EPOCH - SECOND)
    world.place("map", "base_link", 2.0, stamp=EPOCH)
    now = world.frames.now()
    assert world.frames.lookup("map", "base_link", MAX_AGE, now - 0.25)[0] == pytest.approx(1.75)
    with pytest.raises(TransformError, match="extrapolation"):
        world.frames.lookup("map", "base_link", MAX_AGE, now + 0.001)


def test_the_newest_stamp_is_found_although_a_float_cannot_hold_it(world):
    for step in range(1, 9):
        stamp = EPOCH + step * 123_456_789
        world.place("map", "base_link", float(step), stamp=stamp)
        x, _, _ = world.frames.lookup("map", "base_link", MAX_AGE, at=stamp / SECOND)
        assert x == pytest.approx(step, abs=1e-4)


def test_a_lidar_mounted_upside_down_is_recognised(world):
    world.place("base_link", "lidar", 0.2, Quaternion(x=1.0, w=0.0))
    world.place("base_link", "mast", 0.1, QUARTER_TURN)
    lidar, mast = (
        world.frames.lookup_matrix("base_link", frame, MAX_AGE) for frame in ("lidar", "mast")
    )
    assert lidar @ (1, 2, 3, 1) == pytest.approx((1.2, -2, -3, 1))
    assert mast @ (1, 2, 3, 1) == pytest.approx((-1.9, 1, 3, 1))


def test_a_rewound_clock_forgets_moving_frames_and_keeps_fixed_ones(world):
    world.place("map", "base_link", 1.0, stamp=EPOCH)
    world.place("base_link", "lidar", 0.25)
    world.set_time(5 * SECOND)
    world.place("map", "base_link", 3.0, stamp=5 * SECOND)
    assert world.frames.lookup("map", "lidar", MAX_AGE) == (3.25, 0.0, 0.0)


def test_a_straggler_from_before_a_rewind_is_forgotten_too(world, probe):
    world.set_time(5 * SECOND)
    world.place("map", "base_link", 1.0, stamp=EPOCH)
    probe.idle(0.6)
    with pytest.raises(TransformError, match="stale"):
        world.frames.lookup("map", "base_link", MAX_AGE)
    world.place("map", "base_link", 3.0, stamp=5 * SECOND)
    assert world.frames.lookup("map", "base_link", MAX_AGE) == (3.0, 0.0, 0.0)


def test_a_localisers_postdated_transform_is_fresh(world):
    world.place("map", "odom", 1.0, stamp=EPOCH + SECOND)
    assert world.frames.lookup("map", "odom", max_age=0.5) == (1.0, 0.0, 0.0)
