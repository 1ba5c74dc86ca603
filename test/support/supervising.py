"""A supervisor with no ROS, no threads and a made-up clock."""

from concurrent.futures import Executor, Future
from dataclasses import replace

import numpy as np

from astar_planner.errors import TransformError
from astar_planner.model.geometry import compose
from astar_planner.node_settings import NodeSettings
from astar_planner.replanning.goal import FramedPose, Goal
from astar_planner.replanning.planning_thread import PlanningThread
from astar_planner.replanning.sensing.inputs import Inputs
from astar_planner.replanning.sensing.scan import Scan
from astar_planner.replanning.supervisor import Supervisor

ANGLES = np.linspace(-np.pi, np.pi, 240, endpoint=False)


class ManualExecutor(Executor):
    """Runs each job at once, or holds them back while `is_slow`."""

    def __init__(self):
        self.is_slow, self._held = False, []

    def submit(self, function, *arguments):
        self._held.append((future := Future(), function, arguments))
        if not self.is_slow:
            self.catch_up()
        return future

    def catch_up(self):
        while self._held:
            future, function, arguments = self._held.pop(0)
            try:
                future.set_result(function(*arguments))
            except Exception as error:
                future.set_exception(error)


def scan_of(boxes, pose, range_min=0.05, range_max=8.0):
    """Exact ranges to boxes (left, bottom, right, top), with -inf and inf as in REP 117."""
    rays = np.column_stack([np.cos(pose[2] + ANGLES), np.sin(pose[2] + ANGLES)]) + 1e-12
    sides = (np.reshape(boxes, (-1, 1, 2, 2)) - pose[:2]) / rays[:, None]
    enters, leaves = sides.min(axis=2).max(axis=2), sides.max(axis=2).min(axis=2)
    ranges = np.where((enters <= leaves) & (leaves > 0), enters, np.inf).min(axis=0, initial=np.inf)
    ranges[ranges > range_max], ranges[ranges < range_min] = np.inf, -np.inf
    return Scan(pose, pose, ANGLES[0], ANGLES[1] - ANGLES[0], range_min, range_max, ranges)


class Rig:
    """The test sets the map, `pose`, `frames` and `boxes`; `step` passes the time.

    With `use_scan`, each step brings a scan of the `boxes`, unless those are None.
    """

    def __init__(self, grid=None, pose=(1, 1, 0), goal=(5, 1, 0), boxes=(), **settings):
        self.pose, self.boxes, self.frames, self.now = pose, boxes, {}, 0.0
        self.lidar, self.published, self.statuses = {}, [], []
        self.executor = ManualExecutor()
        self.inputs, self.supervisor = Inputs(self), Supervisor(PlanningThread(self.executor))
        self.inputs.configure(NodeSettings(**{"patience": 30, "max_table_memory": 0, **settings}))
        self.step(0, grid)
        if goal:
            self.send(goal)

    def robot(self, _frame):
        if self.pose is None:
            raise TransformError("no pose")
        return self.pose

    def express(self, pose, source, target):
        if source != target and (source, target) not in self.frames:
            raise TransformError(f"no transform from {source}")
        return pose if source == target else compose(self.frames[source, target], pose)

    def set(self, **settings):
        self.inputs.configure(replace(self.inputs.settings, **settings))

    def send(self, *stops, frame=""):
        self.goal = Goal(tuple(FramedPose(stop, frame) for stop in stops))
        self.supervisor.set_goal(self.goal, self.now)
        return self.step(0)

    def step(self, seconds=0.1, grid=None):
        """Returns the path that is in use afterwards."""
        self.now += seconds
        if grid:
            self.inputs.map.accept(grid, self.inputs.frame, self.now)
        if self.inputs.settings.use_scan and self.boxes is not None and self.pose:
            self.inputs.absorb("lidar", scan_of(self.boxes, self.pose, **self.lidar), self.now)
        self.snapshot = self.inputs.snapshot(self.now)
        decision = self.supervisor.step(self.snapshot)
        self.published += [decision.path] * decision.publishes
        self.statuses += decision.statuses
        return self.path

    def wait(self, seconds):
        for _ in range(round(seconds / 0.5)):
            self.step(0.5)
        return self.path

    def drive(self, steps=10_000, until=lambda: False):
        """Hop along whatever path there is, 0.15 m at a time."""
        path, at = None, 0
        for _ in range(steps):
            if self.state not in ("waiting", "following", "blocked") or until():
                return
            if self.path is not None:
                path, at = self.path, (at if self.path is path else 0) + 3
                self.pose = tuple(path.poses[min(at, len(path.poses) - 1)].tolist())
            self.step(0.3)

    @property
    def path(self):
        return self.published[-1]

    @property
    def state(self):
        return self.supervisor.status.state.value

    @property
    def error(self):
        return repr(self.supervisor.status.error)
