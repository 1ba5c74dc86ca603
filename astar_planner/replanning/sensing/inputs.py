"""Gathers what the node hears into snapshots. An input that has failed becomes their fault."""

import math
from typing import Any

from astar_planner.costmap.cost_model import radii_in_cells
from astar_planner.errors import InputError, NoMapError, TransformError
from astar_planner.model.geometry import wrap_angle
from astar_planner.model.grid import GridMap
from astar_planner.model.zones import Zones
from astar_planner.node_settings import NodeSettings
from astar_planner.replanning.sensing.feeds import FileFeed, GridFeed
from astar_planner.replanning.sensing.observation import Walls
from astar_planner.replanning.sensing.sensors import Reading, Sensors, Source
from astar_planner.replanning.sensing.snapshot import Localisation, Scene, Snapshot
from astar_planner.search.route_graph import RouteGraph

MASK_DRIFT = 0.1  # cells by which a mask's frame may move before the mask is placed again


class Inputs:
    def __init__(
        self,
        localisation: Localisation,
        map_topic: str = "map",
        mask_topic: str = "keepout_mask",
    ) -> None:
        self.map = GridFeed(map_topic)
        self.mask = GridFeed(mask_topic)
        self.sensors = Sensors()
        self.fault: InputError | None = None  # of whatever tells us the settings
        self._localisation = localisation
        self._scene: Scene | None = None
        self._placed: tuple[GridMap, GridMap] | None = None  # a mask, and it in the map's frame
        self._floor: tuple[str, int] | None = None  # the map's frame and id
        self._has_had_pose = False
        self.settings = NodeSettings()
        self._planning = self.settings.for_planner()
        self.lanes: FileFeed[RouteGraph] | None = None
        self.zones: FileFeed[Zones] | None = None

    @property
    def frame(self) -> str:
        return self.map.frame or "map"

    def configure(self, settings: NodeSettings) -> None:
        """ValueError, with nothing changed, if the settings do not suit the map in use."""
        if self._scene is not None:
            radii_in_cells(settings, self._scene.grid.resolution)
        if settings.for_planner() != self._planning:
            self._planning = settings.for_planner()
        self.map.expect(settings.costmap_timeout if settings.map_is_costmap else None)
        self.settings = settings

    def absorb(self, source: Source, reading: Reading, taken_at: float) -> None:
        """The reading must be placed in the map's frame, so there must be a map."""
        assert self.map.grid is not None
        self._notice_new_floor()
        self.sensors.absorb(source, reading, taken_at, Walls(self.map.grid, self.settings))

    def snapshot(self, now: float) -> Snapshot:
        fault = None
        try:
            self._notice_new_floor()
            self._update_scene(now)
            self.sensors.check(now, self.settings.scan_timeout)
        except InputError as error:
            fault = error
        return Snapshot(
            now=now,
            settings=self.settings,
            localisation=self._localisation,
            scene=self._scene,
            frame=self.frame,
            map_id=self.map.map_id,
            fault=fault,
            marks=self.sensors.marks,
            clear_pending_since=self.map.clear_pending_since,
        )

    def pose_fault(self) -> TransformError | None:
        """Once there has been a pose. A node that only answers requests may never get one."""
        try:
            self._localisation.robot(self.frame)
        except TransformError as error:
            return error if self._has_had_pose else None
        self._has_had_pose = True
        return None

    def _notice_new_floor(self) -> None:
        if self._floor != (floor := (self.map.frame, self.map.map_id)):
            self._floor = floor
            self.sensors.forget_marks()

    def _update_scene(self, now: float) -> None:
        if self.fault:
            raise self.fault.with_traceback(None)
        self.map.check(now)
        if (grid := self.map.grid) is None:
            raise NoMapError(
                f"no map on {self.map.topic} yet: start a map server, or launch with map:=FILE"
            )
        parts: dict[str, Any] = {
            "grid": grid,
            "settings": self._planning,
            "keepout": self._keepout(grid, now),
            "obstacles": self.sensors.obstacles,
            "route_graph": self.lanes.content() if self.lanes else None,
            "zones": self.zones.content() if self.zones else None,
        }
        old = self._scene
        if old is None or any(getattr(old, name) is not part for name, part in parts.items()):
            try:
                radii_in_cells(self._planning, grid.resolution)
            except ValueError as error:
                raise InputError(f"the grid on {self.map.topic} is unusable: {error}") from None
            self._scene = Scene(**parts)

    def _keepout(self, grid: GridMap, now: float) -> GridMap | None:
        """The mask in the map's frame, wherever its own frame has moved to."""
        feed = self.mask
        if feed.refusal:  # a mask that is no longer repeated still holds, so only this is a fault
            feed.check(now)
        if (mask := feed.grid) is None:
            if self.settings.use_keepout_mask:
                raise InputError(f"no keepout mask on {feed.topic} yet (use_keepout_mask)")
            return None
        if feed.frame == self.map.frame:
            return mask
        try:
            origin = self._localisation.express(mask.origin, feed.frame, self.map.frame)
        except TransformError as error:
            raise InputError(f"cannot place the keepout mask: {error}") from None
        if self._placed is not None and self._placed[0] is mask:
            old = self._placed[1]
            turn = wrap_angle(origin[2] - old.origin[2])
            extent = mask.resolution * sum(mask.shape)
            drift = math.dist(origin[:2], old.origin[:2]) + abs(turn) * extent
            if drift <= MASK_DRIFT * grid.resolution:
                return old
        self._placed = mask, GridMap(mask.occupancy, mask.resolution, origin)
        return self._placed[1]
