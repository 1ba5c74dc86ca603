"""The layouts of the other distributions, which cannot be installed beside Jazzy's."""

from types import SimpleNamespace as Message

from astar_planner import NoPathError
from astar_planner.ros.convert.nav2_fields import report_error, stops_of


def test_stops_come_from_any_layout():
    assert stops_of(Message(goal="g")) == ["g"]
    assert stops_of(Message(goal="g", viapoints=["v"])) == ["v", "g"]
    assert stops_of(Message(goals=["v", "g"])) == ["v", "g"]
    assert stops_of(Message(goals=Message(goals=["v", "g"]))) == ["v", "g"]


def test_humble_has_no_error_fields():
    result = Message()
    report_error(result, NoPathError())
    assert result == Message()
