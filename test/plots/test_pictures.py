import io
import math
from dataclasses import replace

import matplotlib
import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_rgb
from PIL import Image, ImageSequence

from astar_planner import GridMap, Planner, PlanningError, RouteGraph, Settings, load_map
from astar_planner.model.zones import Zone, Zones
from astar_planner.plots import (
    animate_search,
    body,
    cells,
    draw_field,
    draw_plan,
    draw_regions,
    draw_route,
    stops,
)
from support.shared import ROOT

PLAIN = Settings(robot_radius=0, inflation_radius=0, heuristic="octile", smooth=False)
ONE_WAY = RouteGraph([(1, 2), (2, 3), (3, 2)], {1: (0, 0), 2: (4, 0), 3: (4, 3)})


def picture_of_plan(planner, *places, name="map", show_search=False):
    searches = []
    try:
        outcome = planner.plan(places[0], places[-1], places[1:-1], observer=searches.append)
    except PlanningError as error:
        outcome = error
    return draw_plan(name, planner, places, outcome, searches if show_search else ())


class Rendered:
    def __init__(self, picture):
        canvas = FigureCanvasAgg(picture.figure)
        canvas.draw()
        self.pixels = np.asarray(canvas.buffer_rgba())[::-1, :, :3]
        self._to_pixels = picture.axes.transData

    def at(self, point):
        x, y = self._to_pixels.transform(point).astype(int)
        return tuple(self.pixels[y, x].tolist())


def rgb(colour):
    return tuple(round(255 * share) for share in to_rgb(colour))


def legend(picture):
    handles = picture.axes.get_legend()
    return [text.get_text() for text in handles.get_texts()]


def is_green(colour):
    return colour[1] > max(colour[0], colour[2]) + 20


def room(origin=(0, 0, 0)):
    """6 m by 4 m, with a block in one corner and unknown cells in another."""
    occupancy = np.zeros((40, 60), int)
    occupancy[:10, :10], occupancy[30:, :10] = 100, -1
    return GridMap(occupancy, 0.1, origin)


@pytest.mark.parametrize("origin", [(0, 0, 0), (-3, 7, 0.6), (5e5, 4e6, -math.pi / 2)])
def test_everything_is_drawn_at_its_place_in_metres(origin):
    grid = room(origin)
    zone = GridMap(np.full((5, 5), 100), 0.1, (*grid.to_world(50, 32), origin[2]))
    start, via, goal = (grid.to_world(x, 20) for x in (20, 35, 50))
    picture = picture_of_plan(Planner(grid, keepout=zone), start, via, goal)
    rendered = Rendered(picture)
    for place, colour in [
        ((5, 5), cells.WALL),
        ((11, 5), cells.MARGIN),
        ((5, 35), cells.UNSEEN),
        ((52, 34), cells.KEEPOUT),
        ((35, 10), cells.FLOOR),
        ((20, 20), stops.START),
        ((27, 20), stops.PATH),
        ((50, 20), stops.GOAL),
    ]:
        assert rendered.at(grid.to_world(*place)) == rgb(colour), place
    assert rendered.at(grid.to_world(14, 5)) not in (rgb(cells.FLOOR), rgb(cells.MARGIN))
    assert legend(picture)[:4] == ["start", "via", "goal", "path"]


def test_a_failure_shows_its_reason_and_what_was_in_reach():
    occupancy = np.zeros((40, 60), int)
    occupancy[:, 30] = 100
    picture = picture_of_plan(Planner(GridMap(occupancy, 0.1)), (1, 1), (5, 1))
    rendered = Rendered(picture)
    assert is_green(rendered.at((1, 3)))
    assert rendered.at((5, 3)) == rgb(cells.FLOOR)
    assert "walls separate" in picture.axes.get_title("left")


def test_a_ring_marks_the_place_of_a_failure_even_when_zoomed():
    error = PlanningError("too narrow", place=(5, 3))
    picture = draw_plan("map", Planner(room()), [(2, 1), (3, 1)], error, zoom=True)
    rim = 12 / 72 * picture.figure.dpi / picture.pixels_per_metre
    assert Rendered(picture).at((5 + rim, 3)) == rgb(stops.GOAL)
    assert "the problem" in legend(picture)


def test_a_goal_just_off_the_map_is_shown_but_a_distant_one_does_not_shrink_the_map():
    near = picture_of_plan(Planner(room()), (3, 2), (8, 2))
    assert Rendered(near).at((8, 2)) == rgb(stops.GOAL)
    far = picture_of_plan(Planner(room()), (3, 2), (1e8, 2, 1.0))
    assert far.axes.get_xlim() == pytest.approx((0, 6))
    assert Image.open(io.BytesIO(far.encoded_for("a.png"))).width < 2000


