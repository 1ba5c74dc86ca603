"""Pictures of plans, maps and routes, in metres. They need no display."""

from astar_planner.plots.animation import animate_search
from astar_planner.plots.field import draw_field
from astar_planner.plots.scenes import draw_plan, draw_regions, draw_route

__all__ = ["animate_search", "draw_field", "draw_plan", "draw_regions", "draw_route"]
