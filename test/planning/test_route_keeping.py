import math
import pickle
from dataclasses import replace

import numpy as np
import pytest
from shapely import LineString, Point

from astar_planner import (
    NoPathError,
    Path,
    Planner,
    PlanningError,
    RouteGraph,
    Settings,
    load_map,
)
from support.bodies import cusps, rectangle
from support.oracles import least_clearance, steps
from support.worlds import room, two_doors

CAR = Settings(footprint=rectangle(0.1, 0.4, 0.15), minimum_turning_radius=0.5)
REVERSING_CAR = replace(CAR, allow_reversing=True, reverse_penalty=1)
GOAL = 5, 3, 0


def is_rest_of(path, previous):
    count = len(path.poses) - 1
    return np.array_equal(path.poses[1:], previous.poses[len(previous.poses) - count :])


def takes_the_lower_door(path):
    return path.poses[:, 1].min() < 1.5


def test_the_rest_begins_at_the_robots_place_on_the_path():
    planner = Planner(two_doors())
    first = planner.plan((1, 2.9), GOAL)
    robot = first.poses[20, :2] + (0.13, 0.17)
    kept = planner.plan(robot, GOAL, previous=first)
    line = LineString(first.poses[:, :2])
    along = line.project(Point(robot))
    assert is_rest_of(kept, first)
    assert kept.poses[0, :2] == pytest.approx(line.interpolate(along).coords[0], abs=0.05)
    assert line.distance(Point(kept.poses[0, :2])) < 1e-9
    assert kept.length == pytest.approx(steps(kept.poses).sum())


@pytest.mark.parametrize("settings", [{}, {"smooth": False}, {"connectivity": 4}])
def test_a_route_that_is_only_slightly_worse_is_kept(settings):
    planner, path = Planner(two_doors(), Settings(**settings)), None
    for y in (2.9, 3.1, 2.9, 3.1):
        path = planner.plan((1, y, 0), GOAL, previous=path)
        assert takes_the_lower_door(path)
    assert not takes_the_lower_door(planner.plan((1, 3.1, 0), GOAL))


def test_a_blocked_or_clearly_worse_route_is_left():
    planner = Planner(two_doors())
    path = planner.plan((1, 1), (5, 1))
    planner.update_map(two_doors(lower=False))
    detour = planner.plan((1, 1), (5, 1), previous=path)
    assert least_clearance(two_doors(lower=False), detour.poses) >= 0.22
    planner.update_map(two_doors())
    assert planner.plan((1, 1), (5, 1), previous=detour).length < 4.1
    planner.update_settings(Settings(replan_gain=0.9))
    assert is_rest_of(planner.plan((1, 1), (5, 1), previous=detour), detour)
    planner.update_map(two_doors(lower=False, upper=False))
    with pytest.raises(NoPathError):
        planner.plan((1, 1), (5, 1), previous=path)


@pytest.mark.parametrize(("stray", "starts_at"), [(0.5, 2.6), (0.7, 2)])
def test_a_robot_that_has_strayed_gets_a_new_path(stray, starts_at):
    planner = Planner(room(), Settings(stray_distance=stray))
    path = planner.plan((2, 2.6), (5, 2), previous=planner.plan((1, 2), (5, 2)))
    assert path.poses[0, :2] == pytest.approx([2, starts_at])


def test_so_does_one_with_a_wall_between_it_and_the_path():
    planner = Planner(room((1, 2.15, 4, 2.2)), Settings(robot_radius=0.1, inflation_radius=0))
    path = planner.plan((2, 2.4), (5, 2), previous=planner.plan((1, 2), (5, 2)))
    assert path.poses[0, :2] == pytest.approx([2, 2.4])


def test_so_does_a_car_that_faces_the_other_way():
    planner = Planner(room(), CAR)
    path = planner.plan((2, 2, 3), (5, 2, 0), previous=planner.plan((1, 2, 0), (5, 2, 0)))
    assert path.poses[0] == pytest.approx([2, 2, 3])


@pytest.mark.parametrize(
    "change",
    [
        {"goal": (5, 3.02, 0)},
        {"goal": (5, 3, 1)},
        {"goal": (5, 3)},
        {"via": [(2, 2)]},
        {"via": [(2, 2), (2, 1.5), (4, 2)]},
        {"via": [(4, 2)]},
        {"via": []},
        {"goal_tolerance": 0},
    ],
)
def test_a_path_that_was_planned_for_something_else_is_not_kept(change):
    planner, asked = Planner(room()), {"goal": GOAL, "via": [(2, 1.5), (4, 2)]}
    first = planner.plan((1, 1), **asked)
    path = planner.plan((1, 1.05), **asked | change, previous=first)
    assert np.array_equal(path.poses, planner.plan((1, 1.05), **asked | change).poses)


