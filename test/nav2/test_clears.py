"""The planner node between a client and a stand-in for Nav2's global costmap."""

import numpy as np
import pytest
from geometry_msgs.msg import PolygonStamped
from nav2_msgs.srv import ClearCostmapAroundRobot, ClearEntireCostmap

from astar_planner import GridMap, Planner
from support.nav2 import Nav2
from support.planner_node import poses_of
from support.worlds import two_doors

SHUT, OPEN = (Planner(two_doors(lower=x, upper=False)).costmap() for x in (False, True))
RESET = GridMap(np.zeros(SHUT.shape), SHUT.resolution)


@pytest.mark.parametrize(
    ("service", "name", "too_early"),
    [
        (ClearEntireCostmap, "clear_entirely_global_costmap", RESET),
        (ClearCostmapAroundRobot, "clear_around_global_costmap", SHUT),
    ],
)
def test_a_request_after_a_clear_waits_for_the_cleared_costmap(probe, service, name, too_early):
    heard = []
    probe.create_service(
        service,
        f"global_costmap/global_costmap/{name}",
        lambda request, response: heard.append(request) or response,
    )
    nav2 = Nav2(probe, SHUT, map_is_costmap=True, costmap_timeout=600)
    footprints = probe.connected(PolygonStamped, "published_footprint")
    nav2.planner.wait_for_map()
    assert nav2.ask("to_pose", (5, 1))[1].error_code == 208

    probe.call(service, f"astar_planner/{name}")
    assert len(heard) == 1
    answer = nav2.send("to_pose", (5, 1)).get_result_async()
    for costmap in (too_early, OPEN):
        footprints.publish(PolygonStamped())
        probe.idle(0.3)
        assert not answer.done()
        nav2.planner.send_grid(costmap)
        probe.idle(0.3)
    assert poses_of(probe.result_of(answer).result.path)[-1, :2] == pytest.approx([5, 1])


def test_the_route_that_the_robot_was_stuck_on_is_not_kept_after_a_clear(probe):
    name = "clear_entirely_global_costmap"
    probe.create_service(
        ClearEntireCostmap, f"global_costmap/global_costmap/{name}", lambda _, r: r
    )
    nav2 = Nav2(probe, OPEN, map_is_costmap=True, costmap_timeout=600)
    nav2.planner.wait_for_map()
    nav2.ask("to_pose", (5, 1), start=(1, 1))
    kept = nav2.ask("to_pose", (5, 1), start=(1, 1.3))[1]
    assert poses_of(kept.path)[0, 1] < 1.1

    probe.call(ClearEntireCostmap, f"astar_planner/{name}")
    answer = nav2.send("to_pose", (5, 1), start=(1, 1.3)).get_result_async()
    probe.wait_for(lambda: nav2.planner.send_grid(OPEN) or probe.idle(0.1) or answer.done())
    assert poses_of(answer.result().result.path)[0, :2] == pytest.approx([1, 1.3])
