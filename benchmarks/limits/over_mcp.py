"""The same refusals from a live MCP server, with each spec as a path, as text and as an object."""

import contextlib
import json
import os
import re
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import anyio
import mcp
import psutil

from benchmarks.limits.refusals import CASES, METRIC, SPEC, prepare, within_bounds

PATIENCE_S = 120
LARGEST_INLINE = 200e6
_VARY = {f"size_um[{a}]": {"from": 4, "to": 5, "points": 1000} for a in range(3)}

# command -> (its tool, the argument that takes the file, the other arguments)
TOOLS: dict[str, tuple[str, str, dict[str, Any]]] = {
    "validate": ("validate_spec", "spec", {}),
    "run": ("run_simulation", "spec", {}),
    "sweep": ("run_sweep", "spec", {"vary": _VARY, "metrics": {"m": json.loads(METRIC)}}),
    "check-touchstone": ("check_touchstone", "path", {}),
    "summary": ("result_summary", "result_dir", {}),
}


def _forms(file: Path) -> Iterator[tuple[str, Any]]:
    yield "path", str(file)
    if file.name == SPEC and file.is_file() and file.stat().st_size < LARGEST_INLINE:
        yield "text", (text := file.read_text())
        with contextlib.suppress(RecursionError):  # no client can send that one
            yield "object", json.loads(text)


def _code(reply: mcp.types.CallToolResult) -> str:
    if reply.is_error:
        return str(json.loads(reply.content[0].text.partition(": ")[2])["id"])
    answer = reply.structured_content
    errors = [found for found in answer.get("issues") or () if found["severity"] == "error"]
    return str((errors[0] if errors else answer.get("error") or {"id": "accepted"})["id"])


async def _refusal(
    client: mcp.Client, server: psutil.Process, tool: str, arguments: dict[str, Any]
) -> tuple[str, float, int]:
    """The code, and the server's CPU seconds and peak bytes."""
    Path(f"/proc/{server.pid}/clear_refs").write_text("5")  # forgets the last peak
    before = sum(server.cpu_times()[:2])
    code = _code(await client.call_tool(tool, arguments, read_timeout_seconds=PATIENCE_S))
    await client.call_tool("list_runs")  # it is still alive, and has tidied up
    peak_kb = re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{server.pid}/status").read_text())[0]
    return code, sum(server.cpu_times()[:2]) - before, int(peak_kb) * 1024


async def _report(names: list[str], folder: str) -> bool:
    all_met = True
    started = mcp.StdioServerParameters(
        command=sys.executable, args=["-m", "yeeflow.mcp_server"], env=dict(os.environ), cwd=folder
    )
    async with mcp.Client(started) as client:
        await client.list_tools()
        (server,) = psutil.Process().children()
        for name in names:
            for old in filter(lambda each: not each.is_dir(), Path(folder).iterdir()):
                old.unlink()
            with contextlib.chdir(folder):
                prepare(name, folder)
            command, file, *_ = CASES[name][0]
            tool, key, others = TOOLS[command]
            for form, value in _forms(Path(folder, file)):
                code, seconds, size = await _refusal(client, server, tool, others | {key: value})
                all_met &= (met := within_bounds(code, seconds, size))
                figures = f"`{code}` | {seconds:.2f} | {size / 1e6:.0f}"
                print(f"| {name} | {form} | {figures} |", "MISSED" * (not met), flush=True)
    return all_met


def report(chosen: list[str]) -> bool:
    print("| Input | Sent as | Refusal | CPU seconds | MB |\n|---|---|---|---|---|")
    names = [name for name in CASES if any(part in name for part in chosen)]
    with tempfile.TemporaryDirectory() as folder:
        return anyio.run(_report, names, folder)
