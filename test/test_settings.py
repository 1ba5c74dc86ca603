import numpy as np
import pytest

from astar_planner import Settings
from astar_planner.node_settings import NodeSettings


def test_numbers_take_the_settings_type():
    settings = NodeSettings(
        robot_radius=1, connectivity=4.0, smooth=np.False_, scan_offset=[1, 0, 0]
    )
    assert (
        repr((settings.robot_radius, settings.connectivity, settings.smooth)) == "(1.0, 4, False)"
    )
    assert settings.scan_offset == (1.0, 0.0, 0.0)
    assert settings.for_planner() == Settings(robot_radius=1.0, connectivity=4, smooth=False)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("robot_radius", -0.1),
        ("robot_radius", float("nan")),
        ("robot_radius", "0.3"),
        ("robot_radius", True),
        ("path_spacing", 0),
        ("occupied_threshold", 0.65),
        ("connectivity", 6),
        ("heuristic", "best"),
        ("smooth", "false"),
        ("scan_offset", [0, 0]),
        ("scan_offset", "abc"),
    ],
)
def test_a_bad_value_names_the_setting(name, value):
    with pytest.raises(ValueError, match=f"{name} must be"):
        NodeSettings(**{name: value})
