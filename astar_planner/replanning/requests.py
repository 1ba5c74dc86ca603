"""A single path that a service or an action asks for. It leaves the active goal alone."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

from astar_planner.errors import (
    GoalBlockedError,
    NoPathError,
    PlanningError,
    PlanningTimeoutError,
    StartBlockedError,
)
from astar_planner.model.grid import GridMap
from astar_planner.model.path import Path
from astar_planner.planning.planner import Planner
from astar_planner.planning.validity import is_valid
from astar_planner.replanning.goal import FramedPose, Trip
from astar_planner.replanning.planning_thread import Context, Job, Work
from astar_planner.replanning.sensing.snapshot import Snapshot

MOST_ATTEMPTS = 4  # at an answer that new maps keep blocking
SECOND_OPINION = 0.2  # seconds to search the static map; a blocked stop shows well before


@dataclass(eq=False)
class Request:
    """Once it is answered, `outcome` is a path in `frame`, or what went wrong."""

    start: FramedPose | None  # None for the robot's pose
    stops: Sequence[FramedPose]
    goal_tolerance: float | None = None
    previous: Path | None = None  # the client's last answer, which the robot may be following
    cancelled: Callable[[], bool] = lambda: False
    # Nav2's trees give up on a blocked start or goal, so only the static map may block one.
    is_on_live_costmap: bool = False
    static_map: GridMap | None = None
    asked_at: float = 0.0

    outcome: Path | Exception | None = None
    frame: str = ""
    trip: Trip | None = None
    _attempts: int = 0

    def search(self, snapshot: Snapshot) -> Work | None:
        """None if it has failed already."""
        self.frame = snapshot.frame
        try:
            scene = snapshot.usable_scene()
            *via, goal = [snapshot.in_map_frame(*stop) for stop in self.stops]
            start = snapshot.in_map_frame(*self.start) if self.start else snapshot.robot()
        except (PlanningError, ValueError) as error:
            self.outcome = error
            return None
        self.trip = Trip(start, (*via, goal))

        def work(context: Context) -> Path:
            plan = partial(
                context.planner_for(scene).plan,
                start,
                goal,
                via,
                goal_tolerance=self.goal_tolerance,
                cancelled=lambda: context.cancelled() or self.cancelled(),
            )
            try:
                path = plan(previous=self.previous)
            except (StartBlockedError, GoalBlockedError) as error:
                if not self.is_on_live_costmap:
                    raise
                if self.static_map:
                    settings = replace(scene.settings, max_planning_time=SECOND_OPINION)
                    with suppress(NoPathError, PlanningTimeoutError):
                        Planner(self.static_map, settings).plan(start, goal, via)
                raise NoPathError(f"for now, {error}", error.place) from None
            # Nav2 drops the via points that the robot has passed, so it wants all that it lists.
            return path if len(path.via_indices) == len(via) else plan()

        return work

    def accept(self, job: Job, snapshot: Snapshot) -> None:
        """Leaves `outcome` None if what came in meanwhile calls for another search."""
        self._attempts += 1
        try:
            path = job.future.result()
            scene = snapshot.usable_scene()
        except (PlanningError, ValueError) as error:
            self.outcome = error
            return
        is_current = self.frame == snapshot.frame and scene.has_rules_of(job.scene)
        if is_current and (scene is job.scene or is_valid(scene, path)):
            self.outcome = path
        elif self._attempts == MOST_ATTEMPTS:
            self.outcome = NoPathError(
                "the map or the settings changed under every path found: ask again"
            )
