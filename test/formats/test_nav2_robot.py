import json

import pytest

from astar_planner.formats.nav2_robot import (
    WANTED,
    Nav2,
    costmap_timeout,
    describe,
    settings_for,
    static_map_name,
)
from astar_planner.node_settings import NodeSettings
from support.running_nav2 import COSTMAP, HYBRID, MPPI, NAVFN, RECTANGLE, disc, padded, server

ROUND = disc(0.22)
ACKERMANN = MPPI | {"motion_model": "Ackermann", "AckermannConstraints.min_turning_r": 0.9}
OMNI = MPPI | {"motion_model": "Omni"}
PURSUIT = {
    "plugin": "nav2_regulated_pure_pursuit_controller::RegulatedPurePursuitController",
    "allow_reversing": False,
    "use_velocity_scaled_lookahead_dist": False,
    "lookahead_dist": 0.8,
    "max_lookahead_dist": 1.2,
}
DWB = {"plugin": "dwb_core::DWBLocalPlanner", "min_vel_x": 0.0, "max_vel_y": 0.0}
SHIM = "nav2_rotation_shim_controller::RotationShimController"
UNKNOWN = {"plugin": "their::OwnController"}


def learn(corners=RECTANGLE, planner=NAVFN, controllers=(MPPI,), planner_id="", **own):
    by_id = dict(zip(("FollowPath", "Other"), controllers, strict=False))
    given = (
        COSTMAP,
        server("planner_plugins", Car=HYBRID, GridBased=planner),
        server("controller_plugins", **by_id),
    )
    nav2 = Nav2(*({n: v for n, v in values.items() if WANTED.fullmatch(n)} for values in given))
    return NodeSettings(**settings_for(nav2, padded(corners), planner_id, own))


def motion(settings):
    return settings.minimum_turning_radius, settings.allow_reversing, settings.allow_sideways


@pytest.mark.parametrize("controller", [MPPI, OMNI, PURSUIT | {"allow_reversing": True}])
def test_a_disc_that_turns_on_the_spot_keeps_the_grid_search(controller):
    settings = learn(ROUND, controllers=[controller])
    assert not settings.is_shaped
    assert (
        describe(settings) == "a disc of radius 0.23 m that turns on the spot and drives forwards"
    )


def test_a_polygon_is_parted_from_its_padding():
    settings = learn()
    assert (settings.polygon.tolist(), settings.footprint_padding) == (RECTANGLE.tolist(), 0.01)
    assert learn(ROUND * (2, 1)).footprint
    assert learn(ROUND + (0.05, 0)).footprint  # noqa: RUF005


@pytest.mark.parametrize(
    ("planner", "controllers", "expected"),
    [
        (NAVFN, [], (0, False, False)),
        (NAVFN, [MPPI], (0, True, False)),
        (NAVFN, [MPPI | {"vx_min": 0.0}], (0, False, False)),
        (NAVFN, [OMNI], (0, True, True)),
        (NAVFN, [ACKERMANN], (0.9, True, False)),
        (NAVFN, [DWB], (0, False, False)),
        (NAVFN, [DWB | {"min_vel_x": -0.2, "max_vel_y": 0.3}], (0, True, True)),
        (NAVFN, [OMNI | {"plugin": SHIM, "primary_controller": MPPI["plugin"]}], (0, True, True)),
        (NAVFN, [UNKNOWN], (0, False, False)),
        (HYBRID, [UNKNOWN], (0.4, True, False)),
        (HYBRID, [ACKERMANN], (0.9, True, False)),
        (HYBRID, [OMNI], (0.4, True, False)),
        (HYBRID | {"motion_model_for_search": "DUBIN"}, [MPPI], (0.4, False, False)),
        (HYBRID, [PURSUIT], (0.4, False, False)),
        (HYBRID, [PURSUIT | {"allow_reversing": True}], (0.4, True, False)),
        (HYBRID, [ACKERMANN, PURSUIT], (0.9, False, False)),
    ],
)
def test_a_motion_is_allowed_if_one_plugin_has_it_and_none_lacks_it(planner, controllers, expected):
    assert motion(learn(RECTANGLE, planner, controllers)) == expected


