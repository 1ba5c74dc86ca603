"""A point cloud as an observation: one ray for each narrow sector round the sensor."""

import math
from dataclasses import dataclass

import numpy as np

from astar_planner.model.arrays import Array
from astar_planner.model.geometry import Pose, compose
from astar_planner.replanning.sensing.observation import (
    NOISE,
    Observation,
    Walls,
    body_reach,
    directions,
    is_in_body,
)
from astar_planner.replanning.sensing.scan import LONGEST_RANGE, History

SECTORS = 180  # more clear closer to a thing's edge, and need a denser cloud
SECTOR = math.tau / SECTORS
MOST_POINTS = 80_000  # more find thinner things, and cost time; this is every other pixel of VGA
LOWEST_SENSOR = 0.02  # metres; a frame nearer the floor is the robot's or the map's, and no lens
LOW_VIEW = 0.3  # metres; a camera that sees a piece of floor is taken to see this high above it
BLIND_RANGE = 0.6  # metres; a camera this near a wall may be blind, not broken
MARK_HEIGHT = 0.1  # metres above a thing's lowest hit, which may be at the very edge of the view


@dataclass(frozen=True, eq=False)
class Cloud:
    base: Pose  # the robot, in the map's frame
    mount: Array  # 4 x 4: from the cloud's frame to the robot's
    points: Array  # [row, col], with the fields x, y and z

    def observe(self, walls: Walls, history: History) -> Observation:
        """ValueError if it does not show that the sensor works."""
        settings = walls.settings
        knows_lens = self.mount[2, 3] >= LOWEST_SENSOR
        lens = self.mount[:3, 3] if knows_lens else np.array([0.0, 0.0, LOW_VIEW])
        x, y, z = self._seen_from(lens[0], lens[1])
        origin = np.array(compose(self.base, (lens[0], lens[1], 0.0))[:2])
        if len(x):
            history.view = math.atan2(y.sum(), x.sum()) - self.base[2]
        elif not settings.scan_invalid_is_free:
            blind_to = BLIND_RANGE if knows_lens else BLIND_RANGE + body_reach(settings)
            heading = directions(np.array([self.base[2] + history.view]))
            ahead = origin + np.arange(0, blind_to, NOISE)[:, None] * heading
            if not history.explains(ahead, walls).any():
                raise ValueError(
                    "it has no valid point. If it is empty where nothing is in range, set "
                    "scan_invalid_is_free"
                )
        distances = np.sqrt(x * x + y * y)
        is_obstacle = (z >= settings.min_obstacle_height) & (z <= settings.max_obstacle_height)

        close = np.flatnonzero(is_obstacle & (distances <= settings.obstacle_max_range))
        hits, hit_of_point = _one_to_a_cell(origin, x[close], y[close], z[close], walls)
        is_own = is_in_body(hits[:, :2], self.base, settings)
        is_outside = np.ones(len(x), bool)
        is_outside[close] = ~is_own[hit_of_point]

        bearings = np.arctan2(y, x)
        # The robot's own points go to one more sector, which makes no ray.
        sectors = ((bearings + math.pi) / SECTOR).astype(np.intp).clip(0, SECTORS - 1)
        sectors[~is_outside] = SECTORS
        bearing_of = np.full(SECTORS + 1, np.nan)
        bearing_of[sectors] = bearings
        rays = np.flatnonzero(np.isfinite(bearing_of[:SECTORS]))

        def least(values: Array) -> Array:
            return _least(values, sectors, SECTORS + 1)[rays]

        far = np.minimum(least(np.where(is_obstacle, distances, np.inf)), -least(-distances))
        if knows_lens:
            slopes = (z - float(lens[2])) / distances
            near, lowest, highest = np.zeros(len(rays)), least(slopes), -least(-slopes)
        else:  # only the floor shows where the view begins
            near = least(np.where(z < settings.min_obstacle_height, distances, np.inf))
            lowest, highest = np.full(len(rays), -np.inf), np.zeros(len(rays))
        return Observation(
            base=self.base,
            hits=hits[~is_own],
            origins=np.tile(origin, (len(rays), 1)),
            bearings=bearing_of[rays],
            widest_gap=2 * SECTOR,
            near=near,
            far=far.astype(float),
            is_silent=np.zeros(len(rays), bool),
            is_proven=np.ones(len(rays), bool),
            height=float(lens[2]),
            lowest=lowest,
            highest=highest,
        )

    def _seen_from(self, ahead: float, left: float) -> tuple[Array, Array, Array]:
        """The valid points, along the map's axes, from that place on the floor under the robot."""
        surplus = max(self.points.size / MOST_POINTS, 1)
        row_step = math.ceil(math.sqrt(surplus)) if len(self.points) > 1 else 1
        points = self.points[::row_step, :: math.ceil(surplus / row_step)]
        cos, sin = math.cos(self.base[2]), math.sin(self.base[2])
        turn = np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]])
        rotation = (turn @ self.mount[:3, :3]).tolist()
        shift = (turn @ (self.mount[:3, 3] - (ahead, left, 0))).tolist()
        with np.errstate(invalid="ignore", over="ignore"):
            u, v, w = (points[name].astype(np.float32).ravel() for name in "xyz")
            x, y, z = (
                a * u + b * v + c * w + d for (a, b, c), d in zip(rotation, shift, strict=True)
            )
            squares = x * x + y * y
        # Some drivers put a pixel with no depth at the lens itself.
        is_valid = (squares > 0) & (squares < LONGEST_RANGE**2) & ((u != 0) | (v != 0) | (w != 0))
        return x[is_valid], y[is_valid], z[is_valid]


def _one_to_a_cell(
    origin: Array, x: Array, y: Array, z: Array, walls: Walls
) -> tuple[Array, Array]:
    """A hit, N x 3, for each of the map's cells that has points; and which hit each point has."""
    if not len(x):
        return np.empty((0, 3)), np.empty(0, np.intp)
    x, y = origin[0] + x.astype(float), origin[1] + y.astype(float)
    cols, rows = (np.floor(each).astype(np.intp) for each in walls.grid.to_grid(x, y))
    cells = (rows - rows.min()) * (np.ptp(cols) + 1) + cols - cols.min()
    point_in_cell = np.full(cells.max() + 1, -1)
    point_in_cell[cells] = np.arange(len(cells))
    is_used = point_in_cell >= 0
    chosen = point_in_cell[is_used]
    hit_of_point = (is_used.cumsum() - 1)[cells]
    bottoms, tops = _least(z, hit_of_point, len(chosen)), -_least(-z, hit_of_point, len(chosen))
    heights = np.minimum(bottoms + MARK_HEIGHT, tops)
    return np.column_stack([x[chosen], y[chosen], heights]), hit_of_point


def _least(values: Array, groups: Array, count: int) -> Array:
    least = np.full(count, np.inf, values.dtype)
    np.minimum.at(least, groups, values)
    return least
