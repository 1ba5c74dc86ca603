import json

import pytest
import yaml

from astar_planner.formats.nav2_parameters import ParameterFile, adapt_to_planner, planner_settings

COSTMAP = "global_costmap/global_costmap"
TRIANGLE = "[[0.3, 0], [-0.2, 0.2], [-0.2, -0.2]]"


def block(**values):
    return {"ros__parameters": values}


def nav2_tree(costmap=None, **plugin):
    return {
        "local_costmap": {"local_costmap": block(robot_radius=9.0)},
        "global_costmap": {"global_costmap": block(**costmap or {"resolution": 0.05})},
        "planner_server": block(GridBased=plugin),
    }


@pytest.fixture
def read(tmp_path):
    def parameter_file(tree, *options):
        (tmp_path / "nav2.yaml").write_text(yaml.safe_dump(tree, sort_keys=False))
        return ParameterFile(tmp_path / "nav2.yaml", *options)

    return parameter_file


def test_what_is_left_out_has_nav2s_default(read):
    assert planner_settings(read(nav2_tree())) == {
        "robot_base_frame": "base_link",
        "robot_radius": 0.11,
        "goal_tolerance": 0.5,
        "cost_travel_multiplier": 4.0,
        "allow_unknown": True,
        "use_final_approach_orientation": False,
        "use_sim_time": False,
    }


def test_the_robot_and_the_planner_are_taken_over(read):
    costmap = {"robot_radius": "3e-1", "footprint_padding": 0, "robot_base_frame": "/chassis"}
    tree = nav2_tree({**costmap, "footprint": "[]"}, tolerance=1, allow_unknown="False")
    settings = planner_settings(read(tree))
    assert "footprint" not in settings
    expected = {"robot_radius": 0.3, "robot_base_frame": "chassis", "goal_tolerance": 1.0}
    assert settings.items() >= {**expected, "allow_unknown": False}.items()


def test_a_footprint_comes_with_its_padding(read):
    settings = planner_settings(read(nav2_tree({"footprint": TRIANGLE})))
    assert (settings["footprint"], settings["footprint_padding"]) == (TRIANGLE, 0.01)


@pytest.mark.parametrize(
    ("kind", "given", "expected"),
    [
        ("nav2_smac_planner/SmacPlanner2D", {}, (0.125, None, None)),
        ("nav2_theta_star_planner::ThetaStarPlanner", {}, (0, None, None)),
        ("nav2_smac_planner::SmacPlannerHybrid", {}, (0.25, 0.4, False)),
        (
            "nav2_smac_planner::SmacPlannerHybrid",
            {"motion_model_for_search": "REEDS_SHEPP", "minimum_turning_radius": 1.5},
            (0.25, 1.5, True),
        ),
        ("smac::SmacPlannerLattice", {"allow_reverse_expansion": True}, (0.25, 0.5, True)),
        ("their::OwnPlanner", {"minimum_turning_radius": 1.5}, (0.5, None, None)),
    ],
)
def test_each_plugin_has_its_own_defaults(read, kind, given, expected):
    settings = planner_settings(read(nav2_tree(plugin=kind, **given)))
    names = "goal_tolerance", "minimum_turning_radius", "allow_reversing"
    assert tuple(map(settings.get, names)) == expected


@pytest.mark.parametrize(("model", "radius"), [("ackermann", 1), ("diff", 0)])
def test_a_lattice_file_gives_the_turning_radius(read, tmp_path, model, radius):
    about = {"lattice_metadata": {"motion_model": model, "turning_radius": 1}}
    (tmp_path / "lattice.json").write_text(json.dumps(about))
    tree = nav2_tree(plugin="smac::SmacPlannerLattice", lattice_filepath="$(here)/lattice.json")
    file = read(tree, "", lambda text: text.replace("$(here)", str(tmp_path)))
    assert planner_settings(file)["minimum_turning_radius"] == radius


