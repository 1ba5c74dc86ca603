"""Shaped robots, and the promises about their paths, checked with Shapely."""

import math

import numpy as np
import shapely

from astar_planner import GridMap, Settings


def rectangle(back, front, half_width):
    return [(front, half_width), (back, half_width), (back, -half_width), (front, -half_width)]


AMR = Settings(footprint=rectangle(-0.5, 0.5, 0.3))
CAR = Settings(footprint=rectangle(-0.1, 0.45, 0.15), minimum_turning_radius=0.8)
FORKLIFT = Settings(
    footprint=rectangle(-0.4, 1.4, 0.45), minimum_turning_radius=1.0, allow_reversing=True
)


def random_polygon(rng, size):
    """Star-shaped, so often concave, about a point that may be far from the base."""
    count = rng.integers(4, 10)
    angles = (np.arange(count) + rng.uniform(0, 0.8, count)) * math.tau / count
    radii = size * rng.uniform(rng.choice([0.2, 0.95]), 1, count)
    points = np.column_stack([np.cos(angles), rng.uniform(0.4, 1) * np.sin(angles)])
    return (points * radii[:, None] + rng.normal(0, size / 3, 2))[:: rng.choice([1, -1])]


def random_robot(rng, size=0.3, **fixed):
    is_round = rng.random() < 0.15
    drawn = {
        "footprint": "" if is_round else random_polygon(rng, size),
        "robot_radius": size * rng.choice([0, 0.5]),
        "footprint_padding": rng.choice([0, 0.02, 0.05]),
        "minimum_turning_radius": size * rng.choice([0, 0, 0.2, 1.3, 2.5]),
        "allow_reversing": is_round or rng.random() < 0.5,
    }
    return Settings(**drawn | fixed)


def squares(grid, mask, rim=False):
    """The squares of some cells, and with `rim` of those just beyond the map's edge."""
    rows, cols = np.nonzero(np.pad(mask, 1, constant_values=rim))
    corners = (cols + 1j * rows)[:, None] + np.array([-1 - 1j, -1j, 0, -1])
    corners = complex(*grid.origin[:2]) + corners * grid.resolution * np.exp(1j * grid.origin[2])
    return shapely.STRtree(shapely.polygons(np.stack([corners.real, corners.imag], axis=-1)))


def walls(grid, settings):
    mask = grid.occupancy >= (100 if settings.map_is_costmap else settings.occupied_threshold)
    if settings.allow_unknown:
        return squares(grid, mask)
    return squares(grid, mask | (grid.occupancy < 0), rim=True)


def bodies(settings, poses, samples=1):
    """At the poses, and at `samples` - 1 more within each step."""
    places = np.arange((len(poses) - 1) * samples + 1) / samples
    columns = poses[:, 0], poses[:, 1], np.unwrap(poses[:, 2])
    x, y, yaw = (np.interp(places, np.arange(len(poses)), column) for column in columns)
    if not settings.footprint:
        return shapely.points(x, y)
    corners = (x + 1j * y)[:, None] + np.exp(1j * yaw)[:, None] * (settings.polygon @ (1, 1j))
    return shapely.polygons(np.stack([corners.real, corners.imag], axis=-1))


def least_distance(obstacles, settings, poses, samples=4):
    found = obstacles.query_nearest(bodies(settings, poses, samples), return_distance=True)
    return found[1].min(initial=math.inf)


def steps_of(poses):
    """Each step's length, negative in reverse; its turn; and its angle to the mean heading."""
    moves, turns = np.diff(poses[:, :2] @ (1, 1j)), np.diff(np.unwrap(poses[:, 2]))
    along = moves * np.exp(-1j * (poses[:-1, 2] + turns / 2))
    return np.copysign(abs(along), along.real), turns, np.arctan2(abs(along.imag), abs(along.real))


def cusps(poses):
    lengths = steps_of(poses)[0]
    return np.count_nonzero(np.diff(np.sign(lengths[lengths != 0])))


