"""Installs the package as its users do, in virtual environments outside the checkout."""

import os
import shutil
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from support.shared import ROOT

PATIENCE = 900
# Whatever could lead a child to the checkout, or to the ROS that runs the tests.
HIDDEN_VARIABLES = (
    "_ROS_WHEELS_BOOTSTRAP_COMPLETE",
    "CMAKE_PREFIX_PATH",
    "COLCON_PREFIX_PATH",
    "LD_LIBRARY_PATH",
    "PYTHONPATH",
)


def run(*command):
    """What the command prints. It must succeed."""
    done = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE)
    assert done.returncode == 0, f"{command} failed:\n{done.stdout}\n{done.stderr}"
    return done.stdout


def export_repository(folder):
    """A git repository of the working tree, uncommitted changes included."""
    git = ("git", f"--git-dir={folder}/.git", "-c", "commit.gpgsign=false")
    author = ("-c", "user.name=test", "-c", "user.email=test@localhost")
    run("git", "init", folder)
    run(*git, "-C", ROOT, f"--work-tree={ROOT}", "add", "--all")
    run(*git, *author, f"--work-tree={folder}", "commit", "--no-verify", "--message=Export")
    run(*git, f"--work-tree={folder}", "reset", "--hard")
    return folder


@dataclass(frozen=True)
class Shell:
    """Runs commands in `folder`, with a venv active and perhaps a workspace sourced."""

    folder: Path
    venv: Path
    kernel_cache: Path
    setup_script: Path | None = None

    @classmethod
    def with_new_venv(cls, folder, kernel_cache):
        run(sys.executable, "-m", "venv", folder / ".venv")
        return cls(folder, folder / ".venv", kernel_cache)

    def command(self, *words):
        prefix = ["env", f"--chdir={self.folder}", *(f"--unset={v}" for v in HIDDEN_VARIABLES)]
        prefix += [f"PATH={self.venv}/bin:{os.environ['PATH']}", f"AMENT_PREFIX_PATH={self.venv}"]
        prefix += [f"NUMBA_CACHE_DIR={self.kernel_cache}"]
        if self.setup_script:
            prefix += ["bash", "-c", 'source "$0" && exec "$@"', self.setup_script]
        return [*map(str, prefix), *map(str, words)]

    def run(self, *words):
        return run(*self.command(*words))

    def pip(self, *words):
        return self.run("python", "-m", "pip", *words)


@dataclass(frozen=True)
class Installation:
    shell: Shell
    prefix: Path
    programs: Path

    @property
    def share(self):
        return self.prefix / "share/astar_planner"


@contextmanager
def installed_by_pip(shell, source):
    """Its dependencies stay behind."""
    shell.pip("install", "--no-compile", source)
    try:
        yield Installation(shell, shell.venv, shell.venv / "bin")
    finally:
        shell.pip("uninstall", "--yes", "astar_planner")


def built_by_colcon(shell, repository, workspace, *options):
    checkout = workspace / "src/astar_planner"
    run("git", "clone", repository, checkout)
    # A venv that has the ROS wheels holds packages too, which colcon must pass over.
    for folder in (workspace, checkout):
        shutil.copytree(shell.venv / "share/std_srvs", folder / ".venv/share/std_srvs")
    replace(shell, folder=workspace).run("python", "-m", "colcon", "build", *options)
    prefix = workspace / "install/astar_planner"
    sourced = replace(shell, setup_script=workspace / "install/setup.bash")
    return Installation(sourced, prefix, prefix / "lib/astar_planner")
