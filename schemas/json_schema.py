"""The wire format as a JSON Schema."""

import functools
import json
from typing import Any

from pydantic.json_schema import GenerateJsonSchema

from yeeflow.schemas.wire import Simulation


class WithoutFieldTitles(GenerateJsonSchema):
    """A title that repeats its key tells a reader nothing."""

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


@functools.cache
def schema_text() -> str:
    schema = Simulation.model_json_schema(schema_generator=WithoutFieldTitles)
    for definition in [schema, *schema["$defs"].values()]:
        definition["description"] = " ".join(definition["description"].split())
        if "type" in definition["properties"]:  # only Python callers may leave it out
            definition["required"].insert(0, "type")
    dialect = {"$schema": GenerateJsonSchema.schema_dialect}
    return json.dumps(dialect | schema, indent=2, ensure_ascii=False) + "\n"
