"""What a user does first with an installed yeeflow. Run it in an empty folder."""

import importlib.metadata
import json
import os
import platform
import subprocess
import sys
import sysconfig
from pathlib import Path

import anyio
import mcp
import numpy as np

import yeeflow as yf
from yeeflow.agent_tools import TOOLS
from yeeflow.agent_tools.examples import ANY_RUN, EXAMPLES

SKILLS = {"--print-skill": "SKILL.md", "--print-import-skill": "import/SKILL.md"}
PATIENCE_S = 600


def output_of(command: str, *arguments: str) -> str:
    script = Path(sysconfig.get_path("scripts"), command)
    done = subprocess.run([script, *arguments], capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def exact_transmittance(freqs_hz):
    """Airy's formula for examples/slab.json."""
    index = 12.11**0.5
    phase = 2 * np.pi * index * 0.22e-6 * freqs_hz / 299792458
    return 1 / (1 + ((index - 1 / index) / 2 * np.sin(phase)) ** 2)


def solve_the_slab() -> float:
    output_of("yeeflow", "run", "examples/slab.json", "-o", "runs/slab")
    plane = yf.open_result("runs/slab")["T"]
    error = float(abs(plane.flux / plane.launched - exact_transmittance(plane.f)).max())
    assert error < 0.01, error  # 33 cells a wavelength
    return error


async def drive_the_server(tools: list[str]) -> None:
    settings = json.loads(output_of("yeeflow-mcp", "--print-config", "claude-code"))
    server = mcp.StdioServerParameters(**settings["mcpServers"]["yeeflow"], env=dict(os.environ))
    async with mcp.Client(mcp.stdio_client(server)) as client:
        assert [tool.name for tool in (await client.list_tools()).tools] == list(TOOLS)
        for flag, path in SKILLS.items():
            skill = (await client.read_resource(f"yeeflow://skill/{path}")).contents[0].text
            assert skill.startswith("---\nname: yeeflow")
            assert skill == output_of("yeeflow-mcp", flag)
        answers, run_id = {}, None
        for name in tools:
            arguments = {k: run_id if v == ANY_RUN else v for k, v in EXAMPLES[name].items()}
            if name.startswith("run_"):
                arguments["wait_s"] = PATIENCE_S
            reply = await client.call_tool(name, arguments)
            assert not reply.is_error, reply.content[0].text
            answers[name] = answer = reply.structured_content
            assert answer.get("status", "completed") == "completed", answer
            run_id = answer.get("run_id", run_id)
    study = answers["run_convergence"]
    assert study["verdict"] == "converged"
    assert abs(study["value"] - exact_transmittance(2e14)) <= study["uncertainty"]


if __name__ == "__main__":
    assert Path(yf.__file__).is_relative_to(sys.prefix)
    every_tool = "--every-tool" in sys.argv
    output_of("yeeflow", "examples")
    output_of("yeeflow-solver", "validate", "examples/slab.json")
    slab_error = solve_the_slab()
    called = list(EXAMPLES) if every_tool else ["reference_lookup", "import_gds", "run_convergence"]
    anyio.run(drive_the_server, called)
    versions = [f"{name} {importlib.metadata.version(name)}" for name in ("numpy", "prefect")]
    print(
        f"works. Python {platform.python_version()}, {', '.join(versions)};",
        f"the slab is off by {slab_error:.1e}; {len(called)} tools answered.",
    )
