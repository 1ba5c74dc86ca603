from dataclasses import replace

import numpy as np
import pytest

import astar_planner as ap
from astar_planner import Planner, Settings, load_map
from support import oracles
from support.oracles import least_clearance, steps, turns
from support.shared import SHARED, shared
from support.worlds import (
    PLAIN,
    connected_pairs,
    drawn,
    random_map,
    random_settings,
    room,
    serpentine,
)

WALL = room((0, 0, 6, 1))
REAL_MAPS = [
    "nav2/depot",
    "nav2/warehouse",
    "nav2/tb3_sandbox",
    "willow/willow-2010-02-18-0.10",
    "stata_basement_yaw/stata_basement",
    "levine_lobby_ascii/levinelobby",
]


@pytest.mark.parametrize("seed", [*range(120), 552, 741, 1083])
def test_every_path_keeps_the_promises(seed):
    rng = np.random.default_rng(seed)
    grid = random_map(rng)
    settings = random_settings(
        rng,
        smooth=rng.random() < 0.8,
        connectivity=8 if seed % 10 else 4,
        path_spacing=rng.choice([0.02, 0.05, 0.05, 0.4]),
    )
    planner, threshold = Planner(grid, settings), 100 if settings.map_is_costmap else 51
    grey = not settings.allow_unknown
    for _ in range(10):
        ends = rng.random((2, 2)) * grid.shape[::-1]
        if rng.random() < 0.3:  # on corners, edges and centres
            ends = (np.floor(2 * ends) / 2).clip(0.5)
        start, goal = (grid.to_world(*end) for end in ends)
        try:
            path = planner.plan(start, (*goal, 1.0))
        except ap.PlanningError:
            cells = [grid.cell_at(*end) for end in (start, goal)]
            regions = {planner.regions()[cell] for cell in cells}
            room_at_ends = oracles.distances_to_walls(grid, [start, goal], threshold, grey).min()
            is_roomy = room_at_ends > settings.robot_radius + grid.resolution
            assert not (is_roomy and len(regions) == 1 and 0 not in regions)
            continue
        poses, clear = path.poses, path.poses[path.clear_from :]
        least = max(settings.robot_radius - 1e-9, 1e-9)
        assert least_clearance(grid, clear, threshold, grey) >= least
        assert (
            least_clearance(grid, poses, threshold)
            >= min(settings.robot_radius, least_clearance(grid, poses[:1], threshold)) - 1e-5
        )
        under = oracles.values_under(grid, grid.occupancy, oracles.densified(clear, 7)[1:-1])
        assert settings.allow_unknown or (under >= 0).all()
        assert steps(poses[: path.clear_from + 1]).sum() <= settings.start_tolerance + 1e-9
        assert tuple(poses[0, :2]) == start
        assert np.hypot(*(poses[-1, :2] - goal)) == pytest.approx(path.goal_offset, abs=1e-9)
        assert path.goal_offset <= settings.goal_tolerance
        assert poses[-1, 2] == 1.0
        assert ((steps(poses) > 1e-9) & (steps(poses) <= settings.path_spacing)).all()
        assert steps(poses).sum() == pytest.approx(path.length, abs=1e-6)
        ahead = np.diff(poses[:, 0] + 1j * poses[:, 1])
        assert np.abs(np.angle(ahead / np.exp(1j * poses[:-1, 2]))).max(initial=0) < 1e-4
        assert np.isfinite(planner.remaining_cost(path))


@pytest.mark.parametrize("name", REAL_MAPS)
@pytest.mark.compiled
def test_paths_on_real_maps_are_smooth_cheap_and_even(name):
    grid = load_map(shared(f"maps/{name}.yaml"))
    planner, sharpest, evenness = Planner(grid), [], []
    for start, goal in connected_pairs(planner, np.random.default_rng(7), 40):
        found = planner.search(start, goal)
        poses = planner.plan(grid.centre_of(start), grid.centre_of(goal)).poses
        grid_path = np.column_stack(grid.centre_of(found.cells.T))
        assert oracles.cost_along(grid, planner.cell_costs, poses) <= 1.02 * found.cost
        bought = min(planner.clearance(ap.Path(grid_path, 0)), 0.7)
        assert planner.clearance(ap.Path(poses, 0)) >= max(bought - 0.15, 0.22)
        sharpest.append(turns(poses).max(initial=0))
        evenness.append(steps(poses).min() / steps(poses).max())
    assert np.quantile(sharpest, 0.9) <= 20
    assert np.quantile(evenness, 0.1) > 0.9


