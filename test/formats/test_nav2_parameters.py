import pytest
import yaml

from astar_planner.formats.nav2_parameters import (
    ParameterFile,
    adapt_to_planner,
    missing_arguments,
    own_settings,
)

COSTMAP = "global_costmap/global_costmap"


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


@pytest.mark.parametrize("key", ["robot1", "/robot1", "/**", "/*"])
def test_a_file_may_name_the_namespace(read, key):
    tree = {key: {"astar_planner": block(smooth=False)}, "robot2/astar_planner": block(smooth=True)}
    assert own_settings(read(tree, "/robot1"), None) == {"smooth": False}


def test_our_own_file_overrides_our_block_in_nav2s(read):
    ours = read({"/**/astar_planner": block(goal_tolerance=0.1)})
    tree = nav2_tree() | {"astar_planner": block(goal_tolerance=0.2, robot_radius=0.4)}
    assert own_settings(read(tree), ours) == {"goal_tolerance": 0.1, "robot_radius": 0.4}


def test_a_block_for_every_node_is_nav2s_in_its_file_and_ours_in_ours(read):
    ours = read({"/**": block(smooth=False, autostart=True), "astar_planner": block(typo=1)})
    nav2 = read({"/**": block(robot_radius=0.3, autostart=True), "planner_server": block()})
    assert own_settings(nav2, ours) == {"smooth": False, "typo": 1}


def test_our_file_is_not_taken_for_nav2s(read):
    with pytest.raises(ValueError, match="goes in planner_params_file"):
        adapt_to_planner(read({"astar_planner": block(robot_radius=0.3)}))


@pytest.mark.parametrize(
    ("command", "namespace", "remedy"),
    [
        ("/lib/planner_server -r /tf:=tf", "", ""),
        ("/lib/planner_server -r __ns:=/", "", ""),
        ("/lib/planner_server -r __ns:=/a200 -r /tf:=tf", "/a200", ""),
        ("/lib/planner_server -r __ns:=/a200 -r /tf:=tf", "", "namespace:=a200"),
        ("/lib/planner_server -r __ns:=/rox", "", "namespace:=rox namespace_tf:=false"),
        ("/lib/container -r __node:=nav2_container -r /tf:=tf", "/robot", "namespace:=/"),
        ("/lib/camera -r __ns:=/front", "", ""),
    ],
)
def test_a_nav2_out_of_reach_is_given_its_remedy(command, namespace, remedy):
    assert missing_arguments(command.split(), namespace, has_own_tf=True) == remedy


def test_a_missing_file_or_section_is_named(read, tmp_path):
    with pytest.raises(ValueError, match=r"absent\.yaml: cannot be read"):
        ParameterFile(tmp_path / "absent.yaml")
    with pytest.raises(ValueError, match="nothing under 'astar_planner"):
        own_settings(None, read({"planner": block(smooth=False)}))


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
    assert file.tree == {"planner_server": block(GridBased={"tolerance": 2}, use_sim_time=True)}
