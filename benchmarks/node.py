"""The node, from another process: the topic, the service and Nav2's action."""

import ctypes
import math
import time
from collections.abc import Callable, Iterator
from importlib.util import find_spec
from typing import Any

import numpy as np
from nav_msgs.msg import Path
from nav_msgs.srv import GetPlan
from rclpy.action import ActionClient
from rclpy.serialization import serialize_message
from std_msgs.msg import Header

from astar_planner import GridMap, Planner, Settings
from astar_planner.ros.convert.paths import path_bytes, plan_reply
from benchmarks.searches import W9, time_w9
from benchmarks.timing import Row, time_each
from benchmarks.workloads import crowded_costmaps, in_metres, queries
from support.dds import Probe
from support.planner_node import PlannerClient, stamped

REST = 0.03  # between goals, so that each finds the node idle
PEOPLE, COSTMAP_RATE = 20, 5
SETTLING_SECONDS, FOLLOWING_SECONDS = 3, 15


def over_dds(name: str, grid: GridMap, count: int, seed: int) -> Iterator[Row]:
    """Each interface gets a new node, since one that has seen the trips remembers its jumps."""
    planner = Planner(grid)
    pairs = queries(planner, count, seed)
    peer, trips = time_w9(planner, pairs), in_metres(grid, pairs)
    with Probe(show_output=False) as probe:
        client = _prepared(probe, grid)

        def goals() -> Iterator[tuple[float, float]]:
            for start, goal in trips:
                client.cancel()
                client.send_estimate(*start)
                probe.idle(REST)
                yield goal

        def ask(*goal: float) -> None:
            before = len(client.plans)
            client.send_goal(*goal)
            probe.wait_for(lambda: len(client.plans) > before)

        seconds = time_each(ask, goals(), "topic")
        yield Row("Goal until the Path's bytes arrive", name, seconds, W9, peer)
    with Probe(show_output=False) as probe:
        client = _prepared(probe, grid)
        service = probe.create_client(GetPlan, "astar_planner/make_plan")
        probe.wait_for(service.service_is_ready)
        requests = [(GetPlan.Request(start=stamped(*a), goal=stamped(*b)),) for a, b in trips]
        clock = CpuClock(client.process.popen.pid)
        call = clock.charged(lambda request: probe.result_of(service.call_async(request)))
        yield Row(
            "`~/make_plan`, decoded by a Python client", name, time_each(call, requests, name)
        )
        yield Row("Node CPU for `~/make_plan`", name, clock.charges, W9, peer)
    if find_spec("nav2_msgs"):
        yield from _action(name, grid, trips, peer)
    yield from (_following(name, grid, seed, has_goal) for has_goal in (False, True))


class CpuClock:
    """Of all the threads of another process, those of DDS included."""

    def __init__(self, pid: int) -> None:
        self._id, self.charges = ctypes.c_int(), list[float]()
        ctypes.CDLL(None).clock_getcpuclockid(pid, ctypes.byref(self._id))

    def charged(self, call: Callable[..., Any]) -> Callable[..., None]:
        """Each call is charged all that the process has used since the one before."""
        last = time.clock_gettime(self._id.value)

        def charge(*arguments: Any) -> None:
            nonlocal last
            call(*arguments)
            before, last = last, time.clock_gettime(self._id.value)
            self.charges.append(last - before)

        return charge


def _action(name: str, grid: GridMap, trips: list[Any], peer: list[float]) -> Iterator[Row]:
    from nav2_msgs.action import ComputePathToPose

    acknowledged = []
    with Probe(show_output=False) as probe:
        client = _prepared(probe, grid, serve_nav2_actions=True)
        action = ActionClient(probe, ComputePathToPose, "astar_planner/compute_path_to_pose")
        probe.wait_for(action.server_is_ready)

        def ask(start: Any, end: Any) -> None:
            goal = ComputePathToPose.Goal(start=stamped(*start), goal=stamped(*end), use_start=True)
            began = time.perf_counter()
            handle = probe.result_of(action.send_goal_async(goal))
            acknowledged.append(time.perf_counter() - began)
            probe.result_of(handle.get_result_async())

        clock = CpuClock(client.process.popen.pid)
        finished = time_each(clock.charged(ask), trips, "action")
    yield Row("Action acknowledged", name, acknowledged)
    yield Row("Action result, decoded by a Python client", name, finished)
    yield Row("Node CPU for an action", name, clock.charges, W9, peer)


def _following(name: str, grid: GridMap, seed: int, has_goal: bool) -> Row:
    """People move on the costmap, and odometry comes at 20 Hz. Under Nav2 there is no goal."""
    costmaps = crowded_costmaps(grid, PEOPLE, seed)
    planner = Planner(next(costmaps), Settings(map_is_costmap=True))
    start, goal = max(in_metres(grid, queries(planner, 10, seed)), key=lambda t: math.dist(*t))
    with Probe(show_output=False) as probe:
        client = _prepared(
            probe, planner.grid, map_is_costmap=True, costmap_timeout=600, start_source="odom"
        )
        client.pose = *start, 0.0
        if has_goal:
            client.send_goal(*goal)

        def one_second() -> None:
            began = time.monotonic()
            for count in range(1, COSTMAP_RATE + 1):
                client.send_grid(next(costmaps))
                probe.idle(max(began + count / COSTMAP_RATE - time.monotonic(), 0))

        time_each(one_second, [()] * SETTLING_SECONDS, "settling")
        clock = CpuClock(client.process.popen.pid)
        time_each(clock.charged(one_second), [()] * FOLLOWING_SECONDS, "following")
    what = "Node CPU in each second of a 5 Hz costmap" + ", with a goal" * has_goal
    return Row(f"{what} (10 ms is 1%)", name, clock.charges)


def _prepared(probe: Probe, grid: GridMap, **parameters: Any) -> PlannerClient:
    parameters = {"start_source": "initialpose", **parameters}
    client = PlannerClient(probe, grid, None, raw=True, **parameters)
    probe.wait_for(lambda: client.status["tables"] == "ready")
    return client


def path_messages() -> Iterator[Row]:
    """What 2,000 poses cost to build and serialise."""
    poses = np.random.default_rng(0).random((2000, 3))
    header, runs = Header(frame_id="map"), [()] * 20

    def plainly() -> bytes:
        return serialize_message(Path(header=header, poses=[stamped(*p) for p in poses.tolist()]))

    plain = time_each(plainly, runs, "constructors")
    for what, build in {
        "Path as bytes (topic)": lambda: path_bytes(poses, header),
        "Path in a reply (service, action)": lambda: serialize_message(plan_reply(poses, header)),
    }.items():
        yield Row(what, "2,000 poses", time_each(build, runs, what), "rclpy's constructors", plain)