@pytest.mark.parametrize(("ids", "tolerance"), [(["A", "GridBased"], 2), (["A", "B"], 1)])
def test_the_plugin_that_the_trees_ask_for_counts(read, ids, tolerance):
    plugins = {"A.tolerance": 1, "GridBased": {"tolerance": 2}}
    tree = nav2_tree() | {"planner_server": block(planner_plugins=ids, **plugins)}
    assert planner_settings(read(tree))["goal_tolerance"] == tolerance


@pytest.mark.parametrize("key", ["robot1", "/robot1", "/**", "/*"])
def test_a_file_may_name_the_namespace(read, key):
    tree = {key: nav2_tree({"robot_radius": 0.3}), "robot2": nav2_tree({"robot_radius": 0.5})}
    assert planner_settings(read(tree, "/robot1"))["robot_radius"] == 0.31


def test_ours_override_nav2s(read):
    ours = read({"/**/astar_planner": block(goal_tolerance=0.1)})
    tree = nav2_tree({"footprint": TRIANGLE})
    tree["astar_planner"] = block(goal_tolerance=0.2, robot_radius=0.4)
    settings = planner_settings(read(tree), ours)
    assert (settings["goal_tolerance"], settings["robot_radius"]) == (0.1, 0.4)
    assert "footprint" not in settings


def test_a_block_for_every_node_is_nav2s_in_its_file_and_ours_in_ours(read):
    ours = read({"/**": block(smooth=False, autostart=True), "astar_planner": block(typo=1)})
    nav2 = read({"/**": block(robot_radius=0.3, autostart=True), "planner_server": block()})
    settings = planner_settings(nav2, ours)
    assert settings.items() >= {"robot_radius": 0.31, "smooth": False, "typo": 1}.items()
    assert "autostart" not in settings


@pytest.mark.parametrize(
    ("tree", "words"),
    [
        ({"astar_planner": block(robot_radius=0.3)}, "goes in planner_params_file"),
        (["a", "list"], "sets up no Nav2"),
        (nav2_tree({"robot_radius": "wide"}), "robot_radius must be like 0.1, not 'wide'"),
        (nav2_tree(plugin="SmacPlannerLattice", lattice_filepath="absent"), "not a Smac lattice"),
    ],
)
def test_a_fault_is_named(read, tree, words):
    with pytest.raises(ValueError, match=words):
        planner_settings(read(tree))


def test_a_missing_file_or_section_is_named(read, tmp_path):
    with pytest.raises(ValueError, match=r"absent\.yaml: cannot be read"):
        ParameterFile(tmp_path / "absent.yaml")
    with pytest.raises(ValueError, match="nothing under 'astar_planner"):
        planner_settings(read(nav2_tree()), read({"planner": block(smooth=False)}))


@pytest.mark.parametrize(("given", "waits"), [(20, 1000), (5000, 5000), (None, 1000)])
def test_nav2_is_adapted_and_nothing_else_changes(read, given, waits):
    tree = nav2_tree({"update_frequency": 2, "publish_frequency": 0.0, "robot_radius": 0.3})
    if given:
        tree["/**/bt_navigator"] = block(default_server_timeout=given)
    file = read(tree)
    adapt_to_planner(file)
    navigator = {"default_server_timeout": waits, "wait_for_service_timeout": 10_000}
    assert file.values("bt_navigator") == navigator
    changed = {"publish_frequency": 4.0, "always_send_full_costmap": True}
    assert file.values(COSTMAP) == {"update_frequency": 2, "robot_radius": 0.3, **changed}
    assert file.tree["local_costmap"] == tree["local_costmap"]


def test_anchors_and_repeated_sections_are_read_and_written_out(tmp_path):
    (tmp_path / "nav2.yaml").write_text(
        "shared: &shared {tolerance: 2}\n"
        "planner_server: {ros__parameters: {GridBased: {<<: *shared}}}\n"
        "planner_server: {ros__parameters: {use_sim_time: true}}\n"
    )
    file = ParameterFile(tmp_path / "nav2.yaml")
    assert planner_settings(file)["goal_tolerance"] == 2
    assert file.tree == {"planner_server": block(GridBased={"tolerance": 2}, use_sim_time=True)}
