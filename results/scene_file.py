"""scene.json: the Scene that a result came from, and how it lay on the result's mesh."""

import json
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel

from yeeflow.results.folder import SCENE_FILE
from yeeflow.results.manifest import Place
from yeeflow.results.stored import read_json, read_record, unreadable
from yeeflow.schemas.canonical import text_digest
from yeeflow.schemas.wire.base import Triple

LAID_OUT = "laid_out"  # the one key that is no part of the Scene; its reader skips it
# A Scene's run time is only a cap, and its monitors lie outside the layers, if on a mirror.
NOT_FOR_SCENES = ("redundant-frequencies", "absorbing-band")


class _LaidOut(BaseModel, extra="allow", defer_build=True):
    input_sha256: str | None
    origin_um: Triple[Place]


class _SceneFile(BaseModel, defer_build=True):
    format_version: Literal[1] = 1
    laid_out: _LaidOut | None = None


def stored_scene_text(scene_text: str, laid_out: dict[str, Any]) -> str:
    """`laid_out` holds `origin_um`, and the `input_sha256` of the result that it describes."""
    laid_out = laid_out | {"scene_sha256": _digest(json.loads(scene_text))}
    opening = scene_text.rstrip().removesuffix("}").rstrip()
    return f'{opening},\n  "{LAID_OUT}": {json.dumps(laid_out)}\n}}\n'


def read_laid_out(folder: Path, input_sha256: str | None) -> dict[str, Any] | None:
    """None without a scene.json of this very result."""
    if not (folder / SCENE_FILE).exists():
        return None
    laid_out = read_record(_SceneFile, folder, SCENE_FILE).laid_out
    if laid_out is None or input_sha256 is None or laid_out.input_sha256 != input_sha256:
        return None
    return laid_out.model_dump()


def read_scene(folder: Path) -> dict[str, Any]:
    """The Scene of a result that has a `laid_out`. An edited one would be another device."""
    scene: dict[str, Any] = read_json(folder, SCENE_FILE)
    if scene.pop(LAID_OUT).get("scene_sha256") != _digest(scene):
        fix = "Undo the change, or run that Scene into a new folder."
        raise unreadable(folder, f"{SCENE_FILE} was changed after the run", fix)
    return scene


def _digest(scene: dict[str, Any]) -> str:
    return text_digest(json.dumps(scene, sort_keys=True))
