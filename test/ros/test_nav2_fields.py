"""The layouts of the other distributions, which cannot be installed beside Jazzy's."""

from types import SimpleNamespace as Message
from xml.etree import ElementTree

import pytest
import yaml

from astar_planner import NoPathError
from astar_planner.ros.convert.nav2_fields import report_error, stops_of
from support.shared import ROOT


def test_stops_come_from_any_layout():
    assert stops_of(Message(goal="g")) == ["g"]
    assert stops_of(Message(goal="g", viapoints=["v"])) == ["v", "g"]
    assert stops_of(Message(goals=["v", "g"])) == ["v", "g"]
    assert stops_of(Message(goals=Message(goals=["v", "g"]))) == ["v", "g"]


def test_humble_has_no_error_fields():
    result = Message()
    report_error(result, NoPathError())
    assert result == Message()


@pytest.mark.parametrize("kind", ["to_pose", "through_poses"])
def test_the_selected_trees_call_our_actions(kind):
    changes = yaml.safe_load((ROOT / "config/nav2_changes.yaml").read_text())
    tree = changes["bt_navigator"]["ros__parameters"][f"default_nav_{kind}_bt_xml"]
    root = ElementTree.parse(tree.replace("$(find-pkg-share astar_planner)", str(ROOT)))
    servers = [node.get("server_name") for node in root.iterfind(".//*[@server_name]")]
    assert servers == [f"astar_planner/compute_path_{kind}"]
