"""Things that go wrong around a running node."""

import signal
import sys
from contextlib import ExitStack

import pytest
from nav_msgs.msg import Path as PathMessage
from nav_msgs.srv import GetPlan

from astar_planner.ros.io.qos import BUSY_SERVICE
from support.dds import Probe
from support.planner_node import PlannerClient, stamped
from support.shared import ROOT
from support.worlds import room, serpentine

SIGNALS = [signal.SIGINT, signal.SIGTERM]
SLOW = {"heuristic": "none", "robot_radius": 0, "max_planning_time": 600, "path_spacing": 100}
FAILS_ONCE = """
import sys
from astar_planner.planning import pipeline
from astar_planner.ros.planner_node import main

def fail(query, *_, plan=pipeline.plan):
    if query.world.grid.resolution == 1:  # the warm-up
        return plan(query, *_)
    pipeline.plan = plan
    raise MemoryError

pipeline.plan = fail
sys.exit(main())
"""
# The real executor, with an allocation that fails while it takes a large message.
LOSES_LARGE_MAPS = """
import sys
from astar_planner.ros.planner_node import main

def trace(frame, *_):
    if frame.f_code.co_name != "_run_subscription":
        return None
    taken = frame.f_locals.get("taken")
    if taken and isinstance(taken[0], bytes) and len(taken[0]) > 30_000:
        raise MemoryError
    return trace

sys.setprofile(lambda *_: sys.settrace(trace))  # Python drops a trace function that raises
sys.exit(main())
"""


def started_as(probe, program):
    arguments = ["--ros-args", "-r", f"__ns:={probe.get_namespace()}", "-p", "start_source:=odom"]
    command = [sys.executable, "-c", program, *arguments]
    return PlannerClient(probe, room(), launch=lambda: probe.run(command))


def assert_ends_cleanly(process, number):
    assert process.stop(number) == 0
    assert "Traceback" not in process.output


def test_the_map_publisher_dies_and_returns(probe):
    planner = PlannerClient(probe, pose=(0, 0, 0))
    server = probe.start("map_server_node", yaml_filename=ROOT / "maps/office.yaml")
    planner.wait_for_map()
    server.stop(signal.SIGKILL)
    assert len(planner.plan_to(5, 5.5)) > 0
    probe.start("map_server_node", yaml_filename=ROOT / "maps/wall.map")
    assert len(planner.next_plan()) == 0
    planner.wait_for_failure("another map was loaded")


@pytest.mark.parametrize("number", SIGNALS)
def test_a_signal_in_mid_compile(probe, number, tmp_path):
    planner = PlannerClient(probe, env={"NUMBA_CACHE_DIR": str(tmp_path)})
    assert "compiling" in planner.status["message"]
    assert_ends_cleanly(planner.process, number)


@pytest.mark.parametrize("number", SIGNALS)
def test_a_signal_in_mid_search(probe, number):
    planner = PlannerClient(probe, serpentine(1500), (0.5, 0.5, 0), **SLOW)
    assert len(planner.plan_to(9.5, 0.5)) > 0
    service = probe.create_client(GetPlan, "astar_planner/make_plan", qos_profile=BUSY_SERVICE)
    probe.wait_for(service.service_is_ready)
    request = GetPlan.Request(start=stamped(0.5, 0.5), goal=stamped(0.5, 1498.5))
    calls = [service.call_async(request) for _ in range(200)]
    probe.wait_for(lambda: any(call.done() for call in calls))  # DDS may lose a first reply
    assert_ends_cleanly(planner.process, number)
    assert not calls[-1].done()
    assert len(planner.next_plan()) == 0


def test_the_node_survives_an_unexpected_error(probe):
    planner = started_as(probe, FAILS_ONCE)
    assert len(planner.plan_to(5, 1)) == 0
    planner.wait_for_failure("MemoryError")
    assert len(planner.plan_to(5, 1)) > 0


def test_three_planners_start_at_once_on_an_empty_cache(tmp_path):
    cache = {"NUMBA_CACHE_DIR": str(tmp_path)}
    with ExitStack() as stack:
        probes = [stack.enter_context(Probe()) for _ in range(3)]
        nodes = [probe.start("planner_node", env=cache, start_source="odom") for probe in probes]
        for index, (probe, node) in enumerate(zip(probes, nodes, strict=True)):
            probe.wait_for(lambda node=node: "Ready" in node.output, timeout=600)
            planner = PlannerClient(probe, room(), launch=lambda node=node: node)
            assert planner.plan_to(5, 1 + index)[-1, 1] == 1 + index


def test_a_malformed_parameter_file_is_refused_without_a_traceback(probe, tmp_path):
    file = tmp_path / "mine.yaml"
    file.write_text("astar_planner: {robot_radius: 0.5}")
    process = probe.start("planner_node", "--params-file", str(file))
    assert process.popen.wait(60) == 2
    assert "ros__parameters" in process.output
    assert "Traceback" not in process.output


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("/**: {ros__parameters: {robot_raduis: 0.5}}", "did you mean robot_radius?"),
        ("astar_planner: {ros__parameters: {robot_radius: 0.5}}", "does not apply to the node"),
    ],
)
def test_a_file_that_would_leave_the_default_radius_is_refused(probe, tmp_path, text, reason):
    (tmp_path / "mine.yaml").write_text(text)
    process = probe.start("planner_node", "--params-file", str(tmp_path / "mine.yaml"))
    assert process.popen.wait(60) == 2
    assert reason in process.output


def test_a_map_that_there_is_no_memory_for_holds_the_robot_and_deafens_nothing(probe):
    planner = started_as(probe, LOSES_LARGE_MAPS)
    planner.plan_to(5, 1)
    planner.send_grid(room(size=(9, 9)))
    assert len(planner.next_plan()) == 0
    planner.wait_for_failure("MemoryError")
    planner.send_grid(room())
    assert len(planner.next_plan()) > 0


def test_a_restarted_node_withdraws_its_predecessors_path(probe):
    planner = PlannerClient(probe, room())
    planner.plan_to(5, 1)
    heard = probe.collect(PathMessage, "plan")  # volatile, as a controller's may be
    probe.wait_for(lambda: len(planner.plan_to(5, 1)) and heard)
    planner.process.stop(signal.SIGKILL)
    probe.start("planner_node")
    probe.wait_for(lambda: not heard[-1].poses)
