"""Finished solves, found again by a digest of the spec, the solver's code and the device."""

import contextlib
import functools
import hashlib
import importlib.resources
import json
import shutil
from pathlib import Path

from yeeflow.results.folder import (
    CONTROL_FOLDER,
    DATA_FILE,
    MANIFEST_FILE,
    SCENE_FILE,
    SIM_FILE,
    publishing,
)
from yeeflow.results.user_folder import publish_text, user_folder

RESULT_FILES = (SIM_FILE, DATA_FILE, MANIFEST_FILE)
SOLVER_LAYERS = ("schemas", "raster", "solver", "results")


@functools.cache
def solver_fingerprint() -> str:
    """A digest of the code that makes a result: finer than the version, as checkouts get edited."""
    digest = hashlib.sha256()
    for layer in SOLVER_LAYERS:
        root = Path(str(importlib.resources.files(f"yeeflow.{layer}")))
        for source in sorted(root.rglob("*.py")):
            digest.update(source.read_bytes())
    return digest.hexdigest()


def solve_key(sim_text: str, device: str) -> str:
    return hashlib.sha256(f"{solver_fingerprint()} {device} {sim_text}".encode()).hexdigest()


def stamp(folder: Path, key: str, files_in: Path) -> None:
    """Note that the folder holds this solve. Its files may still be on their way there."""
    publish_text(folder / CONTROL_FOLDER / "solved", _stamp(files_in, key))


def remember(folder: Path, key: str) -> None:
    """Let later runs find the folder's solve. A full disk costs only that."""
    with contextlib.suppress(OSError):
        stamp(folder, key, folder)
        publish_text(user_folder("solved", key), str(folder))


def reuse_into(folder: Path, key: str) -> bool:
    """Whether the folder holds this solve now, having held it already or been given a copy."""
    if _holds(folder, key):
        for left in (folder / CONTROL_FOLDER).glob("checkpoint.*"):  # by a kill at the very end
            left.unlink()
        return True
    try:
        source = Path(user_folder("solved", key).read_text(encoding="utf-8"))
        if not _holds(source, key):
            return False
        with publishing(folder) as staging:
            _copy_files(source, staging)
            if not _holds(source, key):
                raise OSError("rewritten while it was copied")
    except OSError:
        return False
    remember(folder, key)
    return True


def copy_result(source: Path, target: Path) -> None:
    with publishing(target) as staging:
        _copy_files(source, staging)
        if (source / SCENE_FILE).exists():
            shutil.copyfile(source / SCENE_FILE, staging / SCENE_FILE)


def _copy_files(source: Path, target: Path) -> None:
    for name in RESULT_FILES:
        shutil.copyfile(source / name, target / name)


def _holds(folder: Path, key: str) -> bool:
    try:
        return (folder / CONTROL_FOLDER / "solved").read_bytes() == _stamp(folder, key).encode()
    except OSError:
        return False


def _stamp(folder: Path, key: str) -> str:
    """Changes when any file of the result is touched."""
    stats = [(folder / name).stat() for name in RESULT_FILES]
    return json.dumps([key, *((stat.st_size, stat.st_mtime_ns) for stat in stats)])
