"""The result that tools read when they are given no `result_dir`."""

import contextlib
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
_latest: Path | None = None  # may also be a sweep or an S-matrix


def select(folder: str | os.PathLike[str]) -> Result:
    """Make this folder the default. If it cannot be read, the selection stays as it was."""
    global _selected, _latest
    result = Result(folder)
    _selected = _latest = result.folder
    return result


def note_finished(folder: str) -> None:
    """Select a run's folder. One that holds no result, as a sweep's, only becomes the latest."""
    global _latest
    _latest = Path(folder)
    with contextlib.suppress(YeeflowError):
        select(folder)


def latest() -> Path:
    """The folder of any kind that was last opened or run."""
    return _latest or current().folder


def current(result_dir: str | os.PathLike[str] | None = None) -> Result:
    """Read afresh on each call, since a run may have rewritten the folder."""
    folder = result_dir or _selected
    if folder is None:
        raise YeeflowError("no-result-loaded", "No result has been opened or run yet.")
    return Result(folder)
