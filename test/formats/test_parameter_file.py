import random
from contextlib import nullcontext
from textwrap import indent

import pytest

from astar_planner import Settings
from astar_planner.formats.parameter_checks import check_file
from astar_planner.formats.parameter_file import load_parameters


def section(name, *lines):
    return f"{name}:\n  ros__parameters:\n" + "".join(f"    {line}\n" for line in lines)


OURS = section("astar_planner", "robot_radius: 0.3", "smooth: false")


@pytest.fixture
def load(tmp_path):
    def load(text):
        (tmp_path / "params.yaml").write_bytes(text.encode("utf-8", "surrogateescape"))
        return load_parameters(tmp_path / "params.yaml")

    return load


@pytest.mark.parametrize(
    "text",
    [
        OURS,
        "/" + OURS,
        "/fleet/robot1/" + OURS,
        "/**/" + OURS,
        "fleet:\n  robot1:\n" + indent(OURS, "    "),
        OURS.replace("astar_planner", "/**"),
        OURS.replace("astar_planner", "/robot1/*"),
        OURS.replace("0.3", "3e-1").replace("false", "False  # raw"),
        OURS.replace("false", "off"),
        "\ufeff" + OURS.replace("\n", "\r\n"),
        section("controller_server", "robot_radius: 9", "other: [1, 2]") + OURS,
        "/robot1/" + OURS + "/robot2/" + OURS,
        OURS + "    use_sim_time: true\n    start_source: odom\n    scan_offset: [0.1, 0, 0]\n",
        OURS + "    qos_overrides:\n      /plan:\n        publisher:\n          depth: 1\n",
    ],
)
def test_the_ways_to_write_it_read_alike(load, text, caplog):
    assert load(text) == {"robot_radius": 0.3, "smooth": False}
    assert not caplog.records


def test_every_setting_can_be_given(load):
    defaults = {name: option.default for name, option in Settings.options().items()}
    given = load(section("astar_planner", *(f"{name}: {defaults[name]}" for name in defaults)))
    assert given == defaults
    assert list(map(type, given.values())) == list(map(type, defaults.values()))


def test_the_route_graph_counts(load):
    assert load(section("/**", "route_graph: a.geojson")) == {"route_graph": "a.geojson"}


def test_a_later_section_overrides_an_earlier_one(load):
    everyone = section("/**", "robot_radius: 1", "connectivity: 4")
    assert load(everyone + OURS) == {"robot_radius": 0.3, "smooth": False, "connectivity": 4}
    assert load(OURS + everyone)["robot_radius"] == 1


def test_a_wildcard_may_hold_other_nodes_parameters_but_no_misspelt_one(load):
    assert load(section("/**", "xy_goal_tolerance: 1", "max_speed: 1", "use_sim_time: true")) == {}
    with pytest.raises(ValueError, match=r"'robot_radus' \(did you mean robot_radius"):
        load(section("/**", "robot_radus: 1"))


@pytest.mark.parametrize(
    ("sections", "is_refused"),
    [
        (["/**/astar_planner"], False),
        (["/**"], False),
        (["/robot/astar_planner", "/other/astar_planner"], False),
        (["/**", "/other/astar_planner"], False),
        (["controller_server"], False),
        (["astar_planner"], True),
        (["/**", "astar_planner"], True),
        (["/**/astar_planer"], True),
        (["/other/astar_planner"], True),
        (["/*"], True),
        (["/**/astar_planner", "astar_planner"], True),
        (["/**/planner_node"], True),
        (["astar_planner_node"], True),
    ],
)
def test_a_file_that_misses_the_namespaced_node_is_refused(tmp_path, sections, is_refused):
    file = tmp_path / "mine.yaml"
    file.write_text("".join(section(name, "robot_radius: 0.5") for name in sections))
    with pytest.raises(ValueError, match="does not apply") if is_refused else nullcontext():
        check_file(file, "/robot/astar_planner", "astar_planner", ["robot_radius"])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (OURS.replace("radius", "radus"), "line 3: .*'robot_radus' .did you mean robot_radius"),
        (OURS.replace("0.3", "-1"), "line 3: robot_radius must be a number from 0 to 100 m"),
        (OURS.replace("0.3", "0,3"), "line 3: robot_radius .* not '0,3'"),
        (OURS.replace("0.3", "[0.3]"), "line 3: robot_radius must be a number"),
        (OURS.replace("false", "maybe"), "line 4: smooth must be true or false"),
        (OURS.replace("    smooth", "  smooth"), "line 4: smooth must be indented under"),
        (OURS.replace("    smooth", "\tsmooth"), "not valid YAML near line 4"),
        (OURS.replace("ros__", "ros_"), "no parameters for the planner"),
        (OURS.replace("astar_planner", "planner"), "no parameters for the planner"),
        ("robot_radius: 0.3", "no parameters for the planner"),
        ("", "no parameters for the planner"),
        ("/a/" + OURS + "/b/" + OURS.replace("0.3", "0.4"), "the planners in /a and /b"),
        ("\udcff", "not YAML text"),
        pytest.param("#" * 1_000_001, "over 1,000,000 bytes", id="large"),
    ],
)
def test_a_fault_is_named(load, text, message):
    with pytest.raises(ValueError, match=rf"params\.yaml: {message}"):
        load(text)


def test_a_mutated_file_gives_settings_or_one_line(load):
    read, faults = [], []
    for seed in range(300):
        rng = random.Random(seed)
        place = rng.randrange(len(OURS))
        try:
            read.append(load(OURS[:place] + rng.choice(" \n:/-#[{&*?1e") + OURS[place + 1 :]))
        except ValueError as error:
            faults.append(str(error))
    assert {Settings(**given).smooth for given in read} >= {False}
    assert faults
    assert all("params.yaml: " in each and "\n" not in each for each in faults)
