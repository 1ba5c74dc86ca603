"""No step of a finished path goes against a zone or a lane."""

import numpy as np
import pytest
import shapely

from astar_planner import (
    NoPathError,
    Planner,
    RouteGraph,
    Settings,
    Zone,
    Zones,
    load_graph,
    load_map,
)
from support.oracles import densified
from support.shared import ROOT, shared
from support.worlds import connected_pairs, room


def box(left, bottom, right, top):
    return ([(left, bottom), (right, bottom), (right, top), (left, top)],)


def small_steps(grid, path):
    """The centre of the cell that each is in, and its direction."""
    points = densified(path.poses[path.clear_from :], 3)
    middles, steps = (points[1:] + points[:-1]) / 2, np.diff(points, axis=0)
    middles = grid.grid_points(middles)
    is_inside = np.abs(middles - middles.round()).max(axis=1) > 1e-6  # a corner is in no cell
    middles, steps = middles[is_inside], steps[is_inside]
    centres = np.column_stack(grid.to_world(*(np.floor(middles) + 0.5).T))
    return shapely.points(centres), steps / np.hypot(*steps.T)[:, None]


def anywhere(planner, rng, count):
    cells = connected_pairs(planner, rng, count)[..., ::-1] + rng.random((count, 2, 2))
    return np.stack(planner.grid.to_world(cells[..., 0], cells[..., 1]), axis=-1)


@pytest.mark.compiled
@pytest.mark.parametrize("seed", range(25))
def test_no_step_goes_against_a_zone(seed):
    rng = np.random.default_rng(seed)
    grid = room((2, 1, 2.5, 3), size=(8, 6), origin=(0, 0, rng.choice([0, 0.3])))
    zones = [
        Zone(box(*corner, *corner + rng.uniform(0.5, 2.5, 2)), rng.choice([0, np.pi / 2, turn]))
        for corner, turn in zip(rng.uniform(0, 5, (4, 2)), rng.uniform(-3, 3, 4), strict=True)
    ]
    settings = Settings(smooth=seed % 5 > 0, path_spacing=rng.choice([0.05, 0.3]))
    planner, planned = Planner(grid, settings, zones=Zones(zones)), 0
    for number, (start, goal) in enumerate(trips := anywhere(planner, rng, 30)):
        try:
            path = planner.plan(start, goal, via=trips[number - 1, : number % 2])
        except NoPathError as error:
            assert "wrong way" in str(error)  # noqa: PT017
            continue
        centres, directions = small_steps(grid, path)
        for zone in zones:
            along = directions @ (np.cos(zone.direction), np.sin(zone.direction))
            assert (along[shapely.contains(shapely.Polygon(zone.rings[0]), centres)] > -1e-5).all()
        assert np.isfinite(planner.remaining_cost(path))
        planned += 1
    assert planned >= 15


@pytest.mark.compiled
@pytest.mark.parametrize("site", ["office", pytest.param("warehouse", marks=pytest.mark.slow)])
def test_no_step_goes_against_a_lane(site):
    files = ROOT / "maps/office.yaml", ROOT / "maps/office_lanes.geojson"
    if site != "office":
        files = shared("maps/nav2/warehouse.yaml"), shared("graphs/warehouse_graph.geojson")
    grid, graph = load_map(files[0]), load_graph(files[1])
    planner, planned = Planner(grid, route_graph=graph), 0
    edges = list(zip(graph.sources.tolist(), graph.targets.tolist(), strict=True))
    is_one_way = np.array([(b, a) not in edges for a, b in edges])
    lanes, ends = shapely.linestrings(graph.points[edges]), graph.points[edges]
    spans = (ends[:, 1] - ends[:, 0]) / shapely.length(lanes)[:, None]
    for start, goal in anywhere(planner, np.random.default_rng(0), 200):
        try:
            path = planner.plan(start, goal)
        except NoPathError:
            continue
        centres, directions = small_steps(grid, path)
        step, lane = shapely.STRtree(lanes).query(centres, "dwithin", 0.72)
        along = (directions[step] * spans[lane]).sum(axis=1)
        assert set(step[(along < -1e-5) & is_one_way[lane]]) <= set(step[along > 0])
        assert np.isfinite(planner.remaining_cost(path))
        planned += 1
    assert planned >= 180


def test_two_opposite_zones_make_robots_keep_right():
    zones = Zones([Zone(box(1, 0, 5, 1), 0.0), Zone(box(1, 1, 5, 2), np.pi)])
    planner = Planner(room(size=(6, 2)), zones=zones)
    for start, goal, side in (((0.5, 1.5), (5.5, 1.5), -1), ((5.5, 0.5), (0.5, 0.5), 1)):
        x, y, _ = planner.plan(start, goal).poses.T
        assert (side * (y[(x > 1.1) & (x < 4.9)] - 1) >= 0).all()


@pytest.mark.parametrize("goal", [(3.04, 1.01), (3.03, 1.4), (3.03, 1.01)])
def test_a_goal_just_ahead_or_level_needs_no_loop_and_one_behind_is_refused(goal):
    planner = Planner(room(size=(6, 2)), zones=Zones([Zone(box(0, 0, 6, 2), 0.0)]))
    assert planner.plan((3.03, 1.01), goal).length < 0.4
    with pytest.raises(NoPathError, match="wrong way"):
        planner.plan((3.03, 1.01), (2, 1))


def test_a_new_zone_or_lane_invalidates_a_path_against_it():
    planner = Planner(room())
    path = planner.plan((1, 1), (5, 1))
    planner.update_zones(Zones([Zone(box(2, 0, 3, 2), np.pi)]))
    assert planner.remaining_cost(path) == np.inf
    planner.update_zones(None)
    assert np.isfinite(planner.remaining_cost(path))
    planner.update_route_graph(RouteGraph([(0, 1)], {0: (4, 1.5), 1: (2, 1.5)}))
    assert planner.remaining_cost(path) == np.inf
