"""The folder outside which no file that a caller names is read or written, if one is set.

It is an environment variable, so that the engine and the solver inherit it.
"""

import contextlib
import os
from pathlib import Path

ROOT_VARIABLE = "YEEFLOW_FILE_ROOT"


def own_folder() -> Path | None:
    """Inside a root, yeeflow keeps its index of runs and its long answers there too."""
    root = os.environ.get(ROOT_VARIABLE)
    return Path(root, "runs", ".home") if root else None


def require_allowed(path: str | os.PathLike[str]) -> None:
    """Links and `..` are followed first."""
    if not (root := os.environ.get(ROOT_VARIABLE)):
        return
    with contextlib.suppress(OSError, RuntimeError, ValueError):
        if Path(path).expanduser().resolve().is_relative_to(Path(root).resolve()):
            return

    from yeeflow.schemas.issues import YeeflowError  # the engine starts before pydantic loads

    raise YeeflowError("outside-root", f"{os.fspath(path)[:300]!r} is outside the root {root}.")


def plain_file(path: str | os.PathLike[str]) -> Path:
    """A file that a caller may name, and whose reading will end. Raises OSError otherwise."""
    require_allowed(path)
    file = Path(os.path.expanduser(path)).absolute()  # noqa: PTH111 (it never raises)
    if not file.is_file():
        raise OSError("it is not a plain file" if file.exists() else "there is no such file")
    return file
