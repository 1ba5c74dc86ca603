import numpy as np
import pytest

from astar_planner import GridMap, Planner, RouteGraph, Settings
from astar_planner.errors import NoMapError, TransformError
from astar_planner.node_settings import ReplanSettings
from astar_planner.replanning.goal_tracker import Navigator, State
from astar_planner.replanning.hysteresis import RouteKeeper
from astar_planner.replanning.scan_marks import Scan, ScanMarks
from astar_planner.replanning.steady_time import SteadyTime
from support.oracles import least_clearance, steps
from support.worlds import room, two_doors

SETTINGS = ReplanSettings(patience=30)


class Robot:
    """A `Situation` whose map, pose and time the test sets."""

    search_seconds = 0.0

    def __init__(self, grid=None, pose=(1, 1, 0), goal=(5, 1, 0)):
        self.world, self.pose, self.now = grid and Planner(grid), pose, 0.0
        self.navigator = Navigator(self)
        self.navigator.set_goal(lambda: goal, self.now)
        self.step(0)

    def planner(self):
        if self.world is None:
            raise NoMapError("no map")
        return self.world

    def robot(self):
        if self.pose is None:
            raise TransformError("no pose")
        return self.pose

    def plan(self, start, goal):
        return self.world.plan(start, goal)

    def step(self, seconds=1.0, grid=None):
        if grid:
            self.world.update_map(grid)
        self.now += seconds
        self.navigator.step(self.now, SETTINGS)
        return self.navigator.path

    @property
    def state(self):
        return self.navigator.state


def test_a_goal_waits_for_the_map_and_the_pose():
    robot = Robot(pose=None)
    robot.world = Planner(room())
    assert (robot.step(9), robot.state) == (None, State.WAITING)
    robot.pose = (1, 1, 0)
    assert robot.step(0.5).length == pytest.approx(4)


def test_it_waits_no_longer_than_ten_seconds():
    robot = Robot()
    robot.step(10)
    assert robot.state is State.FAILED
    assert "no map" in robot.navigator.problem


def test_doors_close_and_open():
    robot = Robot(two_doors())
    assert robot.step(0, two_doors(lower=False)).length > 8
    assert (robot.step(0, two_doors(False, False)), robot.state) == (None, State.BLOCKED)
    assert robot.step(29, two_doors(lower=False)).length > 8
    assert robot.step(1, two_doors()).length < 4.1


def test_patience_runs_out():
    robot = Robot(two_doors(False, False))
    assert robot.state is State.BLOCKED
    robot.step(30)
    assert (robot.step(1, two_doors()), robot.state) == (None, State.FAILED)


def test_an_impossible_goal_fails_at_once():
    assert Robot(room(), goal=(50, 1, 0)).state is State.FAILED


@pytest.mark.compiled
def test_near_equal_routes_never_alternate():
    rng, robot = np.random.default_rng(0), Robot(two_doors(), (1, 3, 0), (5, 3, 0))
    first = robot.navigator.path
    for _ in range(100):
        noisy = np.maximum(two_doors().occupancy, rng.integers(0, 20, (120, 120)))
        assert robot.step(1, GridMap(noisy)) is first


def test_an_obstacle_behind_the_robot_changes_nothing():
    robot = Robot(room())
    first, robot.pose = robot.navigator.path, (3, 1.1, 0)
    assert robot.step(1, room((1.5, 0.5, 2, 1.5))) is first


def test_straying_and_new_settings_replan():
    robot = Robot(room((2.5, 0, 3.5, 1.5)))
    robot.pose = (1, 3, 0)
    assert tuple(robot.step().poses[0, :2]) == (1, 3)
    robot.world.update_settings(Settings(path_spacing=0.2))
    assert steps(robot.step().poses).max() > 0.15


def test_a_small_jump_replans_only_if_the_way_back_is_not_clear():
    robot = Robot(room((2.5, 0, 2.55, 0.65), (2.5, 1.35, 2.55, 4)))
    first, robot.pose = robot.navigator.path, (1.2, 1.4, 0)
    assert robot.step() is first
    robot.pose = (2.25, 1.45, 0)  # beside the door's jamb
    assert tuple(robot.step().poses[0, :2]) == (2.25, 1.45)


@pytest.mark.compiled
def test_the_robot_returns_to_a_lane_that_reopens():
    corners = {0: (1, 1), 1: (1, 3), 2: (5, 3), 3: (5, 1)}
    robot = Robot(room())
    robot.world.update_route_graph(RouteGraph([(0, 1), (1, 2), (2, 3)], corners))
    robot.world.update_obstacles([(3, 3)])
    assert robot.step().length < 4.1
    robot.world.update_obstacles([])
    assert robot.step().length > 7


def test_a_new_zone_replans_only_if_it_is_in_the_way():
    robot = Robot(room())
    first, robot.pose = robot.navigator.path, (1.5, 1, 0)
    robot.world.update_keepout(room((2, 3, 3, 4)))
    assert robot.step() is first
    robot.world.update_keepout(room((3, 0, 4, 2)))
    assert robot.step().poses[:, 1].max() > 2.22


def test_a_goal_keeps_its_place_when_the_maps_frame_changes():
    robot = Robot(room())
    robot.navigator.change_frame(lambda goal: (goal[0], goal[1] + 2, goal[2]), robot.now)
    assert tuple(robot.step().poses[-1]) == (5, 3, 0)


