import math

import pytest
from geometry_msgs.msg import PoseWithCovarianceStamped, Twist, TwistStamped
from nav_msgs.msg import Odometry

from astar_planner.ros.convert.messages import fill_pose, to_pose


def start_robot(probe, **parameters):
    process = probe.start("robot_node", **parameters)
    odometry = probe.collect(Odometry, "odom")
    probe.wait_for(lambda: odometry, "odometry")
    return process, odometry


def estimate(pose, frame="map"):
    message = PoseWithCovarianceStamped()
    message.header.frame_id = frame
    fill_pose(message.pose.pose, pose)
    return message


@pytest.mark.parametrize("stamped", [False, True])
def test_drives_along_its_heading_and_brakes_when_commands_cease(probe, stamped):
    process, odometry = start_robot(probe, start_pose=[1, 2, 1], enable_stamped_cmd_vel=stamped)
    assert (odometry[0].header.frame_id, odometry[0].child_frame_id) == ("map", "base_link")
    twist = Twist()
    twist.linear.x = 0.4
    command = TwistStamped(twist=twist) if stamped else twist
    probe.connected(type(command), "cmd_vel").publish(command)

    probe.wait_for(lambda: any(each.twist.twist.linear.x == 0.4 for each in odometry), "speed")
    probe.wait_for(lambda: odometry[-1].twist.twist.linear.x == 0, "rest")
    expected = 1 + 0.2 * math.cos(1), 2 + 0.2 * math.sin(1), 1
    assert to_pose(odometry[-1].pose.pose) == pytest.approx(expected, abs=0.02)
    assert process.stop() == 0


def test_a_holonomic_base_slides_and_reports_a_noisy_pose(probe):
    _, odometry = start_robot(probe, allow_sideways=True)
    command = Twist()
    command.linear.y = -0.4
    probe.connected(Twist, "cmd_vel").publish(command)
    probe.wait_for(lambda: any(each.twist.twist == command for each in odometry), "speed")
    probe.wait_for(lambda: odometry[-1].twist.twist == Twist(), "rest")
    assert to_pose(odometry[-1].pose.pose) == pytest.approx((0, -0.2, 0), abs=0.02)
    assert odometry[0].pose.pose != odometry[1].pose.pose


def test_a_pose_estimate_moves_it_and_bad_input_does_not(probe):
    process, odometry = start_robot(probe, position_noise=0, yaw_noise=0)
    estimates = probe.connected(PoseWithCovarianceStamped, "initialpose")
    estimates.publish(estimate((3, -4, 0.5)))
    estimates.publish(estimate((math.nan, 0, 0)))
    estimates.publish(estimate((7, 7, 0), "elsewhere"))
    command = Twist()
    command.angular.z = math.inf
    probe.connected(Twist, "cmd_vel").publish(command)

    probe.wait_for(lambda: process.output.count("[ERROR]") == 3, "three complaints")
    now = probe.get_clock().now().seconds_nanoseconds()[0]
    probe.wait_for(lambda: odometry[-1].header.stamp.sec > now, "later odometry")
    assert to_pose(odometry[-1].pose.pose) == pytest.approx((3, -4, 0.5))
    assert "'elsewhere'" in process.output