@pytest.mark.parametrize("seed", range(30))
def test_smoothing_costs_at_most_two_percent_at_any_setting(seed):
    rng = np.random.default_rng(seed)
    grid = random_map(rng)
    settings = random_settings(
        rng, robot_radius=0.061, cost_travel_multiplier=10, path_spacing=rng.choice([0.05, 0.25])
    )
    planner = Planner(grid, settings)
    for start, goal in connected_pairs(planner, rng, 8):
        path = planner.plan(grid.centre_of(start), grid.centre_of(goal))
        assert planner.remaining_cost(path) <= 1.02 * planner.search(start, goal).cost + 1e-9


@pytest.mark.parametrize("value", [-1, 55])
def test_a_slit_in_a_grey_or_faint_wall_is_no_door(value):
    grid = room((2.9, 0, 3.1, 2.9, value), (2.9, 1, 3.1, 1.05, 0))
    planner = Planner(grid)
    path = planner.plan((1, 1.025), (5, 1.025))
    assert path.poses[:, 1].max() > 3.1
    expected = least_clearance(grid, path.poses, unknown=True)
    assert 0.22 <= planner.clearance(path) == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("name", sorted(SHARED.glob("maps/*/*.yaml")), ids=lambda file: file.stem)
@pytest.mark.compiled
@pytest.mark.slow
def test_no_path_on_a_public_map_nears_a_wall_an_unknown_cell_or_the_edge(name):
    grid = load_map(name)
    planner = Planner(grid)
    trips = connected_pairs(planner, np.random.default_rng(0), 30)
    paths = [planner.plan(*map(grid.centre_of, trip)) for trip in trips]
    points = np.concatenate([oracles.densified(path.poses, 4) for path in paths])
    assert oracles.distances_to_walls(grid, points, unknown=True).min() >= 0.22 - 1e-9


def test_an_escape_from_a_mark_gets_no_closer_to_a_wall():
    rng, grid = np.random.default_rng(0), room((0, 0, 3, 1))
    planner = Planner(grid)
    for start in rng.uniform((2.7, 1.22), (3.1, 1.26), (12, 2)):
        planner.update_obstacles(start + rng.uniform((-0.2, 0.06), (0.1, 0.15), (2, 2)))
        assert least_clearance(grid, planner.plan(start, (5, 2)).poses) >= 0.22 - 1e-6


@pytest.mark.parametrize("via", [[(3.1, 3), (np.float32(3.1), 3)], [(1 - 1e-7, 3)], [(5.0001, 3)]])
def test_points_that_differ_only_by_rounding_are_one(via):
    assert np.abs(Planner(room()).plan((1, 3), (5, 3), via=via).poses[:, 2]).max() < 1e-3


@pytest.mark.compiled
def test_smoothing_a_very_long_path_keeps_checking_the_deadline():
    searched, asked = [], []
    planner = Planner(serpentine(1000), replace(PLAIN, path_spacing=1, max_planning_time=600))
    planner.plan(
        (0.5, 0.5), (0.5, 998.5), observer=searched.append, cancelled=lambda: asked.extend(searched)
    )
    assert len(asked) > 50


def test_a_cancel_is_heard_after_the_search_too():
    searched = []
    with pytest.raises(ap.PlanningCancelledError):
        Planner(WALL).plan((1, 2), (5, 3), observer=searched.append, cancelled=lambda: searched)


@pytest.mark.compiled
def test_the_clearance_of_a_path_with_very_long_steps():
    planner = Planner(serpentine(1500), replace(PLAIN, path_spacing=100, smooth=False))
    corners = planner.plan((0.5, 0.5), (0.5, 1498.5)).poses
    corners = corners[np.isin(corners[:, 0], (0.5, 1499.5))]
    assert planner.clearance(ap.Path(corners, 0)) == pytest.approx(0.5)


def test_an_empty_room_gives_a_straight_even_line():
    path = Planner(room(), Settings(inflation_radius=0)).plan((0.313, 0.271), (5.52, 2.96))
    assert turns(path.poses).max() < 1e-6
    assert np.ptp(steps(path.poses)) < 1e-9
    assert path.poses[-1] == pytest.approx([5.52, 2.96, np.arctan2(2.689, 5.207)])


