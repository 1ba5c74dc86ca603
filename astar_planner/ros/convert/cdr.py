"""CDR, the wire format, for messages so large that rclpy's objects would cost more than a plan.

A topic takes bytes as they are. A service or action does not, so `from_bytes` leans on private
parts of rclpy: the capsules on a message's metaclass, and the rmw library that rclpy links to.
"""

import ctypes
import struct
from functools import cache
from importlib.metadata import version
from typing import Any

from rclpy.impl.implementation_singleton import rclpy_implementation
from rclpy.type_support import check_for_type_support
from std_msgs.msg import Header

LITTLE_ENDIAN = b"\0\1\0\0"  # alignment counts from after this preamble
BYTE_ORDERS = {b"\0\1": "<", b"\0\0": ">"}
RCLPY_MAJOR_VERSIONS = range(3, 11)  # Humble to Lyrical


def padded(data: bytes, alignment: int) -> bytes:
    return data + bytes(-len(data) % alignment)


def header_bytes(header: Header) -> bytes:
    frame = header.frame_id.encode() + b"\0"
    return struct.pack("<iII", header.stamp.sec, header.stamp.nanosec, len(frame)) + frame


class Reader:
    """Takes the fields of a serialised message in order. ValueError if it is malformed."""

    def __init__(self, data: bytes, name: str) -> None:
        if data[:2] not in BYTE_ORDERS:
            raise ValueError(f"{name} is not plain CDR: it begins with {data[:2].hex()}")
        self._order = BYTE_ORDERS[data[:2]]
        self._name = name
        self._end = 0
        self._body = memoryview(data)[len(LITTLE_ENDIAN) :]

    def fields(self, layout: str, alignment: int = 4) -> tuple:
        """`layout` is `struct`'s."""
        self._end += -self._end % alignment
        layout = self._order + layout
        return struct.unpack(layout, self.raw(struct.calcsize(layout)))

    def time(self) -> float:
        seconds, nanoseconds = self.fields("iI")
        return seconds + nanoseconds * 1e-9

    def frame(self) -> str:
        """A frame's name, without the leading slash that ROS 1 bridges leave on it."""
        return str(self.raw(*self.fields("I")), errors="replace").rstrip("\0").lstrip("/")

    def raw(self, size: int) -> memoryview:
        start = self._end
        self._end += size
        if self._end > len(self._body):
            raise ValueError(f"{self._name} is cut short, at {len(self._body):,} bytes")
        return self._body[start : self._end]


def check_rclpy_version() -> None:
    """On an unknown release, the private parts that we use could fail in mid-trip."""
    installed = version("rclpy")
    if int(installed.partition(".")[0]) not in RCLPY_MAJOR_VERSIONS:
        raise RuntimeError(
            f"rclpy {installed} is not supported: use ROS 2 Humble to Lyrical (rclpy "
            f"{RCLPY_MAJOR_VERSIONS[0]} to {RCLPY_MAJOR_VERSIONS[-1]}), or a newer astar_planner"
        )


def from_bytes(message_type: type, data: bytes) -> Any:
    """A reply that rclpy sends as the serialised message `data`. Its fields cannot be read."""
    reply: Any = object.__new__(_serialised_subclass(message_type))
    reply.serialised = data
    return reply


class _SerialisedMessage(ctypes.Structure):
    """rmw_serialized_message_t. Reading it needs no allocator."""

    _fields_ = (
        ("buffer", ctypes.c_char_p),
        ("length", ctypes.c_size_t),
        ("capacity", ctypes.c_size_t),
        ("allocator", ctypes.c_void_p * 5),
    )


_Converter = ctypes.PYFUNCTYPE(ctypes.c_bool, ctypes.py_object, ctypes.c_void_p)
_new_capsule = ctypes.PYFUNCTYPE(ctypes.py_object, _Converter, ctypes.c_char_p, ctypes.c_void_p)(
    ("PyCapsule_New", ctypes.pythonapi)
)
_capsule_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


@cache
def _serialised_subclass(message_type: Any) -> type:
    """rclpy fills the C message by calling the metaclass's `_CONVERT_FROM_PY`. This has ours."""
    check_for_type_support(message_type)
    metaclass: Any = type(message_type)
    type_support = _capsule_pointer(metaclass._TYPE_SUPPORT, None)
    deserialize = ctypes.PyDLL(rclpy_implementation.__file__).rmw_deserialize
    deserialize.argtypes = ctypes.POINTER(_SerialisedMessage), ctypes.c_void_p, ctypes.c_void_p

    @_Converter
    def convert(reply: Any, c_message: int) -> bool:
        size = len(reply.serialised)
        source = _SerialisedMessage(reply.serialised, size, size)
        return deserialize(source, type_support, c_message) == 0

    # The capsule holds only an address, so the class keeps the function alive.
    hooks = {"_CONVERT_FROM_PY": _new_capsule(convert, None, None), "converter": convert}
    return type(metaclass.__name__, (metaclass,), hooks)(message_type.__name__, (message_type,), {})
