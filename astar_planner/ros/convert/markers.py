"""RViz markers: their shapes and colours, and those for lanes, zones and a path."""

from itertools import islice

import numpy as np
from geometry_msgs.msg import Point
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import Marker, MarkerArray

from astar_planner.model.arrays import WorldPoints
from astar_planner.model.outlines import drawn_outline, placed, poses_to_draw
from astar_planner.model.path import Path, step_gears
from astar_planner.model.zones import Zones
from astar_planner.search.route_graph import RouteGraph
from astar_planner.settings import Settings

# More would be slow to send and to draw.
MOST_LANES = 20_000
MOST_ZONES = 2000
ZONE_ARROW_SPACING = 1.5
ARROWHEAD = 0.2
TEAL = ColorRGBA(g=0.6, b=0.5, a=1.0)
BLUE = ColorRGBA(r=0.09, g=0.39, b=0.84, a=1.0)
PALE_BLUE = ColorRGBA(r=0.09, g=0.39, b=0.84, a=0.4)
PURPLE = ColorRGBA(r=0.75, g=0.15, b=0.8, a=1.0)
ORANGE = ColorRGBA(r=0.9, g=0.5, a=1.0)
# Heights in metres, which decide what covers what. The path lies at 0.02.
ON_THE_FLOOR = 0.01
OVER_THE_PATH = 0.04


def marker_array(markers: list[Marker], header: Header) -> MarkerArray:
    """An empty list removes what was shown before."""
    for number, marker in enumerate(markers):
        marker.header = header
        marker.id = number
    return MarkerArray(markers=markers or [Marker(header=header, action=Marker.DELETEALL)])


def lane_markers(graph: RouteGraph | None, pixel: float) -> list[Marker]:
    """Here and below, `pixel` is the size of one in metres."""
    if graph is None or graph.points is None:
        return []
    tails = graph.points[graph.sources[:MOST_LANES]]
    heads = graph.points[graph.targets[:MOST_LANES]]
    return [
        drawn("lanes", arrows(tails, heads, 0.6), 1.5 * pixel, TEAL),
        drawn("nodes", graph.points[:MOST_LANES], 6 * pixel, TEAL, kind=Marker.SPHERE_LIST),
    ]


def zone_markers(zones: Zones | None, pixel: float) -> list[Marker]:
    shown = list(islice(zones or (), MOST_ZONES))
    lines = [edges(ring) for zone in shown for ring in zone.rings]
    for zone in shown:
        if zone.direction is not None:
            places = zone.arrow_places(ZONE_ARROW_SPACING, MOST_LANES // len(shown))
            half = ARROWHEAD * 1.5 * np.array([np.cos(zone.direction), np.sin(zone.direction)])
            lines.append(arrows(places - half, places + half, 1.0))
    return [drawn("zones", np.concatenate(lines), 1.5 * pixel, ORANGE)] if lines else []


def drive_markers(path: Path | None, settings: Settings, pixel: float) -> list[Marker]:
    """The body along the path, and the steps that are driven in reverse."""
    if path is None or not settings.is_shaped:
        return []
    poses = path.poses
    shown = poses[np.r_[0, poses_to_draw(settings, poses, 20 * pixel), -1]]
    steps = np.stack([poses[:-1, :2], poses[1:, :2]], axis=1)[step_gears(poses) < 0]
    return [
        drawn("body", placed(edges(drawn_outline(settings)), shown), pixel, PALE_BLUE),
        drawn("reversing", steps, 6 * pixel, PURPLE, OVER_THE_PATH),
    ]


def drawn(
    name: str,
    points: WorldPoints,
    width: float,
    colour: ColorRGBA,
    height: float = ON_THE_FLOOR,
    kind: int = Marker.LINE_LIST,
) -> Marker:
    marker = Marker(ns=name, type=kind, color=colour)
    marker.scale.x = marker.scale.y = marker.scale.z = width
    marker.points = [Point(x=x, y=y, z=height) for x, y in points.reshape(-1, 2).tolist()]
    if not marker.points:
        marker.action = Marker.DELETE
    return marker


def edges(ring: WorldPoints) -> WorldPoints:
    """Pairs of points."""
    return np.column_stack([ring, np.roll(ring, -1, axis=0)]).reshape(-1, 2)


def arrows(
    tails: WorldPoints, heads: WorldPoints, share: float, head: float = ARROWHEAD
) -> WorldPoints:
    """Pairs of points for lines with an arrowhead at that `share` of their length."""
    along = (heads - tails) / np.hypot(*(heads - tails).T).clip(1e-9)[:, None] * head
    across = along[:, ::-1] * (0.5, -0.5)
    tips = tails + share * (heads - tails)
    ends = [tails, heads, tips, tips - along + across, tips, tips - along - across]
    return np.stack(ends, axis=1).reshape(-1, 2)
