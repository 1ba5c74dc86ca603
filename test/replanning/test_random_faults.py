"""Closed-loop trips among unmapped obstacles, with inputs that fail at random moments."""

from dataclasses import replace

import numpy as np
import pytest

from astar_planner.sim.base import STOP
from astar_planner.sim.control import ControlSettings
from astar_planner.sim.follower import Follower
from astar_planner.sim.kinematics import KinematicRobot
from support.seeds import seeds
from support.supervising import Rig, scan_of
from support.worlds import room

BODY_RADIUS, PERIOD = 0.17, 0.1
RIM = [(0, 0, 7, 0.1), (0, 3.9, 7, 4), (0, 0, 0.1, 4), (6.9, 0, 7, 4)]
SCAN_FAULTS = ["dead", "nan", "stale", "unplaceable", "covered"]
FAULTS = [*SCAN_FAULTS, "pose", "map", "mask", "costmap stops", "slow search"]


def distance_to(boxes, point):
    low, high = np.reshape(boxes, (-1, 2, 2)).transpose(1, 0, 2)
    return np.hypot(*np.maximum(np.maximum(low - point, point - high), 0).T).min()


def feed(rig, grid, boxes, robot, fault, rng):
    """What arrives in one period."""
    inputs, scan = rig.inputs, scan_of(boxes, robot.pose, **rig.lidar)
    ranges = scan.ranges + rng.normal(0, 0.005, len(scan.ranges))
    ranges[100:103] = 0.12  # a mast on the robot
    ranges[:] = {"nan": np.nan, "covered": -np.inf}.get(fault, ranges)
    if fault in ("stale", "unplaceable", "pose"):
        inputs.sensors.refuse("scan", fault)
    elif fault != "dead":
        rig.absorb(replace(scan, ranges=ranges))
    for name, content in (("map", grid), ("mask", MASK)):
        if fault == name:
            getattr(inputs, name).refuse("it is damaged")
        elif fault != "costmap stops":
            getattr(inputs, name).accept(content, "map", rig.now)
    rig.pose = None if fault == "pose" else robot.pose
    rig.executor.is_slow = fault == "slow search"
    if not rig.executor.is_slow:
        rig.executor.catch_up()


MASK = room((0, 0, 0.1, 0.1), size=(0.1, 0.1))


@pytest.mark.compiled
@pytest.mark.parametrize("seed", seeds(range(200), quick=6))
def test_no_contact_and_every_trip_resumes(seed):
    rng = np.random.default_rng(seed)
    door_y = rng.uniform(0.5, 2.4)
    crates = np.column_stack([(1.7, 4.9), rng.uniform(0.3, 3.3, 2)])
    walls = [*RIM, (3.4, 0, 3.5, door_y), (3.4, door_y + 1.1, 3.5, 4)]
    door, unmapped = (3.4, door_y, 3.5, door_y + 1.1), np.hstack([crates, crates + 0.35]).tolist()
    grid, robot = room(*walls, size=(7, 4)), KinematicRobot((0.7, rng.uniform(0.7, 3.3), 0.0))
    rig = Rig(grid, robot.pose, None, None, use_scan=True, scan_persistence=2, patience=60)
    rig.lidar = {"range_min": rng.choice([0.05, 0.1, 0.45])}
    rig.send((6.2, rng.uniform(0.7, 3.3), rng.uniform(-3, 3)))

    shuts_at, shut_for, is_shut = rng.uniform(0, 8), rng.uniform(1, 8), False
    faults = [(rng.choice(FAULTS), rng.uniform(1, 16), rng.uniform(0.3, 5)) for _ in range(3)]
    follower, followed, settings, failing_for = None, None, ControlSettings(), 0.0
    while rig.state != "reached":
        assert rig.now < 90, (rig.state, rig.error)
        fault = next((kind for kind, at, span in faults if at <= rig.now < at + span), None)
        # It never shuts nearer than a robot can brake, after scan_timeout if it is blind.
        room_to_brake = 1.0 if fault in SCAN_FAULTS or failing_for else 0.4
        may_shut = is_shut or distance_to([door], robot.pose[:2]) > room_to_brake
        is_shut = may_shut and shuts_at <= rig.now < shuts_at + shut_for
        boxes = [*walls, *unmapped, *[door] * bool(is_shut)]
        feed(rig, grid, boxes, robot, fault, rng)
        path = rig.step(PERIOD)
        failing_for = failing_for + PERIOD if fault in SCAN_FAULTS else 0.0
        assert path is None or (failing_for < 1.05 and fault not in ("pose", "map", "mask"))
        if path is not followed:
            follower, followed = path and Follower(path.poses, settings), path
        robot.command(follower.command(robot.pose, settings) if follower else STOP)
        robot.advance(PERIOD)
        assert distance_to(boxes, robot.pose[:2]) > BODY_RADIUS
