"""The user's data folder, and the one way to write a file that other processes may be reading."""

import os
import secrets
from pathlib import Path

import platformdirs

from yeeflow.schemas.file_root import own_folder


def user_folder(*parts: str) -> Path:
    """A path under $YEEFLOW_HOME, or under the platform's data folder. Nothing is created."""
    home = own_folder() or os.environ.get("YEEFLOW_HOME") or platformdirs.user_data_path("yeeflow")
    return Path(home).expanduser().absolute().joinpath(*parts)


def publish_text(path: Path, text: str) -> None:
    """Readers see the old text or the new, never a part."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{secrets.token_hex(4)}")
    try:
        draft.write_text(text, encoding="utf-8")
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
