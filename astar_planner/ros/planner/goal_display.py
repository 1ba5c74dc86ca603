"""`~/markers`: the robot, its goal and waypoints, the state in words, and where a goal failed."""

import textwrap
import time
from contextlib import suppress
from typing import NamedTuple

import numpy as np
from rclpy.node import Node
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import Marker, MarkerArray

from astar_planner.errors import PlanningError, TransformError
from astar_planner.formats.rviz import MAP_WIDTH, View, view_of
from astar_planner.model.geometry import Point, Stop
from astar_planner.model.outlines import CIRCLE, drawn_outline, placed
from astar_planner.replanning.goal import FramedPose, State
from astar_planner.replanning.sensing.snapshot import Snapshot
from astar_planner.ros.convert.markers import BLUE, ORANGE, arrows, drawn, edges, marker_array
from astar_planner.ros.io.qos import LATCHED
from astar_planner.ros.planner.diagnostics import Diagnostics
from astar_planner.settings import Settings

PERIOD = 0.1  # seconds; less moves the robot more smoothly, for more CPU time
UNWATCHED_PERIOD = 1.0  # for a subscriber's first message
MOST_WAYPOINTS = 50
LETTER = 22  # pixels
LINE_LENGTH = 100  # letters
MOST_LINES = 5
HEIGHT = 0.06  # metres, over every other marker
GREEN = ColorRGBA(r=0.08, g=0.6, b=0.29, a=1.0)
RED = ColorRGBA(r=0.8, g=0.1, b=0.15, a=1.0)
WHITE = ColorRGBA(r=1.0, g=1.0, b=1.0, a=1.0)
INK = ColorRGBA(r=0.13, g=0.15, b=0.18, a=1.0)


class Sight(NamedTuple):
    """All that is drawn. It is sent again only when this changes."""

    frame: str
    view: View
    settings: Settings
    robot: Stop | None
    goal: Stop | None
    waypoints: list[tuple[str, Stop | None, ColorRGBA]]  # with their labels
    caption: str
    is_error: bool
    failures: list[Point]


class GoalDisplay:
    def __init__(self, node: Node, diagnostics: Diagnostics) -> None:
        self._publisher = node.create_publisher(MarkerArray, "~/markers", LATCHED)
        self._diagnostics = diagnostics
        self._shown: Sight | None = None
        self._looked_at = 0.0

    def refresh(self, snapshot: Snapshot, next_waypoints: tuple[FramedPose, ...]) -> None:
        period = PERIOD if self._publisher.get_subscription_count() else UNWATCHED_PERIOD
        if time.monotonic() < self._looked_at + period:
            return
        self._looked_at = time.monotonic()
        if (sight := self._sight(snapshot, next_waypoints)) != self._shown:
            self._shown = sight
            # With no stamp, RViz uses the latest transform.
            array = marker_array(_markers(sight), Header(frame_id=sight.frame))
            array.markers.insert(0, Marker(action=Marker.DELETEALL))
            self._publisher.publish(array)

    def _sight(self, snapshot: Snapshot, next_waypoints: tuple[FramedPose, ...]) -> Sight:
        def on_map(stop: FramedPose) -> Stop | None:
            with suppress(TransformError):
                return snapshot.in_map_frame(*stop)
            return None

        status = self._diagnostics.shown
        details = self._diagnostics.details
        robot = None
        try:
            robot = tuple(round(value, 3) for value in snapshot.robot())
        except TransformError as error:
            details = details or [str(error)]
        heading = status.state.value
        if status.state is State.FOLLOWING:
            heading += f", {status.distance_remaining:.1f} m to go"
        if status.goal_offset:
            heading += f", ending {status.goal_offset:.2f} m from the goal"

        ahead = list(zip(status.waypoint_numbers, status.stops, strict=False))[:MOST_WAYPOINTS]
        clicked = list(enumerate(next_waypoints, 1))[-MOST_WAYPOINTS:]
        skipped = status.skipped[-MOST_WAYPOINTS:]
        errors = status.error, *(each.error for each in skipped)
        return Sight(
            frame=snapshot.frame,
            view=view_of(snapshot.scene.grid) if snapshot.scene else View(),
            settings=snapshot.settings,
            robot=robot,
            goal=on_map(status.stops[-1]) if status.stops else None,
            waypoints=[
                *((str(number), on_map(stop), BLUE) for number, stop in ahead),
                *((str(number), on_map(stop), ORANGE) for number, stop in clicked),
                *((str(each.number), each.stop, RED) for each in skipped),
            ],
            caption=f"{heading}: {'; '.join(details)}" if details else heading,
            is_error=self._diagnostics.is_error,
            failures=[
                each.place for each in errors if isinstance(each, PlanningError) and each.place
            ],
        )


def _markers(sight: Sight) -> list[Marker]:
    pixel = sight.view.pixel
    markers = _caption(sight)
    for name, pose, colour in (("robot", sight.robot, INK), ("goal", sight.goal, GREEN)):
        if pose is not None:
            markers += _body(name, pose, sight, colour)
    for label, stop, colour in sight.waypoints:
        if stop is not None:
            dot = np.array([stop[:2]])
            markers.append(drawn("waypoints", dot, 13 * pixel, colour, HEIGHT, Marker.SPHERE_LIST))
            beside = stop[0] + 16 * pixel, stop[1] + 18 * pixel
            markers.append(_text("waypoints", label, beside, pixel, INK))
    for place in sight.failures:
        ring = drawn("failure", edges(28 * pixel * CIRCLE), 4 * pixel, RED, HEIGHT)
        ring.pose.position.x, ring.pose.position.y = map(float, place)
        markers.append(ring)
    return markers


def _caption(sight: Sight) -> list[Marker]:
    """Above the map, on a band that hides any unknown border."""
    pixel = sight.view.pixel
    lines = textwrap.wrap(sight.caption, LINE_LENGTH, max_lines=MOST_LINES)
    height = (len(lines) + 0.7) * LETTER * pixel
    x, y = sight.view.caption
    y += height / 2
    ends = (x, y) + np.array([[-0.5, 0], [0.5, 0]]) * MAP_WIDTH * pixel
    return [
        _text("status", "\n".join(lines), (x, y), pixel, WHITE),
        drawn("status", ends, height, RED if sight.is_error else INK),
    ]


def _body(name: str, pose: Stop, sight: Sight, colour: ColorRGBA) -> list[Marker]:
    """The true outline, and an arrow that can be seen however small that is."""
    pixel = sight.view.pixel
    outline = drawn_outline(sight.settings)
    tip = max(outline[:, 0].max(), 22 * pixel)
    arrow = arrows(np.zeros((1, 2)), np.array([[tip, 0]]), 1.0, head=8 * pixel)
    return [
        drawn(name, placed(lines, np.array([pose])), 2.5 * pixel, colour, HEIGHT)
        for lines in (edges(outline), arrow)
    ]


def _text(name: str, text: str, middle: Point, pixel: float, colour: ColorRGBA) -> Marker:
    marker = Marker(ns=name, type=Marker.TEXT_VIEW_FACING, text=text, color=colour)
    marker.pose.position.x, marker.pose.position.y = middle
    marker.pose.position.z = HEIGHT
    marker.scale.z = LETTER * pixel
    marker.scale.x = 0.55 * marker.scale.z  # of a space, which RViz would make a metre wide
    return marker
