"""What every reader of a file shares."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import yaml

from astar_planner.formats.text import printable

MAX_YAML_BYTES = 1_000_000


@contextmanager
def reading(path: str | os.PathLike[str], kind: type[ValueError] = ValueError) -> Iterator[Path]:
    """Turns every fault into one line that names the file."""
    file = Path(os.path.expanduser(path))
    try:
        yield file
        return
    except OSError as error:
        fault = f"cannot be read ({error.strerror}): check the path"
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        fault = f"not valid YAML near line {line} ({error.problem}): write one 'key: value' a line"
    except (yaml.YAMLError, RecursionError):
        fault = "not YAML text: save it as UTF-8, with one 'key: value' a line"
    except ValueError as error:
        fault = str(error)
    raise kind(printable(" ".join(f"{file}: {fault}".splitlines()))) from None


def yaml_documents(file: Path, what: str) -> Iterator[yaml.Node]:
    """As nodes, since loading would make `5e-2` text, hide a repeated key and lose the lines."""
    if file.stat().st_size > MAX_YAML_BYTES:
        raise ValueError(f"over {MAX_YAML_BYTES:,} bytes, so not a {what}: check the path")
    # Tabs and no-break spaces get typed or pasted, and PyYAML takes neither.
    content = file.read_bytes().replace(b"\t", b" ").replace("\N{NO-BREAK SPACE}".encode(), b" ")
    return yaml.compose_all(content, yaml.SafeLoader)
