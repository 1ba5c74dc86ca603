"""What the node hears, gathered into an up-to-date `Planner`."""

import time
from collections.abc import Callable
from typing import NamedTuple

from geometry_msgs.msg import PoseStamped
from rclpy.node import Node

from astar_planner.costmap.cost_model import obstacle_threshold, radii_in_cells
from astar_planner.costmap.layers import Layers
from astar_planner.errors import NoMapError, TransformError
from astar_planner.formats.geojson import load_graph
from astar_planner.model.geometry import Pose
from astar_planner.model.grid import GridMap
from astar_planner.model.path import Path
from astar_planner.node_settings import NodeSettings
from astar_planner.planning.planner import Planner
from astar_planner.planning.validity import is_valid
from astar_planner.replanning.scan_marks import ScanMarks
from astar_planner.replanning.steady_time import SteadyTime
from astar_planner.ros.convert.messages import frame_of, to_pose
from astar_planner.ros.io.frames import Frames
from astar_planner.ros.io.grid_listener import FramedGrid, GridListener
from astar_planner.ros.io.robot_pose import RobotPose
from astar_planner.ros.io.scan_listener import ScanListener
from astar_planner.search.route_graph import RouteGraph


class Configuration(NamedTuple):
    settings: NodeSettings
    graph: RouteGraph | None


class Statics(NamedTuple):
    """The inputs that change seldom. Each is replaced whole, so comparing them is cheap."""

    configuration: Configuration
    map: FramedGrid | None
    keepout: FramedGrid | None


class Inputs:
    """Callbacks only store what arrives. The worker's thread applies it, in `catch_up`."""

    def __init__(
        self,
        node: Node,
        on_news: Callable[[], None],
        on_pose: Callable[[], None],
        on_fault: Callable[[str], None],
    ) -> None:
        self._on_fault = on_fault
        self._configuration = Configuration(NodeSettings(), None)
        self.frames = Frames(node)
        self._robot = RobotPose(node, self.frames, lambda: self.settings, on_pose)
        self._map = GridListener(node, "map", on_news, on_fault)
        self._map.listen_for_patches()
        self._keepout = GridListener(node, "keepout_mask", on_news, on_fault)
        self._scans = ScanListener(node, self.frames, self._robot, on_news, on_fault)
        self.frame, self._time = "map", SteadyTime()
        self.active_turn: int | None = None  # tells one goal from the next
        self.reset()

    @property
    def settings(self) -> NodeSettings:
        return self._configuration.settings

    def configure(self, settings: NodeSettings) -> None:
        """ValueError, with nothing changed, if the settings do not suit the map or the files."""
        if planner := self._planner:
            radii_in_cells(settings, planner.grid.resolution)
        graph = self._configuration.graph
        if settings.route_graph != self.settings.route_graph:
            graph = load_graph(settings.route_graph) if settings.route_graph else None
        self._scans.enable(settings.use_scan)
        self._configuration = Configuration(settings, graph)

    def reset(self) -> None:
        """Start again from the latest messages."""
        self._planner: Planner | None = None
        self._applied: Statics | None = None
        self._marks = ScanMarks()
        self._applied_marks = self._marks.points
        self._lack = (
            f"no map on {self._map.topic} yet: start a map server, or launch with map:=FILE"
        )

    def planner(self) -> Planner:
        """NoMapError if there is nothing safe to plan on."""
        if self._planner is None or self._lack:
            raise NoMapError(self._lack)
        return self._planner

    def robot(self) -> Pose:
        return self._robot.lookup(self.frame)

    def in_map_frame(self, pose: PoseStamped, name: str) -> Pose:
        """By the latest transform, whatever the pose's stamp."""
        return self.from_frame(to_pose(pose.pose, name), frame_of(pose.header))

    def from_frame(self, pose: Pose, frame: str) -> Pose:
        return self.frames.express(pose, frame, self.frame, self.settings.pose_timeout)

    def now(self) -> float:
        # Under use_sim_time with no /clock, a goal must still time out.
        return self._time.advance(self.frames.now() or time.monotonic())

    def scan_silence(self) -> str:
        return self._scans.silence(self.now())

    def catch_up(self) -> None:
        statics = self._statics()
        if statics != self._applied:
            try:
                self._apply(statics)
            except TransformError as error:  # retried, since a path must not ignore the zones
                self._lack = f"cannot place the keepout mask: {error}"
            except ValueError as error:
                self._applied = statics
                self._on_fault(f"Ignoring the map: {error}")
                if self._planner is None:
                    self._lack = f"the map on {self._map.topic} is unusable: {error}"
            else:
                self._applied = statics
        self._absorb_scans()
        if self._planner is not None and self._marks.points is not self._applied_marks:
            self._applied_marks = self._marks.points
            self._planner.update_obstacles(self._marks.points)

    def news_block(self, path: Path, first: int) -> bool:
        """Whether what the planner has not caught up with blocks a path from pose `first` on.

        It leaves the planner alone, so it may be asked in the middle of a search.
        """
        self._absorb_scans()
        statics, applied = self._statics(), self._applied
        if statics == applied and self._marks.points is self._applied_marks:
            return False
        if applied is None or statics.map is None or statics.map.frame != self.frame:
            return True
        if statics._replace(map=applied.map) != applied:
            return True
        layers = Layers(statics.map.grid, self.settings, None, self._marks.points)
        return not is_valid(layers, path, first)

    def _statics(self) -> Statics:
        return Statics(self._configuration, self._map.latest, self._keepout.latest)

    def _apply(self, statics: Statics) -> None:
        if statics.map is None:
            return
        (grid, frame), (node_settings, graph) = statics.map, statics.configuration
        settings, keepout = node_settings.for_planner(), self._placed(statics.keepout, frame)
        planner = self._planner
        if planner is None or frame != self.frame:
            self._planner = Planner(grid, settings, keepout=keepout, route_graph=graph)
            self.frame, self._marks, self._lack = frame, ScanMarks(), ""
            return
        self._lack = ""
        planner.update_settings(settings)
        planner.update_route_graph(graph)
        planner.update_keepout(keepout)
        planner.update_map(grid)

    def _placed(self, keepout: FramedGrid | None, frame: str) -> GridMap | None:
        if keepout is None or keepout.frame == frame:
            return keepout.grid if keepout else None
        mask, timeout = keepout.grid, self.settings.pose_timeout
        origin = self.frames.express(mask.origin, keepout.frame, frame, timeout)
        return GridMap(mask.occupancy, mask.resolution, origin)

    def _absorb_scans(self) -> None:
        planner, settings, now = self._planner, self.settings, self.now()
        persistence = settings.scan_persistence if settings.use_scan else -1
        self._marks.expire(now, persistence, self.active_turn)
        for scan in self._scans.take(self.frame, settings):
            try:
                if planner is not None:
                    self._marks.absorb(scan, planner.grid, obstacle_threshold(settings), now)
            except ValueError as error:
                self._on_fault(f"Ignoring scans: {error}")
