"""Transforms between frames, from tf2_ros. A failed lookup is an error, never a guess."""

import math
import time
from typing import Any

import numpy as np
from geometry_msgs.msg import Transform, TransformStamped
from rclpy.clock import JumpThreshold
from rclpy.duration import Duration
from rclpy.node import Node
from rclpy.time import Time

from astar_planner.errors import TransformError
from astar_planner.model.arrays import Array
from astar_planner.model.geometry import IDENTITY, Pose, compose
from astar_planner.ros.convert.messages import matrix_of, seconds, yaw_of

try:
    import tf2_ros
except ImportError:
    tf2_ros = None

# In float seconds the newest stamp can round into the future, where TF refuses to look.
STAMP_ROUNDING = 1e-6
POSTDATING = 2.0  # seconds; localisers stamp their transforms ahead, AMCL by 1 s
STRAGGLER_WAIT = 0.5  # seconds within which transforms from before a rewind may still arrive


def check_fresh(what: str, stamp: float, now: float, max_age: float, ahead: float = 0.0) -> None:
    """Refuse data from too far in the past, or in the future, as a rewound clock leaves it."""
    if not -max(max_age, ahead) <= now - stamp <= max_age:
        raise TransformError(
            f"{what} is stale: it is stamped {stamp:.2f} s and the time is {now:.2f} s. Check "
            "that it is still published and that use_sim_time is the same on every node"
        )


def _new_buffer() -> Any:
    class Buffer(tf2_ros.Buffer):
        """From Lyrical on, `clear` also drops static transforms, which nobody sends again."""

        def set_transform_static(self, transform: TransformStamped, authority: str) -> None:
            statics[transform.child_frame_id] = transform, authority
            super().set_transform_static(transform, authority)

        def clear(self) -> None:
            super().clear()
            for transform, authority in statics.values():
                super().set_transform_static(transform, authority)

    statics: dict[str, tuple[TransformStamped, str]] = {}
    return Buffer()


class Frames:
    """Listens to TF. Without tf2_ros it can still relate a frame to itself."""

    def __init__(self, node: Node) -> None:
        self._clock = node.get_clock()
        self._rewound_at = math.inf
        self._buffer = _new_buffer() if tf2_ros else None
        if self._buffer is not None:
            self._listener = tf2_ros.TransformListener(self._buffer, node)
            # TF ignores transforms older than those it holds, so a rewind must empty it.
            rewind = JumpThreshold(min_forward=None, min_backward=Duration(nanoseconds=-1))
            self._on_rewind = self._clock.create_jump_callback(rewind, post_callback=self._rewound)

    def now(self) -> float:
        return self._clock.now().nanoseconds * 1e-9

    def lookup(self, target: str, source: str, max_age: float, at: float = 0.0) -> Pose:
        """The pose of frame `source` in frame `target`: at the time `at`, or else the latest."""
        if source == target:
            return IDENTITY
        found = self._transform(target, source, max_age, at)
        return found.translation.x, found.translation.y, yaw_of(found.rotation)

    def lookup_matrix(self, target: str, source: str, max_age: float, at: float = 0.0) -> Array:
        """As `lookup`, in three dimensions: 4 x 4."""
        if source == target:
            return np.eye(4)
        return matrix_of(self._transform(target, source, max_age, at))

    def express(self, pose: Pose, source: str, target: str, max_age: float) -> Pose:
        """A pose of frame `source` in frame `target`. An empty `source` means `target`."""
        if source in ("", target):
            return pose
        return compose(self.lookup(target, source, max_age), pose)

    def _transform(self, target: str, source: str, max_age: float, at: float) -> Transform:
        try:
            return self._fresh_transform(target, source, max_age, at).transform
        except TransformError:
            if time.monotonic() > self._rewound_at + STRAGGLER_WAIT:
                self._forget(rewound_at=math.inf)
            raise

    def _fresh_transform(
        self, target: str, source: str, max_age: float, at: float
    ) -> TransformStamped:
        what = f"transform from '{source}' to '{target}'"
        if self._buffer is None:
            raise TransformError(f"no {what}, because tf2_ros is not installed")
        try:
            found = self._buffer.lookup_transform_core(target, source, Time())
            if at and abs(at - seconds(found.header.stamp)) > STAMP_ROUNDING:
                found = self._buffer.lookup_transform_core(target, source, Time(seconds=at))
        except tf2_ros.TransformException as error:
            raise TransformError(f"no {what} ({' '.join(str(error).split())})") from None
        if stamp := seconds(found.header.stamp):  # static transforms have none
            check_fresh(f"the {what}", stamp, self.now(), max_age, POSTDATING)
        return found

    def _rewound(self, _jump: object) -> None:
        self._forget(rewound_at=time.monotonic())

    def _forget(self, rewound_at: float) -> None:
        assert self._buffer is not None
        self._rewound_at = rewound_at
        self._buffer.clear()
