"""scene.json: the Scene that a result came from, and how it lay on the result's mesh.

The manifest holds its digest. Without the right one, a result's coordinates would be wrong.
"""

import hashlib
import json
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, FiniteFloat

from yeeflow.results.folder import MANIFEST_FILE, SCENE_FILE, SIM_FILE
from yeeflow.results.stored import checked, read_bytes, read_json, unreadable

LAID_OUT = "laid_out"  # the one key that is no part of the Scene; its reader skips it
# A Scene's run time is only a cap, and its monitors lie outside the layers, if on a mirror.
NOT_FOR_SCENES = ("redundant-frequencies", "absorbing-band")
_FIX = (
    f"Put the run's own {SCENE_FILE} back, or run its spec again, which reuses the solve if it "
    f"can. Running {SIM_FILE} into a new folder gives the data in the Simulation's coordinates."
)


class _LaidOut(BaseModel, extra="allow", defer_build=True):
    origin_um: tuple[FiniteFloat, FiniteFloat, FiniteFloat]


class _SceneFile(BaseModel, defer_build=True):
    format_version: Literal[1] = 1
    laid_out: _LaidOut


def stored_scene_text(scene_text: str, laid_out: dict[str, Any]) -> str:
    """`laid_out` holds `origin_um`."""
    opening = scene_text.rstrip().removesuffix("}").rstrip()
    return f'{opening},\n  "{LAID_OUT}": {json.dumps(laid_out)}\n}}\n'


def scene_digest(document: Any) -> str:
    """Of the values, so that other line ends or spacing do no harm."""
    return hashlib.sha256(json.dumps(document, sort_keys=True).encode()).hexdigest()


def holds_scene(folder: Path) -> bool:
    """Whether the folder has a scene.json that a run wrote, and not only one of the user's."""
    try:
        return f'"{LAID_OUT}"'.encode() in read_bytes(folder.resolve(), SCENE_FILE)
    except OSError:
        return False


def read_scene(folder: Path, sha256: str | None) -> dict[str, Any] | None:
    """The scene.json that the manifest names by its digest; None if the spec was a Simulation."""
    if sha256 is None:
        if holds_scene(folder):
            reason = f"it has the {SCENE_FILE} of a run, but its {MANIFEST_FILE} is of no Scene"
            raise unreadable(folder, reason, f"Move {SCENE_FILE} away, or run it again.")
        return None
    document: dict[str, Any] = read_json(folder, SCENE_FILE, _FIX)
    checked(_SceneFile, document, folder, SCENE_FILE, _FIX)
    if scene_digest(document) != sha256:
        raise unreadable(folder, f"{SCENE_FILE} was changed after the run, or is another's", _FIX)
    return document
