"""The user's data folder, and the one way to write a file that other processes may be reading."""

import contextlib
import os
import secrets
import shutil
import time
from pathlib import Path

import platformdirs

from yeeflow.schemas.file_root import own_folder

DRAFTS = ".*.yeeflow-draft"  # what a writer that was killed leaves
KEEP_UNUSED_S = 30 * 86_400


def user_folder(*parts: str) -> Path:
    """A path under $YEEFLOW_HOME, or under the platform's data folder. Nothing is created."""
    home = own_folder() or os.environ.get("YEEFLOW_HOME") or platformdirs.user_data_path("yeeflow")
    return Path(home).expanduser().absolute().joinpath(*parts)


def cache_entry(cache: str, digest: str, suffix: str = "") -> Path:
    """Where to keep something that can be solved again. Entries unused for a month are deleted."""
    entry = user_folder(cache, digest + suffix)
    with contextlib.suppress(OSError):
        os.utime(entry)
    for other in entry.parent.glob("[0-9a-f]" * len(digest) + suffix):
        with contextlib.suppress(OSError):
            if time.time() - other.stat().st_mtime > KEEP_UNUSED_S:
                shutil.rmtree(other) if other.is_dir() else other.unlink()
    return entry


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
