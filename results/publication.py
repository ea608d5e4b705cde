"""The one way that a manifest and its scene.json get into a folder: together with the data."""

import contextlib
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pydantic_core import to_json

from yeeflow.results.folder import CONTROL_FOLDER, MANIFEST_FILE, SCENE_FILE, publishing
from yeeflow.results.room import writing_to
from yeeflow.results.scene_file import holds_scene, read_scene, scene_digest
from yeeflow.results.stored import read_json
from yeeflow.results.user_folder import publish_text
from yeeflow.schemas.issues import YeeflowError

SCENE_KEY = "scene_sha256"


@contextlib.contextmanager
def publishing_result(
    folder: Path, manifest: dict[str, Any], scene_text: str | None
) -> Iterator[Path]:
    """Like `publishing`, for the data. The manifest is taken as it stands when the block ends."""
    obsolete = [SCENE_FILE] if scene_text is None and holds_scene(folder) else []
    with publishing(folder, obsolete) as staging:
        yield staging
        if scene_text:
            (staging / SCENE_FILE).write_bytes(scene_text.encode())
        (staging / MANIFEST_FILE).write_bytes(manifest_text(manifest, _digest(scene_text)))


def manifest_text(manifest: dict[str, Any], scene_sha256: str | None) -> bytes:
    whole = manifest | {SCENE_KEY: scene_sha256}
    return to_json(whole, indent=2, inf_nan_mode="null", fallback=lambda a: a.tolist()) + b"\n"


def set_scene(folder: Path, scene_text: str | None) -> None:
    """Make a finished result that of this Scene or of none. Many Scenes can share a Simulation."""
    manifest, sha256 = read_json(folder, MANIFEST_FILE), _digest(scene_text)
    if manifest.get(SCENE_KEY) == sha256:
        with contextlib.suppress(YeeflowError):  # a damaged one is written again
            read_scene(folder, sha256)
            return
    with publishing_result(folder, manifest, scene_text):
        pass


def scene_of(folder: Path, manifest: dict[str, Any]) -> str | None:
    """A result's scene.json, to publish with a copy of it."""
    if read_scene(folder, manifest.get(SCENE_KEY)) is None:
        return None
    return (folder / SCENE_FILE).read_bytes().decode()


def expect_scene(folder: Path, scene_text: str | None) -> None:
    """Leaves the Scene for the solver's process, which finds it with `expected_scene`."""
    path = folder / CONTROL_FOLDER / SCENE_FILE
    with writing_to(folder):
        if scene_text:
            publish_text(path, scene_text)
        else:
            path.unlink(missing_ok=True)


def expected_scene(folder: Path) -> str | None:
    path = folder / CONTROL_FOLDER / SCENE_FILE
    return path.read_bytes().decode() if path.exists() else None


def _digest(scene_text: str | None) -> str | None:
    return scene_digest(json.loads(scene_text)) if scene_text else None
