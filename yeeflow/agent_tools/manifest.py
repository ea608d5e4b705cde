"""Prints docs/tools.json: `python -m yeeflow.agent_tools.manifest > docs/tools.json`."""

import json
import sys

from yeeflow.agent_tools import TOOLS
from yeeflow.agent_tools.definition import define
from yeeflow.agent_tools.examples import EXAMPLES


def manifest() -> str:
    """One line for each key of each tool, so that a change shows as a small difference."""
    tools = [
        {
            "name": name,
            "category": tool.category,
            "description": define(name).description,
            "annotations": define(name).annotations(),
            "example": EXAMPLES[name],
            "inputSchema": define(name).input_schema(),
            "outputSchema": define(name).output_schema(),
        }
        for name, tool in TOOLS.items()
    ]
    blocks = (
        ",\n".join(
            f'  "{key}": {json.dumps(value, ensure_ascii=False)}' for key, value in tool.items()
        )
        for tool in tools
    )
    return '{"tools": [{\n' + "\n}, {\n".join(blocks) + "\n}]}\n"


if __name__ == "__main__":
    sys.stdout.buffer.write(manifest().encode())
