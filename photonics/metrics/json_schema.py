"""The kinds of metric as a JSON Schema."""

import functools
import json
from typing import Any

from pydantic import TypeAdapter

from yeeflow.photonics.metrics.loading import DeclaredMetric
from yeeflow.schemas.json_schema import WithoutFieldTitles


@functools.cache
def metric_schema_text() -> str:
    """Each definition is named by its kind."""
    whole = TypeAdapter(DeclaredMetric).json_schema(schema_generator=WithoutFieldTitles)
    definitions = {
        kind: _tidied(whole["$defs"][reference.rpartition("/")[2]])
        for kind, reference in whole["discriminator"]["mapping"].items()
    }
    kinds = [
        {"$ref": f"#/$defs/{kind}", "description": each["description"].partition("\n")[0]}
        for kind, each in definitions.items()
    ]
    return json.dumps({"oneOf": kinds, "$defs": definitions}, indent=1, ensure_ascii=False) + "\n"


def _tidied(node: Any) -> Any:
    if isinstance(node, list):
        return [_tidied(item) for item in node]
    if not isinstance(node, dict):
        return node
    if "discriminator" in node:
        return {"$ref": "#", "description": node.get("description", "A metric of any kind.")}
    return {key: _tidied(value) for key, value in node.items() if key != "title"}