def test_nor_is_one_of_another_robot_other_lanes_or_no_planner():
    def with_a_lane():
        return Planner(room(), route_graph=RouteGraph([(0, 1)], {0: (1.5, 2), 1: (4.5, 2)}))

    first = Planner(room()).plan((1, 2, 0), (5, 2, 0))
    for planner, previous in [
        (Planner(room(), CAR), first),
        (with_a_lane(), first),
        (with_a_lane(), with_a_lane().plan((1, 2, 0), (5, 2, 0))),
        (Planner(room()), Path(first.poses, first.length)),
    ]:
        assert planner.plan((1, 2.05, 0), (5, 2, 0), previous=previous).poses[0, 1] == 2.05
    with pytest.raises(ValueError, match="previous must be a Path"):
        Planner(room()).plan((1, 2), (5, 2), previous=first.poses)


def test_a_path_from_a_larger_map_is_not_kept_beyond_the_edge():
    first = Planner(room()).plan((1, 2), (5, 2))
    with pytest.raises(PlanningError, match="outside"):
        Planner(room(size=(3, 4))).plan((1, 2), (5, 2), previous=first)


def test_a_path_is_kept_after_pickling_and_from_plan_to_nearest():
    planner = Planner(room())
    first = pickle.loads(pickle.dumps(planner.plan_to_nearest((1, 2), [(5.5, 3), (4, 2)])))
    assert is_rest_of(planner.plan((1.5, 2.2), (4, 2), previous=first), first)


@pytest.mark.parametrize("drops_passed", [False, True])
def test_via_points_and_their_offsets_carry_over(drops_passed):
    planner = Planner(room((2.9, 2.9, 3.1, 3.1)))
    via = [(2, 1), (3, 2.8), (4, 1)]
    path = first = planner.plan((1, 2), GOAL, via)
    for index in range(0, len(first.poses), 7):
        path = planner.plan(first.poses[index], GOAL, via, previous=path)
        passed = sum(at < index for at in first.via_indices)
        ahead = first.poses[list(first.via_indices[passed:])]
        assert path.poses[list(path.via_indices)] == pytest.approx(ahead)
        assert path.via_offsets == first.via_offsets[passed:]
        assert is_rest_of(path, first)
        if drops_passed:
            via = via[len(via) - len(path.via_indices) :]
    assert first.via_offsets[1] > 0


def test_a_new_path_does_not_go_back_to_a_via_point_that_was_passed():
    planner, via = Planner(room()), [(2, 1)]
    first = planner.plan((1, 1), (5, 1), via)
    kept = planner.plan((2.5, 1), (5, 1), via, previous=first)
    planner.update_obstacles([(4, 1)])
    assert planner.plan((3, 1), (5, 1), via, previous=kept).poses[:, 0].min() >= 3


def test_a_robot_that_turns_up_far_beyond_a_via_point_is_sent_back_to_it():
    planner, via = Planner(room()), [(2, 1)]
    path = planner.plan((4.5, 1), (5, 1), via, previous=planner.plan((1, 1), (5, 1), via))
    assert path.poses[path.via_indices[0], :2] == pytest.approx([2, 1])


def test_lane_costs_carry_over():
    planner = Planner(room(), route_graph=RouteGraph([(0, 1, 0.3)], {0: (1.5, 2), 1: (4.5, 2)}))
    first = planner.plan((1, 2), (5, 2))
    kept = planner.plan((3.02, 2.1), (5, 2), previous=first)
    assert len(kept.lane_costs) == len(kept.poses) - 1
    assert np.nansum(kept.lane_costs) == pytest.approx(0.1 * (4.5 - 3.02), abs=1e-3)


def test_an_unfinished_escape_carries_over():
    planner = Planner(room((0, 0, 1, 4)), Settings(robot_radius=0.4))
    first = planner.plan((1.1, 2), (5, 2))
    kept = planner.plan(first.poses[2], (5, 2), previous=first)
    assert kept.clear_from == first.clear_from - 2 > 0
    assert kept.escape_clearances == first.escape_clearances[2:]
    assert planner.remaining_cost(kept) < math.inf


def test_a_goal_that_was_moved_gets_its_place_back():
    planner = Planner(room())
    planner.update_obstacles([(5.1, 2)])
    moved = planner.plan((1, 2), (5, 2))
    assert planner.plan((2, 2.1), (5, 2), previous=moved).goal_offset == moved.goal_offset > 0.05
    planner.update_obstacles([])
    assert planner.plan((2, 2.1), (5, 2), previous=moved).goal_offset == 0


@pytest.mark.parametrize("robot", [(5.05, 2, 0), (5.2, 2, 0.1), (5, 2.2, -0.2), (4.98, 1.8, 0.3)])
@pytest.mark.parametrize("settings", [Settings(robot_radius=0.5), CAR])
def test_a_robot_just_past_the_end_or_beside_it_gets_no_lap(settings, robot):
    planner = Planner(room((5.65, 0, 6, 4)), settings)
    path = planner.plan((1, 2, 0), (5, 2, 0))
    for _ in range(2):
        path = planner.plan(robot, (5, 2, 0), previous=path)
        assert path.length <= 0.05
        assert path.poses[-1] == pytest.approx([5, 2, 0])


