"""Drives the kinematic robot along a path, and measures the track by brute force."""

from collections import deque

import numpy as np
from scipy import spatial

from astar_planner.sim.control import ControlSettings
from astar_planner.sim.follower import Follower
from astar_planner.sim.kinematics import KinematicRobot

BODY_RADIUS = 0.17
PERIOD = 0.05


def drive(path, start, settings=None, delay=1):
    """Rows of x, y, yaw, speed and turn rate, until rest. Commands act `delay` periods late."""
    settings = settings or ControlSettings()
    follower = Follower(path, settings)
    robot = KinematicRobot(tuple(start), turning_radius=settings.minimum_turning_radius)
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


def corners_at(poses, polygon):
    """[pose, corner], as x + iy."""
    poses, corners = np.asarray(poses, float), np.asarray(polygon, float) @ (1, 1j)
    return (poses[:, :2] @ (1, 1j))[:, None] + np.exp(1j * poses[:, 2:3]) * corners


def corner_errors(track, path, polygon):
    """For each pose driven: how far its worst corner is from that of the best pose of the path."""
    poses = np.c_[path[:, :2], np.unwrap(path[:, 2])]
    steps = np.linalg.norm(np.diff(poses, axis=0), axis=1)
    along = np.append(0, steps.cumsum())
    places = np.arange(0, along[-1] + 0.003, 0.003)
    fine = np.column_stack([np.interp(places, along, each) for each in poses.T])
    planned, driven = corners_at(fine, polygon), corners_at(track, polygon)
    _, near = spatial.cKDTree(planned.view(float)).query(driven.view(float))
    return np.abs(driven - planned[near]).max(axis=1)