def test_the_path_keeps_away_from_a_corner_when_there_is_room():
    grid = room((2.5, 0, 3.5, 2))
    path = Planner(grid).plan((1, 1), (5, 1))
    assert Planner(grid).clearance(path) == pytest.approx(least_clearance(grid, path.poses), 1e-3)
    assert least_clearance(grid, path.poses) > 0.6
    shortest = Planner(grid, Settings(cost_travel_multiplier=0)).plan((1, 1), (5, 1))
    assert 0.22 <= least_clearance(grid, shortest.poses) < 0.3


@pytest.mark.parametrize("smooth", [True, False])
@pytest.mark.parametrize("seed", range(5))
@pytest.mark.compiled
def test_there_is_no_hook_at_either_end(smooth, seed):
    rng, planner = np.random.default_rng(seed), Planner(WALL, Settings(smooth=smooth))
    for start, goal in rng.uniform((0.23, 1.222), (5.77, 1.5), (20, 2, 2)):
        assert turns(planner.plan(start, goal).poses).max(initial=0) < (45 if smooth else 91)


def test_four_neighbours_are_never_smoothed_into_diagonals():
    planner = Planner(room((2.5, 0, 3.5, 2)), Settings(connectivity=4))
    moves = np.diff(planner.plan((1.025, 1.025), (5.025, 0.525)).poses[:, :2], axis=0)
    assert np.abs(moves).min(axis=1).max() < 1e-9


@pytest.mark.parametrize("goal", [(2.01, 2.01, 2.0), (2.04, 2.02, 2.0)])
def test_start_and_goal_may_share_a_cell(goal):
    poses = Planner(WALL).plan((2.01, 2.01, 0.0), goal).poses
    assert len(poses) <= 2
    assert tuple(poses[-1]) == goal


def test_the_approach_heading_can_replace_the_goals():
    planner = Planner(room(), Settings(use_final_approach_orientation=True))
    assert planner.plan((1, 1), (1, 3, 0.0)).poses[-1, 2] == pytest.approx(np.pi / 2)


def test_a_robot_parked_at_a_wall_drives_away_from_it():
    path = Planner(WALL).plan((1, 1.05), (5, 1.5))
    way_out = oracles.distances_to_walls(WALL, path.poses[: path.clear_from + 1])
    assert (np.diff(way_out) > 0).all()
    assert way_out[-1] >= 0.22


def test_the_way_out_never_crosses_a_wall():
    trapped = room((0, 1, 6, 1.05), (0, 1.25, 6, 1.3))
    with pytest.raises(ap.StartBlockedError, match="start_tolerance"):
        Planner(trapped).plan((3, 1.1), (3, 3))


def test_a_robot_in_a_tight_doorway_leaves_on_the_goals_side():
    planner = Planner(room((2.95, 0, 3.05, 1.8), (2.95, 2.2, 3.05, 4)))
    assert planner.plan((3, 2), (1, 2)).poses[:, 0].max() == 3
    assert planner.plan((3, 2), (5, 2)).poses[:, 0].min() == 3


def test_a_robot_in_front_of_a_tight_doorway_is_not_sent_through():
    planner = Planner(room((2, 0, 2.05, 1.85), (2, 2.15, 2.05, 4)))
    with pytest.raises(ap.NoPathError, match="too narrow"):
        planner.plan((1.95, 1.91), (3.5, 2))


def test_a_robot_that_has_just_begun_mapping_leaves_its_unknown_patch():
    planner = Planner(room((0.8, 0.8, 1.2, 1.2, -1)))
    assert planner.plan((1, 1), (5, 3)).clear_from > 0
    planner.update_settings(Settings(start_tolerance=0.2))
    with pytest.raises(ap.StartBlockedError, match="allow_unknown"):
        planner.plan((1, 1), (5, 3))


def test_a_start_in_a_wall_always_fails():
    with pytest.raises(ap.StartBlockedError, match="occupied"):
        Planner(WALL, Settings(start_tolerance=5)).plan((3, 0.99), (3, 3))


def test_a_blocked_goal_moves_to_the_nearest_clear_point():
    path = Planner(WALL).plan((1, 3), (4.01, 1.1, 0.5))
    assert path.goal_offset == pytest.approx(0.12, abs=0.005)
    assert path.poses[-1] == pytest.approx([4.01, 1.22, 0.5], abs=0.02)
    with pytest.raises(ap.GoalBlockedError, match=r"robot_radius 0\.22.*goal_tolerance 0"):
        Planner(WALL).plan((1, 3), (4.01, 1.1), goal_tolerance=0)


