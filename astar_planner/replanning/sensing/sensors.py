"""The one store of marks, and whether each declared sensor still works."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

import numpy as np

from astar_planner.costmap.layers import NO_POINTS
from astar_planner.errors import InputError
from astar_planner.model.arrays import WorldPoints
from astar_planner.replanning.sensing.marks import Marks
from astar_planner.replanning.sensing.observation import Observation, Walls
from astar_planner.replanning.sensing.scan import History

MOST_STRAYS = 2  # readings in a frame; one that sends more is a sensor, which must keep working


class Reading(Protocol):
    """A sensor's message, placed in the map's frame."""

    def observe(self, walls: Walls, history: History) -> Observation: ...


class Source(NamedTuple):
    topic: str
    frame: str


@dataclass
class Sensor:
    marks: Marks = field(default_factory=Marks)
    history: History = field(default_factory=History)
    readings: int = 0  # that were usable
    read_at: float = -math.inf  # when the last of those was taken


class Sensors:
    """Each clears only its own marks, since another may look over or under them."""

    def __init__(self) -> None:
        self._kinds: dict[str, str] = {}  # by topic: "scan" or "cloud"
        self._problems: dict[str, str] = {}  # by topic: why a reading was last refused
        self._sensors: dict[Source, Sensor] = {}
        #: The same object for as long as the same cells are marked.
        self.obstacles: WorldPoints = NO_POINTS

    @property
    def marks(self) -> tuple[Marks, ...]:
        return tuple(sensor.marks for sensor in self._sensors.values())

    def declare(self, scan_topics: Iterable[str], cloud_topics: Iterable[str]) -> None:
        """A topic that is no longer listed takes its marks with it."""
        self._kinds = dict.fromkeys(scan_topics, "scan") | dict.fromkeys(cloud_topics, "cloud")
        self._drop([source for source in self._sensors if source.topic not in self._kinds])

    def absorb(self, source: Source, reading: Reading, taken_at: float, walls: Walls) -> None:
        sensor = self._sensors.get(source) or Sensor()
        try:
            observation = reading.observe(walls, sensor.history)
        except ValueError as error:
            self.refuse(source.topic, str(error))
            return
        self._sensors[source] = sensor
        self._problems.pop(source.topic, None)
        sensor.readings += 1
        sensor.read_at = max(taken_at, sensor.read_at)
        old_cells = walls.grid.flat_indices(sensor.marks.points)
        sensor.marks = sensor.marks.updated(observation, walls, sensor.read_at)
        sensor.history.marks = sensor.marks.points
        if not np.array_equal(old_cells, walls.grid.flat_indices(sensor.marks.points)):
            self._gather()

    def refuse(self, topic: str, problem: str) -> None:
        self._problems[topic] = problem

    def check(self, now: float, timeout: float) -> None:
        """InputError unless every topic, and every sensor on it, has delivered lately."""
        for topic, kind in self._kinds.items():
            sources = [source for source in self._sensors if source.topic == topic]
            late = [each for each in sources if now - self._sensors[each].read_at > timeout]
            dead = [each for each in late if self._sensors[each].readings > MOST_STRAYS]
            if len(late) < len(sources) and not dead:
                self._drop(late)
                continue
            problem = self._problems.get(topic)
            if not sources and not problem:
                raise InputError(f"no {kind}s on {topic} yet: check the sensor")
            sender = f" from '{(dead or late)[0].frame}'" if late else ""
            raise InputError(
                f"no usable {kind}{sender} on {topic} for scan_timeout {timeout:g} s: "
                f"{problem or 'check the sensor'}"
            )

    def forget_marks(self) -> None:
        """They were in another frame, or on another floor. Each sensor must look again."""
        for source, sensor in self._sensors.items():
            self._sensors[source] = Sensor(readings=sensor.readings)
        self.obstacles = NO_POINTS

    def _drop(self, sources: list[Source]) -> None:
        for source in sources:
            del self._sensors[source]
            self._gather()

    def _gather(self) -> None:
        self.obstacles = np.concatenate([NO_POINTS, *(marks.points for marks in self.marks)])
