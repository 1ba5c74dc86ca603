"""PointCloud2, as drivers really lay it out, and through the node."""

import numpy as np
import pytest
from rclpy.qos import qos_profile_sensor_data
from rclpy.serialization import serialize_message
from sensor_msgs.msg import PointCloud2

from astar_planner.ros.convert.clouds import cloud_from_bytes
from support.messages import cloud_message
from support.oracles import least_clearance, steps
from support.planner_node import PlannerClient
from support.supervising import cloud_of
from support.worlds import room

POINTS = cloud_of([], (0, 0, 0), size=(8, 6)).points


@pytest.mark.parametrize("shape", [(6, 8), (1, 48)])
@pytest.mark.parametrize("layout", [{}, {"kind": ">f4"}, {"kind": "<f8"}, {"row_padding": 5}])
def test_any_layout_gives_the_same_points(layout, shape):
    cloud = cloud_from_bytes(serialize_message(cloud_message(POINTS.reshape(shape), **layout)))
    assert cloud.frame == "lens"
    for name in "xyz":
        np.testing.assert_allclose(cloud.points[name].ravel(), POINTS[name].ravel(), rtol=1e-6)


@pytest.mark.parametrize(
    ("field", "value", "words"),
    [("height", 7, "do not hold"), ("point_step", 12, "do not hold"), ("fields", [], "x, y and z")],
)
def test_a_malformed_cloud_is_refused(field, value, words):
    message = cloud_message(POINTS)
    setattr(message, field, value)
    with pytest.raises(ValueError, match=words):
        cloud_from_bytes(serialize_message(message))


def test_a_low_box_appears_in_clouds_and_leaves_and_then_the_camera_fails(probe):
    planner = PlannerClient(probe, room(), (1, 2, 0), cloud_topics="[points]", replan_gain=0.05)
    probe.wait_for(lambda: "no clouds on" in planner.status["message"])
    clouds, boxes = probe.connected(PointCloud2, "points", qos_profile_sensor_data), []

    def send():
        cloud = cloud_of(boxes, (1, 2, 0), in_base_frame=True)
        clouds.publish(cloud_message(cloud.points, planner.header("base_link")))

    timer = probe.create_timer(0.1, send)
    assert steps(planner.plan_to(5, 2)).sum() == pytest.approx(4)
    boxes.append((3.01, 1.7, 0, 3.05, 2.3, 0.25))
    assert least_clearance(room((3, 1.75, 3.05, 2.25)), planner.next_plan()) > 0.22
    boxes.clear()
    assert steps(planner.next_plan()).sum() == pytest.approx(4)
    timer.cancel()
    planner.wait_for_state("blocked")
    assert "no usable cloud" in planner.status["message"]
