"""The steps from a chain of cells to a drivable line. In grid coordinates."""

from itertools import pairwise

import numpy as np

from astar_planner.kernels.collision.line_of_sight import DiscChecker
from astar_planner.kernels.polyline import measure_along
from astar_planner.kernels.smoothing.rounding import (
    MOST_ARC_POINTS,
    merge_close_corners,
    round_corners,
)
from astar_planner.kernels.smoothing.shortcutting import SAMPLE_SPACING, take_shortcuts
from astar_planner.kernels.smoothing.spacing import space_evenly
from astar_planner.legs.leg import check_pose_count
from astar_planner.legs.polylines import length_of, without_straight_points
from astar_planner.model.arrays import Cells, GridPoints
from astar_planner.model.geometry import Point
from astar_planner.search.deadline import Deadline

LONGEST_PIECE = 20_000  # cells
CLOSE_CORNERS = 0.5  # of the corner radius


def corners_of(start: Point, cells: Cells, goal: Point) -> GridPoints:
    """The corners of the line from `start` through the centres of `cells` to `goal`."""
    points = np.empty((len(cells) + 2, 2))
    points[0], points[-1] = start, goal
    np.add(cells[:, ::-1], 0.5, out=points[1:-1])
    return without_straight_points(points)


def in_pieces(corners: GridPoints) -> list[GridPoints]:
    """Stretches that share their ends, each short enough to smooth between two deadline checks."""
    along = np.empty(len(corners))
    if measure_along(corners, along) <= LONGEST_PIECE:
        return [corners]
    cuts = np.unique(along // LONGEST_PIECE, return_index=True)[1].tolist()
    return [corners[a : b + 1] for a, b in pairwise(sorted({*cuts, len(corners) - 1}))]


def shortcut(checker: DiscChecker, corners: GridPoints, deadline: Deadline) -> GridPoints:
    length = length_of(corners)
    for _ in ("from the goal", "from the start"):
        deadline.check()
        most = int(length / SAMPLE_SPACING) + len(corners) + 1
        shortened = np.empty((most, 2))
        corners = shortened[: take_shortcuts(checker, corners, np.empty((most, 5)), shortened)]
        checker = checker._replace(sense=-1)  # the corners are now in reverse
    return corners


def rounded(checker: DiscChecker, corners: GridPoints, radius: float) -> GridPoints:
    if len(corners) < 3:
        return corners
    corners = corners.copy()
    corners = corners[: merge_close_corners(checker, corners, CLOSE_CORNERS * radius)]
    corners = without_straight_points(corners)
    points = np.empty((len(corners) * MOST_ARC_POINTS, 2))
    return points[: round_corners(checker, corners, radius, points)]


def evenly_spaced(
    checker: DiscChecker, corners: GridPoints, spacing: float, may_cut: bool
) -> GridPoints:
    along = np.empty(len(corners))
    most = int(measure_along(corners, along) / spacing * (1 + 1e-6)) + len(corners)
    check_pose_count(most)
    points = np.empty((most, 2))
    return points[: space_evenly(checker, corners, along, spacing, may_cut, points)]
