"""New maps, small changes and laser scans."""

from collections.abc import Iterator

import numpy as np
from scipy.ndimage import distance_transform_edt

from astar_planner import GridMap, Planner
from astar_planner.node_settings import NodeSettings
from astar_planner.replanning.sensing.observation import Walls
from astar_planner.replanning.sensing.scan import Scan
from astar_planner.replanning.sensing.sensors import Sensors, Source
from benchmarks.timing import Row, time_each
from benchmarks.workloads import in_metres, queries, with_box

REBUILD = "a full rebuild"
ANGLES = np.linspace(-np.pi, np.pi, 720, endpoint=False)
LIDAR_RANGE, LIDAR_NOISE = 12.0, 0.01


def changes(name: str, grid: GridMap, count: int, seed: int) -> Iterator[Row]:
    planner = Planner(grid)
    pairs = queries(planner, count, seed)
    cell = pairs[0][0]

    def rebuild() -> None:
        Planner(grid).search(cell, cell)

    def update(changed: GridMap) -> None:
        planner.update_map(changed)
        planner.search(cell, cell)

    rebuilds = time_each(rebuild, [()] * count, "rebuild")
    scipy = time_each(distance_transform_edt, [(grid.occupancy < 51,)] * 5, "SciPy")
    yield Row("New map until a search", name, rebuilds, "SciPy's distance transform", scipy)
    planner.prepare()
    boxes = [goal for _, goal in pairs if np.abs(np.subtract(goal, cell)).max() > 40]
    moved = time_each(update, ((with_box(grid, box),) for box in boxes), "update")
    yield Row("`update_map`, a box moves", name, moved, REBUILD, rebuilds)
    update(grid)
    yield Row("`update_map`, identical", name, time_each(update, [(grid,)] * count, "identical"))

    path = max((planner.plan(*trip) for trip in in_metres(grid, pairs)), key=lambda p: p.length)
    sensors, walls = Sensors(), Walls(grid, NodeSettings())

    def absorb(scan: Scan) -> None:
        sensors.absorb(Source("scan", "lidar"), scan, 0.0, walls)
        planner.update_obstacles(sensors.obstacles)
        planner.remaining_cost(path)

    rng, scans = np.random.default_rng(seed), []
    for index in range(min(count, len(path.poses) - 40)):
        walker = grid.cell_at(*path.poses[index + 40, :2] + (0.8, 0.8))
        scans.append((_scan(with_box(grid, walker), tuple(path.poses[index]), rng),))
    yield Row(
        "720-beam scan, path rechecked", name, time_each(absorb, scans, "scan"), REBUILD, rebuilds
    )


def _scan(world: GridMap, pose: tuple[float, float, float], rng: np.random.Generator) -> Scan:
    reach = np.arange(0.1, LIDAR_RANGE, world.resolution / 4)
    rays = np.exp(1j * (pose[2] + ANGLES))[:, None] * reach + complex(*pose[:2])
    cells = world.flat_indices(np.column_stack([rays.real.ravel(), rays.imag.ravel()]))
    is_hit = ((world.occupancy.take(cells) >= 51) & (cells >= 0)).reshape(rays.shape)
    ranges = np.where(is_hit.any(axis=1), reach[is_hit.argmax(axis=1)], np.inf)
    ranges += rng.normal(0, LIDAR_NOISE, len(ranges))
    return Scan(pose, pose, ANGLES[0], ANGLES[1] - ANGLES[0], 0.1, LIDAR_RANGE, ranges)
