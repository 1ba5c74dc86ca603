"""Pictures of plans, maps and routes, in metres. They need no display."""

from astar_planner.plots.scenes import draw_plan, draw_regions, draw_route

__all__ = ["draw_plan", "draw_regions", "draw_route"]
