"""The wire format as a JSON Schema, short enough for one answer."""

import functools
import json
from typing import Any

from pydantic.json_schema import GenerateJsonSchema

from yeeflow.schemas.wire import Simulation

Schema = dict[str, Any]
_HUGE = 10_000  # a bound from here up guards the machine; the manual lists those


class WithoutFieldTitles(GenerateJsonSchema):
    """A title that repeats its key tells a reader nothing."""

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


@functools.cache
def schema_text() -> str:
    """Without the descriptions of its definitions, with which it would not fit one answer."""
    schema = described_schema()
    for definition in schema["$defs"].values():
        del definition["description"]
    return json.dumps(schema, ensure_ascii=False, separators=(",", ":")) + "\n"


def described_schema() -> Schema:
    schema = compact(Simulation.model_json_schema(schema_generator=WithoutFieldTitles))
    for definition in schema["$defs"].values():
        if "type" in definition["properties"]:  # only Python callers may leave it out
            definition["required"].insert(0, "type")
    return {"$schema": GenerateJsonSchema.schema_dialect} | schema


def compact(schema: Schema) -> Schema:
    """Accepts all that `schema` does, in fewer words."""
    node = {key: _compact_value(key, value) for key, value in schema.items() if _tells(key, schema)}
    first, *others = node.get("prefixItems", [None])
    if others and all(item == first for item in others):
        node["items"] = node.pop("prefixItems")[0]
    match node.get("anyOf"):
        case [{"type": str(kind)} as form, {"type": "null"}]:
            del node["anyOf"]
            return {**form, "type": [kind, "null"], **node}
        case [{"enum": choices}, {"type": "null"}]:
            del node["anyOf"]
            return {"enum": [*choices, None]} | node
    return node


def _tells(key: str, schema: Schema) -> bool:
    match key:
        case "title" | "discriminator":
            return False
        case "type":
            return "const" not in schema and "enum" not in schema
        case "default":
            return "const" not in schema and schema[key] not in (None, [])
        case "maximum" | "maxItems":
            return bool(schema[key] < _HUGE)
    return True


def _compact_value(key: str, value: Any) -> Any:
    match key:
        case "properties" | "$defs":
            return {name: compact(part) for name, part in value.items()}
        case "anyOf" | "oneOf" | "prefixItems":
            return [compact(part) for part in value]
        case "items":
            return compact(value)
        case "description":
            return " ".join(value.split())
    return value
