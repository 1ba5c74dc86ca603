"""One exception for each way in which a request can fail."""


class MapError(ValueError):
    """A map, mask or route graph cannot be used."""


class PlanningError(Exception):
    """A well-formed request has no answer."""


class StartOutsideMapError(PlanningError):
    """The start lies beyond the map's edge."""


class GoalOutsideMapError(PlanningError):
    """The goal lies beyond the map's edge."""


class StartBlockedError(PlanningError):
    """The robot cannot leave the place where it starts."""


class GoalBlockedError(PlanningError):
    """The robot does not fit at the goal or near it."""


class NoPathError(PlanningError):
    """Nothing connects the start to the goal."""


class PlanningTimeoutError(PlanningError):
    """`max_planning_time` ran out."""


class PlanningCancelledError(PlanningError):
    """The caller withdrew the request."""


class TransformError(PlanningError):
    """The robot's pose, or a transform between two frames, is missing or stale."""


class NoMapError(PlanningError):
    """No map has arrived yet."""
