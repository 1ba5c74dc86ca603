"""Whether a robot could get to a goal, by brute force with Shapely and none of the planner."""

import math

import numpy as np
import shapely

from support.bodies import bodies

STEP, HEADINGS = 0.15, 24
SPARE = 0.12  # metres beyond the margin, since the planner sees cells and this sees shapes
ESCAPE_STEPS = 3


def has_roomy_way(obstacles, settings, start, goal):
    """A breadth-first search over short arcs. From a tight start, each must gain room."""
    needed = settings.margin + SPARE
    shapely.prepare(obstacles)

    def room_at(poses):
        shapes = bodies(settings, poses)
        if not settings.footprint:
            shapes = shapely.buffer(shapes, 0.001, quad_segs=1)
        room = np.full(len(poses), needed)
        near = shapely.dwithin(obstacles, shapes, needed)
        room[near] = shapely.distance(obstacles, shapes[near])
        return np.where(room > 0, room, -1.0)

    poses, seen, depth = np.array([start]), set(), 0
    rooms = room_at(poses)
    while len(poses):
        gaps = np.hypot(*(poses[:, :2] - goal[:2]).T)
        if ((gaps < STEP) & (np.cos(poses[:, 2] - goal[2]) > math.cos(0.2))).any():
            return True
        depth += 1
        moved = np.concatenate([_moved(poses, *motion) for motion in _motions(settings)])
        least = np.tile(rooms, len(_motions(settings))) if depth < ESCAPE_STEPS else needed
        bins = np.rint(moved * (1 / STEP, 1 / STEP, HEADINGS / math.tau)).astype(int)
        keys = list(
            zip(
                bins[:, 0].tolist(),
                bins[:, 1].tolist(),
                (bins[:, 2] % HEADINGS).tolist(),
                strict=True,
            )
        )
        fresh = np.array([index for index, key in enumerate(keys) if key not in seen], int)
        if not len(fresh):
            return False
        rooms = np.full(len(moved), -1.0)
        rooms[fresh] = room_at(moved[fresh])
        kept = {keys[index]: index for index in np.flatnonzero((rooms >= least) & (rooms > 0))}
        seen.update(kept)
        poses, rooms = moved[list(kept.values())], rooms[list(kept.values())]
    return False


def _motions(settings):
    """Each is a length and a turn."""
    lengths = [1.5 * STEP, -1.5 * STEP] if settings.allow_reversing else [1.5 * STEP]
    if radius := settings.minimum_turning_radius:
        return [(each, side * each / (1.15 * radius)) for each in lengths for side in (-1, 0, 1)]
    return [(each, 0) for each in lengths] + [(0, side * math.tau / HEADINGS) for side in (-1, 1)]


def _moved(poses, length, turn):
    headings = poses[:, 2] + turn / 2
    steps = length * np.cos(headings), length * np.sin(headings), np.full(len(poses), turn)
    return poses + np.column_stack(steps)
