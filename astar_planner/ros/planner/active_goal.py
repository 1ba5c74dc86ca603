"""Runs the navigator on the node's inputs, and keeps `plan` in step with it."""

import math
import time

from geometry_msgs.msg import PoseStamped
from rclpy.node import Node

from astar_planner.errors import PlanningError
from astar_planner.model.geometry import Pose
from astar_planner.model.path import Path
from astar_planner.planning.planner import Planner
from astar_planner.replanning.goal_tracker import Navigator, State
from astar_planner.ros.convert.messages import to_pose
from astar_planner.ros.planner.diagnostics import Diagnostics
from astar_planner.ros.planner.displays import Displays
from astar_planner.ros.planner.inputs import Inputs
from astar_planner.ros.planner.plan_publisher import PlanPublisher

LONGEST_BLIND_SPELL = 0.1  # seconds for which searches may keep the published path unchecked


class ActiveGoal:
    """`replace` and `cancel` are for the executor's thread, and the rest for the worker's."""

    def __init__(
        self, node: Node, inputs: Inputs, diagnostics: Diagnostics, displays: Displays
    ) -> None:
        self._inputs, self._diagnostics, self._displays = inputs, diagnostics, displays
        self.output, self._navigator = PlanPublisher(node), Navigator(self)
        self._request: tuple[int, PoseStamped | None] = (0, None)
        self._turn, self._owes_answer = 0, False
        self._frame, self._checked_at = inputs.frame, 0.0
        self.search_seconds = 0.0

    @property
    def is_waiting(self) -> bool:
        return self._navigator.state is State.WAITING

    def replace(self, goal: PoseStamped) -> None:
        self._request = self.output.begin_turn(), goal

    def cancel(self) -> None:
        self._request = self.output.begin_turn(), None
        self._withdraw()

    def step(self) -> bool:
        """Returns False if the result was outdated before it could be published."""
        navigator, inputs = self._navigator, self._inputs
        inputs.catch_up()
        self._take_news()
        navigator.step(inputs.now(), inputs.settings)
        inputs.active_turn = self._turn if navigator.is_active else None
        path, is_answer = navigator.path, self._owes_answer and not self.is_waiting
        is_due = is_answer or path is not self.output.shown
        if self._is_overtaken() or (is_due and path and not self._holds(path, navigator.progress)):
            self.guard()
            return False
        if is_due:
            self.output.publish(self._turn, path, inputs.frame)
            self._owes_answer = self._owes_answer and not is_answer
            if path is not None:
                self._diagnostics.note_path(path)
        self._checked_at = time.monotonic()
        self._diagnostics.show(navigator.state, navigator.problem, is_answer)
        return True

    def guard(self) -> None:
        """Call all through any search, so that a long one cannot leave a bad path in use."""
        shown, navigator = self.output.shown, self._navigator
        if shown is None or time.monotonic() < self._checked_at + LONGEST_BLIND_SPELL:
            return
        # The previous goal's path may stay until the new goal is answered, while it is clear.
        is_wanted = shown is navigator.path or self._owes_answer
        first = navigator.progress if navigator.path in (shown, None) else 0
        first = min(first, len(shown.poses) - 1)
        holds = is_wanted and self._holds(shown, first)
        if not holds or self.planner().remaining_cost(shown, first) == math.inf:
            self._withdraw()
        self._checked_at = time.monotonic()

    def fail(self, problem: str) -> None:
        self._withdraw()
        self._navigator.finish(State.FAILED, problem)
        self._owes_answer = False
        self._diagnostics.show(State.FAILED, problem, is_new_goal=True)

    # The navigator's `Situation`

    def planner(self) -> Planner:
        return self._inputs.planner()

    def robot(self) -> Pose:
        return self._inputs.robot()

    def plan(self, start: Pose, goal: Pose) -> Path:
        def cancelled() -> bool:
            self.guard()
            return self._is_overtaken()

        observer, began = self._displays.observer(), time.perf_counter()
        try:
            return self.planner().plan(start, goal, cancelled=cancelled, observer=observer)
        finally:
            self._diagnostics.planning_time = self.search_seconds = time.perf_counter() - began

    def _take_news(self) -> None:
        navigator, inputs = self._navigator, self._inputs
        if inputs.frame != self._frame:
            old_frame, self._frame = self._frame, inputs.frame
            navigator.change_frame(lambda goal: inputs.from_frame(goal, old_frame), inputs.now())
        turn, goal = self._request
        if turn == self._turn:
            return
        self._turn, self._owes_answer = turn, goal is not None
        if goal is None:
            navigator.finish(State.IDLE)
            return
        try:
            to_pose(goal.pose, "the goal")
        except ValueError as error:  # no map or pose is worth waiting for
            navigator.finish(State.FAILED, str(error))
        else:
            navigator.set_goal(lambda: inputs.in_map_frame(goal, "the goal"), inputs.now())

    def _is_overtaken(self) -> bool:
        return self._turn != self.output.turn

    def _holds(self, path: Path, first: int) -> bool:
        """Whether the pose is fresh, and nothing that has come in meanwhile blocks the path."""
        try:
            self.planner(), self.robot()
        except PlanningError:
            return False
        return not self._inputs.news_block(path, first)

    def _withdraw(self) -> None:
        self.output.publish(self.output.turn, None, self._inputs.frame)