@pytest.mark.parametrize("yaw", [0, 0.3])
def test_walls_one_cell_thick_survive_on_a_large_map(yaw):
    occupancy = np.zeros((300, 6000), np.int8)
    walls = range(50, 6000, 97)
    occupancy[:, walls] = 100
    planner = Planner(GridMap(occupancy, 0.05, (0, 0, yaw)), PLAIN)
    rendered = Rendered(draw_regions("map", planner, planner.regions(), []))
    for col in walls:
        across = [rendered.at(planner.grid.to_world(col + x, 150)) for x in range(-15, 16)]
        assert rgb(cells.WALL) in across, col


def test_a_wide_unknown_border_is_cropped():
    grid = GridMap(np.pad(np.zeros((20, 20), int), 200, constant_values=-1), 0.1)
    left, right = picture_of_plan(Planner(grid), (20.5, 20.5), (21, 21)).axes.get_xlim()
    assert 18 < left < 20 < 22 < right < 24


@pytest.mark.parametrize("shape", [(1, 1), (1, 5000), (5000, 1)])
@pytest.mark.parametrize("value", [-1, 0, 100])
def test_degenerate_maps_give_pictures_of_a_usable_size(shape, value):
    picture = picture_of_plan(Planner(GridMap(np.full(shape, value), 1.0)), (0.5, 0.5), (0.5, 0.5))
    size = Image.open(io.BytesIO(picture.encoded_for("a.png"))).size
    assert 150 < min(size) <= max(size) < 2000


def test_a_small_search_has_costs_and_a_parent_in_each_cell():
    planner = Planner(load_map(ROOT / "maps/wall.map"), PLAIN)
    picture = picture_of_plan(planner, (1.5, 2.5), (5.5, 2.5), show_search=True)

    def written_at(point):
        return [text.get_text() for text in picture.axes.texts if text.xy == point]

    assert written_at((1.5, 2.5)) == ["F 4.00", "G 0.00", "H 4.00"]
    assert written_at((2.5, 3.5)) == ["F 4.83", "G 1.41", "H 3.41"]
    assert written_at((5.5, 2.5)) == ["F 6.83", "G 6.83", "H 0.00"]
    (arrows,) = picture.axes.collections
    beside_start = arrows.XY.tolist().index([2.5, 2.5])
    assert arrows.U[beside_start] < 0 == arrows.V[beside_start]
    rendered = Rendered(picture)
    assert is_green(rendered.at((0.8, 4.5)))
    assert np.argmax(rendered.at((2.8, 2.7))) == 2


def test_a_large_search_is_only_coloured():
    picture = picture_of_plan(Planner(room(), PLAIN), (2, 1), (5, 3), show_search=True)
    assert {"open", "closed"} <= set(legend(picture))
    assert not picture.axes.texts


def test_each_listed_region_has_its_own_colour():
    occupancy = np.zeros((10, 30), int)
    occupancy[:, [10, 20]] = 100
    planner = Planner(GridMap(occupancy, 1.0), PLAIN)
    regions = planner.regions()
    picture = draw_regions("map", planner, regions, [regions[0, 15], regions[0, 0]])
    rendered = Rendered(picture)
    assert is_green(rendered.at((15, 5)))
    assert len({rendered.at((x, 5)) for x in (5, 15, 25)}) == 3
    assert legend(picture)[:3] == ["region 1", "region 2", "smaller"]


def test_a_route_is_drawn_with_arrows_on_one_way_lanes_only():
    picture = draw_route("lanes", ONE_WAY, (1, 3), ONE_WAY.search(1, 3))
    assert Rendered(picture).at((1, 0)) == rgb(stops.PATH)
    (arrows,) = picture.axes.collections
    assert arrows.XY.tolist() == [[2, 0]]
    assert arrows.U[0] > 0


def test_a_failed_route_shows_the_nodes_in_reach():
    picture = draw_route("lanes", ONE_WAY, (3, 1), PlanningError("no route"))
    (reached,) = (line for line in picture.axes.lines if line.get_label() == "reachable")
    assert reached.get_xydata().tolist() == [[4, 0], [4, 3]]