def test_lyricals_nested_plugins_are_read():
    car = {"motion_model": "car", "car.plugin": "AckermannMotionModel", "car.min_turning_r": 2.0}
    shim = {f"primary_controller.{name}": value for name, value in (MPPI | car).items()}
    assert motion(learn(controllers=[shim | {"plugin": SHIM}])) == (2, True, False)


@pytest.mark.parametrize(
    ("model", "expected"),
    [("ackermann", (1, True, False)), ("diff", (0, True, False)), ("omni", (0, True, True))],
)
def test_a_lattice_says_how_the_base_moves(tmp_path, model, expected):
    file = tmp_path / "lattice.json"
    lattice = {
        "plugin": "nav2_smac_planner/SmacPlannerLattice",
        "lattice_filepath": str(file),
        "allow_reverse_expansion": True,
    }
    with pytest.raises(ValueError, match="not a Smac lattice"):
        learn(planner=lattice)
    file.write_text(json.dumps({"lattice_metadata": {"motion_model": model, "turning_radius": 1}}))
    assert motion(learn(planner=lattice, controllers=[OMNI])) == expected


def test_pure_pursuit_has_a_lookahead_and_does_not_stop_to_turn():
    scaled = PURSUIT | {"use_velocity_scaled_lookahead_dist": True}
    found = [learn(controllers=[each]) for each in (PURSUIT, scaled, MPPI)]
    assert [each.lookahead_distance for each in found] == [0.8, 1.2, 0]
    assert [each.stops_to_turn for each in found] == [False, False, True]


def test_pure_pursuit_gets_gradual_steering_and_mppi_a_larger_reserve():
    found = [learn(controllers=[each]) for each in (PURSUIT, MPPI)]
    assert [(each.steering_distance, each.steering_reserve) for each in found] == [
        (0.5, 0.1),
        (0, 0.4),
    ]


def test_each_planner_id_has_its_plugins_settings():
    def summary(planner_id):
        found = learn(planner_id=planner_id)
        return found.goal_tolerance, found.use_via_headings, found.cost_travel_multiplier

    assert summary("GridBased") == summary("") == summary("Absent") == (0.5, False, 4)
    assert summary("Car") == (0.25, True, 2)


def test_the_goal_heading_mode():
    modes = "DEFAULT", "BIDIRECTIONAL", "ALL_DIRECTION"
    found = [learn(planner=HYBRID | {"goal_heading_mode": mode}) for mode in modes]
    assert [each.bidirectional_goal for each in found] == [False, True, False]
    assert [each.use_final_approach_orientation for each in found] == [False, False, True]


def test_the_users_own_settings_win_and_the_rest_suit_them():
    assert not learn(robot_radius=0.4).is_shaped
    assert motion(learn(ROUND, controllers=[OMNI], minimum_turning_radius=1.0)) == (1, True, False)
    assert motion(learn(allow_reversing=False)) == (0, False, False)


@pytest.mark.parametrize(("updates", "sent", "timeout"), [(1, 2, 5), (1, 1, 8), (0.4, 1, 10)])
def test_a_slow_costmap_is_given_time(updates, sent, timeout):
    assert costmap_timeout({"update_frequency": updates, "publish_frequency": sent}) == timeout


def test_a_costmap_that_is_never_published_is_refused():
    with pytest.raises(ValueError, match="publish_frequency above 0"):
        costmap_timeout(COSTMAP | {"publish_frequency": 0.0})


def test_only_an_enabled_static_layer_has_a_map():
    layer = {"plugin": "nav2_costmap_2d::StaticLayer", "map_topic": "/robot/floor"}
    assert static_map_name(server("plugins", walls=layer)) == "floor"
    assert static_map_name(server("plugins", walls=layer | {"enabled": False})) is None
