import pytest

from astar_planner import Planner, Settings
from astar_planner.node_settings import ReplanSettings
from astar_planner.replanning.hysteresis import RouteKeeper
from astar_planner.replanning.snapshot import Scene
from support.oracles import least_clearance, steps
from support.worlds import two_doors


class TestRouteKeeper:
    @pytest.fixture(autouse=True)
    def _set_up(self):
        self.planner, self.keeper = Planner(two_doors()), RouteKeeper()

    def ask(self, start, stops=((5, 3, 0),)):
        def plan():
            return self.planner.plan(start, stops[-1], stops[:-1])

        scene = Scene(self.planner.grid, self.planner.settings)
        return self.keeper.route(self.planner, scene, start, list(stops), ReplanSettings(), plan)

    def test_it_keeps_a_route_that_is_only_slightly_worse(self):
        assert self.ask((1, 2.9, 0)).poses[:, 1].min() < 1.5
        kept = self.ask((1, 3.1, 0))
        assert kept.poses[:, 1].min() < 1.5
        assert tuple(kept.poses[0, :2]) == (1, 3.1)
        assert steps(kept.poses).max() <= 0.05
        assert least_clearance(two_doors(), kept.poses) >= 0.22

    @pytest.mark.parametrize(
        ("settings", "x"), [({"smooth": False}, 1), ({"connectivity": 4}, 1), ({}, 2.72)]
    )
    def test_it_keeps_one_on_any_settings_and_from_inside_the_margin(self, settings, x):
        self.planner.update_settings(Settings(**settings))
        routes = [self.ask((x, 3 + 0.08 * side, 0)).poses for side in (-1, 1, -1, 1)]
        assert all(poses[:, 1].min() < 1.5 for poses in routes)
        assert all(0 < steps(poses).min() <= steps(poses).max() <= 0.05 for poses in routes)

    def test_it_can_be_asked_from_the_end_of_its_last_answer(self):
        goal = [(2.85, 3.01, 0.5)]
        end = self.ask((1, 1, 0), goal).poses[-1]
        assert self.ask(tuple(end), goal).poses.tolist() == [end.tolist()]

    def test_it_does_not_visit_a_via_point_that_was_dropped(self):
        self.ask((1, 1, 0), [(1.5, 3, 0), (1, 5, 0)])
        assert self.ask((1, 1, 0), [(1, 5, 0)]).length == pytest.approx(4)

    def test_it_drops_a_blocked_or_clearly_worse_route(self):
        goal = [(5, 1, 0)]
        self.ask((1, 1, 0), goal)
        self.planner.update_map(two_doors(lower=False))
        assert self.ask((1, 1, 0), goal).length > 8
        self.planner.update_map(two_doors())
        assert self.ask((1, 1, 0), goal).length < 4.1

    def test_it_never_skips_a_via_point(self):
        stops = [(2, 2, 0), (1, 5, 0)]
        first = self.ask((1, 1, 0), stops)
        for index in (first.via_indices[0] - 3, first.via_indices[0] + 9):
            path = self.ask(tuple(first.poses[index]), stops)
            assert path.poses[path.via_indices[0], :2] == pytest.approx([2, 2])