@pytest.mark.filterwarnings("error::UserWarning")
def test_names_stay_text_whatever_the_users_matplotlib_settings():
    name = r"$\oops^$ 50% 倉庫"
    graph = RouteGraph([(name, "\udcff")], {name: (0, 0), "\udcff": (1, 1)})
    with matplotlib.rc_context({"text.usetex": True}):
        picture = draw_route(name, graph, graph.ids, graph.search(*graph.ids))
        assert picture.encoded_for("a.svg").decode().count(name) == 2
        assert picture.encoded_for("a.PNG").startswith(b"\x89PNG")


def test_a_shaped_robot_is_drawn_at_its_ends_and_along_the_way():
    corners = np.array([(0.6, 0.2), (-0.2, 0.2), (-0.2, -0.2), (0.6, -0.2)])
    settings = Settings(footprint=corners, minimum_turning_radius=1, allow_reversing=True)
    planner = Planner(GridMap(np.zeros((40, 80), int), 0.1), settings)
    picture = picture_of_plan(planner, (2, 2, math.pi), (4, 2, math.pi))
    between, start, goal = (each.get_paths() for each in picture.axes.collections[:3])
    assert start[0].vertices[:4] == pytest.approx((2, 2) - corners)
    assert goal[0].vertices[:4] == pytest.approx((4, 2) - corners)
    assert len(between) >= 3
    assert Rendered(picture).at((3.03, 2)) == rgb(body.BACKWARDS)
    assert "in reverse" in legend(picture)
    assert "too close" not in legend(picture), "the body may cover the base's margin"


@pytest.mark.parametrize("goal", [(3, 2, 0), (3, 2, 2), (0.5, 0.5, 0), (0.5, 0.5)])
def test_a_shaped_robot_that_goes_nowhere_is_drawn_too(goal):
    picture = picture_of_plan(Planner(room(), Settings(allow_reversing=True)), (3, 2, 0), goal)
    assert Rendered(picture).at((3, 2.22)) != rgb(cells.FLOOR)


def test_zooming_shows_only_the_paths_surroundings():
    planner, ends = Planner(room()), [(3, 2), (4, 2)]
    axes = draw_plan("map", planner, ends, planner.plan(*ends), zoom=True).axes
    assert (*axes.get_xlim(), *axes.get_ylim()) == pytest.approx((2.18, 4.82, 1.18, 2.82))


@pytest.mark.parametrize("winding", [1, -1])
def test_a_zone_has_arrows_everywhere_but_in_its_hole(winding):
    square = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])
    middle = np.array([4, 2])
    zone = Zone((middle + 1.2 * square, middle + 0.5 * square[::winding]), math.pi / 2)
    picture = picture_of_plan(Planner(room(), zones=Zones([zone])), (2, 2), (2, 3))
    (arrows,) = picture.axes.collections
    offsets = np.abs(arrows.XY - middle).max(axis=1)
    assert 0.5 < offsets.min() <= offsets.max() < 1.2
    assert np.arctan2(arrows.V, arrows.U) == pytest.approx(math.pi / 2)
    rendered = Rendered(picture)
    assert rendered.at(middle) == rgb(cells.FLOOR) != rendered.at((4.55, 2))


def test_the_field_darkens_with_the_cost_and_names_its_places():
    planner = Planner(room())
    starts, goals = (["dock"], np.array([(2, 2)])), (["$1$"], np.array([(5, 1)]))
    picture = draw_field("map", planner, planner.cost_field((2, 2)), starts, goals)
    rendered = Rendered(picture)
    assert sum(rendered.at((2.5, 1.7))) > sum(rendered.at((4, 2))) > sum(rendered.at((5.5, 3)))
    assert rendered.at((0.5, 0.5)) == rgb(cells.WALL)
    assert {text.get_text() for text in picture.axes.texts} == {"dock", "$1$"}


@pytest.mark.parametrize("via", [[], [(1.5, 0.5)]])
def test_a_small_search_is_animated_one_expansion_at_a_time(via):
    unhurried = replace(PLAIN, max_planning_time=600)  # frames are drawn in mid-plan
    planner = Planner(load_map(ROOT / "maps/wall.map"), unhurried)
    path = planner.plan((1.5, 2.5), (2.5, 4.5), via)
    gif = Image.open(
        io.BytesIO(animate_search("map", planner, [(1.5, 2.5), *via, (2.5, 4.5)], path))
    )
    closed = []
    for frame in ImageSequence.Iterator(gif):
        red, green, blue = np.asarray(frame.convert("RGB"), int).T
        closed.append(np.count_nonzero((blue > green + 15) & (green > red + 15) & (red > 120)))
    assert len(closed) == path.expanded + 1
    assert (np.diff(closed[: 2 if via else -2]) > 0).all()
