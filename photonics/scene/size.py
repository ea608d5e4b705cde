"""The limits of a Scene, each checked before the work that it bounds."""

import math
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from yeeflow.photonics.scene.problems import Problem, refused
from yeeflow.schemas import limits

if TYPE_CHECKING:
    from yeeflow.photonics.scene.model import Scene
    from yeeflow.photonics.scene.objects import Object

MAX_VALUES = 1_000_000
MAX_CHARACTERS = 10_000_000
MAX_DEPTH = 40
MAX_ALL_VERTICES = 1_000_000
MAX_ALL_FREQUENCIES = 500_000
MAX_ENTRIES = {
    "objects": limits.MAX_STRUCTURES,
    "sources": 10_000,
    "monitors": limits.MAX_MONITORS,
    "ports": 1000,
    "parameters": 1000,
    "materials": 1000,
}


def too_many(what: str, count: int, limit: int, key: str = "") -> Problem:
    return Problem("spec-too-large", f"it has {count:,} {what}; the limit is {limit:,}", None, key)


def check_document(document: Mapping[str, Any]) -> None:
    for key, limit in MAX_ENTRIES.items():
        if isinstance(entries := document.get(key), list | tuple | dict) and len(entries) > limit:
            raise too_many("entries", len(entries), limit, key)
    level: list[Any] = [document]
    values = characters = 0
    for _ in range(MAX_DEPTH):
        if (values := values + sum(map(len, level))) > MAX_VALUES:
            raise too_many("values or more", values, MAX_VALUES)
        items = [
            x for each in level for x in (each.values() if isinstance(each, Mapping) else each)
        ]
        characters += sum(len(x) for x in items if isinstance(x, str))
        if characters > MAX_CHARACTERS:
            raise too_many("characters or more", characters, MAX_CHARACTERS)
        if not (level := [x for x in items if isinstance(x, list | tuple | dict)]):
            return
    raise Problem("spec-too-large", f"it nests over {MAX_DEPTH} levels deep")


def check_shapes(shapes: int, vertices: int, path: str) -> None:
    _check_total("shapes", shapes, limits.MAX_STRUCTURES, path)
    _check_total("vertices", vertices, MAX_ALL_VERTICES, path)


def check_monitors(scene: "Scene") -> None:
    """Each face of a flux box, and each port, becomes a monitor with a list of frequencies."""
    planes, count = len(scene.ports), len(scene.ports) * len(scene.band)
    _check_total("frequencies", count, MAX_ALL_FREQUENCIES, "ports")
    for i, monitor in enumerate(scene.monitors):
        faces = 2 * scene.dimensions if monitor.type == "flux_box" else 1
        planes += faces
        if monitor.type != "probe" and monitor.type != "snapshot":
            count += faces * len(monitor.band or scene.band)
        _check_total("monitors", planes, limits.MAX_MONITORS, f"monitors[{i}]")
        _check_total("frequencies", count, MAX_ALL_FREQUENCIES, f"monitors[{i}]")


def check_objects(listed: Sequence["Object"], path: str) -> tuple[int, int]:
    """The fewest shapes and vertices that they can expand to: paths and files may add more."""
    shapes = vertices = 0
    for i, item in enumerate(listed):
        own = 1, len(item.vertices) if item.type == "polygon" else 0
        if item.type == "group" or item.type == "lattice":
            own = check_objects(item.objects, f"{path}[{i}].objects")
        copies = math.prod(item.counts) if item.type == "lattice" else 1
        shapes, vertices = shapes + copies * own[0], vertices + copies * own[1]
        check_shapes(shapes, vertices, f"{path}[{i}]")
    return shapes, vertices


def _check_total(what: str, count: int, limit: int, path: str) -> None:
    if count > limit:
        problem = f"brings the Scene to {count:,} {what}; the limit is {limit:,}"
        raise refused("spec-too-large", path, problem)
