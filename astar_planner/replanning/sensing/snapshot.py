"""Everything that the supervisor knows of the world at one moment."""

import math
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from astar_planner.costmap.layers import Layers
from astar_planner.errors import InputError
from astar_planner.model.geometry import Pose, Stop
from astar_planner.node_settings import NodeSettings
from astar_planner.planning.route_keeping import give_same_paths
from astar_planner.replanning.sensing.marks import Marks
from astar_planner.search.route_graph import RouteGraph

LONGEST_TICK = 1.0  # seconds; a longer gap between readings of the clock is a jump


@dataclass(frozen=True, eq=False)
class Scene(Layers):
    """All that a plan depends on, with a route graph that can be searched."""

    route_graph: RouteGraph | None = None

    def has_rules_of(self, other: "Scene") -> bool:
        """If not, a path that was planned there is planned afresh even though it is clear."""
        has_same_lanes = self.route_graph is other.route_graph
        return has_same_lanes and give_same_paths(self.settings, other.settings)


class SteadyTime:
    """The snapshots' time. It only moves forwards, though the clock may jump or be rewound."""

    def __init__(self) -> None:
        self._now = 0.0
        self._last_reading = 0.0

    def advance(self, clock_reading: float) -> float:
        self._now += min(max(clock_reading - self._last_reading, 0.0), LONGEST_TICK)
        self._last_reading = clock_reading
        return self._now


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

    def in_map_frame(self, stop: Stop, frame: str) -> Stop:
        x, y, yaw = (*stop, 0.0)[:3]
        return self.localisation.express((x, y, yaw), frame or self.frame, self.frame)[: len(stop)]
