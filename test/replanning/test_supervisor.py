"""What is published, and when, as the world changes."""

import itertools

import numpy as np
import pytest

from astar_planner import GridMap, Planner, RouteGraph, Settings, Zone, Zones
from astar_planner.errors import InputError, NoPathError, PlanningTimeoutError
from astar_planner.planning import pipeline
from astar_planner.replanning.goal import FramedPose
from astar_planner.replanning.planning_thread import PlanningThread
from astar_planner.replanning.requests import Request
from astar_planner.replanning.sensing.feeds import FileFeed
from astar_planner.replanning.sensing.snapshot import Scene, SteadyTime
from support.oracles import least_clearance, steps
from support.supervising import ManualExecutor, Rig
from support.worlds import room, two_doors


def request(rig, goal=(5, 1, 0)):
    rig.supervisor.submit(made := Request(FramedPose((1, 1, 0)), [FramedPose(goal)]))
    rig.step()
    return made


def test_a_new_node_withdraws_whatever_its_predecessor_left():
    assert Rig(goal=None).published == [None]


def test_a_goal_waits_for_the_map_and_the_pose():
    rig = Rig(pose=None)
    assert (rig.step(9, room()), rig.state) == (None, "waiting")
    rig.pose = (1, 1, 0)
    assert rig.step(0.5).length == pytest.approx(4)
    assert len(rig.published) == 2


def test_it_waits_no_longer_than_ten_seconds():
    rig = Rig()
    rig.step(10)
    assert (rig.state, rig.published) == ("failed", [None, None])
    assert "NoMapError('gave up waiting: no map" in rig.error


def test_it_waits_two_seconds_for_its_own_transform():
    rig = Rig(room(), goal=None)
    rig.send((5, 1, 0), frame="elsewhere")
    assert rig.state == "waiting"
    rig.step(2)
    assert rig.state == "failed"


def test_doors_close_and_open():
    rig = Rig(two_doors())
    assert rig.step(0, two_doors(lower=False)).length > 8
    assert (rig.step(0, two_doors(False, False)), rig.state) == (None, "blocked")
    assert rig.step(29, two_doors(lower=False)).length > 8
    assert rig.step(1, two_doors()).length < 4.1
    assert [path is None for path in rig.published] == [True, False, False, True, False, False]


def test_patience_runs_out():
    rig = Rig(two_doors(False, False))
    assert rig.state == "blocked"
    rig.step(30)
    assert (rig.step(1, two_doors()), rig.state) == (None, "failed")


def test_a_replan_that_times_out_is_tried_again_though_nothing_changes(monkeypatch):
    def too_slow(*_arguments, **_options):
        raise PlanningTimeoutError("too slow")

    rig = Rig(two_doors())
    with monkeypatch.context() as patched:
        patched.setattr(Planner, "plan", too_slow)
        assert (rig.step(0, two_doors(lower=False)), rig.state) == (None, "blocked")
    assert rig.wait(1).length > 8


def test_a_slow_refusal_is_not_repeated_at_once():
    rig = Rig(two_doors())
    rig.stopwatch = itertools.count(step=2.0)
    assert rig.step(0, two_doors(False, False)) is None
    assert rig.step(1, two_doors()) is None
    assert rig.step(1) is not None


def test_an_impossible_goal_fails_at_once():
    assert Rig(room(), goal=(50, 1, 0)).state == "failed"


def test_a_blocked_path_is_withdrawn_during_a_slow_replan():
    rig = Rig(two_doors())
    rig.executor.is_slow = True
    assert rig.step(0, two_doors(lower=False)) is None
    rig.executor.catch_up()
    assert rig.step().length > 8


def test_a_slow_request_neither_stops_a_clear_path_nor_shields_a_blocked_one():
    rig = Rig(two_doors())
    first, rig.executor.is_slow = rig.path, True
    asked = request(rig)
    assert rig.step(1, two_doors(crate=True)) is first
    assert rig.step(0, two_doors(lower=False)) is None
    assert asked.outcome is None
    rig.executor.is_slow = False
    rig.executor.catch_up()
    assert rig.wait(1).length > 8
    assert asked.outcome.length > 8, "its first answer was outdated"


def test_a_map_that_arrives_in_mid_search_is_never_crossed():
    rig = Rig(two_doors(), goal=None)
    rig.executor.is_slow = True
    rig.send((5, 1, 0))
    rig.step(0, two_doors(lower=False))
    for _ in range(2):
        rig.executor.catch_up()
        rig.step()
    assert [path.length > 8 for path in rig.published if path] == [True]


def test_a_goal_that_only_the_older_map_ruled_out_is_tried_again():
    rig = Rig(room((4, 0, 6, 4)), goal=None)
    rig.executor.is_slow = True
    rig.send((5, 1, 0))
    rig.executor.catch_up()
    rig.executor.is_slow = False
    assert rig.step(0, room()).length == pytest.approx(4)


def test_the_last_goals_path_stays_until_the_answer_but_only_while_it_is_clear():
    rig = Rig(two_doors())
    first, rig.executor.is_slow = rig.path, True
    assert rig.send((1, 5, 0)) is first
    assert rig.step(0, two_doors(lower=False)) is None


def test_a_request_gives_up_if_every_answer_is_outdated():
    rig = Rig(two_doors(upper=False), goal=None)
    rig.executor.is_slow = True
    asked = request(rig)
    for attempt in range(4):
        rig.executor.catch_up()
        rig.step(0, two_doors(attempt % 2, not attempt % 2))
    assert isinstance(asked.outcome, NoPathError)


def test_requests_fail_while_an_input_does():
    rig = Rig(room(), goal=None, use_scan=True)
    assert request(rig).outcome.length == pytest.approx(4)
    rig.boxes = None
    rig.wait(1.5)
    assert isinstance(request(rig).outcome, InputError)