def test_a_goal_moves_by_less_than_a_cell_on_a_coarse_map():
    path = Planner(drawn("...#"), PLAIN).plan((0.5, 0.5), (3.1, 0.5))
    assert path.goal_offset == pytest.approx(0.1, abs=0.02)


def test_via_points_are_passed_in_order():
    via = [(5, 1.5), (5, 1.5), (1, 3.5, 0.3)]
    path = Planner(WALL).plan((1, 2), (5, 3.5), via=via)
    assert path.poses[list(path.via_indices), :2] == pytest.approx(np.array([v[:2] for v in via]))
    assert 0.04 < steps(path.poses).min() <= steps(path.poses).max() <= 0.05


def test_a_moved_via_point_is_reported():
    path = Planner(WALL).plan((1, 2), (5, 2), via=[(3, 1.1)])
    assert (path.goal_offset, *path.via_offsets) == pytest.approx((0, 0.12), abs=0.005)


def test_a_failure_says_which_leg():
    with pytest.raises(
        ap.GoalBlockedError, match="2 of 3, from via point 1 to via point 2: the via"
    ):
        Planner(WALL).plan((1, 2), (5, 3), via=[(2, 2), (3, 0.2)])


@pytest.mark.parametrize(
    ("door", "explanation"),
    [
        ((2.9, 1, 3.1, 3, -1), r"only through unknown space \(allow_unknown\)"),
        (
            (2.9, 1.8, 3.1, 2.2, 0),
            "every way is too narrow for robot_radius 0.3: the gap .* 0.60 m$",
        ),
        ((2.9, 1.8, 3.1, 2.2, -1), "too narrow.*unknown"),
        ((0, 0, 0, 0), "walls separate"),
    ],
)
def test_a_failure_explains_itself(door, explanation):
    planner = Planner(room((2.9, 0, 3.1, 4), door), Settings(robot_radius=0.3))
    with pytest.raises(ap.NoPathError, match=explanation):
        planner.plan((1, 2), (5, 2))


def test_a_zone_is_never_called_a_wall():
    planner = Planner(room((4, 0, 4.2, 4, -1)), keepout=room((2, 0, 2.2, 4)))
    with pytest.raises(ap.NoPathError, match="only through unknown"):
        planner.plan((1, 2), (5, 2))


def test_a_costmaps_own_margin_is_not_blamed_on_the_radius():
    planner = Planner(room((3, 0, 3.2, 4, 99)), Settings(map_is_costmap=True))
    with pytest.raises(ap.NoPathError, match="costmap's own margin"):
        planner.plan((1, 2), (5, 2))


def test_unknown_space_is_one_setting_for_start_goal_and_transit():
    unknown = room((0, 0, 6, 4, -1), (0, 0, 1, 4, 0))
    with pytest.raises(ap.GoalBlockedError, match="allow_unknown"):
        Planner(unknown).plan((0.5, 2), (5, 2))
    path = Planner(unknown, Settings(allow_unknown=True)).plan((3, 2), (5, 2))
    assert path.length == pytest.approx(2)


@pytest.mark.parametrize(
    ("start", "goal", "error"),
    [
        ((-0.01, 2), (3, 3), ap.StartOutsideMapError),
        ((3, 3), (6.0, 2), ap.GoalOutsideMapError),
        ((3, 3), (1e8, 2), ap.GoalOutsideMapError),
        ((3, 3), (1e300, 2), ValueError),
        ((3, np.nan), (3, 3), ValueError),
        ((3, 3), (3, 3, np.inf), ValueError),
        ((3,), (3, 3), ValueError),
        ("33", (3, 3), ValueError),
    ],
)
def test_bad_points_are_refused(start, goal, error):
    with pytest.raises(error):
        Planner(WALL).plan(start, goal)


def test_a_map_far_from_the_origin_works():
    grid = room((2.5, 0, 3.5, 2), origin=(5e5, 6e6, 0.3))
    planner = Planner(grid)
    path = planner.plan(grid.to_world(20, 20), grid.to_world(100, 20))
    assert least_clearance(grid, path.poses) > 0.6
    assert np.isfinite(planner.remaining_cost(path))


def test_the_same_calls_give_the_same_path():
    grid, settings = room((2.5, 1.5, 3.5, 2.5)), replace(Settings(), robot_radius=0.3)
    first, second = (Planner(grid, settings).plan((1, 2), (5, 2)) for _ in range(2))
    assert np.array_equal(first.poses, second.poses)
