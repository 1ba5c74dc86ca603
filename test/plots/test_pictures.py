import io
import math

import matplotlib
import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_rgb
from PIL import Image

from astar_planner import GridMap, Planner, PlanningError, RouteGraph, Settings, load_map
from astar_planner.plots import cells, draw_plan, draw_regions, draw_route, scenes
from support.shared import ROOT

PLAIN = Settings(robot_radius=0, inflation_radius=0, heuristic="octile", smooth=False)
ONE_WAY = RouteGraph([(1, 2), (2, 3), (3, 2)], {1: (0, 0), 2: (4, 0), 3: (4, 3)})


def picture_of_plan(planner, *stops, name="map", show_search=False):
    searches = []
    try:
        outcome = planner.plan(stops[0], stops[-1], stops[1:-1], observer=searches.append)
    except PlanningError as error:
        outcome = error
    return draw_plan(name, planner, stops, outcome, searches if show_search else ())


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
        ((20, 20), scenes.START),
        ((27, 20), scenes.PATH),
        ((50, 20), scenes.GOAL),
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


def test_a_goal_just_off_the_map_is_shown_but_a_distant_one_does_not_shrink_the_map():
    near = picture_of_plan(Planner(room()), (3, 2), (8, 2))
    assert Rendered(near).at((8, 2)) == rgb(scenes.GOAL)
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
    assert Rendered(picture).at((1, 0)) == rgb(scenes.PATH)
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
