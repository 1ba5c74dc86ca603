"""The parameters that Nav2 1.3 reports, and nodes that report them."""

import math

import numpy as np

NAVFN = {"plugin": "nav2_navfn_planner::NavfnPlanner", "tolerance": 0.5, "allow_unknown": True}
HYBRID = {
    "plugin": "nav2_smac_planner::SmacPlannerHybrid",
    "tolerance": 0.25,
    "minimum_turning_radius": 0.4,
    "motion_model_for_search": "REEDS_SHEPP",
    "reverse_penalty": 3.0,
}
MPPI = {
    "plugin": "nav2_mppi_controller::MPPIController",
    "motion_model": "DiffDrive",
    "vx_min": -0.35,
    "vy_max": 0.5,
}
COSTMAP = {
    "footprint_padding": 0.01,
    "robot_base_frame": "base_link",
    "update_frequency": 5.0,
    "publish_frequency": 10.0,
    "always_send_full_costmap": True,
    "rolling_window": False,
}
RECTANGLE = np.array([(0.7, 0.5), (0.7, -0.5), (-0.6, -0.5), (-0.6, 0.5)])


def disc(radius):
    angles = np.arange(16) * math.tau / 16
    return radius * np.column_stack([np.cos(angles), np.sin(angles)])


def padded(corners):
    return corners + 0.01 * np.sign(corners)


def server(listed_in, **plugins):
    values = {f"{id_}.{name}": value for id_ in plugins for name, value in plugins[id_].items()}
    return {listed_in: list(plugins), **values}


class RunningNav2:
    """The base frame is the map's, so that it needs no TF. It publishes no costmap."""

    def __init__(self, probe, robot_radius=0.22, has_static_layer=False):
        from geometry_msgs.msg import Point32, PolygonStamped
        from nav_msgs.msg import OccupancyGrid
        from rclpy.node import Node

        def node(name, values, below=""):
            made = Node(name, namespace=probe.get_namespace() + below, context=probe.context)
            made.declare_parameters("", list(values.items()))
            probe.spinner.add_node(made)
            return made

        def publish_footprint():
            message = PolygonStamped()
            message.header.frame_id = "map"
            message.polygon.points = [Point32(x=x, y=y) for x, y in padded(self.corners).tolist()]
            footprints.publish(message)

        self.corners = disc(robot_radius)
        values = COSTMAP | {"robot_base_frame": "map"}
        if has_static_layer:
            values |= server("plugins", walls={"plugin": "nav2_costmap_2d::StaticLayer"})
        costmap = node("global_costmap", values, "/global_costmap")
        costmap.create_subscription(OccupancyGrid, f"{probe.get_namespace()}/map", id, 1)
        footprints = costmap.create_publisher(PolygonStamped, "published_footprint", 1)
        costmap.create_timer(0.2, publish_footprint)
        self.planner = node(
            "planner_server", server("planner_plugins", GridBased=NAVFN, Car=HYBRID)
        )
        self.controller = node("controller_server", server("controller_plugins", FollowPath=MPPI))