def assert_promises(planner, path, start, goal):
    grid, settings, poses = planner.grid, planner.settings, path.poses
    obstacles = walls(grid, settings)
    assert least_distance(obstacles, settings, poses[path.clear_from :]) > max(
        settings.margin - 1e-6, 0
    )
    if path.clear_from:
        at_first = min(least_distance(obstacles, settings, poses[:1]), settings.margin)
        least = at_first / 2 if settings.footprint else at_first
        assert least_distance(obstacles, settings, poses[: path.clear_from + 1]) >= least - 1e-6

    lengths, turns, slips = steps_of(poses)
    assert settings.allow_sideways or slips.max(initial=0) <= 0.01
    assert (abs(turns) * settings.minimum_turning_radius <= 1.01 * abs(lengths)).all()
    assert abs(turns).max(initial=0) <= 0.2
    assert abs(lengths).max(initial=0) <= settings.path_spacing + 1e-9
    assert settings.allow_reversing or (lengths * np.cos(slips)).min(initial=0) >= -1e-9
    assert math.isclose(path.length, abs(lengths).sum())

    assert tuple(poses[0]) == tuple(start)
    assert math.isclose(math.dist(poses[-1, :2], goal[:2]), path.goal_offset)
    assert path.goal_offset <= settings.goal_tolerance
    assert len(goal) == 2 or abs(math.remainder(poses[-1, 2] - goal[2], math.tau)) < 1e-9
    assert planner.remaining_cost(path) < math.inf


def random_drive(rng, settings, motions=6):
    """Poses 2 cm apart along random lines and arcs, with cusps and spot turns if allowed."""
    poses, radius = [(0.0, 0.0, rng.uniform(-3, 3))], settings.minimum_turning_radius
    for _ in range(motions):
        turn = rng.choice([0, 1, -1]) * rng.uniform(0.3, 1.6)
        length = abs(turn) * radius * rng.uniform(1.1, 2) if turn else rng.uniform(0.5, 3)
        length *= -1 if settings.allow_reversing and rng.random() < 0.25 else 1
        steps = math.ceil(max(abs(length), abs(turn)) / 0.02)
        for _ in range(steps):
            x, y, yaw = poses[-1]
            move = length / steps * np.exp(1j * (yaw + turn / steps / 2))
            poses.append((x + move.real, y + move.imag, yaw + turn / steps))
    return np.array(poses)


def tunnel_round(settings, poses, slack, resolution=0.05):
    """Solid rock, but for the cells that the padded body, and `slack` more, touches."""
    tunnel = shapely.union_all(bodies(settings, poses)).buffer(settings.margin + slack)
    left, bottom, right, top = np.add(tunnel.bounds, [-0.2, -0.2, 0.2, 0.2])
    x, y = np.meshgrid(np.arange(left, right, resolution), np.arange(bottom, top, resolution))
    shapely.prepare(tunnel)
    is_free = shapely.intersects(tunnel, shapely.box(x, y, x + resolution, y + resolution))
    return GridMap(np.where(is_free, 0, 100).astype(np.int8), resolution, (left, bottom, 0.0))


def slanted_door(angle, width, size=12.0, resolution=0.05):
    """A wall through the middle of a square room, with a door there at least `width` wide."""
    centres = np.arange(resolution / 2, size, resolution) - size / 2
    places = (centres + 1j * centres[:, None]) * np.exp(-1j * angle)
    half_cell = resolution * (abs(math.cos(angle)) + abs(math.sin(angle))) / 2
    is_wall = (abs(places.real) < 0.15) & (abs(places.imag) > width / 2 + half_cell)
    return GridMap((is_wall * 100).astype(np.int8), resolution, (-size / 2, -size / 2, 0.0))


def is_steerable(settings, poses):
    """Straight wheels at both ends, short of full lock, and no faster than the steering moves."""
    lengths, turns, _ = steps_of(poses)
    if not len(lengths):
        return True
    lock = turns / lengths * settings.minimum_turning_radius
    changes = abs(np.diff(lock, prepend=0, append=0))
    padded = np.pad(lengths, 1)
    driven = (abs(padded[1:]) + abs(padded[:-1])) / 2
    is_cusp = padded[1:] * padded[:-1] < 0
    is_slow = changes * settings.steering_distance <= driven + 1e-6
    return bool(abs(lock).max() < 0.95 and (is_slow | is_cusp).all())
