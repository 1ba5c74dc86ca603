"""Drives the kinematic robot along a path, and measures the track by brute force."""

from collections import deque

import numpy as np

from astar_planner.sim.kinematics import KinematicRobot
from astar_planner.sim.pursuit import PurePursuit, PursuitSettings

BODY_RADIUS = 0.17
PERIOD = 0.05


def drive(path, start, settings=None, delay=1):
    """Rows of x, y, yaw, speed and turn rate, until rest. Commands act `delay` periods late."""
    settings = settings or PursuitSettings()
    follower, robot = PurePursuit(path), KinematicRobot(tuple(start))
    length = np.hypot(*np.diff(np.asarray(path)[:, :2], axis=0).T).sum()
    on_their_way = deque()
    track = [(*robot.pose, *robot.velocity)]
    while not follower.arrived or any(robot.velocity):
        assert len(track) * PERIOD < 60 + 10 * length / settings.max_speed, "it never arrives"
        on_their_way.append(follower.command(robot.pose, settings))
        if len(on_their_way) > delay:
            robot.command(on_their_way.popleft())
        robot.advance(PERIOD)
        track.append((*robot.pose, *robot.velocity))
    return np.array(track)


def distances_to_polyline(points, polyline):
    """From each point to the nearest place on any segment."""
    corners = np.asarray(polyline, float)[:, :2]
    starts, spans = corners, np.diff(corners, axis=0, append=corners[-1:])
    squares = np.maximum((spans**2).sum(axis=1), 1e-30)
    distances = []
    for point in np.asarray(points)[:, :2]:
        offsets = point - starts
        shares = np.clip(np.einsum("ij,ij->i", offsets, spans) / squares, 0, 1)
        distances.append(np.hypot(*(offsets - shares[:, None] * spans).T).min())
    return np.array(distances)
