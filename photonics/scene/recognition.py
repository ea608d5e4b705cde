"""Tells a Scene from a Simulation, without the cost of importing the Scene's models."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeAlias

from pydantic import BaseModel

from yeeflow.photonics.scene.files import folder_of
from yeeflow.schemas.spec import Spec, construct, parse
from yeeflow.schemas.wire import Simulation

if TYPE_CHECKING:
    from yeeflow.photonics.scene.model import Scene

AnySpec: TypeAlias = Spec | BaseModel  # the model is a Scene

SIMULATION_KEYS = {"size_um", "grid", "run", "schema_version", "structures"}
SCENE_KEYS = {"band", "objects", "ports", "dimensions", "parameters", "materials", "domain"}
SCENE_KEYS |= {"format_version"}


def is_scene(document: Mapping[str, Any]) -> bool:
    """By which kind has more of its own keys there, so that one stray key is reported as such."""
    return len(SCENE_KEYS & document.keys()) > len(SIMULATION_KEYS & document.keys())


def load_spec(spec: AnySpec) -> Scene | Simulation:
    """Read a path, JSON text or object. Raises YeeflowError `spec-rejected` with the issues."""
    if isinstance(spec, Simulation):
        return spec
    if isinstance(spec, BaseModel):
        from yeeflow.photonics.scene.model import Scene

        return spec if isinstance(spec, Scene) else scene_of(spec.model_dump(), spec)
    document = parse(spec)
    return scene_of(document, spec) if is_scene(document) else construct(document)


def scene_of(document: Mapping[str, Any], spec: AnySpec) -> Scene:
    """Its files are looked for beside the spec that the document was read from."""
    from yeeflow.photonics.scene.loading import construct_scene

    return construct_scene(document, folder_of(spec))
