"""The commands, called within this process."""

import csv
import io
import json
import math
import re
import shlex
import shutil

import numpy as np
import pytest
from PIL import Image

from astar_planner import Planner, Settings, load_map
from astar_planner.cli import main
from astar_planner.cli.arguments import parse
from support.graph_files import edge, node, triangle, write_graph
from support.map_files import netpbm, write_map
from support.shared import ROOT

PLAN = "plan maps/office.yaml --start 0 0 --goal 13.6 5.4"
ROUTE = "route maps/office_lanes.geojson --start 12 --goal 13"
COSTS = "costs maps/office.yaml --from maps/office_robots.csv --to maps/office_stations.csv"
DOCUMENTED = "".join(
    re.findall(r"```bash\n(.*?)```", (ROOT / "docs/command-line.md").read_text(), re.DOTALL)
).replace("\\\n", "")


@pytest.fixture(autouse=True)
def _in_a_copy_of_the_root(tmp_path, monkeypatch):
    for folder in ("maps", "config"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def run(capsys):
    """What a command prints: to stdout if it succeeds, else the one line on stderr."""

    def run(command, status=0):
        assert main(shlex.split(command)) == status
        out, err = capsys.readouterr()
        assert (out, err.count("\n")) == ("", 1) if status else err == ""
        return out or err

    return run


@pytest.fixture
def result(run):
    return lambda command: json.loads(run(f"{command} --json"), parse_constant=pytest.fail)


def write_parameters(folder, *lines):
    body = "".join(f"    {line}\n" for line in lines)
    (folder / "params.yaml").write_text(f"astar_planner:\n  ros__parameters:\n{body}")


@pytest.mark.parametrize("example", DOCUMENTED.splitlines())
def test_the_documented_examples_run(run, example):
    program, _, command = example.partition(" ")
    assert program == "astar-planner"
    assert run(command)


def test_json_and_csv_hold_the_librarys_path(result):
    planner = Planner(load_map("maps/office.yaml"), Settings(robot_radius=0.3))
    path = planner.plan((0, 0), (13.6, 5.4, -1.5), via=[(5, 5.5), (3.3, -4.5)])
    printed = result(f"{PLAN} -1.5 --via 5 5.5 --via 3.3 -4.5 --robot-radius .3 --output a.csv")
    assert printed["poses"] == path.poses.tolist()
    assert (printed["length"], printed["expanded"]) == (path.length, path.expanded)
    assert printed["via_indices"] == list(path.via_indices)
    assert printed["clearance"] == planner.clearance(path) >= 0.3
    assert np.loadtxt("a.csv", delimiter=",", skiprows=1).tolist() == printed["poses"]


def test_csv_can_go_to_standard_output(run, result):
    table = np.genfromtxt(io.StringIO(run(f"{PLAN} --output -")), delimiter=",", names=True)
    assert table.dtype.names == ("x", "y", "yaw")
    assert list(map(list, table)) == result(PLAN)["poses"]


def test_the_summary_gives_length_time_clearance_and_a_moved_goal(run):
    summary = run("plan maps/wall.map --start 0.5 2.5 --goal 2.5 2.5")
    assert re.fullmatch(
        r"length +2.000 m\nposes +4\d\nplanning time +[\d.]+ ms\nexpanded +\d+ nodes\n"
        r"least clearance +0.500 m\n",
        summary,
    )
    assert "goal moved" in run("plan maps/wall.map --start 0.5 2.5 --goal 2.9 2.5")
    assert "via 1 moved" in run("plan maps/wall.map --start 0.5 2.5 --via 2.9 2.5 --goal 0.5 0.5")


def test_clearance_without_any_obstacle_is_null(run, result, tmp_path):
    write_map(tmp_path, netpbm(np.full((20, 20), 254)), origin="[0, 0, 0]")
    command = "plan office.yaml --start 0.1 0.1 --goal 0.9 0.9 --allow-unknown"
    assert result(command)["clearance"] is None
    assert "over 10 m" in run(command)


@pytest.mark.parametrize(
    ("words", "name", "value"),
    [
        ("--start -1.5 -2e-1", "start", (-1.5, -0.2)),
        ("--start=-1. -.5 -1E+0", "start", (-1, -0.5, -1)),
        ("--via -1e0 2 --via 3 4", "via", [(-1, 2), (3, 4)]),
        ("--allow-unknown", "allow_unknown", True),
        ("--allow-unknown true", "allow_unknown", True),
        ("--allow-unknown False", "allow_unknown", False),
        ("--allow-unknown=false", "allow_unknown", False),
        ("--no-smooth", "smooth", False),
        ("--no-smooth --smooth", "smooth", True),
        ("", "smooth", None),
        ("--robot_radius 3e-1", "robot_radius", 0.3),
        ("--connectivity 4", "connectivity", 4),
        ("--keepout my_mask.yaml", "keepout_mask", "my_mask.yaml"),
        ("--keepout-mask=my_mask.yaml", "keepout_mask", "my_mask.yaml"),
    ],
)
def test_flags_parse_before_and_after_the_map(words, name, value):
    for line in (f"a.yaml {words}", f"{words} a.yaml"):
        arguments = parse(f"plan --start 0 0 --goal 1 1 {line}".split())
        assert (arguments.map, getattr(arguments, name)) == ("a.yaml", value)


@pytest.mark.parametrize(("name", "option"), Settings.options().items())
def test_every_setting_is_a_flag(name, option):
    arguments = parse(["info", "a.yaml", "--" + name.replace("_", "-"), str(option.default)])
    assert getattr(arguments, name) == option.default


def test_flags_override_the_parameter_file(run, result, tmp_path):
    write_parameters(tmp_path, "robot_radius: 0.56", "smooth: false", "use_scan: true")
    assert "robot_radius 0.56" in run(f"{PLAN} --params-file params.yaml", status=1)
    overridden = result(f"{PLAN} --robot-radius 0 --params-file params.yaml")
    assert overridden["poses"] == result(f"{PLAN} --robot-radius 0 --no-smooth")["poses"]


@pytest.mark.parametrize(
    ("name", "flag", "file", "detour"),
    [
        ("route_graph", "--route-graph", "maps/office_lanes.geojson", 5),
        ("zones", "--zones", "maps/office_zones.geojson", 2),
    ],
)
def test_traffic_rules_come_from_a_flag_or_the_parameter_file(
    result, tmp_path, name, flag, file, detour
):
    write_parameters(tmp_path, f"{name}: {file}")
    direct = result(PLAN)["length"]
    with_rules = result(f"{PLAN} {flag} {file}")["length"]
    assert with_rules > direct + detour
    assert result(f"{PLAN} --params-file params.yaml")["length"] == with_rules
    assert result(f"{PLAN} --params-file params.yaml {flag} ''")["length"] == direct


def test_the_shapes_flags_say_what_the_forklifts_file_says(result):
    trip = "plan maps/office.yaml --start 5.5 2.2 0 --goal 7 -2.2 0"
    flags = (
        "--footprint '[[1.4, 0.45], [-0.4, 0.45], [-0.4, -0.45], [1.4, -0.45]]' --allow-reversing "
        "--footprint-padding 0.05 --minimum-turning-radius 1 --reverse-penalty 2 "
        "--inflation-radius 1.55"
    )
    poses = result(f"{trip} {flags}")["poses"]
    assert poses == result(f"{trip} --params-file config/forklift.yaml")["poses"]
    assert poses[1][0] < poses[0][0], "it backs out"


def test_a_better_heuristic_expands_fewer_nodes(result):
    names = "none", "euclidean", "octile", "auto"
    counts = [result(f"{PLAN} --heuristic {name}")["expanded"] for name in names]
    assert counts == sorted(set(counts), reverse=True)


def test_costs_are_the_librarys_in_every_form(run, result, tmp_path):
    (tmp_path / "goals.csv").write_text("Name;X;Y\nlibrary;13,6;5,4\n=desk;5;-3,4\ncafé;17,6;-1\n")
    planner, command = Planner(load_map("maps/office.yaml")), f"{COSTS} --to goals.csv"
    costs = planner.costs([(0, 0), (17.6, -1.4)], [(13.6, 5.4), (5, -3.4), (17.6, -1)])
    assert np.isinf(costs).tolist() == [[False, True, False]] * 2
    assert result(command) == {
        "from": ["robot 1", "robot 2"],
        "to": ["library", "=desk", "café"],
        "costs": [[first, None, last] for first, _, last in costs.tolist()],
    }
    assert run(command).splitlines()[1].split()[2:] == [f"{cost:.2f}" for cost in costs[0]]
    assert "2 trips with no way" in run(f"{command} --output table.csv")
    written = (tmp_path / "table.csv").read_text("utf-8-sig")
    assert written == run(f"{command} --output -")
    header, *rows = csv.reader(io.StringIO(written))
    assert header == ["name", "library", "'=desk", "café"]
    assert [list(map(float, row[1:])) for row in rows] == costs.tolist()


def test_costs_name_the_places_that_have_no_trip(run, tmp_path, caplog):
    (tmp_path / "starts.csv").write_text("name,x,y\nlobby,0,0\nlost,500,0\n")
    run(f"{COSTS} --from starts.csv --plot field.png")
    assert caplog.messages == ["no goal can be reached from 'lost': `plan` tells why"]


def test_a_keepout_mask_counts(run, tmp_path):
    write_map(tmp_path, netpbm([[0]]), resolution=2, origin="[12.6, 4.4, 0]")
    assert "keepout zone" in run(f"{PLAN} --keepout office.yaml", status=1)


def test_info_counts_cells_and_lists_regions_by_size(run, result, tmp_path):
    row = [254, 0, 254, 254, 254, 205]
    write_map(tmp_path, netpbm([row, row]), resolution=2, origin="[-1, 3, 0]")
    assert run("info office.yaml").splitlines() == [
        "size      6 x 2 cells of 2 m",
        "origin    x -1.000, y 3.000, yaw 0.000",
        "extent    x -1.000 to 11.000, y 3.000 to 7.000",
        "free      8 cells (66.7%)",
        "occupied  2 cells (16.7%)",
        "unknown   2 cells (16.7%)",
        "regions   2 that a robot of radius 0.22 m can move in",
        "  1: 24.00 m^2, such as at 6.000 6.000",
        "  2: 8.00 m^2, such as at 0.000 6.000",
    ]
    regions = result("info office.yaml --allow-unknown")["largest_regions"]
    assert [region["cells"] for region in regions] == [8, 2]
    assert result("info office.yaml --robot-radius 20 --plot a.png")["region_count"] == 0


def test_route_prints_nodes_and_cost(run, result, tmp_path):
    write_graph(tmp_path, triangle())
    assert result("route lanes.geojson --start 2 --goal 1.0") == {"nodes": [2, 3, 1], "cost": 4.5}
    assert run("route lanes.geojson --start 1 --goal 3") == "cost   7.000\nnodes  1 -> 2 -> 3\n"


def test_users_text_cannot_command_the_terminal(run, tmp_path):
    name, shown = "a\x1b[2J\x9b\u202eb", r"a\x1b[2J\x9b\u202eb"
    write_graph(tmp_path, [*triangle(), node(f"{name}\nc", 9, 9), edge(14, 1, f"{name}\nc")])
    assert f"1 -> {shown}\\nc\n" in run(f"route lanes.geojson --start 1 --goal '{name}\nc'")
    (tmp_path / "places.csv").write_text(f"name,x,y\n{name},0,0\n", "utf-8")
    costs = "costs maps/office.yaml --from places.csv --to places.csv"
    assert shown in run(costs)
    assert shown in run(f"{costs} --output -")
    assert shown in run(f"info '{name}.yaml'", status=2)
    assert shown in run(f"{PLAN} --output '{name}/path.csv'", status=2)


def test_show_search_changes_the_picture_but_not_the_path(result, tmp_path):
    command = "plan maps/wall.map --start 1.5 2.5 --goal 5.5 2.5 --inflation-radius 0 --no-smooth"
    plain, shown = (
        result(f"{command} --plot a.svg"),
        result(f"{command} --plot b.svg --show-search"),
    )
    assert plain["length"] == shown["length"] == pytest.approx(4 + 2 * math.sqrt(2))
    assert "F 6.83" in (tmp_path / "b.svg").read_text()
    assert "F 6.83" not in (tmp_path / "a.svg").read_text()


def test_a_failure_has_status_1_and_a_picture_but_no_path(run, tmp_path):
    write_graph(tmp_path, triangle()[:-1])
    assert "too narrow" in run(f"{PLAN} --robot-radius .56 --json --output a.csv --plot a.png", 1)
    assert "no route" in run("route lanes.geojson --start 3 --goal 1 --plot b.png", status=1)
    assert Image.open("a.png").format == Image.open("b.png").format == "PNG"
    assert not (tmp_path / "a.csv").exists()


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("", "required: command"),
        ("fly", "invalid choice"),
        ("plan maps/office.yaml --start 0 0", "required: --goal"),
        ("info absent.yaml", "absent.yaml: cannot be read"),
        ("info maps/office.png", "not a map file"),
        (f"{PLAN} 1 2", "--goal: needs two or three numbers"),
        (f"{PLAN} --start 1", "--start: needs two or three numbers"),
        (f"{PLAN} --start 1,5 2,5", "not '1,5 2,5'"),
        (f"{PLAN} --start nan -inf --plot a.png", "the start must be"),
        (f"{PLAN} --robot-radius -1e-1", "robot_radius must be a number from 0 to 100 m"),
        (f"{PLAN} --connectivity 6", "one of 8, 4"),
        (f"{PLAN} --smooth=maybe", "true or false"),
        (f"{PLAN} --robot-radus 1", "unrecognized arguments: --robot-radus"),
        (f"{PLAN} --params-file absent.yaml", "absent.yaml: cannot be read"),
        (f"{PLAN} --route-graph maps/office.yaml", "not valid JSON"),
        (f"{PLAN} --show-search", "add --plot"),
        (f"{PLAN} --zoom", "add --plot"),
        (f"{PLAN} --animate a.png", "must end in .gif"),
        (f"{PLAN} --animate a.gif --allow-reversing", "use --show-search"),
        (f"{PLAN} --footprint '[[0, 0], [1, 1]]'", "--footprint: footprint must be"),
        (f"{PLAN} --minimum-turning-radius 1", "the start needs a yaw"),
        (f"{PLAN} --zones maps/office_lanes.geojson", "it has no zones"),
        (f"{COSTS} --to maps/office.yaml", "office.yaml: it needs a header"),
        (f"{COSTS} --json --output -", "both print"),
        (f"{PLAN} --json --output -", "both print"),
        (f"{PLAN} --plot maps/office", "must end in .png"),
        (f"{PLAN} --plot absent/a.png", "there is no folder absent"),
        (f"{PLAN} --output maps", "maps cannot be written"),
        (f"{PLAN} --output a.png --plot ./a.png", "in use"),
        (f"{ROUTE} --goal 99", "no node 99"),
    ],
)
def test_bad_input_has_status_2_and_one_line(run, command, message):
    assert message in run(command, status=2)


@pytest.mark.parametrize(
    "command",
    [
        f"{PLAN} --plot maps/office.png",
        f"{PLAN} --output config/../maps/office.yaml",
        f"{PLAN} --params-file params.yaml --output params.yaml",
        f"{PLAN} --params-file params.yaml --output maps/office_lanes.geojson",
        "info maps/wall.map --keepout maps/office.yaml --plot maps/office.png",
        f"{ROUTE} --plot link.png",
        f"{PLAN} --zones maps/office_zones.geojson --output maps/office_zones.geojson",
        f"{COSTS} --output maps/office_robots.csv",
    ],
)
def test_an_output_never_replaces_an_input(run, command, tmp_path):
    write_parameters(tmp_path, "route_graph: maps/office_lanes.geojson")
    (tmp_path / "link.png").symlink_to("maps/office_lanes.geojson")
    before = {path: path.read_bytes() for path in tmp_path.rglob("*.*")}
    assert "in use" in run(command, status=2)
    assert {path: path.read_bytes() for path in before} == before
