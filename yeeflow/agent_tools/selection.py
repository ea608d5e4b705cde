"""The result that tools read when they are given no `result_dir`."""

import os
from pathlib import Path
from typing import Annotated

from pydantic import Field

from yeeflow.results.result import Result
from yeeflow.schemas.issues import YeeflowError

ResultDir = Annotated[
    str | Path | None,
    Field(description="A result folder. Default: the one last opened or run."),
]

_selected: Path | None = None


def select(folder: str | os.PathLike[str]) -> Result:
    """Make this folder the default. If it cannot be read, the selection stays as it was."""
    global _selected
    result = Result(folder)
    _selected = result.folder
    return result


def current(result_dir: str | os.PathLike[str] | None = None) -> Result:
    """Read afresh on each call, since a run may have rewritten the folder."""
    folder = result_dir or _selected
    if folder is None:
        raise YeeflowError("no-result-loaded", "No result has been opened or run yet.")
    return Result(folder)
