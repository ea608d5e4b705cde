"""Links each layer into yeeflow/ for editable installs: type checkers cannot follow package-dir."""

import contextlib
import sys
import tomllib
from pathlib import Path

from setuptools import setup

if "editable_wheel" in sys.argv:
    project = tomllib.loads(Path("pyproject.toml").read_text(encoding="utf-8"))
    folders = set(project["tool"]["setuptools"]["package-dir"].values())
    for layer in folders - {"yeeflow", "docs", "examples"}:
        with contextlib.suppress(OSError):  # already there, or no right to link (Windows)
            Path("yeeflow", layer).symlink_to(Path("..", layer), target_is_directory=True)
setup()
