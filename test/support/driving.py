"""Drives the kinematic robot along a path, and measures the track by brute force."""

import numpy as np
from scipy import spatial

from astar_planner.sim.base import BaseSettings
from astar_planner.sim.control import CONTROL_PERIOD, ControlSettings
from astar_planner.sim.follower import Follower
from astar_planner.sim.kinematics import KinematicRobot, RobotModel

BODY_RADIUS = 0.17
EXACT = {"position_noise": 0, "yaw_noise": 0}
REPLAN_EVERY = round(1 / CONTROL_PERIOD)


def robot_at(start, settings, seed=0, **model):
    """With the base that the follower's settings describe, as one parameter file would give."""
    base = {name: getattr(settings, name) for name in BaseSettings.options()}
    return KinematicRobot(tuple(map(float, start)), RobotModel(**base | model), seed)


def drive(path, start, settings=None, seed=0, **model):
    """Our follower, along one path. `model` holds changes to the RobotModel."""
    settings = settings or ControlSettings()
    length = np.hypot(*np.diff(np.asarray(path)[:, :2], axis=0).T).sum()
    robot = robot_at(start, settings, seed, **model)
    return run(robot, Follower(path, settings), settings, 60 + 10 * length / settings.max_speed)


def run(robot, controller, settings, patience, replan=None):
    """Rows of the true x, y, yaw, speed, turn rate and sideways speed, until it rests.

    Each second `replan` gets the measured pose, and gives the controller its next path.
    """
    track = [(*robot.pose, *robot.velocity)]
    while not controller.arrived or any(robot.velocity):
        if len(track) * CONTROL_PERIOD > patience:
            raise TimeoutError(f"it never arrives, and is at {robot.pose}")
        if replan and len(track) % REPLAN_EVERY == 0 and not controller.arrived:
            controller.follow(replan(robot.measured_pose), settings)
        robot.command(controller.command(robot.measured_pose, settings))
        robot.advance(CONTROL_PERIOD)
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
