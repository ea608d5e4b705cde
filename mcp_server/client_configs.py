"""What each MCP client needs in its settings to start this server."""

import json
import sys
from typing import Any

# client -> where its settings go
CLIENTS = {
    "claude-code": ".mcp.json in the project",
    "claude-desktop": "claude_desktop_config.json (Settings, Developer, Edit Config)",
    "cursor": ".cursor/mcp.json in the project, or in your home folder",
    "vscode": ".vscode/mcp.json in the project",
    "windsurf": "~/.codeium/windsurf/mcp_config.json",
    "gemini": "~/.gemini/settings.json",
    "codex": "~/.codex/config.toml",
}


def client_config(client: str, arguments: list[str]) -> str:
    """It names this very Python, since a desktop client does not have the shell's PATH."""
    server: dict[str, Any] = {
        "command": sys.executable,
        "args": ["-P", "-m", __package__, *arguments],
    }
    if client == "codex":
        # JSON's strings and arrays of strings are TOML's too.
        lines = (
            f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in server.items()
        )
        return "\n".join(["[mcp_servers.yeeflow]", *lines, ""])
    if client == "vscode":
        return json.dumps({"servers": {"yeeflow": {"type": "stdio", **server}}}, indent=2) + "\n"
    return json.dumps({"mcpServers": {"yeeflow": server}}, indent=2) + "\n"