@pytest.mark.parametrize("stride", [1, 4, 9, 14])
@pytest.mark.parametrize(
    ("settings", "goal", "cusp_count"),
    [(REVERSING_CAR, (3, 2, math.pi), 2), (REVERSING_CAR, (3, 2.4, 0), 1), (CAR, (2.7, 2, 0), 0)],
)
def test_a_shaped_robot_keeps_its_place_through_cusps_and_loops(settings, goal, cusp_count, stride):
    planner = Planner(room(), replace(settings, replan_gain=1))
    path = first = planner.plan((3, 2, 0), goal)
    assert cusps(first.poses) >= cusp_count
    for index in range(0, len(first.poses), stride):
        path = planner.plan(first.poses[index], goal, previous=path)
        assert is_rest_of(path, first)
        place = len(first.poses) - len(path.poses)
        assert place <= index + 1
        assert math.dist(path.poses[0, :2], first.poses[index, :2]) <= 0.1


def test_a_route_that_nothing_could_beat_costs_no_search():
    planner = Planner(room())
    first = planner.plan((1, 2), (5, 2))
    searches = []
    planner.plan((2, 2.1), (5, 2), previous=first, observer=searches.append)
    assert not searches


@pytest.mark.compiled
def test_the_landmarks_spare_searches_and_hide_no_gain():
    grid, rng = load_map("maps/office.yaml"), np.random.default_rng(1)
    planner = Planner(grid)
    planner.prepare()
    places = np.argwhere(planner.reachable_from((0, 0)))
    spared = 0
    for rows, cols in rng.choice(places, (40, 2)).transpose(0, 2, 1):
        start, goal = np.column_stack(grid.to_world(cols + 0.5, rows + 0.5))
        direct = planner.plan(start, goal)
        person = direct.poses[len(direct.poses) // 2, :2]
        planner.update_obstacles([person])
        try:
            detour = planner.plan(start, goal)
        except PlanningError:
            detour = direct
        planner.update_obstacles([])
        path = planner.plan(start, goal, previous=detour)
        cost = planner.remaining_cost(detour)
        saves_enough = planner.remaining_cost(direct) < cost - max(0.15 * cost, 0.25)
        assert is_rest_of(path, direct if saves_enough else detour)
        spared += not path.expanded
    assert spared >= 10


@pytest.mark.compiled
def test_a_moving_body_takes_a_better_route_only_further_on():
    planner = Planner(two_doors(lower=False), CAR)
    goal = 5, 1, 0
    first = planner.plan((0.6, 0.6, 0), goal)
    planner.update_map(two_doors())
    new = planner.plan(first.poses[2], goal, previous=first)
    assert np.array_equal(new.poses[:10], first.poses[2:12])
    assert new.length < 0.85 * first.length
    assert new.length == pytest.approx(steps(new.poses).sum())
    assert planner.remaining_cost(new) < math.inf


def test_a_cheaper_route_that_ends_further_from_the_goal_is_not_taken(monkeypatch):
    planner = Planner(room())
    first = planner.plan((1, 1), (5, 1), via=[(3, 3.5)])
    detour = replace(first, via_indices=(), via_offsets=())
    short = replace(planner.plan((1, 1), (4.8, 1)), goal_offset=0.2)
    monkeypatch.setattr("astar_planner.planning.pipeline.plan", lambda *_: short)
    assert planner.plan((1, 1), (5, 1), previous=detour).goal_offset == 0


@pytest.mark.parametrize("shape", [{}, {"minimum_turning_radius": 0.4}])
def test_only_a_change_that_could_matter_is_searched_for(shape):
    wall = (3, 0, 3.2, 5)
    gap = (3, 0.3, 3.2, 1.7, 0)
    trip = (2, 1, 1.57), (4.2, 1)
    planner = Planner(room(wall, (19, 6, 19.5, 7), size=(20, 8)), Settings(**shape))
    path = planner.plan(*trip)
    for boxes in [[], [(9, 1, 9.5, 2)]]:  # a box goes far off, and then one comes nearer
        planner.update_map(room(wall, *boxes, size=(20, 8)))
        path = planner.plan(*trip, previous=path)
        assert (path.expanded, path.length > 8) == (0, True)
    planner.update_map(room(wall, gap, size=(20, 8)))
    assert planner.plan(*trip, previous=path).length < 4


def test_a_door_that_opens_is_taken_although_the_tables_had_lasted():
    walls = (3, 0, 3.2, 5), (0, 0, 0.2, 0.2)
    trip = (1, 1), (5, 1)
    planner = Planner(room(walls[0], size=(6, 6)))
    planner.prepare()
    old = planner.plan(*trip)
    planner.update_map(room(*walls, size=(6, 6)))
    planner.update_map(room((3, 2, 3.2, 5), size=(6, 6)))
    assert planner.plan(*trip, previous=old).length < 4.1
    assert planner.plan(*trip, previous=old).length < 4.1  # the last search was for another path
