"""Prints docs/tools.md: `python -m yeeflow.agent_tools.manual > docs/tools.md`."""

import itertools
import json
import sys
from typing import Any

from yeeflow.agent_tools import TOOLS
from yeeflow.agent_tools.definition import Definition, define
from yeeflow.agent_tools.examples import EXAMPLES

INTRODUCTION = """\
# Tools

<!-- Generated: python -m yeeflow.agent_tools.manual > docs/tools.md -->

`yeeflow-mcp` serves these tools, and `yeeflow.agent_tools` has each as a Python function.
[Connecting](connecting.md) shows how to set a client up, and [tools.json](tools.json) has each
tool's schemas. A read-only tool writes nothing, except for the file of a long answer.

An answer is structured content, with the same JSON as text. A failure has the text
`Error executing tool NAME: {"id", "severity", "message", "fix"}`; a misspelt argument is one.

An answer stays under 20 kB. What does not fit goes to a file in the user's cache folder, which the
answer lists under `files` and which is kept for a week. Where lists were cut, `abridged` says so.

The resources `schema/simulation_v1.json`, `schema/scene_v1.json`, `capabilities`, `error-codes`,
`skill/SKILL.md` and `skill/import/SKILL.md` answer under `yeeflow://` and under `photonhub://`.
"""


def manual() -> str:
    parts = [INTRODUCTION, _overview()]
    for category, tools in itertools.groupby(TOOLS.values(), lambda tool: tool.category):
        parts += [f"## {category}\n", *(_entry(define(tool.name)) for tool in tools)]
    return "\n".join(parts)


def _overview() -> str:
    rows = [
        f"| {category} | {', '.join(f'[`{tool.name}`](#{tool.name})' for tool in tools)} |"
        for category, tools in itertools.groupby(TOOLS.values(), lambda tool: tool.category)
    ]
    return "\n".join(["| Category | Tools |", "|---|---|", *rows, ""])


def _entry(definition: Definition) -> str:
    lines = [f"### `{definition.tool.name}`", "", definition.description, ""]
    if arguments := definition.input_schema()["properties"]:
        lines += ["| Argument | Default | Meaning |", "|---|---|---|"]
        lines += [*(_row(name, schema) for name, schema in arguments.items()), ""]
    keys = ", ".join(f"`{key}`" for key in definition.output_schema()["properties"])
    lines += [f"{'Read-only. ' * definition.tool.read_only}Gives {keys}.", ""]
    return "\n".join([*lines, f"Example: `{json.dumps(EXAMPLES[definition.tool.name])}`", ""])


def _row(name: str, schema: dict[str, Any]) -> str:
    default = f"`{json.dumps(schema['default'])}`" if "default" in schema else "required"
    meaning = " ".join(schema.get("description", "").split()).replace("|", r"\|")
    return f"| `{name}` | {default} | {meaning} |"


if __name__ == "__main__":
    sys.stdout.buffer.write(manual().encode())
