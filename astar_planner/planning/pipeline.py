"""One plan from beginning to end, for every robot."""

from collections.abc import Sequence

from astar_planner.errors import NoPathError, PlanningError
from astar_planner.legs.disc.planner import DiscLegPlanner
from astar_planner.legs.leg import LegPlanner, check_pose_count
from astar_planner.legs.query import Query
from astar_planner.legs.shaped.planner import PoseLegPlanner
from astar_planner.model.geometry import Stop
from astar_planner.model.path import Path
from astar_planner.planning.assembly import assemble
from astar_planner.planning.itinerary import in_leg, itinerary_of


def plan(query: Query, start: Stop, stops: Sequence[Stop]) -> Path:
    """The last of the `stops` is the goal."""
    query.world.catch_up()
    itinerary = itinerary_of(query, start, stops)
    waypoints = [itinerary.waypoints[index] for index in itinerary.visited]
    planner_type = PoseLegPlanner if query.world.settings.is_shaped else DiscLegPlanner
    leg_planner: LegPlanner = planner_type(query, waypoints[0])

    pose_count = 1
    for number, target in enumerate(waypoints[1:], 1):
        try:
            pose_count += leg_planner.add_leg(target)
        except PlanningError as error:
            if isinstance(error, NoPathError) and error.place is None:
                error.place = query.world.grid.to_world(*target.point)
            raise in_leg(error, itinerary.visited[number], len(stops)) from None
        check_pose_count(pose_count)
    return assemble(query, itinerary, leg_planner.finish())
