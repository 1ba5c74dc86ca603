"""A supervisor with no ROS, no threads and a made-up clock."""

import itertools
from concurrent.futures import Executor, Future
from dataclasses import replace

import numpy as np

from astar_planner.errors import TransformError
from astar_planner.model.geometry import compose
from astar_planner.replanning.goal import FramedPose, Goal
from astar_planner.replanning.planning_thread import PlanningThread
from astar_planner.replanning.sensing.cloud import Cloud
from astar_planner.replanning.sensing.inputs import Inputs
from astar_planner.replanning.sensing.scan import Scan
from astar_planner.replanning.sensing.sensors import Source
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


def distances_to(boxes, origin, rays):
    """Along each ray to the nearest box: its least corner, then its greatest, in 2 or 3 axes."""
    corners = np.reshape(boxes, (-1, 2, len(origin), 1)) - np.reshape(origin, (-1, 1))
    one, other = (corners / (rays.T + 1e-12)).swapaxes(0, 1)
    enters, leaves = np.minimum(one, other).max(axis=1), np.maximum(one, other).min(axis=1)
    return np.where((enters <= leaves) & (leaves > 0), enters, np.inf).min(axis=0, initial=np.inf)


def scan_of(boxes, pose, range_min=0.05, range_max=8.0, view=360, nothing=np.inf, ahead=0.0):
    """Exact ranges to boxes (left, bottom, right, top), from `ahead` of the base."""
    angles = ANGLES[np.abs(ANGLES) <= np.radians(view / 2) + 1e-9]
    sensor = compose(pose, (ahead, 0, 0))
    rays = np.column_stack([np.cos(pose[2] + angles), np.sin(pose[2] + angles)])
    ranges = distances_to(boxes, sensor[:2], rays)
    ranges[ranges < range_min] = -np.inf
    ranges[ranges > range_max] = nothing
    return Scan(sensor, pose, angles[0], angles[1] - angles[0], range_min, range_max, ranges)


def cloud_of(boxes, pose, lens=(0.1, 0.0, 0.4), size=(96, 72), in_base_frame=False, depth=6.0):
    """A level depth camera's view, 87 by 58 degrees, of the floor and of boxes.

    Those are (left, bottom, underside, right, top, height).
    """
    right, down = np.meshgrid(np.linspace(-0.95, 0.95, size[0]), np.linspace(-0.55, 0.55, size[1]))
    optical = np.stack([right, down, np.ones_like(right)], axis=-1).reshape(-1, 3)
    mount = np.array([[0, 0, 1, lens[0]], [-1, 0, 0, lens[1]], [0, -1, 0, lens[2]], [0, 0, 0, 1.0]])
    cos, sin = np.cos(pose[2]), np.sin(pose[2])
    rays = optical @ mount[:3, :3].T @ [[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]]
    origin = *compose(pose, (*lens[:2], 0))[:2], lens[2]
    depths = distances_to([*boxes, (-99, -99, -1, 99, 99, 0)], origin, rays)
    points = optical * np.where((depths > 0.2) & (depths < depth), depths, np.nan)[:, None]
    if in_base_frame:
        points, mount = points @ mount[:3, :3].T + lens, np.eye(4)
    return Cloud(pose, mount, np.rec.fromarrays(points.T, names="x,y,z").reshape(size[::-1]))


class Rig:
    """The test sets the map, `pose`, `frames` and `boxes`; `step` passes the time.

    With `use_scan`, each step brings a scan of the `boxes`, unless those are None.
    """

    def __init__(self, grid=None, pose=(1, 1, 0), goal=(5, 1, 0), boxes=(), **settings):
        self.pose, self.boxes, self.frames, self.now = pose, boxes, {}, 0.0
        self.lidar, self.published, self.statuses = {}, [], []
        self.executor = ManualExecutor()
        self.stopwatch = itertools.repeat(0.0)  # searches take no time, however busy the machine
        thread = PlanningThread(self.executor, stopwatch=lambda: next(self.stopwatch))
        self.inputs, self.supervisor = Inputs(self), Supervisor(thread)
        self.set(**{"patience": 30, "max_table_memory": 0, **settings})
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
        self.inputs.configure(new := replace(self.inputs.settings, **settings))
        self.inputs.sensors.declare(new.scan_topics if new.use_scan else (), new.cloud_topics)

    def absorb(self, reading, frame="lidar", topic="scan"):
        self.inputs.absorb(Source(topic, frame), reading, self.now)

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
            self.absorb(scan_of(self.boxes, self.pose, **self.lidar))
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
