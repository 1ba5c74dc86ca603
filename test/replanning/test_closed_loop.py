"""Round trips of random robots with random sensors, judged from the true pose with Shapely.

A pallet and a person turn up in the sensors' view on the way out. The robot parks for longer than
`scan_persistence`, the person leaves, and the robot is sent back.
"""

import math
from dataclasses import replace

import numpy as np
import pytest
import shapely

from astar_planner import Zone, Zones
from astar_planner.formats.parameter_file import load_parameters
from astar_planner.model.geometry import compose
from astar_planner.replanning.sensing.feeds import FileFeed
from astar_planner.sim.base import STOP
from astar_planner.sim.control import CONTROL_PERIOD, ControlSettings
from astar_planner.sim.follower import Follower
from support.bodies import bodies
from support.driving import EXACT, robot_at
from support.reachability import has_roomy_way
from support.shared import ROOT
from support.supervising import Rig, cloud_of, scan_of
from support.worlds import room

QUICK_TRIPS, TRIPS = 12, 300
PERIOD, PARKING, PATIENCE, LONGEST_LEG = 2 * CONTROL_PERIOD, 15.0, 20.0, 150.0
DISC_BODY, TALL, LOW = 0.17, 1.8, 0.2
GRAZE = 0.4  # metres into a zone that a body which starts on its edge may swing, as it leaves
#: Each robot's hall: its length and width, and the width of the door in the wall across it.
HALLS = {"planner": (6, 4, 1.0), "amr": (8, 5, 1.6), "car": (9, 5, 1.4), "forklift": (12, 6.5, 2.4)}


