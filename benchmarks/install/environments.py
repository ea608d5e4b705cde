"""New virtual environments, made as a user makes them."""

import os
import subprocess
from pathlib import Path


def run(*command: str | Path, **options) -> None:
    subprocess.run(command, check=True, **options)


def install(interpreter: str, installer: str, requirement: str, folder: Path) -> Path:
    """Gives the new environment's Python."""
    python = folder / ("Scripts" if os.name == "nt" else "bin") / "python"
    if installer == "uv":
        run("uv", "venv", "--quiet", "--python", interpreter, folder, cwd=folder.parent)
        run("uv", "pip", "install", "--quiet", "--python", folder, requirement, cwd=folder.parent)
    else:
        run(interpreter, "-m", "venv", folder)
        run(python, "-m", "pip", "install", "--quiet", "--no-compile", requirement)
    return python
