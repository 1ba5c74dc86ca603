"""Every lidar that has been heard from: its own marks, and whether it still works."""

import math
from collections import defaultdict
from dataclasses import dataclass, field

import numpy as np

from astar_planner.costmap.layers import NO_POINTS
from astar_planner.errors import InputError
from astar_planner.model.arrays import WorldPoints
from astar_planner.model.grid import GridMap
from astar_planner.node_settings import NodeSettings
from astar_planner.replanning.sensing.scan import Scan
from astar_planner.replanning.sensing.scan_marks import ScanMarks


@dataclass
class Lidar:
    marks: ScanMarks = field(default_factory=ScanMarks)
    seen_at: float = -math.inf  # when its last usable scan was taken
    problem: str = ""  # with the scans since then


class Lidars:
    """By frame. Each clears only its own marks, since another may look over or under them."""

    def __init__(self, topic: str) -> None:
        self._topic = topic
        self._lidars: defaultdict[str, Lidar] = defaultdict(Lidar)
        self.obstacles: WorldPoints = NO_POINTS

    def absorb(
        self, frame: str, scan: Scan, taken_at: float, grid: GridMap, settings: NodeSettings
    ) -> None:
        lidar = self._lidars[frame]
        before, gap = lidar.marks.points, taken_at - lidar.seen_at
        try:
            lidar.marks.absorb(scan, grid, settings, gap if 0 < gap <= settings.scan_timeout else 0)
        except ValueError as error:
            lidar.problem = str(error)
            return
        lidar.seen_at, lidar.problem = max(taken_at, lidar.seen_at), ""
        if lidar.marks.points is not before:
            self.obstacles = np.concatenate([each.marks.points for each in self._lidars.values()])

    def refuse(self, frame: str, problem: str) -> None:
        self._lidars[frame].problem = problem

    def check(self, now: float, timeout: float) -> None:
        """InputError unless every lidar has had a usable scan lately."""
        if not self._lidars:
            raise InputError(f"no scans on {self._topic} yet: check the lidar")
        for frame, lidar in self._lidars.items():
            if now - lidar.seen_at > timeout:
                raise InputError(
                    f"no usable scan from '{frame}' on {self._topic} for scan_timeout "
                    f"{timeout:g} s: {lidar.problem or 'check the lidar'}"
                )

    def forget_returns(self) -> None:
        for lidar in self._lidars.values():
            lidar.marks.forget_returns()

    def forget_marks(self) -> None:
        """They were in another frame, or on another floor. Each lidar must look again."""
        self._lidars.update({frame: Lidar() for frame in self._lidars})
        self.obstacles = NO_POINTS
