import math

import numpy as np
import pytest

from astar_planner.sim.base import STOP, Velocity
from astar_planner.sim.kinematics import KinematicRobot, RobotModel


def robot_with(**model):
    return KinematicRobot(model=RobotModel(**{"command_delay": 0} | model))


def hold(robot, velocity, seconds, step=0.02):
    for _ in range(round(seconds / step)):
        robot.command(velocity)
        robot.advance(step)


@pytest.mark.parametrize("steps", [1, 50])
@pytest.mark.parametrize(
    ("velocity", "end"), [(Velocity(1, 0.5), (2, 2)), (Velocity(0, 0.5, 1), (-2, 2))]
)
def test_a_steady_command_gives_an_exact_arc(velocity, end, steps):
    robot = robot_with(allow_sideways=True)
    robot.velocity = velocity
    hold(robot, velocity, math.pi, math.pi / steps)
    assert robot.pose == pytest.approx((*end, math.pi / 2))


@pytest.mark.parametrize(("holonomic", "sideways"), [(False, 0), (True, 0.1)])
def test_acceleration_is_limited_and_only_a_holonomic_base_slides(holonomic, sideways):
    robot = robot_with(allow_sideways=holonomic)
    hold(robot, Velocity(100, -100, 100), 0.1)
    assert robot.velocity == pytest.approx((0.1, -0.3, sideways))


def test_a_command_acts_late():
    robot = KinematicRobot()
    hold(robot, Velocity(0.5, 0), 0.1)
    assert robot.velocity == STOP
    robot.advance(0.02)
    assert robot.velocity.linear > 0


def test_brakes_when_commands_cease():
    robot = KinematicRobot()
    robot.command(Velocity(0.5, 0))
    for _ in range(100):
        robot.advance(0.02)
    assert robot.velocity == STOP
    assert robot.pose == pytest.approx((0.25, 0, 0))


def test_a_command_that_is_not_finite_stops_it():
    robot = robot_with()
    robot.command(Velocity(0.5, 0))
    with pytest.raises(ValueError, match="finite"):
        robot.command(Velocity(0, 0, math.nan))
    robot.advance(0.1)
    assert robot.pose == (0, 0, 0)


@pytest.mark.parametrize("speed", [0.4, 0, -0.4])
def test_a_car_turns_no_tighter_than_its_radius(speed):
    robot = robot_with(minimum_turning_radius=2, steering_distance=0)
    hold(robot, Velocity(speed, 1.5), 1)
    assert math.dist(robot.pose[:2], (0, math.copysign(2, speed))) == pytest.approx(2)
    assert robot.velocity == pytest.approx((speed, abs(speed) / 2, 0))


@pytest.mark.parametrize("speed", [0, 0.5])
def test_steering_takes_as_long_at_rest_as_on_the_move_and_stays_where_it_was_left(speed):
    robot = robot_with(minimum_turning_radius=1, steering_distance=1, max_speed=0.5)
    hold(robot, Velocity(speed, 1), 1)
    assert math.degrees(robot.steering_angle) == pytest.approx(22.5)
    hold(robot, Velocity(speed, 1), 1)
    hold(robot, STOP, 1)
    assert math.degrees(robot.steering_angle) == pytest.approx(45)


def measured_at_rest(step, count, seed=0, **model):
    robot = KinematicRobot(model=RobotModel(**model), seed=seed)
    poses = []
    for _ in range(count):
        robot.advance(step)
        poses.append(robot.measured_pose)
    assert robot.pose == (0, 0, 0)
    return np.array(poses)


@pytest.mark.parametrize("step", [0.2, 2])
def test_the_noise_has_the_spread_that_is_asked_for(step):
    assert measured_at_rest(step, 5000).std(axis=0) == pytest.approx((0.005, 0.005, 0.003), rel=0.1)


def test_the_noise_is_seeded_and_can_be_turned_off():
    assert np.array_equal(measured_at_rest(1, 5), measured_at_rest(1, 5))
    assert not np.array_equal(measured_at_rest(1, 5), measured_at_rest(1, 5, seed=1))
    assert not measured_at_rest(1, 5, position_noise=0, yaw_noise=0).any()


def test_a_steered_base_cannot_be_holonomic():
    with pytest.raises(ValueError, match="allow_sideways"):
        RobotModel(allow_sideways=True, minimum_turning_radius=1)
