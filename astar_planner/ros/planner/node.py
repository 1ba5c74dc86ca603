"""The planner node: its parameters, and the interfaces that it offers."""

from rclpy.node import Node

from astar_planner.formats.parameter_file import NODE_NAME
from astar_planner.node_settings import NodeSettings
from astar_planner.ros.convert.nav2_fields import PLANNING_ACTIONS
from astar_planner.ros.io.parameters import Parameters
from astar_planner.ros.io.running import forward_library_warnings
from astar_planner.ros.planner.goal_topics import subscribe_to_goals
from astar_planner.ros.planner.loop import Loop
from astar_planner.ros.planner.nav2_actions import Nav2Actions
from astar_planner.ros.planner.nav2_link import COSTMAP_TOPIC, Nav2Link
from astar_planner.ros.planner.navigation_actions import NavigationActions
from astar_planner.ros.planner.services import Services


class PlannerNode(Node):
    def __init__(self) -> None:
        super().__init__(NODE_NAME)
        forward_library_warnings(self)
        parameters = Parameters(self, NodeSettings, self._configure, NODE_NAME)
        self._loop = Loop(self)
        topic = self._loop.listeners.inputs.map.topic
        is_under_nav2 = parameters.values.map_is_costmap and topic.endswith(COSTMAP_TOPIC)
        link = Nav2Link(self, self._loop, parameters) if is_under_nav2 else None
        self._planning_actions = Nav2Actions(self, self._loop, link)
        self._navigation_actions = NavigationActions(self, self._loop)
        self._configure(parameters.values)
        subscribe_to_goals(self, self._loop)
        Services(self, self._loop)

    def destroy_node(self) -> None:
        self._loop.stop()
        super().destroy_node()

    def on_lost_message(self, topic: str, error: Exception) -> None:
        if feed := self._loop.listeners.feed_on(topic):
            feed.refuse(f"it could not be received ({error!r})")
            self._loop.step()

    def _configure(self, settings: NodeSettings) -> None:
        for name in ("serve_nav2_actions", "serve_navigation_actions"):
            if getattr(settings, name) and not PLANNING_ACTIONS:
                raise ValueError(
                    f"{name} needs nav2_msgs: sudo apt install ros-$ROS_DISTRO-nav2-msgs"
                )
        self._loop.listeners.configure(settings)
        self._planning_actions.enable(settings.serve_nav2_actions)
        self._navigation_actions.enable(settings.serve_navigation_actions)
        self._loop.thread.compile(settings.for_planner(), bool(settings.route_graph))
        self._loop.step()
