"""The Scene format as a JSON Schema."""

import functools
import json
from typing import Any, get_args

from yeeflow.photonics.scene.model import Scene
from yeeflow.photonics.scene.settings import Boundary
from yeeflow.schemas.grid import COMPONENTS
from yeeflow.schemas.json_schema import WithoutFieldTitles, compact


def _ref(name: str) -> dict[str, str]:
    return {"$ref": f"#/$defs/{name}"}


def _value(description: str, **keys: Any) -> dict[str, Any]:
    return {"description": description, "type": ["string", "number"], **keys}


def _list(description: str, *others: dict[str, Any], **counts: int) -> dict[str, Any]:
    array = {"type": "array", "items": _ref("Quantity"), **counts}
    return {"description": description, "anyOf": [array, {"type": "string"}, *others]}


# Left to validation, so that the whole schema fits one answer.
_UNSAID = ("minLength", "maxLength", "propertyNames")
_OBVIOUS = (("minItems", 1), ("additionalProperties", False))
_SWEEP = {
    "type": "object",
    "properties": {"from": _ref("Quantity"), "to": _ref("Quantity"), "points": _ref("Number")},
    "required": ["from", "to"],
    "additionalProperties": False,
}
VALUE_TYPES = {
    "Number": _value('A number, or arithmetic on parameters, such as "2*n + 1".'),
    "Quantity": _value(
        'Text with a unit, such as "2 ps". Only 0 may be a bare number. Arithmetic has parameters, '
        "+ - * / ^, pi, c0, sqrt, abs, min, max, round, sin, cos, tan, asin, acos and atan."
    ),
    "Length": _value('Such as "220 nm" or "w/2 + 0.1 um". Only 0 may be a bare number.'),
    "Angle": _value('Such as "90 deg" or "(pi/2) rad". Only 0 may be a bare number.'),
    "Vector": _list(
        'One entry for each dimension: ["1 um", 0, "h/2"], or "[1, 0, 0.11] um".', maxItems=3
    ),
    "Range": _list(
        'From low to high: [0, "h"], ["-inf", 0] or "[-1, 1] um".', minItems=2, maxItems=2
    ),
    "Cut": _list('A position, such as "110 nm", or a range.', {"const": 0}, minItems=2, maxItems=2),
    "Band": _list(
        'Vacuum wavelengths, frequencies or energies: "1.55 um", ["190 THz", "193 THz"], or '
        '{"from": "1.5 um", "to": "1.6 um", "points": 21}.',
        _SWEEP,
    ),
    "Direction": {"enum": ["+x", "-x", "+y", "-y", "+z", "-z"]},
}

# What several keys would otherwise spell out.
SHARED: dict[str, dict[str, Any]] = {
    "Boundary": {"enum": list(get_args(Boundary))},
    "Component": {"enum": list(COMPONENTS)},
    "Layer": {"items": {"minimum": 0, "type": "integer"}, "maxItems": 2, "minItems": 2},
}


@functools.cache
def scene_schema_text() -> str:
    schema = _tidied(Scene.model_json_schema(schema_generator=WithoutFieldTitles))
    material = schema["$defs"]["Material"]
    schema["$defs"]["Material"] = {
        "description": material.pop("description"),
        "anyOf": [{"type": ["string", "number"]}, material],
    }
    for name in ("LorentzPole", "DrudePole", "PermittivityArray"):  # parts of Medium
        del schema["$defs"][name]
    schema["$defs"]["Medium"] = {"type": "object", "description": 'See get_schema("Medium").'}
    schema["$defs"]["Object"] = schema["properties"]["objects"]["items"]
    for holder in (schema, schema["$defs"]["Group"], schema["$defs"]["Lattice"]):
        holder["properties"]["objects"]["items"] = _ref("Object")
    schema["$defs"] |= VALUE_TYPES
    schema = _shortened(compact(schema))
    schema["$defs"] |= SHARED
    schema = {"$schema": WithoutFieldTitles.schema_dialect, "type": "object"} | schema
    return json.dumps(schema, ensure_ascii=False, separators=(",", ":")) + "\n"


def _tidied(node: Any) -> Any:
    """Without what a reader does not need, and without defaults that are held in µm."""
    if isinstance(node, list):
        return [_tidied(item) for item in node]
    if not isinstance(node, dict):
        return node
    if node.get("anyOf", [None])[1:] == [{"type": "null"}]:
        node = node["anyOf"][0] | {key: value for key, value in node.items() if key != "anyOf"}
    if "value_type" in node:
        kept = ["description", *["default"] * (node["value_type"] == "Number")]
        node = _ref(node["value_type"]) | {key: node[key] for key in kept if key in node}
    return {
        key: " ".join(value.split()) if isinstance(value, str) else _tidied(value)
        for key, value in node.items()
        if key not in _UNSAID and (key, value) not in _OBVIOUS and value not in (None, [])
    }


def _shortened(node: Any) -> Any:
    """With references to SHARED, and without a `type` that `items` or `properties` implies."""
    if isinstance(node, list):
        return [_shortened(item) for item in node]
    if not isinstance(node, dict):
        return node
    node = {key: _shortened(value) for key, value in node.items()}
    if "items" in node or "properties" in node:
        node.pop("type", None)
    for name, shared in SHARED.items():
        if all(node.get(key) == value for key, value in shared.items()):
            return _ref(name) | {key: node[key] for key in node if key not in shared}
    return node
