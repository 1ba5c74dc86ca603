import pytest

from astar_planner import GoalBlockedError, Planner, Settings, StartBlockedError, load_map
from support.shared import ROOT
from support.worlds import room

TABLE = (2.9, 0.9, 5.1, 3.1), (3, 1, 5, 3, -1)


def refusal(grid, goal, **settings):
    with pytest.raises(GoalBlockedError) as caught:
        Planner(grid, Settings(**settings)).plan((1, 2), goal)
    return str(caught.value)


@pytest.mark.parametrize(
    "flaws", [(), ((2.9, 2, 3, 2.1, 0),), ((3.5, 1.5, 3.6, 1.6, 0),)], ids=["none", "gap", "speck"]
)
def test_a_goal_in_a_table_is_inside_an_obstacle(flaws):
    message = refusal(room(*TABLE, *flaws), (4, 2))
    assert "inside an obstacle" in message
    assert "allow_unknown" not in message


def test_so_is_one_in_a_chair_that_is_smaller_than_the_robot():
    office = load_map(ROOT / "maps/office.yaml")
    assert "inside an obstacle" in refusal(office, (5, -4.05))


@pytest.mark.parametrize(
    "boxes",
    [
        [(3, 1, 5, 3, -1)],
        [*TABLE, (2.9, 1.5, 3, 2.5, 0)],
        [(2.9, 0, 3, 4), (3, 0, 6, 4, -1)],
    ],
    ids=["unseen floor", "a room with a door", "out to the map's edge"],
)
def test_other_unknown_space_is_still_named(boxes):
    assert "unknown space (allow_unknown)" in refusal(room(*boxes), (4, 2))


def test_a_start_in_a_table_is_a_fault_of_localisation():
    with pytest.raises(StartBlockedError, match=r"inside an obstacle.*localisation"):
        Planner(room(*TABLE)).plan((4, 2), (1, 2))
