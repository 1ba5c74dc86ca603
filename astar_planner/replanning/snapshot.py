"""Everything that the supervisor knows of the world at one moment."""

import math
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from astar_planner.costmap.layers import Layers
from astar_planner.errors import InputError
from astar_planner.model.geometry import Pose
from astar_planner.node_settings import NodeSettings
from astar_planner.replanning.sensing.marks import Marks
from astar_planner.search.route_graph import RouteGraph


@dataclass(frozen=True, eq=False)
class Scene(Layers):
    """All that a plan depends on, with a route graph that can be searched."""

    route_graph: RouteGraph | None = None


class Localisation(Protocol):
    """Both methods raise a TransformError if they have no fresh answer."""

    def robot(self, frame: str) -> Pose: ...

    def express(self, pose: Pose, source: str, target: str) -> Pose: ...


class Snapshot(NamedTuple):
    now: float
    settings: NodeSettings
    localisation: Localisation
    scene: Scene | None = None  # the same object for as long as nothing in it changes
    frame: str = "map"
    map_id: int = 0  # changes when another map is loaded, but not when one is updated
    fault: InputError | None = None  # there is always one if there is no scene
    marks: tuple[Marks, ...] = ()  # by sensor: the scene's obstacles, and when each was seen
    clear_pending_since: float = math.inf  # of the oldest clear that the costmap does not reflect

    def is_current_for(self, asked_at: float) -> bool:
        """Whether the costmap reflects every clear that came before a goal or request."""
        return asked_at < self.clear_pending_since

    def usable_scene(self) -> Scene:
        if self.fault is not None:
            raise self.fault.with_traceback(None)
        assert self.scene is not None
        return self.scene

    def robot(self) -> Pose:
        return self.localisation.robot(self.frame)

    def in_map_frame(self, pose: Pose, frame: str) -> Pose:
        return self.localisation.express(pose, frame or self.frame, self.frame)
