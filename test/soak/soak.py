"""A planner node under load from several clients, on loopback. `make soak` runs this file."""

import bisect
import os
import time
from collections import Counter
from pathlib import Path

import numpy as np
from nav_msgs.srv import GetPlan
from rcl_interfaces.srv import SetParameters
from rclpy.parameter import Parameter
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import LaserScan
from std_srvs.srv import Trigger

from support.dds import Probe
from support.oracles import densified, distances_to_walls
from support.planner_node import PlannerClient, stamped
from support.worlds import two_doors

SECONDS = float(os.environ.get("SOAK_SECONDS", 600))
MAPS = [two_doors(), two_doors(lower=False), two_doors(upper=False), two_doors(False, False)]
DELIVERY = 0.5  # seconds that a map may take to reach a node on a busy machine
WARM_UP = 20  # seconds in which the node's memory rises to its plateau
POSE = np.dtype([("header", "V16"), ("xy", "<f8", 2), ("rest", "V40")])


def stamp_and_points(serialised):
    """Of a Path in the frame "map". Decoding 100 a second into objects would slow the load."""
    seconds, nanoseconds, _, _, count = np.frombuffer(serialised, "<u4", 5, 4).tolist()
    body = bytes(serialised[4:])
    return seconds + nanoseconds / 1e9, np.frombuffer(body, POSE, count, 24 if count else 0)["xy"]


def resident_megabytes(process):
    return int(Path(f"/proc/{process.popen.pid}/statm").read_text().split()[1]) * 4096 / 1e6


class Load:
    def __init__(self, probe):
        self.probe, self.rng, self.counts = probe, np.random.default_rng(0), Counter()
        self.map_times, self.maps, self.calls = [0.0], [MAPS[0]], []
        self.planner = PlannerClient(probe, MAPS[0], (1, 3, 0), raw=True, use_scan=True)
        self.scans = probe.connected(LaserScan, "scan", qos_profile_sensor_data)
        probe.create_timer(0.1, self.scan)  # the planner waits for its lidar
        self.planner.wait_for_map()
        self.planners = [self.client(GetPlan, "make_plan") for _ in range(3)]
        self.cancel = self.client(Trigger, "cancel")
        self.parameters = self.client(SetParameters, "set_parameters")
        rates = {self.goal: 100, self.map: 1, self.make_plan: 15}
        rates |= {self.drop_goal: 2, self.change_settings: 1, self.check_paths: 10}
        self.timers = [probe.create_timer(1 / rate, action) for action, rate in rates.items()]

    def client(self, service, name):
        client = self.probe.create_client(service, f"astar_planner/{name}")
        self.probe.wait_for(client.service_is_ready)
        return client

    def point(self):
        return self.rng.uniform(-0.2, 6.2, 2).tolist()

    def call(self, client, request):
        self.calls = [each for each in self.calls if not each.done()]
        self.calls.append(client.call_async(request))
        self.counts["service calls"] += 1

    def goal(self):
        self.planner.send_goal(*self.point())
        self.counts["goals"] += 1

    def map(self, index=None):
        self.map_times.append(time.time())
        self.maps.append(MAPS[self.rng.integers(4) if index is None else index])
        self.planner.send_grid(self.maps[-1])
        self.counts["maps"] += 1

    def scan(self):
        ranges = np.full(360, np.inf)
        ranges[self.rng.integers(350) :][:10] = self.rng.uniform(1.0, 1.8)
        scan = LaserScan(header=self.planner.header(), ranges=ranges.tolist(), range_max=9.0)
        scan.angle_increment = np.pi / 180
        self.scans.publish(scan)
        self.counts["scans"] += 1

    def make_plan(self):
        request = GetPlan.Request(start=stamped(*self.point()), goal=stamped(*self.point()))
        self.call(self.planners[self.rng.integers(3)], request)

    def drop_goal(self):
        self.call(self.cancel, Trigger.Request())

    def change_settings(self):
        radius = Parameter("robot_radius", value=float(self.rng.choice([0.22, 0.3, -1])))
        self.call(self.parameters, SetParameters.Request(parameters=[radius.to_parameter_msg()]))

    def check_paths(self):
        """Each must be clear on the map that was in force, or on one still on its way then."""
        while self.planner.plans:
            stamp, points = stamp_and_points(self.planner.plans.pop(0))
            self.last_points = points
            self.counts["paths" if len(points) else "empty paths"] += 1
            if len(points):
                first, last = (bisect.bisect(self.map_times, stamp - t) for t in (DELIVERY, 0))
                samples = densified(points, 2)
                rooms = (distances_to_walls(m, samples).min() for m in self.maps[first - 1 : last])
                assert any(room >= 0.22 - 1e-9 for room in rooms)


def test_the_node_stays_correct_and_flat_under_load():
    with Probe(show_output=False) as probe:
        load, memory = Load(probe), []
        node = load.planner.process
        probe.idle(WARM_UP)
        for _ in range(10):
            probe.idle(SECONDS / 10)
            assert node.alive, node.output[-2000:]
            memory.append(resident_megabytes(node))
        for timer in load.timers[:-1]:
            timer.cancel()
        load.map(0)
        load.planner.set(use_scan=False)
        load.planner.send_goal(5.123, 1.234)
        probe.wait_for(lambda: load.last_points[-1:].tolist() == [[5.123, 1.234]], "the last goal")
        probe.wait_for(lambda: all(each.done() for each in load.calls), "every service call")
        print(f"\n{SECONDS:g} s: {dict(load.counts)}; resident MB: {np.round(memory).tolist()}")
        assert load.counts["paths"] > SECONDS
        assert max(memory[5:]) < max(memory[:5]) + 15
        assert "internal error" not in node.output
        assert "callback failed" not in node.output
        assert node.stop() == 0