class Trip:
    def __init__(self, seed):
        self.rng = rng = np.random.default_rng(seed)
        name = list(HALLS)[seed % len(HALLS)]
        self.length, self.width, door = length, width, _ = HALLS[name]
        self.door = length / 2, round(rng.uniform(0.3, 0.7) * width, 1)
        self.walls = [
            *[(0, y, length, y + 0.1) for y in (0, width - 0.1)],
            *[(x, 0, x + 0.1, width) for x in (0, length - 0.1)],
            (length / 2, 0, length / 2 + 0.1, self.door[1] - door / 2),
            (length / 2, self.door[1] + door / 2, length / 2 + 0.1, width),
        ]
        left = rng.uniform(0.1, 0.2) * length
        self.zone = shapely.box(left, 0, left + 1.2, rng.uniform(1.0, 1.2))
        self.things = {}  # by name: a box on the floor, and its height

        self.has_camera = rng.random() < 0.3
        self.in_base_frame = rng.random() < 0.5
        self.scan_period = rng.choice([1, 2])
        options = load_parameters(ROOT / f"config/{name}.yaml")
        options |= {"use_scan": True, "cloud_topics": ["cloud"] * self.has_camera}
        options |= {"patience": PATIENCE, "max_planning_time": 600, "max_table_memory": 0}
        self.rig = Rig(room(*self.walls, size=(length, width)), None, None, None, **options)
        self.settings = settings = self.rig.inputs.settings
        ring = np.array(self.zone.exterior.coords)
        self.rig.inputs.zones = FileFeed("zones", lambda _: Zones([Zone((ring,), cost=100)]))
        self.nose = settings.polygon[:, 0].max() if settings.footprint else 0.0
        view = rng.choice([180, 270, 360])
        self.lidar = {
            "view": view,
            "ahead": 0.0 if view == 360 else self.nose,
            "range_max": rng.choice([3.5, 8.0, 12.0]),
            "nothing": rng.choice([np.inf, np.nan, 0.0]),
        }
        # A lidar that says 0 or NaN has to be declared if it may have nothing at all in range.
        self.rig.set(scan_invalid_is_free=bool(self.lidar["range_max"] < width))
        self.control = ControlSettings(minimum_turning_radius=settings.minimum_turning_radius)
        self.home, self.away = self.roomy_pose(0.0), self.roomy_pose(0.5)
        kind = rng.choice(["open", "wall", "zone"])
        # No robot can keep a gap that is less than its error of localisation.
        noise = EXACT if kind == "wall" else {}
        self.robot = robot_at(self.start(kind), self.control, seed, **noise)
        self.is_leaving_zone = self.body().intersects(self.zone)
        self.steps, self.follower, self.followed = 0, None, None

    def body(self, pose=None):
        shape = bodies(self.settings, np.array([pose or self.robot.pose]))[0]
        return shape if self.settings.footprint else shape.buffer(DISC_BODY)

    def solids(self):
        return [*self.walls, *(box for box, _ in self.things.values())]

    def obstacles(self):
        return shapely.union_all([self.zone, *shapely.box(*np.transpose(self.solids()))])

    def roomy_pose(self, share):
        """In the half of the hall that begins at that share of its length."""
        obstacles = self.obstacles()
        while True:
            x, y, yaw = self.rng.uniform((share, 0, -math.pi), (share + 0.5, 1, math.pi)).tolist()
            pose = x * self.length, y * self.width, yaw
            if self.body(pose).distance(obstacles) > 0.5 + self.control.minimum_turning_radius / 2:
                return pose

    def start(self, kind):
        """On open floor, 2 to 50 mm from a wall, or as far over a zone's edge."""
        if kind == "open":
            return self.home
        yaw = self.rng.choice([0, math.pi, self.rng.uniform(-math.pi, math.pi)])
        _, bottom, _, top = self.body((0, 0, yaw)).bounds
        gap = self.rng.uniform(0.002, 0.05)
        if kind == "wall":
            return self.length / 4, self.width - 0.1 - gap - top, yaw
        return self.zone.centroid.x + 0.3, self.zone.bounds[3] - gap - bottom, yaw

    def drop(self, name, place, half, height):
        """Only in plain view, with room to brake, and not on a goal."""
        box = (*np.subtract(place, half), *np.add(place, half))
        shape, eye = shapely.box(*box), compose(self.robot.pose, (self.nose, 0, 0))
        sight = shapely.LineString([eye[:2], place])
        bearing = math.atan2(place[1] - eye[1], place[0] - eye[0]) - eye[2]
        goals = [self.away] if name == "person" else [self.away, self.home]
        if (
            1.0 < sight.length < 2.8
            and math.cos(bearing) > math.cos(0.4 if height == LOW else 1.2)
            and not shapely.intersects(shapely.box(*np.transpose(self.solids())), sight).any()
            and all(shape.distance(self.body(goal)) > 0.5 for goal in goals)
            and (name == "person" or math.dist(place, self.door) > 1.2)
        ):
            self.things[name] = box, height

    def surprise(self):
        if "pallet" not in self.things and self.rig.path is not None:
            place = self.rig.path.poses[self.rng.integers(len(self.rig.path.poses)), :2]
            self.drop(
                "pallet",
                place + self.rng.uniform(-0.6, 0.6, 2),
                0.15,
                LOW if self.has_camera else TALL,
            )
        if "person" not in self.things:
            places = self.home[:2], self.rng.uniform(0.5, (self.length - 0.5, self.width - 0.5))
            self.drop("person", places[self.rng.integers(2)], 0.15, TALL)

    def sense(self):
        pose, believed = self.robot.pose, self.robot.measured_pose
        self.rig.pose = believed
        things = [*((box, TALL) for box in self.walls), *self.things.values()]
        if self.steps % self.scan_period == 0:
            scan = scan_of(
                [box for box, height in things if height == TALL], pose, 0.0, **self.lidar
            )
            noise = self.rng.normal(0, 0.005, len(scan.ranges)) * (scan.ranges > 0)
            sensor = compose(believed, (self.lidar["ahead"], 0, 0))
            self.rig.absorb(replace(scan, sensor=sensor, base=believed, ranges=scan.ranges + noise))
        if self.has_camera and self.steps % 3 == 0:
            boxes = [(*box[:2], 0, *box[2:], height) for box, height in things]
            cloud = cloud_of(boxes, pose, (self.nose, 0, 0.4), (64, 48), self.in_base_frame)
            self.rig.absorb(replace(cloud, base=believed), "camera", "cloud")

    def step(self):
        self.sense()
        self.steps += 1
        path = self.rig.step(PERIOD)
        if path is None:
            self.follower = None
        elif self.follower is None:
            self.follower = Follower(path.poses, self.control)
        elif path is not self.followed:
            self.follower.follow(path.poses, self.control)
        self.followed = path
        for _ in range(2):
            pose = self.robot.measured_pose
            self.robot.command(self.follower.command(pose, self.control) if path else STOP)
            self.robot.advance(CONTROL_PERIOD)
        body = self.body()
        assert not shapely.intersects(shapely.box(*np.transpose(self.solids())), body).any(), (
            "contact"
        )
        self.is_leaving_zone = self.is_leaving_zone and body.distance(self.zone) < 0.04
        forbidden = self.zone.buffer(-GRAZE) if self.is_leaving_zone else self.zone
        assert not body.intersects(forbidden), "forbidden floor"

    def drive_to(self, goal, has_surprises):
        """Returns whether it arrived."""
        self.steps = 0
        self.sense()
        self.rig.send(goal)
        while self.rig.supervisor.status.state.is_active:
            assert self.steps * PERIOD < LONGEST_LEG, f"stall: {self.rig.state} {self.rig.error}"
            if has_surprises and self.steps % 2 == 0:
                self.surprise()
            self.step()
        if self.rig.state == "reached":
            assert math.dist(self.robot.pose[:2], goal[:2]) < 0.55
            return True
        assert "NoProgress" not in self.rig.error, f"stall: {self.rig.error}"
        is_possible = has_roomy_way(self.obstacles(), self.settings, self.robot.pose, goal)
        assert not is_possible, f"needless refusal: {self.rig.error}"
        return False

    def run(self):
        there = self.drive_to(self.away, has_surprises=True)
        for _ in range(5):
            self.step()
        self.things.pop("person", None)
        self.rig.now += PARKING
        return there, self.drive_to(self.home, has_surprises=False)


@pytest.mark.compiled
@pytest.mark.parametrize(
    "seed",
    [pytest.param(seed, marks=[pytest.mark.slow] * (seed >= QUICK_TRIPS)) for seed in range(TRIPS)],
)
def test_no_contact_no_forbidden_floor_and_no_stall(seed):
    Trip(seed).run()


@pytest.mark.parametrize(("door", "is_open"), [(1.0, True), (0.4, False)])
def test_the_oracle_tells_an_open_way_from_a_closed_one(door, is_open):
    hall = shapely.box(0, 0, 4, 3).exterior
    wall = shapely.box(2, 0, 2.1, 3) - shapely.box(1, 1, 3, 1 + door)
    settings = Rig(goal=None).inputs.settings
    assert has_roomy_way(hall | wall, settings, (1, 2, 0), (3, 2, 1)) == is_open
