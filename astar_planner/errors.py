"""One exception for each way in which a request can fail."""


class MapError(ValueError):
    """A map, mask or route graph cannot be used."""


class PlanningError(Exception):
    """A well-formed request has no answer. `place` is the (x, y) that this is about, if any."""

    def __init__(self, message: str = "", place: tuple[float, float] | None = None) -> None:
        super().__init__(message)
        self.place = place
        self.leg = 0  # the one that failed, counted from 1, if it is known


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


class NoProgressError(PlanningError):
    """The robot has a path, and does not follow it."""


class MapChangedError(PlanningError):
    """Another map has replaced the one that the goal was on."""


class InputError(PlanningError):
    """Something that the node depends on is missing, stale or refused."""


class TransformError(InputError):
    """The robot's pose, or a transform between two frames, is missing or stale."""


class NoMapError(InputError):
    """No map has arrived yet."""
