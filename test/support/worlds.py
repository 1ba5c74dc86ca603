"""Small maps for tests, drawn or random."""

import numpy as np

from astar_planner import GridMap, Settings

PLAIN = Settings(robot_radius=0, inflation_radius=0)
SYMBOLS = {".": 0, "#": 100, "?": -1}


def drawn(picture, resolution=1.0):
    """The first line is row 0."""
    return GridMap([[SYMBOLS[each] for each in row] for row in picture.split()], resolution)


def room(*boxes, size=(6.0, 4.0), resolution=0.05, origin=(0.0, 0.0, 0.0)):
    """Open floor with boxes (left, bottom, right, top[, value]), in metres from its corner."""
    occupancy = np.zeros((round(size[1] / resolution), round(size[0] / resolution)), np.int8)
    for box in boxes:
        left, bottom, right, top = (round(edge / resolution) for edge in box[:4])
        occupancy[bottom:top, left:right] = box[4] if len(box) == 5 else 100
    return GridMap(occupancy, resolution, origin)


def two_doors(lower=True, upper=True, crate=False):
    """A wall along x = 3, with doors around y = 1 and y = 5 that are open as asked."""
    doors = [(2.9, y - 0.5, 3.1, y + 0.5, 0) for y, is_open in ((1, lower), (5, upper)) if is_open]
    return room((2.9, 0, 3.1, 6), *doors, (0, 5.8, 0.2 * crate, 6), size=(6.0, 6.0))


def serpentine(size):
    occupancy = np.zeros((size, size), np.int8)
    occupancy[1::4, :-1] = occupancy[3::4, 1:] = 100
    return GridMap(occupancy, 1.0)


def random_map(rng, largest=70):
    """Boxes, specks, unknown patches and graded values, anywhere and at any angle."""
    rows, cols = rng.integers(6, largest, 2)
    occupancy = np.zeros((rows, cols), np.int8)
    for _ in range(rng.integers(0, 12)):
        scribble(rng, occupancy)
    occupancy[rng.random((rows, cols)) < rng.choice([0, 0, 0.002, 0.02, 0.15])] = 100
    origin = *rng.uniform(-20, 20, 2), rng.choice([0, rng.uniform(-4, 4)])
    return GridMap(occupancy, rng.choice([0.05, 0.1, 0.13]), origin)


def scribble(rng, occupancy):
    row, col = rng.integers(occupancy.shape)
    patch = occupancy[row : row + rng.integers(1, 14), col : col + rng.integers(1, 14)]
    patch[:] = rng.choice([100, 100, 100, 0, -1, 99, rng.integers(1, 51)])
    if rng.random() < 0.15:
        patch[:] = rng.integers(0, 51, patch.shape)


def random_settings(rng, **fixed):
    drawn_values = {
        "robot_radius": rng.choice([0, 0, 0.061, 0.13, 0.22, 0.31]),
        "inflation_radius": rng.choice([0, 0.33, 0.71]),
        "cost_scaling_factor": rng.choice([0, 3, 10]),
        "cost_travel_multiplier": rng.choice([0, 0.3, 2, 2, 50, 1000]),
        "allow_unknown": rng.random() < 0.3,
        "map_is_costmap": rng.random() < 0.15,
    }
    return Settings(**{**drawn_values, **fixed})


def free_cells(planner, rng, count):
    free = np.argwhere(np.isfinite(planner.cell_costs))
    return [tuple(cell) for cell in rng.choice(free, count).tolist()] if len(free) else []


def connected_pairs(planner, rng, count):
    """Pairs of cells in the largest region."""
    regions = planner.regions()
    largest = np.bincount(regions.ravel())[1:].argmax() + 1
    return rng.choice(np.argwhere(regions == largest), (count, 2))
