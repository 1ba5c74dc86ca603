"""The real nodes, driving the robot in Gazebo."""

import numpy as np
from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import OccupancyGrid, Path
from std_srvs.srv import Trigger

from astar_planner.ros.convert.messages import fill_pose, to_pose
from astar_planner.ros.io.qos import LATCHED
from support.dds import ROOT

MAP = ROOT / "maps/office.yaml"


class Navigation:
    """The nodes, set up as gazebo.launch.py does, except that they need no TF."""

    def __init__(self, gazebo, params_file="planner.yaml", map_file=MAP):
        self.gazebo, probe = gazebo, gazebo.probe
        common = {"use_sim_time": True, "start_source": "odom"}
        probe.start("map_server_node", yaml_filename=map_file)
        file = "--params-file", str(ROOT / "config" / params_file)
        probe.start("planner_node", *file, use_scan=True, **common)
        probe.start("follower_node", *file, **common)
        costmaps = probe.collect(OccupancyGrid, "astar_planner/costmap", LATCHED)
        gazebo.wait_for(lambda: costmaps, "the planner, which may have to compile", timeout=300)
        self.paths = probe.collect(Path, "plan", LATCHED)
        self._goals = probe.connected(PoseStamped, "goal_pose")

    def set_off(self, goal):
        """Returns the first path."""
        message = PoseStamped()
        message.header.frame_id = "map"
        fill_pose(message.pose, goal)
        self.paths.clear()
        self._goals.publish(message)
        self.gazebo.wait_for(lambda: any(path.poses for path in self.paths), "a path")
        return self.routes()[0]

    def routes(self):
        paths = [path for path in self.paths if path.poses]
        return [np.array([to_pose(each.pose) for each in path.poses]) for path in paths]

    def arrive(self, goal):
        gazebo = self.gazebo
        gazebo.wait_for(lambda: gazebo.is_at(goal) and not self.paths[-1].poses, "arrival")
        gazebo.idle(1.5)
        assert gazebo.is_at(goal, distance=0.1, angle=0.2)

    def cancel(self):
        return self.gazebo.probe.call(Trigger, "astar_planner/cancel").success


def track_of(odometry):
    return np.array([to_pose(each.pose.pose) for each in odometry])
