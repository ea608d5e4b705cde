"""The resources, under our scheme and under the wire format's."""

import json
from collections.abc import Callable
from typing import NamedTuple

from mcp import types
from mcp.shared.exceptions import MCPError

from yeeflow.agent_tools.installation import capabilities
from yeeflow.mcp_server.skills import IMPORT_SKILL, WORKING_SKILL, skill_text
from yeeflow.schemas.catalogue import CATALOGUE
from yeeflow.schemas.json_schema import schema_text

SCHEMES = ("yeeflow", "photonhub")


class _Resource(NamedTuple):
    description: str
    mime_type: str
    text: Callable[[], str]


def _scene_schema_text() -> str:
    from yeeflow.photonics.scene.json_schema import scene_schema_text  # slow to import

    return scene_schema_text()


_BY_PATH = {
    "schema/simulation_v1.json": _Resource(
        "The JSON Schema of a Simulation", "application/json", schema_text
    ),
    "schema/scene_v1.json": _Resource(
        "The JSON Schema of a Scene", "application/json", _scene_schema_text
    ),
    "capabilities": _Resource(
        "Devices, features and missing physics",
        "application/json",
        lambda: capabilities().model_dump_json(),
    ),
    "error-codes": _Resource(
        "Every issue code with its fix",
        "application/json",
        lambda: json.dumps([code._asdict() for code in CATALOGUE.values()]),
    ),
    "skill/SKILL.md": _Resource(
        "How to work with these tools", "text/markdown", lambda: skill_text(WORKING_SKILL)
    ),
    "skill/import/SKILL.md": _Resource(
        "How to rebuild a Meep, Tidy3D or Lumerical script as a Scene",
        "text/markdown",
        lambda: skill_text(IMPORT_SKILL),
    ),
}
_BY_URI = {f"{scheme}://{path}": each for scheme in SCHEMES for path, each in _BY_PATH.items()}


def listing() -> list[types.Resource]:
    return [
        types.Resource(uri=uri, name=uri, description=each.description, mime_type=each.mime_type)
        for uri, each in _BY_URI.items()
    ]


def read(uri: str) -> types.TextResourceContents:
    if uri not in _BY_URI:
        raise MCPError(types.INVALID_PARAMS, f"Unknown resource: {uri[:200]}")
    found = _BY_URI[uri]
    return types.TextResourceContents(uri=uri, mime_type=found.mime_type, text=found.text())
