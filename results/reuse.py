"""Finished solves, found again by a digest of the spec, the solver's code and the device."""

import contextlib
import functools
import hashlib
import importlib.resources
import json
import shutil
from pathlib import Path
from typing import Any

from yeeflow.results.folder import CONTROL_FOLDER, DATA_FILE, MANIFEST_FILE, SIM_FILE
from yeeflow.results.publication import manifest_text, publishing_result, scene_of, set_scene
from yeeflow.results.stored import read_json
from yeeflow.results.user_folder import publish_text, user_folder
from yeeflow.schemas.issues import YeeflowError

SOLVE_FILES = (SIM_FILE, DATA_FILE)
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


def stamp(folder: Path, key: str, files_in: Path, manifest: dict[str, Any]) -> None:
    """Note that the folder holds this solve. Its files may still be on their way there."""
    publish_text(folder / CONTROL_FOLDER / "solved", _stamp(files_in, key, manifest))


def remember(folder: Path, key: str) -> None:
    """Let later runs find the folder's solve. A full disk costs only that."""
    with contextlib.suppress(OSError):
        publish_text(user_folder("solved", key), str(folder))


def reuse_into(folder: Path, key: str, scene_text: str | None) -> bool:
    """Whether the folder holds this solve now, having held it already or been given a copy.

    The result is then that of `scene_text`, whichever spec it was first solved for.
    """
    if _manifest_of(folder, key):
        set_scene(folder, scene_text)
        for left in (folder / CONTROL_FOLDER).glob("checkpoint.*"):  # by a kill at the very end
            left.unlink()
        return True
    try:
        source = Path(user_folder("solved", key).read_text(encoding="utf-8"))
        if not (manifest := _manifest_of(source, key)):
            return False
        with publishing_result(folder, manifest, scene_text) as staging:
            _copy_files(source, staging)
            if _manifest_of(source, key) != manifest:
                raise OSError("rewritten while it was copied")
            stamp(folder, key, staging, manifest)
    except OSError:
        return False
    remember(folder, key)
    return True


def copy_result(source: Path, target: Path) -> None:
    manifest = read_json(source, MANIFEST_FILE)
    with publishing_result(target, manifest, scene_of(source, manifest)) as staging:
        _copy_files(source, staging)


def _copy_files(source: Path, target: Path) -> None:
    for name in SOLVE_FILES:
        shutil.copyfile(source / name, target / name)


def _manifest_of(folder: Path, key: str) -> dict[str, Any] | None:
    """None unless the folder holds this solve, untouched."""
    with contextlib.suppress(OSError, YeeflowError):
        stamped = (folder / CONTROL_FOLDER / "solved").read_bytes()
        manifest = read_json(folder, MANIFEST_FILE)
        if isinstance(manifest, dict) and stamped == _stamp(folder, key, manifest).encode():
            return manifest
    return None


def _stamp(folder: Path, key: str, manifest: dict[str, Any]) -> str:
    """Changes when any part of the solve is touched. Its Scene is no part of it."""
    stats = [(folder / name).stat() for name in SOLVE_FILES]
    described = hashlib.sha256(manifest_text(manifest, None)).hexdigest()
    return json.dumps([key, described, *((stat.st_size, stat.st_mtime_ns) for stat in stats)])
