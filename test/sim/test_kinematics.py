import math

import pytest

from astar_planner.sim.kinematics import STOP, KinematicRobot, Velocity


@pytest.mark.parametrize("steps", [1, 50])
def test_a_steady_command_gives_an_exact_arc(steps):
    velocity = Velocity(1.0, 0.5)
    robot = KinematicRobot((1.0, 0.0, 0.0), velocity)
    for _ in range(steps):
        robot.command(velocity)
        robot.advance(math.pi / steps)
    assert robot.pose == pytest.approx((3, 2, math.pi / 2))


def test_acceleration_is_limited():
    robot = KinematicRobot()
    robot.command(Velocity(100, -100))
    robot.advance(0.1)
    assert robot.velocity == pytest.approx((0.2, -0.6))


def test_brakes_when_commands_cease():
    robot = KinematicRobot()
    robot.command(Velocity(0.5, 0))
    for _ in range(100):
        robot.advance(0.02)
    assert robot.velocity == STOP
    assert robot.pose == pytest.approx((0.25, 0, 0), abs=0.02)


def test_a_command_that_is_not_finite_stops_it():
    robot = KinematicRobot()
    robot.command(Velocity(0.5, 0))
    with pytest.raises(ValueError, match="finite"):
        robot.command(Velocity(math.nan, 0))
    robot.advance(0.1)
    assert robot.pose == (0, 0, 0)


@pytest.mark.parametrize("speed", [0.4, 0, -0.4])
def test_a_car_turns_no_tighter_than_its_radius(speed):
    robot = KinematicRobot(turning_radius=2)
    for _ in range(50):
        robot.command(Velocity(speed, 1.5))
        robot.advance(0.02)
        assert math.dist(robot.pose[:2], (0, math.copysign(2, speed))) == pytest.approx(2)
    assert robot.velocity == pytest.approx((speed, abs(speed) / 2))
