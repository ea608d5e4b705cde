"""The user's data folder, and the one way to write a file that other processes may be reading."""

import os
import secrets
from pathlib import Path

import platformdirs

from yeeflow.schemas.file_root import own_folder

DRAFTS = ".*.yeeflow-draft"  # what a writer that was killed leaves


def user_folder(*parts: str) -> Path:
    """A path under $YEEFLOW_HOME, or under the platform's data folder. Nothing is created."""
    home = own_folder() or os.environ.get("YEEFLOW_HOME") or platformdirs.user_data_path("yeeflow")
    return Path(home).expanduser().absolute().joinpath(*parts)


def publish_text(path: Path, text: str) -> None:
    publish_bytes(path, text.encode())


def publish_bytes(path: Path, data: bytes) -> None:
    """Readers see the old data or the new, never a part."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(DRAFTS.replace("*", secrets.token_hex(4)))
    try:
        draft.write_bytes(data)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
