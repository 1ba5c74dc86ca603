"""The three pictures: a plan, the regions of a map, and a route. `name` goes into the title."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from astar_planner.errors import PlanningError
from astar_planner.model.arrays import Array
from astar_planner.model.outlines import body_reach
from astar_planner.model.path import Path
from astar_planner.planning.planner import Planner
from astar_planner.plots.body import draw_bodies, draw_drive
from astar_planner.plots.cells import CellImage, picture_of
from astar_planner.plots.picture import Picture, styled
from astar_planner.plots.route_graph import (
    draw_lanes,
    draw_rules,
    label_nodes,
    node_points,
    reachable_nodes,
)
from astar_planner.plots.search import (
    CLOSED,
    OPEN,
    SEARCH_TINTS,
    annotate_search,
    has_room_for_costs,
)
from astar_planner.plots.stops import GOAL, HIGHLIGHTER, PEN, RING, START, draw_stops
from astar_planner.search.grid import Exploration, sets_image
from astar_planner.search.route_graph import Route, RouteGraph
from astar_planner.settings import Settings

REACHABLE = "#7fd68f"
REGION_COLOURS = (REACHABLE, "#7db4f0", "#c39bea", "#62d3d6", "#e6df4e")
OTHER_REGIONS = "#f08fb4"
ZOOM_BORDER = 0.6  # metres


@styled
def draw_plan(
    name: str,
    planner: Planner,
    stops: Sequence[Sequence[float]],
    outcome: Path | PlanningError,
    searches: Sequence[Exploration] = (),
    zoom: bool = False,
) -> Picture:
    """`stops` are the start, any via points and the goal. A failure shows its place."""
    grid = planner.grid
    places = np.array([stop[:2] for stop in stops], float)
    trouble = None if isinstance(outcome, Path) else outcome.place
    if isinstance(outcome, Path):
        places = np.vstack([places, outcome.poses[:, :2]])
    elif trouble:
        places = np.vstack([places, trouble])
    picture = picture_of(grid, places, ZOOM_BORDER + body_reach(planner.settings) if zoom else None)
    if isinstance(outcome, Path):
        cells = CellImage(picture, planner, SEARCH_TINTS if searches else ())
        if searches:
            cells.tint(sets_image(grid.shape, searches, CLOSED, OPEN))
        title = f"{name}: a path of {outcome.length:.2f} m"
    else:
        reachable = planner.reachable_from(stops[0])
        tints = [(REACHABLE, "reachable")] * bool(reachable.any())
        CellImage(picture, planner, tints).tint(reachable)
        title = f"{name}: {outcome}"
    draw_rules(picture, planner)
    if isinstance(outcome, Path):
        is_annotated = bool(searches) and has_room_for_costs(picture, grid)
        if is_annotated:
            annotate_search(picture, grid, searches)
        picture.line(outcome.poses, "path", **(HIGHLIGHTER if is_annotated else PEN))
    if planner.settings.is_shaped:
        _draw_robot(picture, planner.settings, stops, outcome)
    draw_stops(picture, stops)
    if trouble:
        picture.line(np.array([trouble]), markersize=24, **RING)
        picture.line(np.empty((0, 2)), "the problem", markersize=10, **RING)
    return picture.finish(title)


@styled
def draw_regions(name: str, planner: Planner, regions: Array, largest: Sequence[int]) -> Picture:
    """`regions` is `planner.regions()`. Those numbered in `largest` get a colour each."""
    colours = REGION_COLOURS[: len(largest)]
    tints = [(colour, f"region {rank}") for rank, colour in enumerate(colours, 1)]
    marks = (regions != 0) * np.uint8(len(tints) + 1)
    for rank, number in enumerate(largest[: len(tints)], 1):
        marks[regions == number] = rank
    picture = picture_of(planner.grid, np.empty((0, 2)))
    CellImage(picture, planner, [*tints, (OTHER_REGIONS, "smaller")][: marks.max()]).tint(marks)
    draw_rules(picture, planner)
    if planner.route_graph:
        label_nodes(picture, planner.route_graph)
    settings = planner.settings
    robot = "the body" if settings.footprint else f"a disc of radius {settings.robot_radius:g} m"
    return picture.finish(f"{name}: where {robot} can move")


@styled
def draw_route(
    name: str, graph: RouteGraph, ends: tuple[Any, Any], outcome: Route | PlanningError
) -> Picture:
    """`ends` are the ids of the start and the goal. A failure shows what was in reach."""
    points = node_points(graph)
    numbers = {node: n for n, node in enumerate(graph.ids)}
    picture = Picture(points, padding=0.04)
    draw_lanes(picture, graph)
    label_nodes(picture, graph)
    if isinstance(outcome, Route):
        picture.line(points[[numbers[node] for node in outcome.nodes]], "route", **PEN)
        title = f"{name}: a route of cost {outcome.cost:.2f}"
    else:
        reached = points[reachable_nodes(graph, numbers[ends[0]])]
        picture.line(reached, "reachable", color=REACHABLE, marker="o", linestyle="", zorder=3)
        title = f"{name}: {outcome}"
    draw_stops(picture, [points[numbers[node]] for node in ends])
    return picture.finish(title)


def _draw_robot(
    picture: Picture,
    settings: Settings,
    stops: Sequence[Sequence[float]],
    outcome: Path | PlanningError,
) -> None:
    """After a failure it stands where it was asked to, which shows what is in its way."""
    ends: Any = stops
    if isinstance(outcome, Path):
        draw_drive(picture, settings, ends := outcome.poses)
    for pose, colour in ((ends[0], START), (ends[-1], GOAL)):
        if len(pose) == 3:
            draw_bodies(picture, settings, np.array([pose]), [colour], 1.6)
