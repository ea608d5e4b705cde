"""The folder outside which no file that a caller names is read or written, if one is set.

It is an environment variable, so that the engine and the solver inherit it.
"""

import os
from pathlib import Path

from yeeflow.schemas.issues import YeeflowError

ROOT_VARIABLE = "YEEFLOW_FILE_ROOT"


def is_allowed(path: str | os.PathLike[str]) -> bool:
    """Links and `..` are followed first."""
    if not (root := os.environ.get(ROOT_VARIABLE)):
        return True
    try:
        return Path(path).expanduser().resolve().is_relative_to(Path(root).resolve())
    except (OSError, RuntimeError, ValueError):
        return False


def require_allowed(path: str | os.PathLike[str]) -> None:
    if not is_allowed(path):
        message = f"{os.fspath(path)[:300]!r} is outside the root {os.environ[ROOT_VARIABLE]}."
        raise YeeflowError("outside-root", message)