def test_sparse_poses_are_not_mistaken_for_straying():
    robot = Robot(room())
    robot.world.update_settings(Settings(path_spacing=3))
    sparse, robot.pose = robot.step(), (2, 1, 0)
    assert robot.step() is sparse


def test_a_stale_pose_stops_the_robot_until_it_returns():
    robot = Robot(room())
    robot.pose = None
    assert (robot.step(), robot.state) == (None, State.BLOCKED)
    robot.pose = (1, 1, 0)
    assert robot.step() is not None


def test_arrival_needs_the_heading_too():
    robot = Robot(room())
    robot.pose = (4.98, 1, 1.0)
    assert robot.step() is not None
    robot.pose = (4.98, 1, 0.05 + 2 * np.pi)
    assert (robot.step(), robot.state) == (None, State.REACHED)


def test_a_moved_goal_returns_when_its_place_is_free():
    robot = Robot(room((5.1, 0.5, 5.5, 1.5)))
    assert robot.navigator.path.goal_offset > 0.1
    assert robot.step(1, room()).goal_offset == 0


@pytest.mark.compiled
def test_a_robot_between_two_shut_doors_gives_up_rather_than_shuttle():
    """Only a short lidar sees that they are shut, and each is forgotten on the way to the other."""
    robot, marks = Robot(two_doors(), (2, 2.9, 0), (5, 3, 0)), ScanMarks()
    angles = np.linspace(-1.3, 1.3, 200)
    while robot.navigator.is_active and robot.now < 300:
        x, y, _ = robot.pose
        ranges = (2.95 - x) / np.cos(angles)
        scan = Scan((x, y, 0), -1.3, angles[1] - angles[0], 0, 9, np.where(ranges < 1.2, ranges, 0))
        marks.expire(robot.now, persistence=2, goal=1)
        marks.absorb(scan, robot.world.grid, 65, robot.now)
        robot.world.update_obstacles(marks.points)
        if path := robot.step(0.3):
            robot.pose = tuple(path.poses[robot.navigator.progress + 3])
    assert robot.state is State.FAILED
    assert "obstacles that the scan saw" in robot.navigator.problem


def test_slow_searches_for_a_cheaper_way_are_spaced_out():
    robot = Robot(two_doors(lower=False))
    robot.search_seconds = 2.0
    detour = robot.step(1, two_doors(lower=False, crate=True))
    assert robot.step(9, two_doors()) is detour
    assert robot.step(1).length < 4.1


def test_steady_time_ignores_pauses_rewinds_and_leaps():
    time = SteadyTime()
    readings = [time.advance(each) for each in (0, 1000, 1000.5, 1000.5, 3, 3.25)]
    assert readings == [0, 1, 1.5, 1.5, 1.5, 1.75]


class TestRouteKeeper:
    @pytest.fixture(autouse=True)
    def _set_up(self):
        self.planner, self.keeper = Planner(two_doors()), RouteKeeper()

    def ask(self, start, stops=((5, 3, 0),)):
        def plan():
            return self.planner.plan(start, stops[-1], stops[:-1])

        return self.keeper.route(self.planner, start, list(stops), SETTINGS, plan)

    def test_it_keeps_a_route_that_is_only_slightly_worse(self):
        assert self.ask((1, 2.9, 0)).poses[:, 1].min() < 1.5
        kept = self.ask((1, 3.1, 0))
        assert kept.poses[:, 1].min() < 1.5
        assert tuple(kept.poses[0, :2]) == (1, 3.1)
        assert steps(kept.poses).max() <= 0.05
        assert least_clearance(two_doors(), kept.poses) >= 0.22

    @pytest.mark.parametrize(
        ("settings", "x"), [({"smooth": False}, 1), ({"connectivity": 4}, 1), ({}, 2.72)]
    )
    def test_it_keeps_one_on_any_settings_and_from_inside_the_margin(self, settings, x):
        self.planner.update_settings(Settings(**settings))
        routes = [self.ask((x, 3 + 0.08 * side, 0)).poses for side in (-1, 1, -1, 1)]
        assert all(poses[:, 1].min() < 1.5 for poses in routes)
        assert all(0 < steps(poses).min() <= steps(poses).max() <= 0.05 for poses in routes)

    def test_it_can_be_asked_from_the_end_of_its_last_answer(self):
        goal = [(2.85, 3.01, 0.5)]
        end = self.ask((1, 1, 0), goal).poses[-1]
        assert self.ask(tuple(end), goal).poses.tolist() == [end.tolist()]

    def test_it_does_not_visit_a_via_point_that_was_dropped(self):
        self.ask((1, 1, 0), [(1.5, 3, 0), (1, 5, 0)])
        assert self.ask((1, 1, 0), [(1, 5, 0)]).length == pytest.approx(4)

    def test_it_drops_a_blocked_or_clearly_worse_route(self):
        goal = [(5, 1, 0)]
        self.ask((1, 1, 0), goal)
        self.planner.update_map(two_doors(lower=False))
        assert self.ask((1, 1, 0), goal).length > 8
        self.planner.update_map(two_doors())
        assert self.ask((1, 1, 0), goal).length < 4.1

    def test_it_never_skips_a_via_point(self):
        stops = [(2, 2, 0), (1, 5, 0)]
        first = self.ask((1, 1, 0), stops)
        for index in (first.via_indices[0] - 3, first.via_indices[0] + 9):
            path = self.ask(tuple(first.poses[index]), stops)
            assert path.poses[path.via_indices[0], :2] == pytest.approx([2, 2])
