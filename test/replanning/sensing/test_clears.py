"""No plan rests on a costmap that Nav2 has reset, or on one from before a clear that came first."""

import math
import random
from collections import deque

import numpy as np
import pytest

from astar_planner import GridMap, Planner
from astar_planner.errors import InputError
from astar_planner.replanning.sensing.clears import shows_walls
from astar_planner.replanning.sensing.feeds import GridFeed
from support.oracles import least_clearance
from support.supervising import Rig
from support.worlds import two_doors

UNKNOWN, FREE = -1, 0
TIMEOUT = 5.0


def blank_like(grid, value):
    return GridMap(np.full(grid.shape, value), grid.resolution, grid.origin)


class Nav2:
    """Its costmap's loop and clear services, one step at a time, with messages that take time.

    The first cell is a wall. The origin of a costmap counts the clears before its update began.
    """

    def __init__(self, feed, reset_value):
        self.feed = feed
        self.reset_value = reset_value
        self.now = 0.0
        self.has_pose = True
        self.cells = [100, 0]
        self.clears_done = self.clears_shown = 0
        self.asked, self.answers, self.topics = deque(), deque(), deque()
        self.asked_at = []
        self._loop = self._run()
        self._is_updating = False

    def _run(self):
        while True:
            if self.has_pose:
                self._is_updating, seen = True, self.clears_done
                yield
                self._is_updating, self.cells, self.clears_shown = False, [100, 0], seen
                yield
                self.topics.append(None)  # the footprint
            yield
            self.topics.append((GridMap([self.cells], 1.0, (self.clears_shown, 0, 0)), self.now))
            yield

    def advance(self):
        next(self._loop)

    def ask(self, is_entire):
        self.asked.append(self.feed.clears.begin(self.now, is_entire))
        self.asked_at.append(self.now)

    def clear(self):
        if self.asked and not (self.asked[0].is_entire and self._is_updating):
            if self.asked[0].is_entire:
                self.cells = [self.reset_value] * 2
            self.clears_done += 1
            self.answers.append(self.asked.popleft())

    def answer(self):
        if self.answers:
            self.answers.popleft().done_by = self.now

    def deliver(self):
        if not self.topics:
            return
        if message := self.topics.popleft():
            grid, stamp = message
            self.feed.accept(grid, "map", self.now, stamp=stamp)
        else:
            self.feed.clears.note_update()


@pytest.fixture
def feed():
    feed = GridFeed("costmap")
    feed.expect(costmap_timeout=TIMEOUT)
    return feed


@pytest.mark.parametrize("reset_value", [UNKNOWN, FREE])
@pytest.mark.parametrize("seed", range(5))
def test_any_order_of_clears_updates_and_messages(feed, seed, reset_value):
    rng, nav2 = random.Random(seed), Nav2(feed, reset_value)
    steps = nav2.advance, nav2.clear, nav2.answer, nav2.deliver
    resets_sent = 0
    for step in range(10_000):
        nav2.now += 0.001
        is_busy = step < 9_000
        if is_busy and rng.random() < 0.04:
            nav2.ask(is_entire=rng.random() < 0.7)
        if rng.random() < 0.02:
            nav2.has_pose = not is_busy or rng.random() < 0.7
        rng.choice(steps)()
        if feed.grid is not None:
            resets_sent += feed.newest.occupancy[0, 0] != 100
            assert feed.grid.occupancy[0, 0] == 100
            said_to_be_shown = np.searchsorted(nav2.asked_at, feed.clear_pending_since)
            assert feed.grid.origin[0] >= said_to_be_shown
    assert resets_sent
    assert feed.clear_pending_since == math.inf


def publish(feed, cells, now, is_updated=True, **options):
    if is_updated:
        feed.clears.note_update()
    feed.accept(GridMap([cells]), "map", now, stamp=now, **options)


