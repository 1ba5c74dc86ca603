import math

import pytest
from action_msgs.msg import GoalStatus

from astar_planner import Planner
from support.dds import Probe
from support.nav2 import ACTIONS, Nav2
from support.oracles import least_clearance, steps
from support.planner_node import poses_of
from support.worlds import room, serpentine, two_doors

WITH_A_CLOSET = room((4, 0, 4.1, 2), (4, 2, 6, 2.1), (0, 3, 1, 4))


@pytest.fixture(scope="module")
def nav2():
    with Probe() as node:
        client = Nav2(node, WITH_A_CLOSET, pose_timeout=60)
        client.planner.wait_for_map()
        yield client


@pytest.mark.parametrize("name", ACTIONS)
@pytest.mark.parametrize("start", [None, (2, 3)])
def test_success(nav2, name, start):
    status, result = nav2.ask(name, (5, 3, 1.0), start=start)
    poses = poses_of(result.path)
    assert (status, result.error_code) == (GoalStatus.STATUS_SUCCEEDED, result.NONE)
    assert poses[0, :2] == pytest.approx(start or (1, 1))
    assert poses[-1] == pytest.approx([5, 3, 1])
    assert least_clearance(WITH_A_CLOSET, poses) > 0.22
    assert result.path.header.frame_id == "map"
    assert result.planning_time.nanosec > 0
    assert not nav2.planner.plans


def test_through_poses_passes_each_without_a_duplicate(nav2):
    poses = poses_of(nav2.ask("through_poses", (3, 1), (2, 3), (5, 3))[1].path)
    assert [3, 1] in poses[:, :2].round(9).tolist()
    assert steps(poses).min() > 0.04


def test_a_via_point_that_is_still_listed_is_never_skipped(nav2):
    for start in [(1, 1), (2.4, 1)]:
        poses = poses_of(nav2.ask("through_poses", (2, 1), (3, 1), start=start)[1].path)
        assert [2, 1] in poses[:, :2].round(9).tolist()


@pytest.mark.parametrize(("name", "base"), [("to_pose", 200), ("through_poses", 300)])
@pytest.mark.parametrize(
    ("code", "goal", "options", "words"),
    [
        (0, (math.nan, 1), {}, "finite"),
        (2, (2, 2), {"frame": "elsewhere"}, "'elsewhere' to 'map'"),
        (3, (2, 2), {"start": (-1, 1)}, "outside"),
        (4, (9, 2), {}, "outside"),
        (5, (2, 2), {"start": (0.5, 3.5)}, "occupied"),
        (6, (0.3, 3.7), {}, "goal_tolerance"),
        (8, (5, 1), {}, "walls"),
    ],
)
def test_failures_abort_with_their_code(nav2, name, base, code, goal, options, words):
    status, result = nav2.ask(name, goal, **options)
    assert (status, result.error_code) == (GoalStatus.STATUS_ABORTED, base + code)
    assert words in result.error_msg
    assert not result.path.poses


def test_no_goals(nav2):
    assert nav2.ask("through_poses")[1].error_code == 309


def test_timeout(nav2):
    nav2.planner.set(max_planning_time=1e-9)
    codes = [nav2.ask(name, (3, 2.5))[1].error_code for name in ACTIONS]
    nav2.planner.set(max_planning_time=5)
    assert codes == [207, 307]


def test_concurrent_requests_each_get_their_own_answer(nav2):
    goals = [(2 + index / 10, 2.5) for index in range(16)]
    handles = [nav2.send(list(ACTIONS)[n % 2], goal) for n, goal in enumerate(goals)]
    ends = [tuple(poses_of(nav2.finish(handle)[1].path)[-1, :2]) for handle in handles]
    assert ends == goals


def test_no_map_and_no_pose(probe):
    nav2 = Nav2(probe, None, pose=None)
    assert "no map" in nav2.ask("to_pose", (2, 2))[1].error_msg
    nav2.planner.send_grid(room())
    probe.wait_for(lambda: nav2.ask("to_pose", (2, 2))[1].error_code == 202)


def test_goals_are_acknowledged_and_cancelled_during_a_search(probe):
    slow = {"heuristic": "none", "robot_radius": 0, "max_planning_time": 600, "path_spacing": 100}
    nav2 = Nav2(probe, serpentine(600), **slow)
    nav2.planner.wait_for_map()
    endless = nav2.send("through_poses", *[(0.5, 598.5), (0.5, 0.5)] * 2000, start=(0.5, 0.5))
    queued = nav2.send("to_pose", (5.5, 0.5), start=(0.5, 0.5))
    result = endless.get_result_async()
    probe.idle(0.3)
    assert not result.done()
    assert probe.result_of(endless.cancel_goal_async()).goals_canceling
    assert probe.result_of(result).status == GoalStatus.STATUS_CANCELED
    assert nav2.finish(queued)[0] == GoalStatus.STATUS_SUCCEEDED


def test_a_route_on_a_costmap_is_kept_until_it_is_blocked(probe):
    nav2 = Nav2(probe, Planner(two_doors()).costmap(), map_is_costmap=True, costmap_timeout=600)
    nav2.planner.wait_for_map()

    def takes_the_lower_door(y):
        return poses_of(nav2.ask("to_pose", (5, 3), start=(1, y))[1].path)[:, 1].min() < 2

    assert all(map(takes_the_lower_door, [2.9, 3.1, 2.95, 3.1]))
    nav2.planner.send_grid(Planner(two_doors(lower=False)).costmap())
    probe.wait_for(lambda: not takes_the_lower_door(2.9))
