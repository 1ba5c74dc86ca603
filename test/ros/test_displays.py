"""What RViz is sent, and what its tools send."""

import math

import numpy as np
import pytest
import yaml
from geometry_msgs.msg import Point, PointStamped
from nav_msgs.msg import OccupancyGrid
from std_msgs.msg import Header
from visualization_msgs.msg import Marker, MarkerArray

from support.planner_node import LATCHED, PlannerClient
from support.shared import ROOT
from support.worlds import room, two_doors

TYPES = {
    "Map": "nav_msgs/msg/OccupancyGrid",
    "MarkerArray": "visualization_msgs/msg/MarkerArray",
    "Path": "nav_msgs/msg/Path",
    "LaserScan": "sensor_msgs/msg/LaserScan",
    "SetInitialPose": "geometry_msgs/msg/PoseWithCovarianceStamped",
    "SetGoal": "geometry_msgs/msg/PoseStamped",
    "PublishPoint": "geometry_msgs/msg/PointStamped",
}
BOX = room((2, 0, 4, 2))
FOOTPRINT = [[0.4, 0.2], [-0.2, 0.2], [-0.2, -0.2], [0.4, -0.2]]


class Screen:
    """The newest markers on a topic."""

    def __init__(self, probe, topic="markers"):
        self._probe = probe
        self._arrays = probe.collect(MarkerArray, f"astar_planner/{topic}", LATCHED)

    def markers(self, name):
        markers = self._arrays[-1].markers if self._arrays else []
        return [each for each in markers if each.ns == name and each.action == Marker.ADD]

    def points(self, name):
        markers = self._probe.wait_for(lambda: self.markers(name), name)
        return np.array([(point.x, point.y) for point in markers[0].points])

    def wait_for_text(self, words, name="status"):
        def text():
            return " ".join(each.text for each in self.markers(name)).replace("\n", " ")

        self._probe.wait_for(lambda: words in text(), f"'{words}'")


def click_waypoints(probe, *points):
    clicks = probe.connected(PointStamped, "astar_planner/waypoint")
    for x, y in points:
        clicks.publish(PointStamped(header=Header(frame_id="map"), point=Point(x=x, y=y)))


def test_every_display_and_tool_has_the_nodes_topic_type_and_qos(probe):
    PlannerClient(probe, use_scan=True)
    for topic in ("map", "keepout_mask"):
        naming = "-r", f"map:={topic}", "-r", f"__node:={topic}_server"
        probe.start("map_server_node", *naming, yaml_filename=ROOT / "maps/wall.map")
    layout = yaml.safe_load((ROOT / "config/planner.rviz").read_text())["Visualization Manager"]

    def ends(item, find):
        topic = probe.resolve_topic_name(item["Topic"]["Value"])
        found = probe.wait_for(lambda: [e for e in find(topic) if e.node_name != "probe"], topic)
        assert {each.topic_type for each in found} == {TYPES[item["Class"].split("/")[1]]}
        return found[0].qos_profile

    for display in layout["Displays"]:
        is_input = display["Name"] == "Scan"
        find = (
            probe.get_subscriptions_info_by_topic
            if is_input
            else probe.get_publishers_info_by_topic
        )
        qos = ends(display, find)
        for policy in ("Durability", "Reliability"):
            asked = display["Topic"][f"{policy} Policy"].upper().replace(" ", "_")
            assert getattr(qos, policy.lower()).name == asked, display["Name"]
    for tool in layout["Tools"][1:]:
        assert ends(tool, probe.get_subscriptions_info_by_topic).durability.name == "VOLATILE"


def test_the_costmap_the_lanes_and_a_search_that_goes_after_a_failure(probe):
    planner = PlannerClient(probe, two_doors())
    costmaps = probe.collect(OccupancyGrid, "astar_planner/costmap", LATCHED)
    assert {0, 99, 100} < set(probe.wait_for(lambda: costmaps)[0].data)
    explored = probe.collect(OccupancyGrid, "astar_planner/explored")
    probe.wait_for(lambda: len(planner.plan_to(5, 3)) and not probe.idle(0.1) and explored)
    assert len(set(explored[0].data)) == 3
    planner.send_goal(50, 3)
    probe.wait_for(lambda: not any(explored[-1].data), "an empty search")

    assert planner.set(route_graph=str(ROOT / "maps/office_lanes.geojson")).successful
    assert len(Screen(probe, "route_graph").points("lanes"))
    assert "Compiling the kernels" in planner.process.output
    assert "Planning nothing" not in planner.process.output


def test_a_failure_is_shown_with_its_reason_and_place(probe):
    planner = PlannerClient(probe, BOX, start_source="initialpose")
    screen = Screen(probe)
    screen.wait_for_text("click 2D Pose Estimate")
    planner.send_estimate(1, 1, 0)
    assert np.hypot(*(screen.points("robot") - (1, 1)).T) == pytest.approx(0.22)

    planner.send_goal(3, 1)
    screen.wait_for_text("failed: the goal (3.00, 1.00) is in an occupied cell")
    (ring,) = screen.markers("failure")
    assert (ring.pose.position.x, ring.pose.position.y) == pytest.approx((3, 1))
    assert screen.points("goal").mean(axis=0) == pytest.approx([3, 1])
    assert "--start 1.000 1.000 0.000 --goal 3.000 1.000 0.000" in planner.process.output

    planner.send_goal(1, 3)
    screen.wait_for_text("following, 2.0 m to go")
    assert screen.markers("failure") == []


def test_a_late_viewer_sees_the_body_and_where_it_reverses(probe):
    planner = PlannerClient(
        probe, room(), (3, 2, 0), footprint=f"'{FOOTPRINT}'", allow_reversing=True
    )
    planner.plan_to(2.5, 2, 0)
    drive = Screen(probe, "footprints")
    assert np.ptp(drive.points("reversing"), axis=0) == pytest.approx([0.5, 0], abs=0.01)
    assert np.ptp(drive.points("body"), axis=0) == pytest.approx([1.1, 0.4], abs=0.01)
    assert Screen(probe).points("robot")[::2] == pytest.approx(np.add(FOOTPRINT, (3, 2)))
    planner.cancel()
    probe.wait_for(lambda: not drive.markers("body"))


def test_clicked_waypoints_join_the_next_goal_only(probe):
    planner = PlannerClient(probe, BOX, skip_blocked_waypoints=True)
    screen = Screen(probe)
    click_waypoints(probe, (math.nan, 1.0), (3.0, 1.0), (5.0, 1.0))
    planner.wait_for_failure("Ignoring a waypoint")
    screen.wait_for_text("2", "waypoints")
    assert np.hypot(*(planner.plan_to(1, 3)[:, :2] - (5, 1)).T).min() < 1e-6

    screen.wait_for_text("skipped waypoint 1")
    outcome = probe.wait_for(lambda: [o for o in planner.outcomes if o["state"] == "following"])[0]
    assert (outcome["waypoints_remaining"], outcome["waypoints_skipped"]) == ("1", "1")
    probe.wait_for(lambda: "Skipped waypoint 1" in planner.process.output)
    assert planner.plan_to(1, 3)[:, 0].max() < 1.1
    assert planner.process.output.count("Skipped waypoint 1") == 1
    probe.wait_for(lambda: not screen.markers("waypoints"))  # or an old label passes for the click

    click_waypoints(probe, (5.0, 1.0))
    screen.wait_for_text("1", "waypoints")
    planner.cancel()
    probe.wait_for(lambda: not screen.markers("waypoints"))