def test_the_first_update_after_an_entire_clear_is_enough(feed):
    feed.clears.begin(0, is_entire=True).done_by = 0.1
    publish(feed, [100, 0], 1)
    assert feed.clear_pending_since == math.inf


@pytest.mark.parametrize("value", [UNKNOWN, FREE])
def test_a_costmap_that_really_is_empty_is_used_and_then_costs_no_wait(feed, value):
    publish(feed, [100, 0], 0)
    publish(feed, [value, value], 1)
    assert feed.grid.occupancy.max() == 100
    for now in (2, 3, 4):
        publish(feed, [value, value], now)
        assert (feed.grid.occupancy.max(), feed.clear_pending_since) == (value, math.inf)


@pytest.mark.parametrize("cells", [[0, 0, 0, 0], [-1, -1, -1, -1], [100, 0, 0, 0]])
def test_a_costmap_that_lacks_the_static_walls_is_never_used(feed, cells):
    walls = [100, 0, 100, 0]
    feed.vouch = lambda grid, is_blank: shows_walls(grid, GridMap([walls]), is_blank)
    for now in range(4):
        publish(feed, cells, now)
        assert feed.grid is None
    publish(feed, walls, 4)
    assert feed.clear_pending_since == math.inf
    for now in range(5, 9):
        publish(feed, cells, now)
        assert (feed.grid.occupancy.tolist(), feed.clear_pending_since) == ([walls], 5)


def test_a_patch_of_a_reset_costmap_erases_no_wall(feed):
    publish(feed, [100, 0, 100], 0)
    feed.clears.begin(0.5, is_entire=True).done_by = 0.6
    publish(feed, [0, 0, 100], 1, patch=np.zeros(2))
    assert feed.grid.occupancy.tolist() == [[100, 0, 100]]


@pytest.mark.parametrize("value", [100, 99, 40])
def test_a_patch_that_is_all_obstacle_is_no_reset(feed, value):
    publish(feed, [100, 0, 0], 0)
    publish(feed, [100, value, value], 1, patch=np.full(2, value))
    assert feed.grid.occupancy.tolist() == [[100, value, value]]
    assert feed.clear_pending_since == math.inf


def test_a_reset_costmap_that_is_never_updated_becomes_a_fault(feed):
    publish(feed, [100, 0], 0)
    for now in range(1, 8):
        publish(feed, [0, 0], now, is_updated=False)
    assert feed.grid.occupancy.max() == 100
    with pytest.raises(InputError, match="cleared, and not updated within costmap_timeout"):
        feed.check(7)


def test_a_clear_whose_answer_is_lost_is_not_waited_for_for_ever(feed):
    feed.clears.begin(0, is_entire=True)
    publish(feed, [100, 0], 6)
    with pytest.raises(InputError, match="cleared"):
        feed.check(6)
    publish(feed, [100, 0], 7)
    feed.check(7)


@pytest.mark.parametrize("reset_value", [UNKNOWN, FREE])
def test_a_goal_after_a_clear_waits_and_is_planned_on_the_cleared_costmap(reset_value):
    with_a_ghost, cleared = (Planner(two_doors(lower=x)).costmap() for x in (False, True))
    rig = Rig(with_a_ghost, goal=None, map_is_costmap=True, allow_unknown=True)
    rig.inputs.map.clears.begin(rig.now, is_entire=True).done_by = -1
    assert rig.send((5, 1.5, 0)) is None
    assert (rig.step(0.5, blank_like(cleared, reset_value)), rig.state) == (None, "waiting")
    path = rig.step(0.5, cleared)
    assert path.length < 4.5
    assert least_clearance(two_doors(), path.poses) >= 0.22


def test_the_path_in_use_outlasts_a_clear():
    costmap = Planner(two_doors(lower=False)).costmap()
    rig = Rig(costmap, map_is_costmap=True, allow_unknown=True)
    first = rig.path
    for grid in (blank_like(costmap, FREE), costmap):
        assert rig.step(1, grid) is first
