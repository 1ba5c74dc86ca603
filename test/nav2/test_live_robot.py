"""The planner node beside nodes that have Nav2's names and parameters."""

from nav_msgs.msg import OccupancyGrid

from astar_planner import Planner, Settings
from support.messages import grid_message
from support.nav2 import Nav2
from support.oracles import least_clearance
from support.planner_node import poses_of
from support.running_nav2 import RECTANGLE, RunningNav2
from support.worlds import room

SIZE = 8.0, 7.0
WALLS = (3.9, 0, 4.1, 1.1), (3.9, 1.9, 4.1, 4), (6.5, 5.5, 8, 7)
FLOOR = room(*WALLS, size=SIZE)


def test_the_robot_and_the_walls_are_nav2s(probe):
    def launch():
        remap = "-r", "map:=global_costmap/costmap"
        return probe.start("planner_node", *remap, **parameters)

    def show(grid):
        costmap = Planner(grid, Settings(allow_unknown=True)).costmap()
        shown[:] = [grid_message(costmap, nav2.planner.header())]

    def ask(goal=(6, 1.5), **options):
        return nav2.ask("to_pose", goal, start=(2, 1.5), **options)[1]

    parameters = {"serve_nav2_actions": True, "map_is_costmap": True, "costmap_timeout": 2}
    nav2 = Nav2(probe, None, launch=launch)
    shown = []
    show(room(size=SIZE))
    costmaps = probe.connected(OccupancyGrid, "global_costmap/costmap")
    probe.create_timer(0.2, lambda: costmaps.publish(shown[0]))
    assert "cannot learn the robot" in ask().error_msg

    running = RunningNav2(probe, has_static_layer=True)
    probe.wait_for(lambda: "static layer has no map" in ask().error_msg)
    nav2.planner.send_grid(FLOOR)
    assert not ask().path.poses, "the costmap is still blank"
    show(FLOOR)
    probe.wait_for(lambda: ask().path.poses)
    assert poses_of(ask().path)[:, 1].max() < 2
    assert "Nav2's robot is a disc of radius 0.23 m" in nav2.planner.process.output

    assert ask((7.5, 6.5)).error_code == 206
    show(room(*WALLS, (5.5, 1, 6.5, 2), size=SIZE))
    probe.wait_for(lambda: ask().error_code == 208, "a crowd on the goal")
    assert "clears do not pass through this node" in nav2.planner.process.output
    show(FLOOR)

    probe.wait_for(lambda: ask(planner_id="Car").path.poses)
    assert "turns no tighter than 0.4 m and may reverse" in nav2.planner.process.output
    running.corners = RECTANGLE
    probe.wait_for(lambda: "a polygon of 1.30 x 1.00 m" in nav2.planner.process.output)
    assert least_clearance(FLOOR, poses_of(probe.wait_for(lambda: ask().path))) > 0.5
    assert nav2.planner.set(robot_radius=0.1).successful
    probe.wait_for(lambda: "a disc of radius 0.1 m" in nav2.planner.process.output)
