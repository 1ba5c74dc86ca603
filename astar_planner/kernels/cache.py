"""Compiled kernels on disk.

Numba's own cache misses edits to a callee in another file, needs a writable folder even to read,
and trusts damaged files. This one is keyed on every kernel source and checks what it loads.
"""

import hashlib
import logging
import os
import pickle
import sys
import uuid
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numba.core import serialize
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult

DIGEST_BYTES = hashlib.sha256().digest_size


@cache
def cache_folder() -> Path:
    """The folder for exactly these sources, libraries and compiler options."""
    key = hashlib.sha256()
    for source in sorted(Path(__file__).parent.rglob("*.py")):
        key.update(source.read_bytes())
    versions = sys.version, numba.__version__, np.__version__, numba.config.BOUNDSCHECK
    key.update(repr(versions).encode())
    root = os.environ.get("NUMBA_CACHE_DIR") or os.environ.get("XDG_CACHE_HOME") or "~/.cache"
    return Path(os.path.expanduser(root), "astar_planner", key.hexdigest()[:16])


class KernelCache(NullCache):
    """One file per kernel, signature and processor."""

    def __init__(self, name: str) -> None:
        self._name = name

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            stored = self._file(signature, context).read_bytes()
        except OSError:
            return None
        digest, payload = stored[:DIGEST_BYTES], stored[DIGEST_BYTES:]
        if hashlib.sha256(payload).digest() != digest:
            return None
        return CompileResult._rebuild(context, *pickle.loads(payload))

    def save_overload(self, signature: Any, compiled: Any) -> None:
        payload = serialize.dumps(compiled._reduce())
        file = self._file(signature, compiled.target_context)
        draft = file.with_suffix(f".{uuid.uuid4().hex}")
        try:
            file.parent.mkdir(parents=True, exist_ok=True)
            draft.write_bytes(hashlib.sha256(payload).digest() + payload)
            draft.replace(file)  # atomic, since several planners may start at once
        except OSError:
            _warn_unwritable()
            with suppress(OSError):
                draft.unlink()

    def _file(self, signature: Any, context: Any) -> Path:
        variant = repr((signature, context.codegen().magic_tuple())).encode()
        return cache_folder() / f"{self._name}-{hashlib.sha256(variant).hexdigest()[:16]}"


@cache
def _warn_unwritable() -> None:
    logging.getLogger(__name__).warning(
        "Cannot write to %s, so every start compiles: set NUMBA_CACHE_DIR to a writable folder",
        cache_folder(),
    )
