"""The three pictures: a plan, the regions of a map, and a route. `name` goes into the title."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from astar_planner.errors import PlanningError
from astar_planner.model.arrays import Array
from astar_planner.model.grid import GridMap
from astar_planner.model.path import Path
from astar_planner.planning.planner import Planner
from astar_planner.plots.body import draw_bodies, draw_drive
from astar_planner.plots.cells import draw_cells, known_corners
from astar_planner.plots.lanes import draw_lanes, label_nodes, node_points, reachable_nodes
from astar_planner.plots.picture import Picture, styled
from astar_planner.plots.search import (
    CLOSED,
    OPEN,
    SEARCH_TINTS,
    annotate_search,
    has_room_for_costs,
)
from astar_planner.search.grid import Exploration
from astar_planner.search.route_graph import Route, RouteGraph
from astar_planner.search.sets import sets_image
from astar_planner.settings import Settings

PATH, START, GOAL, REACHABLE = "#1663d6", "#14934a", "#d92638", "#7fd68f"
REGION_COLOURS = (REACHABLE, "#7db4f0", "#c39bea", "#62d3d6", "#e6df4e")
OTHER_REGIONS = "#f08fb4"
PEN: dict[str, Any] = {"color": PATH, "linewidth": 2.4, "solid_capstyle": "round", "zorder": 4}
# For a path over writing, which stays legible.
HIGHLIGHTER = PEN | {"linewidth": 9, "alpha": 0.3, "solid_capstyle": "butt"}
LARGEST_CELL_PIXELS = 130
MOST_NUMBERED_STOPS = 50


@styled
def draw_plan(
    name: str,
    planner: Planner,
    stops: Sequence[Sequence[float]],
    outcome: Path | PlanningError,
    searches: Sequence[Exploration] = (),
) -> Picture:
    """`stops` are the start, any via points and the goal. A failure shows what was in reach."""
    grid, places = planner.grid, np.array([stop[:2] for stop in stops], float)
    if isinstance(outcome, Path):
        picture = _picture_of(grid, np.vstack([places, outcome.poses[:, :2]]))
        marks = sets_image(grid.shape, searches, CLOSED, OPEN) if searches else None
        draw_cells(picture, planner, marks, SEARCH_TINTS)
        title = f"{name}: a path of {outcome.length:.2f} m"
    else:
        picture = _picture_of(grid, places)
        draw_cells(picture, planner, planner.reachable_from(stops[0]), [(REACHABLE, "reachable")])
        title = f"{name}: {outcome}"
    if planner.route_graph:
        draw_lanes(picture, planner.route_graph)
    if isinstance(outcome, Path):
        is_annotated = bool(searches) and has_room_for_costs(picture, grid)
        if is_annotated:
            annotate_search(picture, grid, searches)
        picture.line(outcome.poses, "path", **(HIGHLIGHTER if is_annotated else PEN))
    if planner.settings.is_shaped:
        _draw_robot(picture, planner.settings, stops, outcome)
    _draw_stops(picture, stops)
    return picture.finish(title)


@styled
def draw_regions(name: str, planner: Planner, regions: Array, largest: Sequence[int]) -> Picture:
    """`regions` is `planner.regions()`. Those numbered in `largest` get a colour each."""
    tints = [(colour, f"region {rank}") for rank, colour in enumerate(REGION_COLOURS, 1)]
    marks = (regions != 0) * np.uint8(len(tints) + 1)
    for rank, number in enumerate(largest[: len(tints)], 1):
        marks[regions == number] = rank
    picture = _picture_of(planner.grid, np.empty((0, 2)))
    draw_cells(picture, planner, marks, [*tints, (OTHER_REGIONS, "smaller")])
    if planner.route_graph:
        draw_lanes(picture, planner.route_graph)
        label_nodes(picture, planner.route_graph)
    radius = planner.settings.disc_radius
    return picture.finish(f"{name}: where a disc of radius {radius:g} m can move")


@styled
def draw_route(
    name: str, graph: RouteGraph, ends: tuple[Any, Any], outcome: Route | PlanningError
) -> Picture:
    """`ends` are the ids of the start and the goal. A failure shows what was in reach."""
    points, numbers = node_points(graph), {node: n for n, node in enumerate(graph.ids)}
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
    _draw_stops(picture, [points[numbers[node]] for node in ends])
    return picture.finish(title)


def _picture_of(grid: GridMap, places: Array) -> Picture:
    """Shows the map and the `places`, except those so far off it that the map would be a dot."""
    left, right, bottom, top = grid.extent()
    reach = max(right - left, top - bottom)
    near = (abs(places - ((left + right) / 2, (bottom + top) / 2)) <= 1.5 * reach).all(axis=1)
    corners, places = known_corners(grid), places[near]
    fits = ((places >= corners.min(axis=0)) & (places <= corners.max(axis=0))).all()
    scale = LARGEST_CELL_PIXELS / grid.resolution
    return Picture(np.vstack([corners, places]), padding=0 if fits else 0.03, most_scale=scale)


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


def _draw_stops(picture: Picture, stops: Sequence[Sequence[float]]) -> None:
    start, *via, goal = stops
    dot: dict[str, Any] = {"linestyle": "", "markeredgecolor": "white", "zorder": 7}
    picture.line(np.array([goal]), "goal", color=GOAL, marker="*", markersize=17, **dot)
    if via:
        points = np.array([stop[:2] for stop in via])
        picture.line(points, "via", color=PATH, marker="D", markersize=8, **dot)
    if 1 < len(via) <= MOST_NUMBERED_STOPS:
        for number, stop in enumerate(via, 1):
            picture.text(stop, number, (6, 6), color=PATH, weight="bold", zorder=8)
    picture.line(np.array([start]), "start", color=START, marker="o", markersize=11, **dot)
    for pose, colour in ((start, START), (goal, GOAL)):
        if len(pose) == 3:
            heading = np.array([[np.cos(pose[2]), np.sin(pose[2])]])
            picture.arrows(np.array([pose[:2]]), heading, 38, width=3.5, color=colour, zorder=6)