def test_an_unexpected_error_fails_one_goal_and_no_more(monkeypatch):
    rig = Rig(room())
    with monkeypatch.context() as patched:
        patched.setattr(pipeline, "plan", lambda *_: [][0])
        assert rig.send((5, 2, 0)) is None
        assert "IndexError" in rig.error
        assert "IndexError" in str(request(rig).outcome)
    assert rig.send((5, 2, 0)) is not None


@pytest.mark.compiled
def test_near_equal_routes_never_alternate():
    rng = np.random.default_rng(0)
    rig = Rig(two_doors(), (1, 3, 0), (5, 3, 0), start_source="initialpose")
    for _ in range(100):
        rig.step(1, GridMap(np.maximum(two_doors().occupancy, rng.integers(0, 20, (120, 120)))))
    assert len(rig.published) == 2


def test_an_obstacle_behind_the_robot_changes_nothing():
    rig = Rig(room())
    first, rig.pose = rig.path, (3, 1.1, 0)
    assert rig.step(1, room((1.5, 0.5, 2, 1.5))) is first


def test_straying_and_new_settings_replan():
    rig = Rig(room((2.5, 0, 3.5, 1.5)))
    rig.pose = (1, 3, 0)
    assert tuple(rig.step().poses[0, :2]) == (1, 3)
    rig.set(path_spacing=0.2)
    assert steps(rig.step().poses).max() > 0.15
    rig.set(max_planning_time=4)
    rig.step()
    assert len(rig.published) == 4, "the same path is not sent again"


def test_a_small_jump_replans_only_if_the_way_back_is_not_clear():
    rig = Rig(room((2.5, 0, 2.55, 0.65), (2.5, 1.35, 2.55, 4)))
    first, rig.pose = rig.path, (1.2, 1.4, 0)
    assert rig.step() is first
    rig.pose = (2.25, 1.45, 0)  # beside the door's jamb
    assert tuple(rig.step().poses[0, :2]) == (2.25, 1.45)


@pytest.mark.compiled
def test_the_robot_returns_to_a_lane_that_reopens():
    corners = {0: (1, 1), 1: (1, 3), 2: (5, 3), 3: (5, 1)}
    rig = Rig(room((2.5, 1.5, 3.5, 4)))  # too wide to be passed at the lane's price
    rig.inputs.lanes = FileFeed("lanes", lambda _: RouteGraph([(0, 1), (1, 2), (2, 3)], corners))
    assert rig.step().poses[:, 1].max() < 2.9
    assert rig.step(1, room()).length > 7


def test_a_new_zone_replans_only_if_it_is_in_the_way():
    rig = Rig(room())
    first, rig.pose = rig.path, (1.5, 1, 0)
    rig.inputs.mask.accept(room((2, 3, 3, 4)), "map", rig.now)
    assert rig.step() is first
    rig.inputs.mask.accept(mask := room((3, 0, 4, 2)), "map", rig.now)
    assert least_clearance(mask, rig.step().poses) >= 0.22


def test_a_goal_keeps_its_place_when_the_maps_frame_changes():
    rig = Rig(room())
    rig.frames["map", "site"] = (0, 2, 0)
    rig.inputs.map.accept(room(), "site", rig.now)
    assert tuple(rig.step().poses[-1]) == (5, 3, 0)


def test_sparse_poses_are_not_mistaken_for_straying():
    rig = Rig(room(), path_spacing=3)
    sparse, rig.pose = rig.path, (2, 1, 0)
    assert rig.step() is sparse


def test_a_moved_goal_returns_when_its_place_is_free():
    rig = Rig(room((5.1, 0.5, 5.5, 1.5)))
    assert rig.supervisor.status.goal_offset == rig.path.goal_offset > 0.1
    assert rig.step(1, room()).goal_offset == 0


@pytest.mark.compiled
def test_searches_for_a_cheaper_way_are_spaced_out():
    rig = Rig(two_doors(lower=False))
    detour = rig.step(0, two_doors(lower=False, crate=True))
    assert rig.step(0.2, two_doors()) is detour
    assert rig.step(1).length < 4.1


@pytest.mark.compiled
def test_tables_are_built_in_idle_time_with_a_rest_between_builds(monkeypatch):
    builds = []
    thread = PlanningThread(ManualExecutor(), ManualExecutor())
    thread.compile(Settings(), with_lanes=False)
    monkeypatch.setattr(Planner, "prepare", lambda *_, **__: builds.append(now))
    for now in np.arange(0, 10, 0.25):
        thread.use_idle_time(Scene(room(), Settings()), now)
    assert builds[0] == 0
    assert 2 <= min(np.diff(builds)) <= max(np.diff(builds)) < 3


def test_the_costmap_is_drawn_only_on_demand():
    rig = Rig(room(), goal=None)
    drawn = [rig.supervisor.step(rig.snapshot, draws=draws).costmap for draws in (0, 0, 1, 1)]
    assert drawn[:3] == [None] * 3
    assert drawn[3].future.result().shape == room().shape


def test_steady_time_ignores_pauses_rewinds_and_leaps():
    time = SteadyTime()
    readings = [time.advance(each) for each in (0, 1000, 1000.5, 1000.5, 3, 3.25)]
    assert readings == [0, 1, 1.5, 1.5, 1.5, 1.75]


def test_a_new_one_way_zone_reroutes_the_robot():
    rig, door = Rig(two_doors()), [(2.5, 0), (3.5, 0), (3.5, 2), (2.5, 2)]
    rig.inputs.zones = FileFeed("zones", lambda _: Zones([Zone((door,), np.pi)]))
    assert rig.step().length > 8
