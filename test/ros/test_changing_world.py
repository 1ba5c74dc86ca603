import array

import numpy as np
import pytest
from builtin_interfaces.msg import Time
from diagnostic_msgs.msg import DiagnosticStatus
from nav_msgs.srv import GetPlan
from rclpy.qos import qos_profile_sensor_data
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import LaserScan

from astar_planner import GridMap, Planner
from support.oracles import least_clearance, steps
from support.planner_node import PlannerClient, stamped
from support.worlds import room, serpentine, two_doors

ANGLES = np.linspace(-np.pi, np.pi, 720, endpoint=False)


def scan_of_a_box(header, distance):
    """A face 0.6 m wide straight ahead, or nothing."""
    ahead = np.cos(ANGLES).clip(1e-6)
    hits = (np.abs(distance * np.sin(ANGLES) / ahead) < 0.3) & (distance < 12)
    ranges = array.array("f", np.where(hits, distance / ahead, np.inf))
    scan = LaserScan(header=header, range_min=0.05, range_max=12.0, ranges=ranges)
    scan.angle_min, scan.angle_increment = -np.pi, np.pi / 360
    return scan


def test_doors_close_and_reopen(probe):
    planner = PlannerClient(probe, two_doors())
    assert steps(planner.plan_to(5, 1)).sum() < 4.1
    planner.send_grid(two_doors(lower=False))
    assert least_clearance(two_doors(lower=False), planner.next_plan()) > 0.22
    planner.send_grid(two_doors(False, False))
    assert len(planner.next_plan()) == 0
    planner.wait_for_state("blocked")
    planner.send_grid(two_doors(False, False))
    assert planner.is_quiet()
    planner.send_grid(two_doors())
    assert steps(planner.next_plan()).sum() < 4.1


def test_noise_never_flips_between_two_equal_routes(probe):
    planner, rng = PlannerClient(probe, two_doors(), pose=(1, 3, 0)), np.random.default_rng(0)
    planner.plan_to(5, 3)
    for _ in range(100):
        noise = rng.integers(0, 20, (120, 120))
        planner.send_grid(GridMap(np.maximum(two_doors().occupancy, noise)))
        probe.idle(0.03)
    assert planner.is_quiet()


def test_a_box_appears_in_scans_and_leaves_again(probe):
    planner = PlannerClient(
        probe, room(), (1, 2, 0), use_scan=True, scan_offset="[0.5, 0.0, 0.0]", replan_gain=0.05
    )
    scans = probe.connected(LaserScan, "scan", qos_profile_sensor_data)
    distance = [1e9]
    probe.create_timer(
        0.1, lambda: scans.publish(scan_of_a_box(planner.header("lidar"), distance[0]))
    )
    assert steps(planner.plan_to(5, 2)).sum() == pytest.approx(4)
    distance[0] = 1.52
    assert least_clearance(room((3, 1.7, 3.05, 2.3)), planner.next_plan()) > 0.22
    assert planner.is_quiet()
    distance[0] = 1e9
    assert steps(planner.next_plan()).sum() == pytest.approx(4)


@pytest.mark.parametrize("fault", ["silent", "stale", "all NaN"])
def test_a_failed_lidar_stops_the_robot_and_its_requests(probe, fault):
    planner, faults = PlannerClient(probe, room(), use_scan=True), []
    probe.wait_for(lambda: "no scans on" in planner.status["message"])
    scans = probe.connected(LaserScan, "scan", qos_profile_sensor_data)

    def send():
        scan = scan_of_a_box(planner.header(), 1e9)
        scan.header.stamp.sec -= 5 * ("stale" in faults)
        if "all NaN" in faults:
            scan.ranges = array.array("f", ANGLES * np.nan)
        if "silent" not in faults:
            scans.publish(scan)

    probe.create_timer(0.1, send)
    assert len(planner.plan_to(5, 1))
    faults.append(fault)
    assert len(planner.next_plan()) == 0
    planner.wait_for_state("blocked")
    assert "no usable scan" in planner.status["message"]
    assert planner.status["level"] == DiagnosticStatus.ERROR[0]
    request = GetPlan.Request(start=stamped(1, 1), goal=stamped(2, 2))
    assert not probe.call(GetPlan, "astar_planner/make_plan", request).plan.poses
    faults.clear()
    assert len(planner.next_plan())


def test_a_first_map_that_the_settings_rule_out_is_not_called_missing(probe):
    planner = PlannerClient(probe, room(), inflation_radius=90)
    probe.wait_for(lambda: "is unusable: inflation_radius" in planner.status["message"])
    planner.set(inflation_radius=0.7)
    assert len(planner.plan_to(5, 1))


