import numpy as np
import pytest
import shapely

from astar_planner import Settings
from astar_planner.footprint import depths
from astar_planner.formats.text import read_setting
from support.bodies import random_polygon, rectangle

TEXT = "[[0.5, 0.3], [-0.5, 0.3], [-0.5, -0.3], [0.5, -0.3]]"


def test_text_pairs_and_flags_give_equal_settings():
    pairs = rectangle(-0.5, 0.5, 0.3)
    flag = read_setting("footprint", Settings.options()["footprint"], TEXT.replace(" ", ""))
    (only,) = {Settings(footprint=each) for each in (TEXT, pairs, np.array(pairs), flag)}
    assert only.footprint == TEXT
    assert only.is_shaped
    assert not Settings().is_shaped


@pytest.mark.parametrize(
    "typed",
    [
        "[[1., .3], [-.5, +0.3], [-0.5, -3e-1], [1, -0.3],]",
        " [ (1, 0.3),\n  (-0.5, 0.3), (-0.5, -0.3,), (1,\N{NO-BREAK SPACE}\N{MINUS SIGN}0.3) ]\n",
    ],
)
def test_numbers_may_be_written_as_people_type_them(typed):
    assert Settings(footprint=typed) == Settings(footprint=rectangle(-0.5, 1, 0.3))


def test_a_closed_ring_is_the_same_polygon():
    pairs = rectangle(-0.5, 0.5, 0.3)
    assert len(Settings(footprint=[*pairs, pairs[0]]).polygon) == 4


@pytest.mark.parametrize(
    ("footprint", "words"),
    [
        ([], "is empty"),
        ("[]", "is empty"),
        (None, "not a list of pairs"),
        (0.3, "not a list of pairs"),
        ("a box", "not a list of pairs"),
        ("[[0, 0], [1, 0], [1, 2 ** 3]]", "not a list of pairs"),
        pytest.param("[" * 100_000, "not a list of pairs", id="deep"),
        ([(0, 0), (1, 0), (1,)], "not a list of pairs"),
        ([(0, 0, 0), (1, 0, 0), (1, 1, 0)], "not a list of pairs"),
        ('[[0, 0], [1, 0], ["1", 1]]', "not a list of pairs"),
        ([(0, 0), (1, 0), (1, float("nan"))], "not finite"),
        ("[[0, 0], [1, 0], [1, 1e999]]", "not finite"),
        ([(0, 0), (1000, 0), (0, 600)], "within 100 m"),
        ([(0, 0), (1, 0), (1, 0)], "fewer than 3"),
        ([(0, 0), (1, 1), (2, 2)], "no area"),
        ([(0, 0), (1, 1), (1, 0), (0, 1)], "crosses itself"),
        ([(0, 0), (2, 0), (2, 2), (1, 0), (0, 2)], "crosses itself"),
        ([(np.cos(turn), np.sin(turn)) for turn in np.arange(300) / 50], "limit of 256"),
    ],
)
def test_what_is_no_polygon_is_refused_with_the_cause(footprint, words):
    with pytest.raises(ValueError, match=f"footprint must be .*{words}"):
        Settings(footprint=footprint)


@pytest.mark.parametrize("seed", range(40))
def test_shapely_agrees_on_which_polygons_are_simple(seed):
    rng = np.random.default_rng(seed)
    points = np.argwhere(np.ones((4, 4)))[rng.choice(16, rng.integers(3, 7), replace=False)]
    if shapely.Polygon(points).is_valid:
        assert Settings(footprint=points).polygon.tolist() == points.tolist()
    else:
        with pytest.raises(ValueError, match="footprint must be"):
            Settings(footprint=points)


@pytest.mark.parametrize("seed", range(10))
def test_depths_are_signed_distances(seed):
    rng = np.random.default_rng(seed)
    vertices, points = random_polygon(rng, 1.0), rng.uniform(-1.5, 1.5, (50, 2))
    polygon, spots = shapely.Polygon(vertices), shapely.points(points)
    expected = shapely.distance(polygon.exterior, spots) * np.where(polygon.contains(spots), 1, -1)
    assert depths(vertices, points) == pytest.approx(expected)


@pytest.mark.parametrize(("back", "radius"), [(-0.5, 0.35), (-0.1, 0.15), (0.02, 0.03), (0.2, 0)])
def test_the_disc_is_the_largest_about_the_base(back, radius):
    assert Settings(footprint=rectangle(back, 0.5, 0.3)).disc_radius == radius
