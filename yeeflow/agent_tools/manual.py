"""Prints docs/tools.md: `python -m yeeflow.agent_tools.manual > docs/tools.md`."""

import itertools
import json
import sys
from typing import Any

from yeeflow.agent_tools import TOOLS
from yeeflow.agent_tools.definition import Definition, define

INTRODUCTION = """\
# Tools

<!-- Generated: python -m yeeflow.agent_tools.manual > docs/tools.md -->

`yeeflow-mcp` serves these tools, and `yeeflow.agent_tools` has each as a Python function.
[Running](running.md) shows how to connect a client.

An answer is structured content, with the same JSON as text. A failure has the text
`Error executing tool NAME: {"id", "severity", "message", "fix"}`; a misspelt argument is one.

The resources `schema/simulation_v1.json`, `capabilities`, `error-codes` and `skill/SKILL.md` answer
under `yeeflow://` and under `photonhub://`.
"""


def manual() -> str:
    parts = [INTRODUCTION]
    for category, tools in itertools.groupby(TOOLS.values(), lambda tool: tool.category):
        parts += [f"## {category}\n", *(_entry(define(tool.name)) for tool in tools)]
    return "\n".join(parts)


def _entry(definition: Definition) -> str:
    lines = [f"### `{definition.tool.name}`", "", definition.description, ""]
    if arguments := definition.input_schema()["properties"]:
        lines += ["| Argument | Default | Meaning |", "|---|---|---|"]
        lines += [*(_row(name, schema) for name, schema in arguments.items()), ""]
    keys = ", ".join(f"`{key}`" for key in definition.output_schema()["properties"])
    return "\n".join([*lines, f"{'Read-only. ' * definition.tool.read_only}Gives {keys}.", ""])


def _row(name: str, schema: dict[str, Any]) -> str:
    default = f"`{json.dumps(schema['default'])}`" if "default" in schema else "required"
    meaning = " ".join(schema.get("description", "").split()).replace("|", r"\|")
    return f"| `{name}` | {default} | {meaning} |"


if __name__ == "__main__":
    sys.stdout.buffer.write(manual().encode())