def test_a_long_request_does_not_stop_a_robot_whose_path_is_clear(probe):
    slow = {"heuristic": "none", "robot_radius": 0, "path_spacing": 100, "max_planning_time": 600}
    slow |= {"pose_timeout": 60, "scan_timeout": 60}  # the probe is silent while it decodes
    planner = PlannerClient(probe, serpentine(2400), (0.5, 0.5, 0), use_scan=True, **slow)
    scans = probe.connected(LaserScan, "scan", qos_profile_sensor_data)
    probe.create_timer(0.05, lambda: scans.publish(scan_of_a_box(planner.header(), 1e9)))
    planner.plan_to(9.5, 0.5)
    request = GetPlan.Request(start=stamped(0.5, 0.5), goal=stamped(0.5, 2398.5))
    assert probe.call(GetPlan, "astar_planner/make_plan", request).plan.poses
    assert planner.is_quiet()


def test_a_goal_times_out_although_the_simulated_clock_never_starts(probe):
    planner = PlannerClient(probe, room(), use_sim_time=True)
    assert len(planner.plan_to(5, 1)) == 0
    planner.wait_for_failure("use_sim_time")


def test_a_slam_map_grows_and_shifts_during_a_goal(probe):
    planner = PlannerClient(probe, room((2.5, 0, 3.5, 4, -1)))
    assert len(planner.plan_to(5, 1)) == 0
    planner.wait_for_failure("allow_unknown")
    planner.send_grid(room((3.5, 2, 4.5, 6, 70), size=(8, 7), origin=(-1, -2, 0)))
    assert planner.next_plan()[:, 1].min() < -0.22
    planner.send_grid(room((4.52, 3, 5.5, 7, 80), size=(10, 9), origin=(-2.02, -3, 0)))
    assert planner.is_quiet()


def test_keepout_zones_reroute_the_robot(probe):
    planner = PlannerClient(probe, two_doors())
    planner.plan_to(5, 1)
    mask = room((0, 0, 1, 2), size=(1, 2), resolution=0.2, origin=(2.5, 0, 0))
    planner.send_grid(mask, "keepout_mask")
    assert least_clearance(mask, planner.next_plan()) > 0.22
    planner.send_grid(mask, "keepout_mask", frame="nowhere")
    assert len(planner.next_plan()) == 0
    planner.wait_for_failure("keepout mask")


def test_a_stale_pose_withdraws_the_path_once(probe):
    planner = PlannerClient(probe, room(), pose_timeout=1.0)
    planner.plan_to(5, 1)
    planner.pose = None
    assert len(planner.next_plan()) == 0
    planner.wait_for_failure("stale")
    assert planner.is_quiet()
    planner.pose = (1, 3, 0)
    assert planner.next_plan()[0, :2] == pytest.approx([1, 3])


def test_a_paused_or_rewound_clock_does_no_harm(probe):
    planner = PlannerClient(probe, two_doors(), use_sim_time=True, start_source="initialpose")
    clock = probe.connected(Clock, "/clock")
    now = Time(sec=500)
    probe.create_timer(0.05, lambda: clock.publish(Clock(clock=now)))  # a single one may be lost
    planner.send_estimate(1, 1)
    probe.wait_for(lambda: len(planner.plan_to(5, 1)) and planner.plans[-1].header.stamp.sec)
    planner.send_grid(two_doors(lower=False))
    assert steps(planner.next_plan()).sum() > 8
    assert planner.plans[-1].header.stamp.sec == 500
    now.sec = 2
    assert planner.is_quiet()
    planner.send_grid(two_doors())
    assert steps(planner.next_plan()).sum() < 4.1


def test_a_costmap_and_its_partial_updates(probe):
    update_type = pytest.importorskip("map_msgs.msg").OccupancyGridUpdate
    planner = PlannerClient(
        probe,
        Planner(two_doors()).costmap(),
        map_is_costmap=True,
        costmap_timeout=600,
        detour_wait=0,
    )
    assert steps(planner.plan_to(5, 1)).sum() < 4.1
    updates = probe.connected(update_type, "map_updates")
    updates.publish(update_type(x=118, y=0, width=4, height=40, data=[100] * 160))
    planner.wait_for_failure("past its edge")
    assert len(planner.next_plan()) == 0
    planner.send_grid(Planner(two_doors()).costmap())
    assert steps(planner.next_plan()).sum() < 4.1
    updates.publish(update_type(x=58, y=0, width=4, height=40, data=[100] * 160))
    assert steps(planner.next_plan()).sum() > 8
