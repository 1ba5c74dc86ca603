"""A lidar sees only the outline of a table, so a map shows its inside as unknown."""

from astar_planner.costmap.cost_model import obstacle_threshold
from astar_planner.costmap.costmap import Costmap
from astar_planner.costmap.layers import Layers
from astar_planner.kernels.cells import IMPASSABLE
from astar_planner.legs.world import World
from astar_planner.model.grid import Cell, GridMap
from astar_planner.model.window import Window
from astar_planner.settings import Settings

REACH = 400  # cells; anything larger is not furniture


def is_enclosed(world: World, cell: Cell) -> bool:
    """Whether walls shut a cell off from all known floor, but for gaps too narrow to pass."""
    (row, col), resolution = cell, world.grid.resolution
    window = Window(row, row + 1, col, col + 1).grown(REACH, world.grid.shape)
    near = GridMap(world.grid.occupancy[window.cells], resolution)
    is_open = world.costmap.weights[window.bordered_cells] != IMPASSABLE
    is_open[[0, -1]] = is_open[:, [0, -1]] = True
    for radius in (0, world.settings.disc_radius):
        relaxed = Settings(
            robot_radius=radius,
            inflation_radius=0,
            allow_unknown=True,
            occupied_threshold=obstacle_threshold(world.settings),
        )
        regions = Costmap(Layers(near, relaxed).codes(), resolution, relaxed).regions.image()
        own = regions[row - window.top, col - window.left]
        if own and not is_open[regions == own].any():
            return True
    return False
