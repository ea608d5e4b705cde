"""Where the files that a Scene names are looked for."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from yeeflow.photonics.scene.size import MAX_DEPTH
from yeeflow.schemas.spec import is_path

_FILE_KEYS = ("file", "table")


def folder_of(spec: object) -> Path:
    """That of the spec's own file, or else the working folder."""
    if isinstance(spec, os.PathLike) or (isinstance(spec, str) and is_path(spec)):
        return Path(spec).expanduser().absolute().parent
    return Path.cwd()


def anchored(value: Any, folder: Path, depth: int = MAX_DEPTH) -> Any:
    """With absolute file names, so that the Scene means the same in any folder and process."""
    if isinstance(value, (str, int, float)):  # most values, and the quickest test
        return value
    if depth and isinstance(value, list | tuple):
        return [anchored(item, folder, depth - 1) for item in value]
    if not (depth and isinstance(value, Mapping)):
        return value
    return {
        key: str(folder / os.path.expanduser(item))  # noqa: PTH111 (it never raises)
        if key in _FILE_KEYS and isinstance(item, str | Path)
        else anchored(item, folder, (depth - 1) * (key != "parameters"))
        for key, item in value.items()
    }
