"""scene.json: the Scene that a result came from, and how it lay on the result's mesh."""

import json
from pathlib import Path
from typing import Any

from yeeflow.results.folder import SCENE_FILE
from yeeflow.results.manifest import file_inside
from yeeflow.results.user_folder import publish_text
from yeeflow.schemas.limits import MAX_SPEC_BYTES

LAID_OUT = "laid_out"  # the one key that is no part of the Scene; its reader skips it
# A Scene's run time is only a cap, and its monitors lie outside the layers, if on a mirror.
NOT_FOR_SCENES = ("redundant-frequencies", "absorbing-band")


def write_scene(folder: Path, scene_text: str, laid_out: dict[str, Any]) -> None:
    """`laid_out` holds `origin_um`, and the `input_sha256` of the result that it describes."""
    opening = scene_text.rstrip().removesuffix("}").rstrip()
    publish_text(folder / SCENE_FILE, f'{opening},\n  "{LAID_OUT}": {json.dumps(laid_out)}\n}}\n')


def read_laid_out(folder: Path, input_sha256: str | None) -> dict[str, Any] | None:
    """None without a scene.json of this very result. Raises OSError, ValueError or the like."""
    if not (folder / SCENE_FILE).exists():
        return None
    path = file_inside(folder, SCENE_FILE)
    if path.stat().st_size > MAX_SPEC_BYTES:
        raise ValueError(f"it is over {MAX_SPEC_BYTES} bytes")
    laid_out: dict[str, Any] = json.loads(path.read_bytes()).get(LAID_OUT, {})
    if input_sha256 is None or laid_out.get("input_sha256") != input_sha256:
        return None
    x, y, z = map(float, laid_out["origin_um"])
    return laid_out | {"origin_um": (x, y, z)}
