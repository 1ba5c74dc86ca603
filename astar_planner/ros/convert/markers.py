"""Lanes, zones and the robot's body as RViz markers."""

from itertools import islice

import numpy as np
from geometry_msgs.msg import Point
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import Marker, MarkerArray

from astar_planner.model.arrays import WorldPoints
from astar_planner.model.path import Path
from astar_planner.model.zones import Zones
from astar_planner.search.route_graph import RouteGraph

# More would be slow to send and to draw.
MOST_LANES = 20_000
MOST_ZONES = 2000
MOST_BODIES = 60
ZONE_ARROW_SPACING = 1.5
BODY_SPACING = 0.5  # metres, or radians in a turn on the spot
ARROWHEAD = 0.2
TEAL = ColorRGBA(g=0.6, b=0.5, a=1.0)
BLUE = ColorRGBA(r=0.1, g=0.4, b=0.85, a=0.7)
ORANGE = ColorRGBA(r=0.9, g=0.5, a=1.0)


def lane_markers(graph: RouteGraph | None, header: Header) -> MarkerArray:
    if graph is None or graph.points is None:
        return _nothing(header)
    tails = graph.points[graph.sources[:MOST_LANES]]
    heads = graph.points[graph.targets[:MOST_LANES]]
    lanes = _marker(header, "lanes", Marker.LINE_LIST, 0.03, TEAL, _arrows(tails, heads, 0.6))
    nodes = _marker(header, "nodes", Marker.SPHERE_LIST, 0.15, TEAL, graph.points[:MOST_LANES])
    return MarkerArray(markers=[lanes, nodes])


def zone_markers(zones: Zones | None, header: Header) -> MarkerArray:
    shown = list(islice(zones or (), MOST_ZONES))
    if not shown:
        return _nothing(header)
    lines = [_outline(ring) for zone in shown for ring in zone.rings]
    for zone in shown:
        if zone.direction is not None:
            places = zone.arrow_places(ZONE_ARROW_SPACING, MOST_LANES // len(shown))
            half = ARROWHEAD * 1.5 * np.array([np.cos(zone.direction), np.sin(zone.direction)])
            lines.append(_arrows(places - half, places + half, 1.0).reshape(-1, 2))
    marker = _marker(header, "zones", Marker.LINE_LIST, 0.03, ORANGE, np.concatenate(lines))
    return MarkerArray(markers=[marker])


def body_markers(polygon: WorldPoints | None, path: Path | None, header: Header) -> MarkerArray:
    if polygon is None or path is None:
        return _nothing(header)
    # As x + iy, so that a product turns the outline.
    places = path.poses[:, :2] @ (1, 1j)
    headings = np.exp(1j * path.poses[:, 2])
    along = np.append(0, (np.abs(np.diff(places)) + np.abs(np.diff(headings))).cumsum())
    count = min(int(along[-1] / BODY_SPACING) + 2, MOST_BODIES)
    shown = along.searchsorted(np.linspace(0, along[-1], count))
    edges = _outline(polygon) @ (1, 1j)
    lines = (places[shown, None] + headings[shown, None] * edges).view(float)
    return MarkerArray(markers=[_marker(header, "body", Marker.LINE_LIST, 0.015, BLUE, lines)])


def _outline(ring: WorldPoints) -> WorldPoints:
    return np.column_stack([ring, np.roll(ring, -1, axis=0)]).reshape(-1, 2)


def _arrows(tails: WorldPoints, heads: WorldPoints, share: float) -> WorldPoints:
    """Pairs of points for lines with an arrowhead at that `share` of their length."""
    along = (heads - tails) / np.hypot(*(heads - tails).T).clip(1e-9)[:, None] * ARROWHEAD
    across = along[:, ::-1] * (0.5, -0.5)
    tips = tails + share * (heads - tails)
    return np.stack([tails, heads, tips, tips - along + across, tips, tips - along - across], 1)


def _marker(
    header: Header, name: str, kind: int, size: float, colour: ColorRGBA, points: WorldPoints
) -> Marker:
    marker = Marker(header=header, ns=name, type=kind, color=colour)
    marker.scale.x = marker.scale.y = marker.scale.z = size
    marker.points = [Point(x=x, y=y) for x, y in points.reshape(-1, 2).tolist()]
    return marker


def _nothing(header: Header) -> MarkerArray:
    return MarkerArray(markers=[Marker(header=header, action=Marker.DELETEALL)])
