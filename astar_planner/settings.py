"""The planner's settings. ROS parameters and command-line flags are made from these."""

from dataclasses import dataclass, replace

import numpy as np

from astar_planner.footprint import Points, depths, footprint_text, vertices_of
from astar_planner.options import Checked, option


@dataclass(frozen=True, kw_only=True)
class Settings(Checked):
    robot_radius: float = option(
        0.22,
        "Hard clearance: the body plus the controller's tracking error. 0 makes it a point.",
        unit="m",
        limits=(0, 100),
    )
    footprint: str = option(
        "",
        "The body as a polygon in the base frame, [[x, y], ...]. It replaces robot_radius.",
        parse=footprint_text,
    )
    footprint_padding: float = option(
        0.05, "Hard clearance round that polygon, for tracking error.", unit="m", limits=(0, 100)
    )
    minimum_turning_radius: float = option(
        0.0, "0 means that the robot can turn on the spot.", unit="m", limits=(0, 100)
    )
    steering_distance: float = option(
        0.5,
        "With a turning radius: how far it drives while steering from straight to full lock.",
        unit="m",
        limits=(0, 100),
    )
    steering_reserve: float = option(
        0.1,
        "With a turning radius: the share of full lock that is left to the controller, given room.",
        limits=(0, 0.9),
    )
    allow_reversing: bool = option(False, "Whether a path may have stretches driven backwards.")
    reverse_penalty: float = option(2.0, "How many times more those cost.", limits=(1, 1000))
    allow_sideways: bool = option(False, "Whether the base is holonomic, and may move sideways.")
    sideways_penalty: float = option(
        2.0, "How many times more a metre sideways costs.", limits=(1, 1000)
    )
    lookahead_distance: float = option(
        0.6,
        "The controller's, for which a round robot's path swings wide. 0 turns that off.",
        unit="m",
        limits=(0, 100),
    )
    stops_to_turn: bool = option(
        True, "Whether the controller stops for a turn on the spot in mid-path. If not, avoid them."
    )
    inflation_radius: float = option(
        0.7,
        "Extra cost reaches this far from obstacles. At or below robot_radius there is none.",
        unit="m",
        limits=(0, 100),
    )
    cost_scaling_factor: float = option(
        3.0, "How fast that cost decays with distance.", unit="1/m", limits=(0, 1000)
    )
    cost_travel_multiplier: float = option(
        2.0, "Weight of that cost against distance. 0 gives the shortest path.", limits=(0, 1000)
    )
    occupied_threshold: int = option(51, "Map values from here up are obstacles.", limits=(1, 100))
    keepout_threshold: int = option(
        65, "Keepout mask values from here up are forbidden. Lower ones add cost.", limits=(1, 100)
    )
    allow_unknown: bool = option(
        False,
        "Whether the robot may enter unknown cells. If not, they and the map's edge are walls.",
    )
    map_is_costmap: bool = option(
        False, "The map is already inflated: 100 is an obstacle, 99 margin, 1 to 98 closeness."
    )
    goal_tolerance: float = option(
        0.25,
        "How far a goal that cannot be reached may be moved. 0 is strict.",
        unit="m",
        limits=(0, 100),
    )
    start_tolerance: float = option(
        0.5,
        "How far the robot may travel to leave the margin or unknown cells that it starts in.",
        unit="m",
        limits=(0, 100),
    )
    smooth: bool = option(True, "Straighten the path and round its corners.")
    path_spacing: float = option(
        0.05, "Largest distance between poses.", unit="m", limits=(0.001, 100)
    )
    use_final_approach_orientation: bool = option(
        False, "End with the approach heading, not the goal's yaw."
    )
    stray_distance: float = option(
        0.5, "Replan when the robot is this far from the path.", unit="m", limits=(0.01, 1000)
    )
    replan_gain: float = option(
        0.15, "Leave a valid route only for one that saves this share of its cost.", limits=(0, 1)
    )
    approach_distance: float = option(
        0.0, "This last stretch runs straight along the goal's heading.", unit="m", limits=(0, 100)
    )
    bidirectional_goal: bool = option(False, "The opposite of the goal's heading will do too.")
    use_via_headings: bool = option(True, "Whether a shaped robot passes via points at their yaws.")
    max_planning_time: float = option(5.0, "Deadline for one plan.", unit="s", limits=(1e-9, 86400))
    connectivity: int = option(8, "Neighbours of a cell.", choices=(8, 4))
    heuristic: str = option(
        "auto",
        "auto is the fastest exact search; the others give the textbook search, with no pruning.",
        choices=("auto", "octile", "euclidean", "manhattan", "none"),
    )
    off_lane_weight: float = option(
        4.0,
        "With a route graph: how many times more it costs to travel off the lanes.",
        limits=(1, 1000),
    )
    lane_width: float = option(
        1.0,
        "Where the robot would overlap this width of a one-way lane, it may not go against it.",
        unit="m",
        limits=(0, 100),
    )
    max_table_memory: int = option(
        256, "Memory for the landmark tables. 0 builds none.", unit="MB", limits=(0, 1_000_000)
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.allow_sideways and self.minimum_turning_radius:
            raise ValueError(
                "allow_sideways cannot go with a minimum_turning_radius, since a base that moves "
                "sideways can turn on the spot: unset one of them"
            )

    @property
    def is_shaped(self) -> bool:
        """Whether the robot's heading matters, so that plans search over poses."""
        moves_freely = self.allow_reversing or self.allow_sideways
        return bool(self.footprint or self.minimum_turning_radius or moves_freely)

    @property
    def polygon(self) -> Points | None:
        """The footprint's vertices, N x 2."""
        return vertices_of(self.footprint) if self.footprint else None

    @property
    def margin(self) -> float:
        """The hard clearance of the footprint, or of the base if there is none."""
        return self.footprint_padding if self.footprint else self.robot_radius

    @property
    def disc_radius(self) -> float:
        """Of the largest disc about the base that the padded body covers."""
        if self.polygon is None:
            return self.robot_radius
        return max(round(depths(self.polygon, np.zeros((1, 2))).item() + self.margin, 12), 0.0)

    @property
    def is_any_angle(self) -> bool:
        """Four neighbours are never smoothed into diagonals."""
        return self.smooth and self.connectivity == 8

    def for_disc(self) -> "Settings":
        """Those of a round robot that turns on the spot, and whose radius is `disc_radius`."""
        if not self.is_shaped:
            return self
        return replace(
            self,
            robot_radius=self.disc_radius,
            footprint="",
            minimum_turning_radius=0.0,
            allow_reversing=False,
            allow_sideways=False,
        )
