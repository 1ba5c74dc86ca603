"""The node, from another process: the topic, the service and Nav2's action."""

import time
from collections.abc import Iterator
from importlib.util import find_spec
from typing import Any

import numpy as np
from nav_msgs.msg import Path
from nav_msgs.srv import GetPlan
from rclpy.action import ActionClient
from rclpy.serialization import serialize_message
from std_msgs.msg import Header

from astar_planner import GridMap, Planner
from astar_planner.ros.convert.paths import path_bytes, path_message
from benchmarks.searches import W9, time_w9
from benchmarks.timing import Row, time_each
from benchmarks.workloads import in_metres, queries
from support.dds import Probe
from support.planner_node import PlannerClient, stamped

REST = 0.03  # between goals, so that each finds the node idle


def over_dds(name: str, grid: GridMap, count: int, seed: int) -> Iterator[Row]:
    planner = Planner(grid)
    pairs = queries(planner, count, seed)
    peer, trips = time_w9(planner, pairs), in_metres(grid, pairs)
    has_nav2 = find_spec("nav2_msgs") is not None
    with Probe(show_output=False) as probe:
        client = PlannerClient(
            probe, grid, None, start_source="initialpose", serve_nav2_actions=has_nav2, raw=True
        )
        probe.wait_for(lambda: client.status["tables"] == "ready")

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
        client.cancel()

        service = probe.create_client(GetPlan, "astar_planner/make_plan")
        probe.wait_for(service.service_is_ready)
        requests = [(GetPlan.Request(start=stamped(*a), goal=stamped(*b)),) for a, b in trips]
        seconds = time_each(lambda r: probe.result_of(service.call_async(r)), requests, "service")
        yield Row("`~/make_plan`, decoded by a Python client", name, seconds)
        if has_nav2:
            yield from _action(name, probe, trips)


def _action(name: str, probe: Probe, trips: list[Any]) -> Iterator[Row]:
    from nav2_msgs.action import ComputePathToPose

    action = ActionClient(probe, ComputePathToPose, "astar_planner/compute_path_to_pose")
    probe.wait_for(action.server_is_ready)
    acknowledged, finished = [], []
    for start, goal in trips:
        request = ComputePathToPose.Goal(start=stamped(*start), goal=stamped(*goal), use_start=True)
        began = time.perf_counter()
        handle = probe.result_of(action.send_goal_async(request))
        acknowledged.append(time.perf_counter() - began)
        probe.result_of(handle.get_result_async())
        finished.append(time.perf_counter() - began)
    yield Row("Action acknowledged", name, acknowledged)
    yield Row("Action result, decoded by a Python client", name, finished)


def path_messages() -> Iterator[Row]:
    """What 2,000 poses cost to build and serialise."""
    poses = np.random.default_rng(0).random((2000, 3))
    header, runs = Header(frame_id="map"), [()] * 20

    def plainly() -> bytes:
        return serialize_message(Path(header=header, poses=[stamped(*p) for p in poses.tolist()]))

    plain = time_each(plainly, runs, "constructors")
    for what, build in {
        "Path as bytes (topic)": lambda: path_bytes(poses, header),
        "Path as objects (service, action)": lambda: serialize_message(path_message(poses, header)),
    }.items():
        yield Row(what, "2,000 poses", time_each(build, runs, what), "rclpy's constructors", plain)
